//! A repository on the fake GitHub, and a fresh change to it for each run.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Context;
use curiam_testkit::{Curiam, Event, Finding, GitHub, Model, Panel, Reply, Repo, json};
use itertools::Itertools;

/// Every change adds this file, which the sample log blames.
pub const CART: &str = "shop/cart.py";
pub const FAULT: &str = "An empty cart has no average";
pub const FAULTY_LINE: u64 = 6;
pub const MENDED: &str = "max(len(prices), 1)";
const CART_CODE: &str =
    "def total(prices):\n    return sum(prices)\n\n\ndef average(prices):\n    return total(prices) / len(prices)\n";

#[derive(Clone)]
pub struct Input {
    path: PathBuf,
    revision: String,
    items: usize,
}

impl Input {
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().display().to_string()
    }
}

impl FromStr for Input {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (items, revision, path) = text.rsplitn(3, ',').collect_tuple().context("expected PATH,REV,ITEMS")?;
        let items = items.parse::<std::num::NonZero<usize>>()?.get();
        Ok(Self { path: Path::new(path).canonicalize()?, revision: revision.into(), items })
    }
}

/// A clone of the input, whose `main` is the parent of the chosen commit.
pub struct Project {
    pub github: GitHub,
    repo: Repo,
    binary: PathBuf,
    commit: String,
    items: usize,
}

impl Project {
    pub fn new(binary: &Path, input: &Input) -> Self {
        let commit = Repo::at(&input.path).sha(&input.revision);
        let (repo, github) = (Repo::cloned(&input.path.to_string_lossy(), &[]), GitHub::empty());
        repo.git(&["checkout", "-B", "main", &format!("{commit}^")]);
        github.push(&repo, "main");
        repo.git(&["remote", "remove", "origin"]);
        repo.git(&["remote", "add", "--fetch", "origin", &github.git_url_with(GitHub::TOKEN)]);
        for (key, value) in [("user.name", "Ann"), ("user.email", "ann@example.com"), ("gc.auto", "0")] {
            repo.git(&["config", key, value]);
        }
        github.world(|world| world.actions_may_approve = true);
        Self { github, repo, binary: binary.into(), commit, items: input.items }
    }
}

/// A new branch with the change is checked out, and nothing is open on GitHub.
pub struct Scene<'a> {
    pub github: &'a GitHub,
    pub repo: &'a Repo,
    pub branch: String,
    /// How long a list is to be.
    pub items: usize,
    binary: &'a Path,
}

impl<'a> Scene<'a> {
    pub fn new(Project { github, repo, binary, commit, items }: &'a Project) -> Self {
        github.world(|world| world.issues.values_mut().for_each(|issue| issue.closed = true));
        let branch = format!("cart-{}", uuid::Uuid::new_v4());
        repo.git(&["checkout", "--force", "-b", &branch, commit]);
        repo.git(&["clean", "--force", "-d"]);
        repo.commit(&format!("Add {branch}"), &[(CART, CART_CODE)]);
        Self { github, repo, branch, items: *items, binary }
    }

    pub fn pull_request(&self) -> u64 {
        self.github.push(self.repo, &self.branch);
        self.github.open_pull(&self.branch)
    }

    /// A pull request with one confirmed finding.
    pub fn reviewed(&self) -> u64 {
        let pr = self.pull_request();
        self.cli(&format!("review --pr {pr} --publish")).model(&model()).run().exits(0);
        pr
    }

    /// In the checkout.
    pub fn cli(&self, line: &str) -> Curiam {
        Curiam::cli(self.binary, &line.split(' ').collect_vec()).in_repo(self.repo).github(self.github)
    }

    /// Without a checkout, as in the starter workflows.
    pub fn action(&self, event: Event) -> Curiam {
        Curiam::action(self.binary, self.github, &event)
    }

    pub fn dispatched(&self, line: &str) -> Curiam {
        self.action(self.github.dispatch_event(json!({}))).input("command", line)
    }

    pub fn commented(&self, number: u64, body: &str) -> Curiam {
        self.action(self.github.issue_comment_event(self.github.comment(number, "maintainer", body)))
    }
}

/// Finds the cart's fault, and mends it. For an issue, it writes a new file.
pub fn model() -> Model {
    let fault = Finding::new(CART, FAULTY_LINE, "    return total(prices) / len(prices)", FAULT).priority("P2");
    let panel = Panel::default().raises("engineer", fault);
    Model::start(move |request| {
        if request.task != "edits" {
            return panel.reply(request);
        }
        let edit = match request.text().contains(FAULT) {
            true => json!({ "path": CART, "old": "len(prices)", "new": MENDED }),
            false => json!({ "path": CART, "old": "", "new": CART_CODE }),
        };
        Reply::call("submit_edits", json!({ "summary": "Done.", "edits": [edit] }))
    })
}
