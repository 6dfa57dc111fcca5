//! Commit statuses.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::repository::resolve;
use crate::github::call::{Answer, Call, Handled, at_most, one_of};
use crate::github::world::{OWNER, now};
use crate::github::{Status, World, shapes};
use crate::merged;

const MAX_DESCRIPTION_CHARS: usize = 140;

#[derive(Deserialize)]
struct Input {
    state: String,
    context: Option<String>,
    description: Option<String>,
    target_url: Option<String>,
}

/// The combined status lists statuses without their creator.
fn anonymous_shape(world: &World, status: &Status) -> Value {
    json!({
        "id": status.id, "node_id": format!("SC_{}", status.id), "state": status.state,
        "context": status.context, "description": status.description,
        "target_url": status.target_url, "avatar_url": null,
        "url": world.urls.rest(format!("statuses/{}", status.sha)),
        "created_at": status.created_at, "updated_at": status.created_at,
    })
}

fn shape(world: &World, status: &Status) -> Value {
    let creator = json!({ "creator": shapes::user(world, &status.author) });
    merged(anonymous_shape(world, status), creator)
}

pub fn create(world: &mut World, call: &Call, sha: &str) -> Handled {
    let Input { state, context, description, target_url } = call.input()?;
    one_of("state", &state, &["pending", "success", "failure", "error"])?;
    at_most("description", description.as_deref(), MAX_DESCRIPTION_CHARS)?;
    if description.iter().flat_map(|it| it.chars()).any(|it| it.len_utf8() == 4) {
        let reason = "description doesn't accept 4-byte Unicode";
        return Err(Answer::invalid("Status", "description", reason));
    }
    if target_url.as_ref().is_some_and(|url| !url.is_empty() && !url.starts_with("http")) {
        return Err(Answer::invalid("Status", "target_url", "target_url must use http(s) scheme"));
    }
    let status = Status {
        sha: resolve(world, sha)?,
        id: world.next_id(),
        author: call.login().to_owned(),
        context: context.unwrap_or_else(|| "default".to_owned()),
        state,
        description,
        target_url,
        created_at: now(),
    };
    world.statuses.push(status.clone());
    Ok(Answer::created(shape(world, &status)))
}

pub fn list(world: &World, call: &Call, revision: &str) -> Handled {
    let sha = resolve(world, revision)?;
    let statuses = world.statuses.iter().rev().filter(|it| it.sha == sha);
    Ok(call.page(world, statuses.map(|status| shape(world, status))))
}

pub fn combined(world: &World, call: &Call, revision: &str) -> Handled {
    let sha = world.store().resolve(revision).ok_or_else(Answer::not_found)?;
    let mut contexts = HashSet::new();
    let newest_first = world.statuses.iter().rev();
    let latest: Vec<_> = newest_first.filter(|it| it.sha == sha && contexts.insert(&it.context)).collect();
    let any = |state| latest.iter().any(|status| status.state == state);
    let state = if any("failure") || any("error") {
        "failure"
    } else if latest.is_empty() || any("pending") {
        "pending"
    } else {
        "success"
    };
    let statuses = latest.iter().map(|status| anonymous_shape(world, status));
    let mut answer = call.counted_page(world, "statuses", statuses.collect());
    let commit_url = world.urls.rest(format!("commits/{sha}"));
    let fields = json!({
        "state": state, "sha": sha, "repository": shapes::repository(world, OWNER),
        "commit_url": commit_url, "url": format!("{commit_url}/status"),
    });
    answer.body = merged(answer.body, fields);
    Ok(answer)
}
