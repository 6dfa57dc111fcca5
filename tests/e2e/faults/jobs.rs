//! The jobs that are put to the test, each in a scene where it has something to post.

use std::sync::Arc;

use curiam_testkit::{Curiam, Event, GitHub, Model, Panel, Reply, Request, Vote};

use crate::author_support::{Desk, EXACT_DIVISION, Edit, submit};
use crate::diagnose_support::{self, SAMPLE, failing};
use crate::later_pushes::{FIXED, blocked};
use crate::scene::{Scene, blocking};
use crate::support::{AFTER, BEFORE, BINARY, VERDICT, repo, rounds_down};
use crate::triage_scene::{Backlog, SETTINGS};

const TITLE: &str = "The mean rounds down";
const MEDIAN: Edit = ("median.py", "", "def median(xs):\n    return sorted(xs)[len(xs) // 2]\n");

pub type Script = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

pub struct Job {
    pub name: &'static str,
    pub stage: fn() -> Stage,
}

pub const JOBS: &[Job] = &[
    Job { name: "review", stage: review },
    Job { name: "review of a fix", stage: review_of_a_fix },
    Job { name: "review --publish", stage: review_by_hand },
    Job { name: "publish", stage: publish },
    Job { name: "merge queue", stage: merge_queue },
    Job { name: "/review", stage: review_on_request },
    Job { name: "/dismiss", stage: dismiss },
    Job { name: "/override", stage: pass_head },
    Job { name: "/pause", stage: pause },
    Job { name: "reply", stage: reply },
    Job { name: "diagnose", stage: diagnose },
    Job { name: "triage", stage: triage },
    Job { name: "/describe", stage: describe },
    Job { name: "open", stage: open },
    Job { name: "/fix", stage: fix },
    Job { name: "/respond", stage: respond },
    Job { name: "/implement", stage: implement },
    Job { name: "/remember", stage: remember },
];

pub struct Stage {
    pub github: GitHub,
    pub script: Script,
    pub start: Box<dyn Fn(&Model) -> Curiam>,
    /// Of a run that nothing disturbs.
    pub exit: i32,
    /// Whether GitHub shows the job's result.
    pub is_done: Box<dyn Fn(&GitHub) -> bool>,
    /// A commit with a fault that blocks.
    pub must_not_pass: Option<String>,
    /// A model's task, and words of its answer that must not be lost once they are paid for.
    pub paid_for: Option<(&'static str, &'static str)>,
    /// The branch and the file that it commits to.
    pub writes_to: Option<(&'static str, &'static str)>,
}

impl Stage {
    fn new(github: &GitHub, start: impl Fn(&Model) -> Curiam + 'static) -> Self {
        Self {
            github: github.clone(),
            script: Arc::new(|request| Panel::default().reply(request)),
            start: Box::new(start),
            exit: 0,
            is_done: Box::new(|_| false),
            must_not_pass: None,
            paid_for: None,
            writes_to: None,
        }
    }

    fn on_event(github: &GitHub, event: Event) -> Self {
        let hub = github.clone();
        Self::new(github, move |model| Curiam::action(BINARY, &hub, &event).model(model))
    }

    fn on_comment(github: &GitHub, body: &str) -> Self {
        Self::on_event(github, github.issue_comment_event(github.comment(1, "maintainer", body)))
    }

    fn done_when(self, is_done: impl Fn(&GitHub) -> bool + 'static) -> Self {
        Self { is_done: Box::new(is_done), ..self }
    }

    fn paying_for(self, task: &'static str, words: &'static str) -> Self {
        Self { paid_for: Some((task, words)), ..self }
    }

    fn with_panel(self, panel: Panel) -> Self {
        Self { script: Arc::new(move |request| panel.reply(request)), ..self }
    }

    /// The panel finds a fault that blocks the pull request.
    fn blocking(self) -> Self {
        let stage = self.with_panel(Panel::default().raises("engineer", rounds_down().priority("P0")));
        Self { exit: 1, must_not_pass: Some(stage.github.head(1)), ..stage }.done_when(|github| {
            verdict_is(github, "failure") && requests_changes(github) && says(github, "curiam:summary")
        })
    }

    /// The writer makes this edit, unless `branch` has it already.
    fn writing(self, branch: &'static str, edit: Edit) -> Self {
        let github = self.github.clone();
        let script = move |request: &Request| match request.task.as_str() {
            "edits" if github.file(branch, edit.0).is_some_and(|file| file.contains(edit.2)) => submit("It is.", &[]),
            "edits" => submit("Mended.", &[edit]),
            _ => Panel::default().reply(request),
        };
        Self { script: Arc::new(script), writes_to: Some((branch, edit.0)), ..self }
            .paying_for("edits", edit.2.lines().next().unwrap())
    }
}

fn verdict_is(github: &GitHub, state: &str) -> bool {
    github.status(&github.head(1), VERDICT).is_some_and(|status| status.state == state)
}

fn requests_changes(github: &GitHub) -> bool {
    github.reviews(1).iter().any(|review| review.state == "CHANGES_REQUESTED")
}

fn says(github: &GitHub, words: &str) -> bool {
    github.comments(1).iter().any(|comment| comment.body.contains(words))
}

fn replies(github: &GitHub, words: &str) -> bool {
    github.review_comments(1).iter().any(|comment| comment.in_reply_to.is_some() && comment.body.contains(words))
}

fn has_one_fix(github: &GitHub) -> bool {
    ["faster", "faster~1"].map(|commit| github.file(commit, "app.py").unwrap()) == [BEFORE, AFTER]
}

fn pull_requests(github: &GitHub) -> usize {
    github.world(|world| world.pulls.len())
}

fn review() -> Stage {
    let Scene { github, pr, .. } = Scene::usual();
    Stage::on_event(&github, github.pull_request_event(pr, "opened")).blocking().paying_for("votes", TITLE)
}

fn review_of_a_fix() -> Stage {
    let scene = blocked();
    scene.push(&[("app.py", FIXED)]);
    let mended = Vote::refute("app.py", "return sum(xs) / max(len(xs), 1)");
    Stage::on_event(&scene.github, scene.github.pull_request_event(scene.pr, "synchronize"))
        .with_panel(Panel::default().votes("*", "", mended))
        .done_when(|github| verdict_is(github, "success") && !requests_changes(github))
}

fn review_by_hand() -> Stage {
    let scene = Scene::usual();
    let github = scene.github.clone();
    let start = move |model: &Model| scene.cli(&["review", "--pr", "1", "--publish"]).model(model);
    Stage::new(&github, start).blocking().paying_for("votes", TITLE)
}

fn publish() -> Stage {
    let scene = Scene::usual();
    let report = scene.cli(&["review", "--pr", "1", "--format", "json"]).model(&blocking()).run().exits(1);
    scene.repo.write("report.json", report.stdout);
    Stage::new(&scene.github.clone(), move |_| scene.cli(&["publish", "report.json"]).in_repo(&scene.repo)).blocking()
}

fn merge_queue() -> Stage {
    let Scene { github, pr, .. } = blocked();
    let event = github.merge_group_event(pr);
    let commit = event.sha.clone();
    Stage { exit: 1, must_not_pass: Some(commit.clone()), ..Stage::on_event(&github, event) }
        .done_when(move |github| github.status(&commit, VERDICT).is_some_and(|status| status.state == "failure"))
}

fn review_on_request() -> Stage {
    Stage::on_comment(&Scene::usual().github, "/curiam review").blocking().paying_for("votes", TITLE)
}

fn dismiss() -> Stage {
    Stage::on_comment(&blocked().github, "/curiam dismiss F1")
        .done_when(|github| verdict_is(github, "success") && !requests_changes(github) && says(github, "is dismissed"))
}

fn pass_head() -> Stage {
    Stage::on_comment(&blocked().github, "/curiam override it is intended")
        .done_when(|github| verdict_is(github, "success") && !requests_changes(github) && says(github, "passes on"))
}

fn pause() -> Stage {
    let Scene { github, pr, .. } = blocked();
    Stage { must_not_pass: Some(github.head(pr)), ..Stage::on_comment(&github, "/curiam pause") }
        .done_when(|github| says(github, "were paused by") && says(github, "are paused"))
}

fn reply() -> Stage {
    let Scene { github, pr, .. } = blocked();
    let event = github.review_comment_event(github.reply(github.review_comments(pr)[0].id, "maintainer", "Sure?"));
    Stage { must_not_pass: Some(github.head(pr)), ..Stage::on_event(&github, event) }
        .paying_for("reply", "A scripted reply")
        .done_when(|github| replies(github, "A scripted reply"))
}

fn diagnose() -> Stage {
    let (_repo, github, pr) = diagnose_support::pull_request(&[]);
    let run = github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)]);
    Stage::on_event(&github, github.workflow_run_event(run))
        .paying_for("diagnosis", "A scripted explanation")
        .done_when(|github| {
            let annotated = github.check_runs(&github.head(1)).last().is_some_and(|run| run.annotations.len() == 1);
            annotated && says(github, "test_empty_cart")
        })
}

fn triage() -> Stage {
    let backlog = Backlog::with(&[(SETTINGS, "level = 'light'\n[triage]\ndigest_issue = 2\nreview_unreviewed = true")]);
    let (github, pr) = (backlog.github.clone(), backlog.open_plain());
    github.add_label(pr, "curiam:size/XL");
    github.open_issue("maintainer", "Digest", "");
    Stage { exit: 0, ..Stage::on_event(&github, github.schedule_event()).blocking() }.done_when(|github| {
        let sizes = github.issue(1).labels.into_iter().filter(|label| label.starts_with("curiam:size"));
        sizes.eq(["curiam:size/XS"]) && github.issue(2).body.is_some_and(|digest| digest.contains("change-1"))
    })
}

fn describe() -> Stage {
    Stage::on_comment(&Scene::usual().github, "/curiam describe")
        .paying_for("description", "A scripted body")
        .done_when(|github| github.posted(1).to_string().contains("A scripted body"))
}

fn open() -> Stage {
    let desk = Desk::of(repo());
    Stage::new(&desk.github.clone(), move |model| desk.curiam(&["open"], model))
        .done_when(|github| pull_requests(github) == 1)
}

fn fix() -> Stage {
    Stage::on_comment(&blocked().github, "/curiam fix")
        .writing("faster", EXACT_DIVISION)
        .done_when(|github| has_one_fix(github) || says(github, "```diff"))
}

fn respond() -> Stage {
    let Scene { github, pr, .. } = Scene::usual();
    github.start_thread(pr, "maintainer", "app.py", 2, "This rounds down.");
    Stage::on_comment(&github, "/curiam respond")
        .writing("faster", EXACT_DIVISION)
        .done_when(|github| (has_one_fix(github) && replies(github, "")) || replies(github, "```suggestion"))
}

fn implement() -> Stage {
    let Desk { github, .. } = Desk::unpushed();
    github.open_issue("author", "Add a median", "Like the mean.");
    Stage::on_comment(&github, "/curiam implement").writing("curiam/issue-1", MEDIAN).done_when(|github| {
        let is_on_a_branch = github.file("curiam/issue-1", MEDIAN.0).is_some();
        (is_on_a_branch && (pull_requests(github) == 1 || says(github, "curiam/issue-1"))) || says(github, "```diff")
    })
}

fn remember() -> Stage {
    let (Desk { github, .. }, _) = Desk::unpushed().with_pull();
    Stage::on_comment(&github, "/curiam remember Integer means are intended.")
        .done_when(|github| (pull_requests(github) == 2 && says(github, "/pull/2")) || says(github, "## Integer means"))
}
