//! Conversation comments, and reactions.

use serde_json::{Value, json};

use crate::github::call::{Answer, Call, Handled, fault_in_body, one_of};
use crate::github::world::now;
use crate::github::{Comment, Reaction, World, shapes};
use crate::text;

const REACTIONS: [&str; 8] = ["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"];

pub fn shape(world: &World, comment: &Comment) -> Value {
    let Comment { id, issue, .. } = comment;
    let kind = if world.pulls.contains_key(issue) { "pull" } else { "issues" };
    json!({
        "id": id, "node_id": format!("IC_{id}"), "body": comment.body,
        "user": shapes::user(world, &comment.author),
        "author_association": shapes::association(world, &comment.author),
        "url": world.urls.rest(format!("issues/comments/{id}")),
        "html_url": world.urls.page(format!("{kind}/{issue}#issuecomment-{id}")),
        "issue_url": world.urls.rest(format!("issues/{issue}")),
        "created_at": comment.created_at, "updated_at": comment.updated_at,
    })
}

pub fn find(world: &World, id: u64) -> Handled<&Comment> {
    world.comments.iter().find(|it| it.id == id).ok_or_else(Answer::not_found)
}

pub fn valid_body<'a>(call: &'a Call, resource: &str) -> Handled<&'a str> {
    let body = text(&call.body["body"]);
    fault_in_body(body).map_or(Ok(body), |reason| Err(Answer::invalid(resource, "body", reason)))
}

pub fn get(world: &World, id: u64) -> Handled {
    Ok(Answer::ok(shape(world, find(world, id)?)))
}

pub fn list(world: &World, call: &Call, issue: u64) -> Handled {
    let since = call.param("since").unwrap_or_default();
    let comments = world.comments.iter().filter(|it| it.issue == issue && *it.updated_at >= *since);
    Ok(call.page(world, comments.map(|comment| shape(world, comment))))
}

pub fn create(world: &mut World, call: &Call, issue: u64) -> Handled {
    let comment = world.add_comment(issue, call.login(), valid_body(call, "IssueComment")?);
    Ok(Answer::created(shape(world, &comment)))
}

pub fn update(world: &mut World, call: &Call, id: u64) -> Handled {
    let comment = world.comments.iter_mut().find(|it| it.id == id).ok_or_else(Answer::not_found)?;
    comment.body = valid_body(call, "IssueComment")?.to_owned();
    comment.edits += 1;
    comment.updated_at = now();
    get(world, id)
}

pub fn delete(world: &mut World, id: u64) -> Handled {
    find(world, id)?;
    world.comments.retain(|comment| comment.id != id);
    Ok(Answer::new(204, Value::Null))
}

pub fn react(world: &mut World, call: &Call, id: u64) -> Handled {
    find(world, id)?;
    add_reaction(world, call, id)
}

/// The same reaction twice is one reaction, and answers 200.
pub fn add_reaction(world: &mut World, call: &Call, comment: u64) -> Handled {
    let (author, content) = (call.login(), text(&call.body["content"]));
    one_of("content", content, &REACTIONS)?;
    let mut reactions = world.reactions.iter();
    let earlier = reactions.find(|it| it.comment == comment && it.author == author && it.content == content);
    let (status, id) = match earlier {
        Some(reaction) => (200, reaction.id),
        None => {
            let id = world.next_id();
            world.reactions.push(Reaction { id, comment, author: author.into(), content: content.into() });
            (201, id)
        }
    };
    let reaction = json!({
        "id": id, "node_id": format!("REA_{id}"), "content": content,
        "user": shapes::user(world, author), "created_at": now(),
    });
    Ok(Answer::new(status, reaction))
}
