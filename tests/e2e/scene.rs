//! A change to review, locally or as a pull request, and short ways to read what came of it.

use curiam_testkit::{Curiam, Finding, GitHub, Model, NewPull, Panel, Reply, Repo, Request, Value};

use crate::support::{AFTER, BEFORE, BINARY, VERDICT, action, repo, rounds_down};

pub const SETTINGS: &str = ".github/curiam.toml";

/// A repository whose checked-out branch `faster` writes `after` over `before`.
pub fn change(before: &[(&str, &str)], after: &[(&str, &str)]) -> Repo {
    let repo = Repo::with(before);
    repo.branch("faster").commit("Speed up", after);
    repo
}

/// The usual change, with these settings on `main`.
pub fn with_settings(settings: &str) -> Repo {
    change(&[("app.py", BEFORE), (SETTINGS, settings)], &[("app.py", AFTER)])
}

/// Python that assigns `value_1` to `value_<count>`, one a line.
pub fn assignments(count: u64) -> String {
    (1..=count).map(|line| format!("value_{line} = {line}\n")).collect()
}

/// A finding on that line of [`assignments`], which no other such finding resembles.
pub fn on_assignment(path: &str, line: u64) -> Finding {
    Finding::new(path, line, &format!("value_{line} = {line}"), &format!("Wrong{line}"))
}

pub fn cli(repo: &Repo, args: &[&str]) -> Curiam {
    Curiam::cli(BINARY, args).in_repo(repo)
}

/// `curiam review` against `main`, with a JSON report.
pub fn review(repo: &Repo, model: &Model) -> Curiam {
    cli(repo, &["review", "--base", "main", "--format", "json"]).model(model)
}

/// A panel whose engineer raises these, and whose other seats confirm them.
pub fn raising(findings: impl IntoIterator<Item = Finding>) -> Model {
    Model::panel(findings.into_iter().fold(Panel::default(), |panel, finding| panel.raises("engineer", finding)))
}

pub fn blocking() -> Model {
    raising([rounds_down().priority("P0")])
}

/// A panel that finds nothing, except where `script` has another answer.
pub fn content_unless(script: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Model {
    Model::start(move |request| script(request).unwrap_or_else(|| Panel::default().reply(request)))
}

/// The seats that were given the task, sorted.
pub fn seats(model: &Model, task: &str) -> Vec<String> {
    let openings = model.requests_for(task).into_iter().filter(|request| request.turn == 1);
    let mut seats: Vec<_> = openings.map(|request| request.seat).collect();
    seats.sort();
    seats
}

/// All that any seat was told.
pub fn prompts(model: &Model) -> String {
    model.requests().iter().map(Request::text).collect()
}

/// The paths in a report's `coverage.reviewed`, `ignored` or `missed`, sorted.
pub fn paths<'a>(report: &'a Value, list: &str) -> Vec<&'a str> {
    let entries = report["coverage"][list].as_array().expect("a list of files").iter();
    let mut paths: Vec<_> = entries.map(|entry| entry.as_str().or(entry["path"].as_str()).expect("a path")).collect();
    paths.sort();
    paths
}

pub fn gate<'a>(report: &'a Value, name: &str) -> &'a Value {
    let mut gates = report["gates"].as_array().expect("a list of gates").iter();
    gates.find(|gate| gate["name"] == name).unwrap_or(&Value::Null)
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is missing from:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}

/// Runs the cases side by side, for those that spend their time waiting.
pub fn each<T: std::fmt::Debug + Send>(cases: impl IntoIterator<Item = T>, test: impl Fn(T) + Sync) {
    std::thread::scope(|scope| {
        for case in cases {
            let named = std::thread::Builder::new().name(format!("{case:?}"));
            named.spawn_scoped(scope, || test(case)).expect("start a thread");
        }
    });
}

/// The branch `faster` as a pull request.
#[derive(Clone)]
pub struct Scene {
    pub repo: Repo,
    pub github: GitHub,
    pub pr: u64,
}

impl Scene {
    pub fn usual() -> Self {
        Self::of(repo())
    }

    pub fn of(repo: Repo) -> Self {
        Self::opened(repo, NewPull::from_branch("faster"))
    }

    pub fn opened(repo: Repo, pull: NewPull) -> Self {
        let github = GitHub::start(&repo);
        Self { pr: github.open(pull), repo, github }
    }

    /// The branch exists in the fork of `stranger` alone.
    pub fn from_fork(repo: Repo) -> Self {
        let github = GitHub::empty();
        github.push(&repo, "main");
        github.push_to_fork("stranger", &repo, "faster");
        Self { pr: github.open(NewPull::from_fork("stranger", "faster")), repo, github }
    }

    pub fn action(&self, model: &Model) -> Curiam {
        action(&self.github, self.pr, "opened", model)
    }

    pub fn action_without_model(&self) -> Curiam {
        Curiam::action(BINARY, &self.github, &self.github.pull_request_event(self.pr, "opened"))
    }

    /// The command line, outside any checkout.
    pub fn cli(&self, args: &[&str]) -> Curiam {
        Curiam::cli(BINARY, args).github(&self.github)
    }

    pub fn push(&self, files: &[(&str, &str)]) {
        self.repo.commit("Push again", files);
        self.github.push(&self.repo, "faster");
    }

    pub fn head(&self) -> String {
        self.github.head(self.pr)
    }

    pub fn review_states(&self) -> Vec<String> {
        self.github.reviews(self.pr).into_iter().map(|review| review.state).collect()
    }

    /// The conclusion of the head's one check run, and its commit status.
    #[track_caller]
    pub fn signals(&self) -> [String; 2] {
        let checks = self.github.check_runs(&self.head());
        assert_eq!(checks.iter().map(|run| &run.name).collect::<Vec<_>>(), ["curiam"]);
        [checks[0].conclusion.clone().expect("a completed check run"), self.status().expect("a status")]
    }

    pub fn status(&self) -> Option<String> {
        self.github.status(&self.head(), VERDICT).map(|status| status.state)
    }

    #[track_caller]
    pub fn assert_not_passing(&self) {
        assert_ne!(self.status().as_deref(), Some("success"));
        assert!(!self.review_states().contains(&"APPROVED".into()));
    }

    /// The one comment in the conversation.
    #[track_caller]
    pub fn summary(&self) -> String {
        let mut comments = self.github.comments(self.pr);
        assert_eq!(comments.len(), 1, "{comments:#?}");
        comments.remove(0).body
    }

    /// Everything that was posted.
    pub fn page(&self) -> String {
        self.github.posted(self.pr).to_string()
    }
}
