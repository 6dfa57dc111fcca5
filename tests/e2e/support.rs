//! The scene that most tests start from.

use curiam_testkit::{Curiam, Finding, GitHub, Model, Repo, Value};

pub const BINARY: &str = env!("CARGO_BIN_EXE_curiam");
pub const VERDICT: &str = "curiam/verdict";

pub const BEFORE: &str = "def mean(xs):\n    return sum(xs) / len(xs)\n";
pub const AFTER: &str = "def mean(xs):\n    return sum(xs) // len(xs)\n";

/// A repository whose branch `faster` breaks `mean`, and is checked out.
pub fn repo() -> Repo {
    let repo = Repo::with(&[("app.py", BEFORE)]);
    repo.branch("faster");
    repo.commit("Speed up", &[("app.py", AFTER)]);
    repo
}

pub fn rounds_down() -> Finding {
    Finding::new("app.py", 2, "    return sum(xs) // len(xs)", "The mean rounds down")
}

pub fn action(github: &GitHub, pr: u64, activity: &str, model: &Model) -> Curiam {
    Curiam::action(BINARY, github, &github.pull_request_event(pr, activity)).model(model)
}

/// The report of `curiam review --base main`, which must end with `exit`.
pub fn local_report(repo: &Repo, model: &Model, exit: i32) -> Value {
    let args = ["review", "--base", "main", "--format", "json"];
    Curiam::cli(BINARY, &args).in_repo(repo).model(model).run().exits(exit).report()
}
