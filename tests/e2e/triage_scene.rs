//! A repository with pull requests to triage.

use curiam_testkit::{Curiam, GitHub, NewPull, Repo, Status, Value, json};

use crate::support::{AFTER, BEFORE, BINARY};

pub const SETTINGS: &str = ".github/curiam.toml";
pub const LONG_AGO: &str = "2026-02-01T08:00:00Z";
pub const A_DAY_LATER: &str = "2026-02-02T08:00:00Z";

pub struct Backlog {
    pub repo: Repo,
    pub github: GitHub,
}

impl Backlog {
    /// `main` has these files, and `app.py`.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Repo::with(&[files, &[("app.py", BEFORE)]].concat());
        Self { github: GitHub::start(&repo), repo }
    }

    pub fn open(&self, files: &[(&str, &str)]) -> u64 {
        self.open_as(files, |new| new)
    }

    pub fn open_as(&self, files: &[(&str, &str)], adjust: impl FnOnce(NewPull) -> NewPull) -> u64 {
        let branch = format!("change-{}", self.github.world(|world| world.issues.len() + 1));
        self.repo.switch("main").branch(&branch).commit(&branch, files);
        self.github.push(&self.repo, &branch);
        self.github.open(adjust(NewPull::from_branch(&branch)))
    }

    pub fn open_plain(&self) -> u64 {
        self.open(&[("app.py", AFTER)])
    }

    pub fn push_to(&self, pr: u64) {
        let branch = self.github.pull(pr).head;
        self.repo.switch(&branch).commit("More", &[("more.py", "more = 1\n")]);
        self.github.push(&self.repo, &branch);
    }

    /// Dated before anything that a test does afterwards, which a clock of whole seconds could not promise.
    pub fn review(&self, pr: u64, by: &str, event: &str) {
        self.github.review(pr, by, json!({ "event": event, "body": "Seen." }));
        self.github.world(|world| world.reviews.last_mut().unwrap().submitted_at = A_DAY_LATER.into());
    }

    pub fn set_status(&self, pr: u64, context: &str, state: &str) {
        let status =
            Status { sha: self.github.head(pr), context: context.into(), state: state.into(), ..Status::default() };
        self.github.world(|world| world.statuses.push(status));
    }

    pub fn backdate(&self, pr: u64) {
        self.github.world(|world| world.issue_mut(pr).created_at = LONG_AGO.into());
    }

    pub fn labels(&self, pr: u64) -> Vec<String> {
        self.github.issue(pr).labels
    }

    pub fn scheduled(&self) -> Curiam {
        Curiam::action(BINARY, &self.github, &self.github.schedule_event())
    }

    pub fn cli(&self, flags: &[&str]) -> Curiam {
        Curiam::cli(BINARY, &["triage", "--repo", GitHub::REPOSITORY]).args(flags).github(&self.github)
    }

    /// The entries of the JSON report, in its order.
    pub fn assessed(&self) -> Vec<Value> {
        self.cli(&["--format", "json"]).run().exits(0).report()["pull_requests"].as_array().unwrap().clone()
    }

    /// One field of each entry, in the order of the pull requests' numbers.
    pub fn each(&self, field: &str) -> Vec<Value> {
        let mut entries = self.assessed();
        entries.sort_by_key(|entry| entry["number"].as_u64());
        entries.iter().map(|entry| entry[field].clone()).collect()
    }
}
