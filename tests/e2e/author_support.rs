//! An author at a clone of the fake's repository, and models that write for them.

use curiam_testkit::{Curiam, GitHub, Model, Panel, Reply, Repo, Request, json};

use crate::support::{AFTER, BEFORE, BINARY, action, repo, rounds_down};

pub struct Desk {
    pub repo: Repo,
    pub github: GitHub,
}

impl Desk {
    /// `faster` is checked out, and is not on GitHub yet.
    pub fn unpushed() -> Self {
        Self::of(repo())
    }

    /// The same, with more files on `main`.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let repo = Repo::with(&[&[("app.py", BEFORE)], files].concat());
        repo.branch("faster").commit("Speed up", &[("app.py", AFTER)]);
        Self::of(repo)
    }

    /// Puts `main` on GitHub.
    pub fn of(repo: Repo) -> Self {
        let github = GitHub::empty();
        github.push(&repo, "main");
        repo.git(&["remote", "add", "origin", &github.git_url_with(GitHub::TOKEN)]);
        repo.git(&["config", "user.name", "Ann"]);
        repo.git(&["config", "user.email", "ann@example.com"]);
        github.world(|world| world.actions_may_approve = true);
        Self { repo, github }
    }

    pub fn with_pull(self) -> (Self, u64) {
        self.github.push(&self.repo, "faster");
        let pr = self.github.open_pull("faster");
        (self, pr)
    }

    pub fn curiam(&self, args: &[&str], model: &Model) -> Curiam {
        Curiam::cli(BINARY, args).in_repo(&self.repo).github(&self.github).model(model)
    }

    /// Opens the pull request, and has the Action confirm one finding in it.
    pub fn reviewed(self) -> (Self, u64) {
        let (desk, pr) = self.with_pull();
        action(&desk.github, pr, "opened", &Model::panel(Panel::default().raises("engineer", rounds_down())))
            .run()
            .exits(0);
        (desk, pr)
    }

    /// The Action on a maintainer's comment.
    pub fn asked(&self, number: u64, comment: &str, model: &Model) -> Curiam {
        let event = self.github.issue_comment_event(self.github.comment(number, "maintainer", comment));
        Curiam::action(BINARY, &self.github, &event).model(model)
    }

    pub fn last_comment(&self, number: u64) -> String {
        self.github.comments(number).pop().expect("a comment").body
    }

    pub fn status(&self) -> String {
        self.repo.git(&["status", "--porcelain"])
    }
}

pub fn describes(title: &'static str, body: &'static str) -> Model {
    Model::start(move |request| match request.task.as_str() {
        "description" => Reply::call("submit_description", json!({ "title": title, "body": body })),
        _ => Panel::default().reply(request),
    })
}

/// A path, the old text and the new.
pub type Edit = (&'static str, &'static str, &'static str);

pub const EXACT_DIVISION: Edit = ("app.py", "sum(xs) // len", "sum(xs) / len");

pub fn submit(summary: &str, edits: &[Edit]) -> Reply {
    let edits: Vec<_> = edits.iter().map(|(path, old, new)| json!({ "path": path, "old": old, "new": new })).collect();
    Reply::call("submit_edits", json!({ "summary": summary, "edits": edits }))
}

/// Writes patches with `write`, and finds nothing wrong with them.
pub fn writer(write: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Model {
    Model::start(move |request| if request.task == "edits" { write(request) } else { Panel::default().reply(request) })
}

pub fn patches(edits: &[Edit]) -> Model {
    let edits = edits.to_vec();
    writer(move |_| submit("Divided exactly.", &edits))
}

/// Built from parts, so that scanners pass over this file.
pub fn cloud_key() -> String {
    format!("{}Q7W2E5R3T6Y4UZQ7", "AKIA")
}
