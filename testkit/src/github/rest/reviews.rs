//! Reviews, and the rules for where their comments may go.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::github::call::{Answer, Call, Handled, fault_in_body, one_of};
use crate::github::store::FileChange;
use crate::github::world::now;
use crate::github::{Review, ReviewComment, World, patch, shapes};

#[derive(Deserialize)]
pub struct Submission {
    commit_id: Option<String>,
    event: Option<String>,
    #[serde(default)]
    body: String,
    #[serde(default)]
    comments: Vec<Draft>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Draft {
    path: String,
    body: String,
    line: u64,
    side: Option<String>,
    start_line: Option<u64>,
    start_side: Option<String>,
}

pub fn shape(world: &World, review: &Review) -> Value {
    let Review { id, pull, .. } = review;
    let page = world.urls.page(format!("pull/{pull}#pullrequestreview-{id}"));
    let pull_url = world.urls.rest(format!("pulls/{pull}"));
    let mut shape = json!({
        "id": id, "node_id": format!("PRR_{id}"), "state": review.state, "body": review.body,
        "user": shapes::user(world, &review.author),
        "author_association": shapes::association(world, &review.author),
        "commit_id": review.commit_id, "html_url": page, "pull_request_url": pull_url,
        "_links": { "html": { "href": page }, "pull_request": { "href": pull_url } },
    });
    if review.state != "PENDING" {
        shape["submitted_at"] = json!(review.submitted_at);
    }
    shape
}

/// A pending review is hidden from everyone but its author.
pub fn list(world: &World, call: &Call, pull: u64) -> Handled {
    let reviews = world
        .reviews
        .iter()
        .filter(|review| review.pull == pull && (review.state != "PENDING" || review.author == call.login()));
    Ok(call.page(world, reviews.map(|review| shape(world, review))))
}

pub fn create(world: &mut World, call: &Call, pull: u64) -> Handled {
    let review = submit(world, pull, call.login(), call.input()?)?;
    Ok(Answer::ok(shape(world, &review)))
}

/// Stores the review and all its comments, or nothing.
pub fn submit(world: &mut World, number: u64, author: &str, input: Submission) -> Handled<Review> {
    let state = state_after(world, number, author, &input)?;
    let pull = world.pulls[&number].clone();
    let commit_id = input.commit_id.unwrap_or_else(|| pull.head_sha.clone());
    let commits = world.store().commits_between(&pull.base_sha, &pull.head_sha);
    if commit_id != pull.head_sha && !commits.iter().any(|commit| commit.sha == commit_id) {
        return Err(Answer::unprocessable("The commitOID is not part of the pull request"));
    }
    let changes = world.store().changes(&pull.base_sha, &commit_id);
    let anchored = input.comments.into_iter().map(|draft| anchor(&changes, draft));
    let comments = anchored.collect::<Handled<Vec<_>>>()?;

    let review = Review {
        id: world.next_id(),
        pull: number,
        author: author.to_owned(),
        state: state.to_owned(),
        body: input.body,
        commit_id,
        dismissal: None,
        submitted_at: now(),
    };
    for comment in comments {
        let id = world.next_id();
        world.review_comments.push(ReviewComment {
            id,
            pull: number,
            review: review.id,
            author: author.to_owned(),
            original_commit_id: review.commit_id.clone(),
            ..comment
        });
    }
    if review.commit_id != pull.head_sha {
        world.move_threads(number, &pull.head_sha);
    }
    world.reviews.push(review.clone());
    Ok(review)
}

fn state_after(world: &World, pull: u64, author: &str, input: &Submission) -> Handled<&'static str> {
    let refuse = |reason| Err(Answer::unprocessable(reason));
    let mut reviews = world.reviews.iter();
    if reviews.any(|it| it.pull == pull && it.author == author && it.state == "PENDING") {
        return refuse("User can only have one pending review per pull request");
    }
    let is_blank = input.body.trim().is_empty();
    if let Some(reason) = fault_in_body(&input.body).filter(|_| !is_blank) {
        return refuse(reason);
    }
    let Some(event) = input.event.as_deref() else {
        return Ok("PENDING");
    };
    one_of("event", event, &["APPROVE", "REQUEST_CHANGES", "COMMENT"])?;
    let is_own = world.issues[&pull].author == author;
    match event {
        "APPROVE" if is_own => refuse("Can not approve your own pull request"),
        "APPROVE" if author == "github-actions[bot]" && !world.actions_may_approve => {
            refuse("GitHub Actions is not permitted to approve pull requests.")
        }
        "APPROVE" => Ok("APPROVED"),
        _ if is_blank && input.comments.is_empty() => refuse("Body is required for this event"),
        "COMMENT" => Ok("COMMENTED"),
        _ if is_own => refuse("Can not request changes on your own pull request"),
        _ => Ok("CHANGES_REQUESTED"),
    }
}

fn anchor(changes: &[FileChange], draft: Draft) -> Handled<ReviewComment> {
    let refusal = Answer::unprocessable;
    if let Some(reason) = fault_in_body(&draft.body) {
        return Err(refusal(reason));
    }
    let side = draft.side.as_deref().unwrap_or("RIGHT");
    one_of("side", side, &["LEFT", "RIGHT"])?;
    let file = changes.iter().find(|file| file.path == draft.path);
    let file = file.ok_or_else(|| refusal("Path could not be resolved"))?;
    let hunks = patch::hunks(file.patch.as_deref().unwrap_or_default());
    let hunk = hunks.iter().find(|hunk| hunk.holds(side, draft.line));
    let hunk = hunk.ok_or_else(|| refusal("Line could not be resolved"))?;
    if let Some(start) = draft.start_line {
        let start_side = draft.start_side.as_deref().unwrap_or(side);
        if start_side == side && start >= draft.line {
            return Err(refusal("Pull request review thread start line must precede the end line."));
        }
        if !hunk.holds(start_side, start) {
            return Err(refusal("Pull request review thread start line must be part of the same hunk as the line."));
        }
    }
    Ok(ReviewComment {
        diff_hunk: hunk.down_to(side, draft.line),
        side: side.to_owned(),
        line: Some(draft.line),
        start_line: draft.start_line,
        original_line: draft.line,
        original_start_line: draft.start_line,
        path: draft.path,
        body: draft.body,
        created_at: now(),
        updated_at: now(),
        ..ReviewComment::default()
    })
}

fn place_of(world: &World, id: u64) -> Handled<usize> {
    world.reviews.iter().position(|it| it.id == id).ok_or_else(Answer::not_found)
}

pub fn dismiss(world: &mut World, call: &Call, id: u64) -> Handled {
    let place = place_of(world, id)?;
    let (review, message) = (&mut world.reviews[place], crate::text(&call.body["message"]));
    if let Some(reason) = fault_in_body(message) {
        return Err(Answer::unprocessable(reason));
    }
    if !matches!(review.state.as_str(), "APPROVED" | "CHANGES_REQUESTED") {
        let reason = format!("Can not dismiss a {} pull request review", review.state.to_lowercase());
        return Err(Answer::unprocessable(&reason));
    }
    review.state = "DISMISSED".to_owned();
    review.dismissal = Some(message.to_owned());
    Ok(Answer::ok(shape(world, &world.reviews[place])))
}

pub fn delete_pending(world: &mut World, call: &Call, id: u64) -> Handled {
    let place = place_of(world, id)?;
    if world.reviews[place].state != "PENDING" {
        return Err(Answer::unprocessable("Can not delete a non-pending pull request review"));
    }
    if world.reviews[place].author != call.login() {
        return Err(Answer::not_found());
    }
    let review = world.reviews.remove(place);
    world.review_comments.retain(|comment| comment.review != id);
    Ok(Answer::ok(shape(world, &review)))
}
