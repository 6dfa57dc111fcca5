//! Feeds GitHub's published example payloads to the Action, and fails if it cannot handle one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use curiam_testkit::{Curiam, Event, GitHub, Job, Model, Outcome, Repo, Role, Value, json};
use serde::Deserialize;

/// Each supported event that has examples, and the event whose examples it uses.
const EVENTS: [(&str, &str); 7] = [
    ("pull_request", "pull_request"),
    ("pull_request_target", "pull_request"),
    ("issue_comment", "issue_comment"),
    ("pull_request_review_comment", "pull_request_review_comment"),
    ("workflow_dispatch", "workflow_dispatch"),
    ("workflow_run", "workflow_run"),
    ("merge_group", "merge_group"),
];

/// The values that must name things in the fake for a run to get anywhere. Nothing else is changed.
const IDENTIFIERS: [&str; 18] = [
    "/repository/full_name",
    "/repository/default_branch",
    "/number",
    "/pull_request/number",
    "/pull_request/base/ref",
    "/pull_request/base/sha",
    "/pull_request/head/ref",
    "/pull_request/head/sha",
    "/issue/number",
    "/comment/id",
    "/workflow_run/id",
    "/workflow_run/head_branch",
    "/workflow_run/head_sha",
    "/workflow_run/pull_requests/0/number",
    "/merge_group/base_ref",
    "/merge_group/base_sha",
    "/merge_group/head_ref",
    "/merge_group/head_sha",
];

/// Feed GitHub's example payloads to the Action.
#[derive(Parser)]
struct Options {
    /// The curiam binary
    binary: PathBuf,
    /// api.github.com/index.json of @octokit/webhooks-examples
    examples: PathBuf,
}

#[derive(Deserialize)]
struct Webhook {
    name: String,
    examples: Vec<Value>,
}

fn main() -> Result<()> {
    let Options { binary, examples } = Options::parse();
    let webhooks: Vec<Webhook> = serde_json::from_slice(&std::fs::read(examples)?)?;
    let repo = Repo::with(&[("app.py", "limit = 1\n")]);
    repo.branch("change").commit("Raise the limit", &[("app.py", "limit = 2\n")]);

    let broken = replay(&binary, &repo, "pull_request", &json!({ "action": "opened", "pull_request": 7 }));
    ensure!(!is_handled(&broken), "a broken payload passed, so this check cannot tell");

    let (mut total, mut failed) = (0, 0);
    for (name, source) in EVENTS {
        let webhook = webhooks.iter().find(|it| it.name == source && !it.examples.is_empty());
        let webhook = webhook.with_context(|| format!("no examples of {source}"))?;
        for (place, example) in webhook.examples.iter().enumerate() {
            let run = replay(&binary, &repo, name, example);
            total += 1;
            if !is_handled(&run) {
                failed += 1;
                let action = &example["action"];
                eprintln!("{name} example {place} ({action}): exit {:?}\n{}", run.code, run.printed());
            }
        }
    }
    ensure!(failed == 0, "{failed} of {total} example events were not handled");
    println!("All {total} example events were handled.");
    Ok(())
}

/// The job ran or was skipped, said which, and stayed on loopback.
fn is_handled(run: &Outcome) -> bool {
    run.code == Some(0) && run.outputs.contains_key("status") && run.outside_requests.is_empty()
}

fn replay(binary: &Path, repo: &Repo, name: &str, example: &Value) -> Outcome {
    let (github, model) = (GitHub::start(repo), Model::content());
    let pull = github.open_pull("change");
    if let Some(sender) = example["sender"]["login"].as_str() {
        github.set_role(sender, Role::Write);
    }
    let own = own_event(&github, pull, name);
    let mut payload = example.clone();
    for pointer in IDENTIFIERS {
        if let (Some(theirs), Some(ours)) = (payload.pointer_mut(pointer), own.payload.pointer(pointer)) {
            *theirs = ours.clone();
        }
    }
    let action = Curiam::action(binary, &github, &Event { payload, ..own }).model(&model);
    match name {
        "workflow_dispatch" => action.input("pr", &pull.to_string()).run(),
        _ => action.run(),
    }
}

fn own_event(github: &GitHub, pull: u64, name: &str) -> Event {
    match name {
        "pull_request" => github.pull_request_event(pull, "opened"),
        "pull_request_target" => github.pull_request_target_event(pull, "opened"),
        "issue_comment" => github.issue_comment_event(github.comment(pull, "maintainer", "Thanks")),
        "pull_request_review_comment" => {
            github.review_comment_event(github.start_thread(pull, "maintainer", "app.py", 1, "Why?"))
        }
        "workflow_run" => {
            let job = Job::new("test", "failure", "app.py:1: error: the limit is too high\n");
            github.workflow_run_event(github.run_on_pull(pull, "CI", vec![job]))
        }
        "merge_group" => github.merge_group_event(pull),
        _ => github.dispatch_event(json!({})),
    }
}
