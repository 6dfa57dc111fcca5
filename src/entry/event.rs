//! What a workflow's event calls for. The payload is a snapshot, so jobs ask GitHub for the present state.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::comment_event::CommentEvent;
use super::environment::Environment;
use crate::change::Sha;
use crate::error::bad_input;
use crate::github::User;
use crate::jobs::{Converse, MergeGroup, REVIEW_LABEL, Trigger};
use crate::{local, text};

/// GitHub caps a payload at 25 MB.
const MAX_EVENT_BYTES: usize = 32 << 20;

pub enum Call {
    Review {
        number: u64,
        trigger: Trigger,
    },
    /// Someone ran the workflow by hand, perhaps with an input named `pr`.
    Dispatch {
        pull_request: Option<u64>,
    },
    WorkflowRun(super::workflow_run::Event),
    /// The job, or why the comment calls for none.
    Comment(Result<Converse, &'static str>),
    MergeGroup(MergeGroup),
    Schedule,
    Nothing {
        reason: String,
        pull_request: Option<u64>,
    },
}

#[derive(Deserialize)]
struct PullRequestEvent {
    action: String,
    pull_request: PullRequest,
    label: Option<Label>,
    #[serde(default)]
    sender: User,
    #[serde(default)]
    changes: Value,
}

#[derive(Deserialize)]
struct PullRequest {
    number: u64,
    head: Head,
}

#[derive(Deserialize)]
struct Head {
    sha: Sha,
}

#[derive(Deserialize)]
struct Label {
    name: String,
}

#[derive(Deserialize)]
struct MergeGroupEvent {
    action: String,
    merge_group: Group,
}

#[derive(Deserialize)]
struct Group {
    base_sha: Sha,
    head_sha: Sha,
    head_ref: String,
}

pub fn read(environment: &Environment) -> Result<Call> {
    let name = environment.get("GITHUB_EVENT_NAME").unwrap_or_default();
    let (path, payload) = payload(environment)?;
    let unreadable = |error: serde_json::Error| bad_input!("{path} is not the payload of a `{name}` event: {error}");
    Ok(match name {
        "pull_request" | "pull_request_target" => on_pull_request(serde_json::from_str(&payload).map_err(unreadable)?),
        "workflow_run" => Call::WorkflowRun(serde_json::from_str(&payload).map_err(unreadable)?),
        "issue_comment" | "pull_request_review_comment" => {
            Call::Comment(serde_json::from_str::<CommentEvent>(&payload).map_err(unreadable)?.into_job())
        }
        "merge_group" => on_merge_group(serde_json::from_str(&payload).map_err(unreadable)?)?,
        "workflow_dispatch" => {
            let payload: Value = serde_json::from_str(&payload).map_err(unreadable)?;
            let pr = &payload["inputs"]["pr"];
            Call::Dispatch { pull_request: pr.as_u64().or_else(|| pr.as_str()?.trim().parse().ok()) }
        }
        "schedule" => Call::Schedule,
        _ => Call::Nothing { reason: format!("curiam has no job for the `{name}` event"), pull_request: None },
    })
}

/// The login of whoever raised the event.
pub fn sender(environment: &Environment) -> Result<String> {
    let payload: Value = serde_json::from_str(&payload(environment)?.1).unwrap_or_default();
    Ok(payload["sender"]["login"].as_str().or(environment.get("GITHUB_ACTOR")).unwrap_or("ghost").to_owned())
}

/// The event's file: its path, and its text.
fn payload(environment: &Environment) -> Result<(&str, String)> {
    let path = environment.get("GITHUB_EVENT_PATH").unwrap_or_default();
    Ok((path, text::decode(&local::read(path.as_ref(), MAX_EVENT_BYTES)?).into_owned()))
}

fn on_pull_request(event: PullRequestEvent) -> Call {
    let number = event.pull_request.number;
    let automatic = Call::Review { number, trigger: Trigger::Automatic { head: event.pull_request.head.sha } };
    let nothing = |reason: String| Call::Nothing { reason, pull_request: Some(number) };
    match event.action.as_str() {
        "opened" | "reopened" | "synchronize" | "ready_for_review" => automatic,
        "edited" if !event.changes["base"].is_null() => automatic,
        "edited" => nothing("the edit left the base branch as it was".into()),
        "labeled" if event.label.is_some_and(|label| label.name.eq_ignore_ascii_case(REVIEW_LABEL)) => {
            Call::Review { number, trigger: Trigger::Labelled { by: event.sender.login } }
        }
        "labeled" => nothing(format!("only the `{REVIEW_LABEL}` label starts a review")),
        action => nothing(format!("`{action}` on a pull request calls for no review")),
    }
}

fn on_merge_group(event: MergeGroupEvent) -> Result<Call> {
    if event.action != "checks_requested" {
        return Ok(Call::Nothing { reason: "the merge group is gone".into(), pull_request: None });
    }
    let Group { base_sha: base, head_sha: head, head_ref } = event.merge_group;
    // The payload names the pull request nowhere else.
    let number = head_ref.rsplit_once("/pr-").and_then(|(_, rest)| rest.split('-').next()?.parse().ok());
    let number = number.ok_or_else(|| bad_input!("the merge group's branch `{head_ref}` names no pull request"))?;
    Ok(Call::MergeGroup(MergeGroup { base, head, number }))
}
