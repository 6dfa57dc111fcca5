//! The scene of the diagnosis tests: a pull request whose CI fails as in the sample log.

use curiam_testkit::{CheckRun, Curiam, GitHub, Job, Repo};

use crate::support::BINARY;

/// Its one failure is `test_empty_cart`, at `shop/cart.py:6`.
pub const SAMPLE: &str = include_str!("../../docs/sample.log");
pub const TYPE_ERROR: &str = "web/a.ts(2,14): error TS2322: Type 'number' is not assignable to type 'string'.\n";

const CART: &str =
    "def total(prices):\n    return sum(prices)\n\n\ndef average(prices):\n    return total(prices) / len(prices)\n";

/// With the branch `topic` checked out, and these files on `main` besides.
pub fn shop(on_main: &[(&str, &str)]) -> Repo {
    let files = [("tests/test_cart.py", "\n"), ("web/a.ts", "\nexport const a: string = 1\n")];
    let repo = Repo::with(&[&files, on_main].concat());
    repo.branch("topic");
    repo.commit("Add the cart", &[("shop/cart.py", CART)]);
    repo
}

pub fn pull_request(on_main: &[(&str, &str)]) -> (Repo, GitHub, u64) {
    let repo = shop(on_main);
    let github = GitHub::start(&repo);
    let number = github.open_pull("topic");
    (repo, github, number)
}

/// A tool's output as the runner logs a step that fails.
pub fn step_log(output: &str) -> String {
    let log = format!(
        "##[group]Run make test\nmake test\nshell: /usr/bin/bash -e {{0}}\n##[endgroup]\n{output}\n\
         ##[error]Process completed with exit code 1."
    );
    log.lines().map(|line| format!("2026-03-04T10:00:00.1234567Z {line}\n")).collect()
}

pub fn failing(name: &str, output: &str) -> Job {
    Job::new(name, "failure", step_log(output))
}

pub fn passing(name: &str) -> Job {
    Job::new(name, "success", "done\n")
}

/// The Action, on the end of a run.
pub fn after(github: &GitHub, run: u64) -> Curiam {
    Curiam::action(BINARY, github, &github.workflow_run_event(run))
}

/// What a reader sees of the pull request's only comment.
#[track_caller]
pub fn comment(github: &GitHub, number: u64) -> String {
    let comments = github.comments(number);
    assert_eq!(comments.len(), 1, "{comments:#?}");
    comments[0].body.split_once('\n').expect("a marker and a body").1.to_owned()
}

/// The latest, which is the one that GitHub shows.
#[track_caller]
pub fn check(github: &GitHub, commit: &str) -> CheckRun {
    github.check_runs(commit).into_iter().rfind(|run| run.name == "curiam / diagnose").expect("a check run")
}

pub fn annotated(check: &CheckRun) -> Vec<String> {
    check.annotations.iter().map(|note| format!("{}:{}", note.path, note.start_line)).collect()
}
