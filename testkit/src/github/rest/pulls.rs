//! Pull requests.

use serde::Deserialize;
use serde_json::{Value, json};

use super::issues;
use crate::github::call::{Answer, Call, Handled};
use crate::github::world::{NAME, OWNER};
use crate::github::{Issue, Pull, World, shapes};
use crate::merged;

const MAX_FILES: usize = 3000;
const MAX_COMMITS: usize = 250;
const MAX_DIFF_FILES: usize = 300;
const MAX_DIFF_LINES: usize = 20_000;

/// A pull request as lists show it.
pub fn summary(world: &World, pull: &Pull) -> Value {
    let (urls, number) = (&world.urls, pull.number);
    let url = urls.rest(format!("pulls/{number}"));
    let page = urls.page(format!("pull/{number}"));
    let issue_url = urls.rest(format!("issues/{number}"));
    let side = |owner: &str, branch: &str, sha: &str| {
        json!({
            "label": format!("{owner}:{branch}"), "ref": branch, "sha": sha,
            "user": shapes::user(world, owner), "repo": shapes::repository(world, owner),
        })
    };
    let mut fields = json!({
        "id": 1000 + number, "node_id": format!("PR_{number}"), "draft": pull.draft,
        "base": side(OWNER, &pull.base, &pull.base_sha),
        "head": side(&pull.head_owner, &pull.head, &pull.head_sha),
        "merge_commit_sha": pull.merge_sha, "merged_at": null, "auto_merge": null,
        "requested_reviewers": [], "requested_teams": [],
        "url": url, "html_url": page, "issue_url": issue_url,
        "diff_url": format!("{page}.diff"), "patch_url": format!("{page}.patch"),
        "comments_url": format!("{issue_url}/comments"), "commits_url": format!("{url}/commits"),
        "review_comments_url": format!("{url}/comments"),
        "review_comment_url": urls.rest("pulls/comments{/number}"),
        "statuses_url": urls.rest(format!("statuses/{}", pull.head_sha)),
        "_links": { "self": { "href": url } },
    });
    for link in ["html", "issue", "comments", "commits", "review_comments", "review_comment", "statuses"] {
        fields["_links"][link] = json!({ "href": fields[format!("{link}_url")] });
    }
    merged(issues::shared_fields(world, &world.issues[&number]), fields)
}

pub fn shape(world: &World, number: u64) -> Value {
    let pull = &world.pulls[&number];
    let changes = world.store().changes(&pull.base_sha, &pull.head_sha);
    let mergeable = pull.merge_sha.is_some();
    let details = json!({
        "additions": changes.iter().map(|it| it.additions).sum::<usize>(),
        "deletions": changes.iter().map(|it| it.deletions).sum::<usize>(),
        "changed_files": changes.len(),
        "commits": world.store().commits_between(&pull.base_sha, &pull.head_sha).len(),
        "comments": world.comments.iter().filter(|it| it.issue == number).count(),
        "review_comments": world.review_comments.iter().filter(|it| it.pull == number).count(),
        "mergeable": mergeable, "mergeable_state": if mergeable { "clean" } else { "dirty" },
        "merged": false, "merged_by": null, "maintainer_can_modify": false,
    });
    merged(summary(world, pull), details)
}

/// The open pull requests at this commit as runs and checks list them, which leaves out forks.
pub fn references(world: &World, sha: &str) -> Value {
    let repo = shapes::repository(world, OWNER);
    let repo = json!({ "id": repo["id"], "url": repo["url"], "name": NAME });
    let references = open_at(world, sha).map(|pull| {
        json!({
            "id": 1000 + pull.number, "number": pull.number,
            "url": world.urls.rest(format!("pulls/{}", pull.number)),
            "head": { "ref": pull.head, "sha": pull.head_sha, "repo": repo },
            "base": { "ref": pull.base, "sha": pull.base_sha, "repo": repo },
        })
    });
    references.collect()
}

fn open_at<'a>(world: &'a World, sha: &'a str) -> impl Iterator<Item = &'a Pull> {
    world
        .pulls
        .values()
        .filter(move |pull| pull.head_sha == sha && pull.head_owner == OWNER && !world.issues[&pull.number].closed)
}

pub fn with_commit(world: &World, call: &Call, sha: &str) -> Handled {
    Ok(call.page(world, open_at(world, sha).map(|pull| summary(world, pull))))
}

pub fn get(world: &World, call: &Call, number: u64) -> Handled {
    if !call.accept.contains("diff") {
        return Ok(Answer::ok(shape(world, number)));
    }
    let Pull { base_sha, head_sha, .. } = &world.pulls[&number];
    let diff = world.store().diff(base_sha, head_sha, &[]) + "\n";
    let files = world.store().changes(base_sha, head_sha).len();
    if files > MAX_DIFF_FILES || diff.lines().count() > MAX_DIFF_LINES {
        let mut answer = Answer::error(406, "Sorry, the diff exceeded the maximum size.");
        answer.body["errors"] = json!([{ "resource": "PullRequest", "field": "diff", "code": "too_large" }]);
        return Err(answer);
    }
    Ok(Answer::ok(diff.into()))
}

pub fn list(world: &World, call: &Call) -> Handled {
    // GitHub ignores a `head` filter that names no owner.
    let head = call.param("head").and_then(|head| head.split_once(':'));
    let pulls = world.pulls.values().rev().filter(|pull| {
        call.admits_state(world.issues[&pull.number].closed)
            && call.admits("base", &pull.base)
            && head.is_none_or(|(owner, branch)| owner == pull.head_owner && branch == pull.head)
    });
    Ok(call.page(world, pulls.map(|pull| summary(world, pull))))
}

#[derive(Deserialize)]
struct Proposal {
    title: String,
    head: String,
    base: String,
    body: Option<String>,
    #[serde(default)]
    draft: bool,
}

pub fn create(world: &mut World, call: &Call) -> Handled {
    let Proposal { title, head, base, body, draft } = call.input()?;
    let invalid = |field, reason: &str| Answer::invalid("PullRequest", field, reason);
    if call.login() == "github-actions[bot]" && !world.actions_may_approve {
        let message = "GitHub Actions is not permitted to create or approve pull requests.";
        return Err(Answer::error(403, message));
    }
    issues::check_text(Some(&title), body.as_deref())?;
    let (owner, branch) = head.split_once(':').unwrap_or((OWNER, &head));
    let base_sha = world.store().tip(&base).ok_or_else(|| invalid("base", "invalid"))?;
    let head_sha = world.stores.get(owner).and_then(|store| store.tip(branch));
    let head_sha = head_sha.ok_or_else(|| invalid("head", "invalid"))?;
    if world.store().merge_base(&base_sha, &head_sha) == Some(head_sha) {
        return Err(invalid("head", &format!("No commits between {base} and {branch}")));
    }
    let mut open = world.pulls.values().filter(|it| !world.issues[&it.number].closed);
    if open.any(|it| it.head_owner == owner && it.head == branch && it.base == base) {
        let reason = format!("A pull request already exists for {owner}:{branch}.");
        return Err(invalid("head", &reason));
    }
    let issue = Issue { author: call.login().into(), title, body, ..Issue::default() };
    let pull = Pull { draft, base, head: branch.into(), head_owner: owner.into(), ..Pull::default() };
    let number = world.add_pull(issue, pull);
    Ok(Answer::created(shape(world, number)))
}

pub fn update(world: &mut World, call: &Call, number: u64) -> Handled {
    if let Some(base) = call.body["base"].as_str() {
        world.store().tip(base).ok_or_else(|| Answer::invalid("PullRequest", "base", "invalid"))?;
        world.pull_mut(number).base = base.to_owned();
        world.follow_base(number);
    }
    issues::update(world, call, number)?;
    Ok(Answer::ok(shape(world, number)))
}

pub fn files(world: &World, call: &Call, number: u64) -> Handled {
    let Pull { base_sha, head_sha, .. } = &world.pulls[&number];
    let changes = world.store().changes(base_sha, head_sha).into_iter().take(MAX_FILES);
    Ok(call.page(world, changes.map(|change| shapes::file(world, head_sha, &change))))
}

pub fn commits(world: &World, call: &Call, number: u64) -> Handled {
    let Pull { base_sha, head_sha, .. } = &world.pulls[&number];
    let commits = world.store().commits_between(base_sha, head_sha).into_iter().take(MAX_COMMITS);
    Ok(call.page(world, commits.map(|commit| shapes::commit(world, &commit))))
}
