//! The list of pull requests, and the fields of one that take work to answer.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Error;
use super::fields::{actor, connection, needs, pull_request, undefined};
use crate::github::call::Call;
use crate::github::{Access, Review, Role, Scope, World};
use crate::{items, text};

pub fn state(world: &World, number: u64) -> &'static str {
    match (world.pulls[&number].merged, world.issues[&number].closed) {
        (true, _) => "MERGED",
        (_, true) => "CLOSED",
        _ => "OPEN",
    }
}

/// In the order of their making.
pub fn pull_requests(world: &World, call: &Call, args: &Value) -> Result<Value, Error> {
    needs(world, call, Scope::PullRequests, Access::Read)?;
    let numbers = world.pulls.keys().filter(|number| args["states"] == state(world, **number));
    let mut pulls: Vec<_> = numbers.filter_map(|number| pull_request(world, *number)).collect();
    if args["orderBy"]["direction"] == "DESC" {
        pulls.reverse();
    }
    connection(&pulls, args)
}

pub fn of_pull(world: &mut World, object: &Value, field: &str, args: &Value) -> Result<Value, Error> {
    let number = object["number"].as_u64().unwrap_or_default();
    let pull = &world.pulls[&number];
    let changes = || world.store().changes(&pull.base_sha, &pull.head_sha).into_iter();
    let nodes: Vec<Value> = match field {
        "mergeable" => return Ok(json!(mergeable(world, number))),
        "reviewDecision" => return Ok(json!(decision(world, number))),
        "additions" => return Ok(json!(changes().map(|it| it.additions).sum::<usize>())),
        "deletions" => return Ok(json!(changes().map(|it| it.deletions).sum::<usize>())),
        "changedFiles" => return Ok(json!(changes().len())),
        "files" => changes()
            .map(|it| json!({ "path": it.path, "additions": it.additions, "deletions": it.deletions }))
            .collect(),
        "labels" => world.issues[&number].labels.iter().map(|name| json!({ "name": name })).collect(),
        "commits" => {
            let commits = world.store().commits_between(&pull.base_sha, &pull.head_sha).into_iter();
            commits
                .map(|it| json!({ "commit": { "__typename": "Commit", "oid": it.sha, "committedDate": it.date } }))
                .collect()
        }
        "reviews" => world.reviews.iter().filter(|it| it.pull == number).map(|it| review(world, it)).collect(),
        "latestOpinionatedReviews" => {
            opinions(world, number, args["writersOnly"] == true).map(|it| review(world, it)).collect()
        }
        "timelineItems" => timeline(world, number, items(&args["itemTypes"])),
        _ => return Err(undefined("PullRequest", field)),
    };
    connection(&nodes, args)
}

fn mergeable(world: &mut World, number: u64) -> &'static str {
    let pull = world.pull_mut(number);
    if let Some(fewer) = pull.mergeable_unknown.checked_sub(1) {
        pull.mergeable_unknown = fewer;
        return "UNKNOWN";
    }
    if pull.merge_sha.is_some() { "MERGEABLE" } else { "CONFLICTING" }
}

/// Each reviewer's last approval or request for changes.
fn opinions(world: &World, number: u64, writers_only: bool) -> impl Iterator<Item = &Review> {
    let reviews = world.reviews.iter().filter(|it| it.pull == number && (!writers_only || is_writer(world, it)));
    let opinions = reviews.filter(|it| matches!(it.state.as_str(), "APPROVED" | "CHANGES_REQUESTED"));
    opinions.map(|it| (&it.author, it)).collect::<BTreeMap<_, _>>().into_values()
}

fn is_writer(world: &World, review: &Review) -> bool {
    world.role(&review.author) >= Role::Write
}

/// There is none unless a rule requires reviews.
fn decision(world: &World, number: u64) -> Option<&'static str> {
    let count = |state| opinions(world, number, true).filter(|it| it.state == state).count() as u64;
    (world.required_approvals > 0).then(|| match (count("CHANGES_REQUESTED"), count("APPROVED")) {
        (1.., _) => "CHANGES_REQUESTED",
        (_, approvals) if approvals >= world.required_approvals => "APPROVED",
        _ => "REVIEW_REQUIRED",
    })
}

fn review(world: &World, review: &Review) -> Value {
    json!({
        "__typename": "PullRequestReview", "state": review.state, "author": actor(&review.author),
        "submittedAt": (review.state != "PENDING").then_some(&review.submitted_at),
        "authorCanPushToRepository": is_writer(world, review), "commit": { "oid": review.commit_id },
    })
}

fn timeline(world: &World, number: u64, types: &[Value]) -> Vec<Value> {
    let comments = world.comments.iter().filter(|it| it.issue == number);
    let comments = comments
        .map(|it| json!({ "__typename": "IssueComment", "createdAt": it.created_at, "author": actor(&it.author) }));
    let events = world.pulls[&number].events.iter().map(|(kind, at)| json!({ "__typename": kind, "createdAt": at }));
    let is_wanted =
        |item: &Value| types.iter().any(|it| text(it).replace('_', "").eq_ignore_ascii_case(text(&item["__typename"])));
    let mut all: Vec<_> = comments.chain(events).filter(is_wanted).collect();
    all.sort_by(|one, other| text(&one["createdAt"]).cmp(text(&other["createdAt"])));
    all
}

/// A commit's `status` or its `statusCheckRollup`.
pub fn of_commit(world: &World, call: &Call, sha: &str, field: &str) -> Result<Value, Error> {
    needs(world, call, Scope::Statuses, Access::Read)?;
    let statuses = world.statuses.iter().filter(|it| it.sha == sha);
    let in_force: BTreeMap<_, _> = statuses.map(|it| (&it.context, it.state.as_str())).collect();
    if field == "status" {
        let contexts = in_force.iter().map(|(name, state)| (name.as_str(), json!({ "state": state.to_uppercase() })));
        let status = json!({ "__typename": "Status", "contexts": contexts.collect::<Value>() });
        return Ok(json!((!in_force.is_empty()).then_some(status)));
    }
    needs(world, call, Scope::Checks, Access::Read)?;
    let runs = world.check_runs.iter().filter(|it| it.head_sha == sha);
    let results = runs.map(|it| it.conclusion.as_deref().unwrap_or("pending")).chain(in_force.into_values());
    let worst = results.map(|result| match result {
        "success" | "neutral" | "skipped" => (0, "SUCCESS"),
        "pending" => (1, "PENDING"),
        _ => (2, "FAILURE"),
    });
    Ok(json!(worst.max().map(|(_, state)| json!({ "state": state }))))
}
