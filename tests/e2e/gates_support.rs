//! A review by the gates alone.

use curiam_testkit::{Curiam, Outcome, Repo, Value};

use crate::support::BINARY;

/// A repository whose checked-out branch `change` writes `after` over `before`.
pub fn changed(before: &[(&str, &str)], after: &[(&str, &str)]) -> Repo {
    let repo = Repo::with(before);
    repo.branch("change");
    repo.commit("Change", after);
    repo
}

/// The settings file that makes a gate decide the verdict.
pub fn gating(name: &str) -> String {
    format!("[gates]\n{name} = \"gated\"\n")
}

pub const SETTINGS: &str = ".github/curiam.toml";

pub fn review(repo: &Repo, more: &[&str]) -> Outcome {
    Curiam::cli(BINARY, &["review", "--base", "main", "--head", "HEAD", "--model", "none"])
        .args(more)
        .in_repo(repo)
        .run()
}

/// The gate's part of the report, or null, from a review that must end with `exit`.
#[track_caller]
pub fn gate(repo: &Repo, name: &str, more: &[&str], exit: i32) -> Value {
    let report = review(repo, &[more, &["--format", "json"]].concat()).exits(exit).report();
    report["gates"].as_array().unwrap().iter().find(|gate| gate["name"] == name).cloned().unwrap_or_default()
}

/// Each item as `path:line message`, with no line where it has none.
pub fn items(gate: &Value) -> Vec<String> {
    let describe = |item: &Value| {
        let line = item["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line} {}", item["path"].as_str().unwrap(), item["message"].as_str().unwrap())
    };
    gate["items"].as_array().unwrap().iter().map(describe).collect()
}

/// Put together here, so that no scanner takes this file for a leak.
pub fn access_key() -> String {
    ["AKIA", "Q3RT7ZKP", "2WXM5NBV"].concat()
}
