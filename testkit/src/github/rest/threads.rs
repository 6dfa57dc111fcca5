//! Inline comments and their replies.

use serde_json::{Value, json};

use super::comments::{add_reaction, valid_body};
use crate::github::call::{Answer, Call, Handled};
use crate::github::world::now;
use crate::github::{Review, ReviewComment, World, shapes};

const RESOURCE: &str = "PullRequestReviewComment";

pub fn shape(world: &World, comment: &ReviewComment) -> Value {
    let ReviewComment { id, pull, .. } = comment;
    let url = world.urls.rest(format!("pulls/comments/{id}"));
    let page = world.urls.page(format!("pull/{pull}#discussion_r{id}"));
    let pull_url = world.urls.rest(format!("pulls/{pull}"));
    let commit_id = comment.line.map_or(&comment.original_commit_id, |_| &world.pulls[pull].head_sha);
    let mut shape = json!({
        "id": id, "node_id": format!("PRRC_{id}"), "pull_request_review_id": comment.review,
        "body": comment.body, "path": comment.path, "diff_hunk": comment.diff_hunk,
        "side": comment.side, "line": comment.line, "original_line": comment.original_line,
        "start_line": comment.start_line, "original_start_line": comment.original_start_line,
        "start_side": comment.original_start_line.map(|_| &comment.side), "subject_type": "line",
        "commit_id": commit_id, "original_commit_id": comment.original_commit_id,
        "user": shapes::user(world, &comment.author),
        "author_association": shapes::association(world, &comment.author),
        "created_at": comment.created_at, "updated_at": comment.updated_at,
        "url": url, "html_url": page, "pull_request_url": pull_url,
        "_links": { "self": { "href": url }, "html": { "href": page }, "pull_request": { "href": pull_url } },
    });
    if let Some(first) = comment.in_reply_to {
        shape["in_reply_to_id"] = json!(first);
    }
    shape
}

pub fn find(world: &World, id: u64) -> Handled<&ReviewComment> {
    world.review_comments.iter().find(|it| it.id == id).ok_or_else(Answer::not_found)
}

pub fn find_mut(world: &mut World, id: u64) -> Handled<&mut ReviewComment> {
    world.review_comments.iter_mut().find(|it| it.id == id).ok_or_else(Answer::not_found)
}

/// A pull request's inline comments, without those of pending reviews.
pub fn published(world: &World, pull: u64) -> impl Iterator<Item = &ReviewComment> {
    world.review_comments.iter().filter(move |comment| {
        let is_pending = |it: &Review| it.id == comment.review && it.state == "PENDING";
        comment.pull == pull && !world.reviews.iter().any(is_pending)
    })
}

pub fn get(world: &World, id: u64) -> Handled {
    Ok(Answer::ok(shape(world, find(world, id)?)))
}

pub fn list(world: &World, call: &Call, pull: u64) -> Handled {
    Ok(call.page(world, published(world, pull).map(|comment| shape(world, comment))))
}

pub fn of_review(world: &World, call: &Call, review: u64) -> Handled {
    let comments = world.review_comments.iter().filter(|it| it.review == review);
    Ok(call.page(world, comments.map(|comment| shape(world, comment))))
}

pub fn update(world: &mut World, call: &Call, id: u64) -> Handled {
    let comment = find_mut(world, id)?;
    comment.body = valid_body(call, RESOURCE)?.to_owned();
    comment.updated_at = now();
    get(world, id)
}

pub fn reply(world: &mut World, call: &Call, first: u64) -> Handled {
    let reply = add_reply(world, first, call.login(), valid_body(call, RESOURCE)?)?;
    Ok(Answer::created(shape(world, &reply)))
}

/// As on GitHub, each reply comes with an empty review of its own.
pub fn add_reply(world: &mut World, first: u64, author: &str, body: &str) -> Handled<ReviewComment> {
    let parent = find(world, first)?.clone();
    if parent.in_reply_to.is_some() {
        return Err(Answer::invalid(RESOURCE, "in_reply_to", "Replies to replies are not supported"));
    }
    let review = Review {
        id: world.next_id(),
        pull: parent.pull,
        author: author.to_owned(),
        state: "COMMENTED".to_owned(),
        commit_id: world.pulls[&parent.pull].head_sha.clone(),
        submitted_at: now(),
        ..Review::default()
    };
    let reply = ReviewComment {
        id: world.next_id(),
        review: review.id,
        in_reply_to: Some(first),
        author: author.to_owned(),
        body: body.to_owned(),
        resolved_by: None,
        created_at: now(),
        updated_at: now(),
        ..parent
    };
    world.reviews.push(review);
    world.review_comments.push(reply.clone());
    Ok(reply)
}

pub fn react(world: &mut World, call: &Call, id: u64) -> Handled {
    find(world, id)?;
    add_reaction(world, call, id)
}
