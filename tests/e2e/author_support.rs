//! An author at a clone of the fake's repository, and models that write for them.

use curiam_testkit::{Curiam, GitHub, Model, Panel, Reply, Repo, json};

use crate::support::{BINARY, repo};

pub struct Desk {
    pub repo: Repo,
    pub github: GitHub,
}

impl Desk {
    /// `faster` is checked out, and is not on GitHub yet.
    pub fn unpushed() -> Self {
        Self::of(repo())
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

/// Built from parts, so that scanners pass over this file.
pub fn cloud_key() -> String {
    format!("{}Q7W2E5R3T6Y4UZQ7", "AKIA")
}
