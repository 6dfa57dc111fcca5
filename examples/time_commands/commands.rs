//! The rows of the table: how each command is started, and what shows that it did its work.

use clap::builder::PossibleValuesParser;
use curiam_testkit::{Curiam, Job, Outcome, Status, json};

use crate::scene::{CART, FAULT, FAULTY_LINE, MENDED, Scene, model};

const SCRIPTED_TITLE: &str = "Use a scripted title";

pub type Stage = fn(&Scene) -> Trial;
type Proof = Box<dyn Fn(&Scene, &Outcome) -> bool>;

pub const COMMANDS: &[(&str, Stage)] = &[
    ("review", |scene| Trial::cli(scene.cli("review --base main")).prints(FAULT)),
    ("review --publish", review),
    ("review after a push", review_after_a_push),
    ("merge queue", merge_queue),
    ("publish", publish),
    ("diagnose --publish", diagnose),
    ("checks", checks),
    ("context", |scene| Trial::both(scene, &format!("context --pr {}", scene.pull_request())).prints(CART)),
    ("threads", threads),
    ("describe --publish", describe),
    ("open", open),
    ("commit-message", |scene| Trial::cli(edited(scene).cli("commit-message")).prints(SCRIPTED_TITLE)),
    ("commit", commit),
    ("ready", ready),
    ("fix", fix_locally),
    ("fix --publish", fix),
    ("respond --publish", respond),
    ("implement --publish", implement),
    ("triage", triage),
    ("config", config),
    ("/curiam dismiss", dismiss),
    ("reply in a thread", reply),
];

pub fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(COMMANDS.iter().map(|(name, _)| *name))
}

pub struct Trial {
    pub cli: Option<Curiam>,
    pub action: Option<Curiam>,
    pub is_done: Proof,
}

impl Trial {
    fn new(cli: Option<Curiam>, action: Option<Curiam>) -> Self {
        Self { cli, action, is_done: Box::new(|_, _| false) }
    }

    fn cli(run: Curiam) -> Self {
        Self::new(Some(run), None)
    }

    fn action(run: Curiam) -> Self {
        Self::new(None, Some(run))
    }

    fn both(scene: &Scene, line: &str) -> Self {
        Self::cli(scene.cli(line)).or(scene.dispatched(line))
    }

    fn or(self, action: Curiam) -> Self {
        Self { action: Some(action), ..self }
    }

    fn done_when(self, is_done: impl Fn(&Scene) -> bool + 'static) -> Self {
        Self { is_done: Box::new(move |scene, _| is_done(scene)), ..self }
    }

    fn prints(self, words: impl Into<String>) -> Self {
        let words = words.into();
        Self { is_done: Box::new(move |_, outcome| outcome.stdout.contains(&words)), ..self }
    }

    fn posts(self, pr: u64, words: &'static str) -> Self {
        self.done_when(move |scene| scene.github.posted(pr).to_string().contains(words))
    }

    fn posts_the_review(self, pr: u64) -> Self {
        self.done_when(move |scene| has_review(scene, pr))
    }

    fn commits_the_fix(self) -> Self {
        self.done_when(|scene| scene.github.file(&scene.branch, CART).is_some_and(|code| code.contains(MENDED)))
    }
}

fn passes(scene: &Scene, commit: &str) -> bool {
    scene.github.status(commit, "curiam/verdict").is_some_and(|status| status.state == "success")
}

fn has_review(scene: &Scene, pr: u64) -> bool {
    passes(scene, &scene.github.head(pr)) && scene.github.review_comments(pr).iter().any(|it| it.body.contains(FAULT))
}

/// The newest pull request, if it is open.
fn opened(scene: &Scene) -> Option<u64> {
    scene.github.world(|world| world.pulls.keys().max().copied().filter(|pr| !world.issues[pr].closed))
}

fn edited<'a>(scene: &'a Scene<'a>) -> &'a Scene<'a> {
    scene.repo.write(CART, scene.repo.read(CART) + "\n\nEMPTY = []\n");
    scene
}

fn review_on(scene: &Scene, pr: u64, activity: &str) -> Trial {
    let event = scene.github.pull_request_event(pr, activity);
    Trial::cli(scene.cli(&format!("review --pr {pr} --publish"))).or(scene.action(event)).posts_the_review(pr)
}

fn review(scene: &Scene) -> Trial {
    review_on(scene, scene.pull_request(), "opened")
}

fn review_after_a_push(scene: &Scene) -> Trial {
    let pr = scene.reviewed();
    edited(scene).repo.commit("Name the empty cart", &[]);
    scene.github.push(scene.repo, &scene.branch);
    review_on(scene, pr, "synchronize")
}

fn merge_queue(scene: &Scene) -> Trial {
    let event = scene.github.merge_group_event(scene.reviewed());
    let commit = event.sha.clone();
    Trial::action(scene.action(event)).done_when(move |scene| passes(scene, &commit))
}

fn publish(scene: &Scene) -> Trial {
    let (pr, line) = (scene.pull_request(), "publish report.json");
    let review = scene.cli(&format!("review --pr {pr} --format json")).model(&model()).run().exits(0);
    scene.repo.write("report.json", review.stdout);
    Trial::cli(scene.cli(line)).or(scene.dispatched(line).in_repo(scene.repo)).posts_the_review(pr)
}

/// A hundred passing tests for each item come before the one that fails.
fn diagnose(scene: &Scene) -> Trial {
    let passing = (0..scene.items * 100).map(|case| format!("tests/test_stock.py::test_count[{case}] PASSED\n"));
    let log = passing.collect::<String>() + include_str!("../../docs/sample.log");
    let pr = scene.pull_request();
    let run = scene.github.run_on_pull(pr, "CI", vec![Job::new("test", "failure", log)]);
    Trial::cli(scene.cli(&format!("diagnose --run {run} --publish")))
        .or(scene.action(scene.github.workflow_run_event(run)))
        .posts(pr, "A scripted explanation")
}

fn checks(scene: &Scene) -> Trial {
    let pr = scene.pull_request();
    let passed = Status { sha: scene.github.head(pr), state: "success".into(), ..Status::default() };
    let statuses = (1..=scene.items).map(|item| Status { context: format!("build-{item}"), ..passed.clone() });
    scene.github.world(|world| world.statuses.extend(statuses));
    Trial::both(scene, &format!("checks --pr {pr}")).prints(format!("build-{}", scene.items))
}

fn threads(scene: &Scene) -> Trial {
    let pr = scene.pull_request();
    let remark = |item| json!({ "path": CART, "line": FAULTY_LINE, "body": format!("Remark {item}.") });
    let comments: Vec<_> = (1..=scene.items).map(remark).collect();
    scene.github.review(pr, "maintainer", json!({ "event": "COMMENT", "comments": comments }));
    Trial::both(scene, &format!("threads --pr {pr}")).prints(format!("Remark {}.", scene.items))
}

fn describe(scene: &Scene) -> Trial {
    let pr = scene.pull_request();
    Trial::cli(scene.cli("describe --publish")).or(scene.commented(pr, "/curiam describe")).posts(pr, "A scripted body")
}

fn open(scene: &Scene) -> Trial {
    Trial::cli(scene.cli("open")).done_when(|scene| opened(scene).is_some())
}

fn commit(scene: &Scene) -> Trial {
    Trial::cli(edited(scene).cli("commit"))
        .done_when(|scene| scene.repo.git(&["log", "-1", "--format=%s"]) == SCRIPTED_TITLE)
}

fn ready(scene: &Scene) -> Trial {
    let pr = scene.pull_request();
    scene.github.world(|world| world.pull_mut(pr).draft = true);
    Trial::cli(scene.cli("ready"))
        .or(scene.commented(pr, "/curiam ready"))
        .done_when(move |scene| !scene.github.pull(pr).draft)
}

fn fix_locally(scene: &Scene) -> Trial {
    scene.reviewed();
    Trial::cli(scene.cli("fix F1")).done_when(|scene| scene.repo.read(CART).contains(MENDED))
}

fn fix(scene: &Scene) -> Trial {
    let pr = scene.reviewed();
    Trial::cli(scene.cli("fix F1 --publish")).or(scene.commented(pr, "/curiam fix F1")).commits_the_fix()
}

fn respond(scene: &Scene) -> Trial {
    let pr = scene.pull_request();
    scene.github.start_thread(pr, "maintainer", CART, FAULTY_LINE, FAULT);
    Trial::cli(scene.cli("respond --publish")).or(scene.commented(pr, "/curiam respond")).commits_the_fix()
}

fn implement(scene: &Scene) -> Trial {
    let issue = scene.github.open_issue("maintainer", "Add a cart", "With a total and an average.");
    Trial::cli(scene.cli(&format!("implement --issue {issue} --publish")))
        .or(scene.commented(issue, "/curiam implement"))
        .done_when(|scene| opened(scene).is_some_and(|pr| has_review(scene, pr)))
}

/// Without labels, which are written at GitHub's pace of one a second.
fn triage(scene: &Scene) -> Trial {
    let first = scene.pull_request();
    let last = (1..scene.items).fold(first, |_, _| scene.github.open_twin(first));
    let scheduled = scene.action(scene.github.schedule_event()).input("publish", "manual");
    Trial::cli(scene.cli("triage")).or(scheduled).prints(format!("#{last}"))
}

fn config(scene: &Scene) -> Trial {
    Trial::cli(scene.cli("config")).or(scene.dispatched("config").in_repo(scene.repo)).prints("balanced")
}

fn dismiss(scene: &Scene) -> Trial {
    let pr = scene.reviewed();
    for _ in 0..scene.items {
        scene.github.comment(pr, "author", "Any news?");
    }
    Trial::action(scene.commented(pr, "/curiam dismiss F1")).posts(pr, "is dismissed")
}

fn reply(scene: &Scene) -> Trial {
    let pr = scene.reviewed();
    let question = scene.github.reply(scene.github.review_comments(pr)[0].id, "maintainer", "Are you sure?");
    Trial::action(scene.action(scene.github.review_comment_event(question))).posts(pr, "A scripted reply")
}
