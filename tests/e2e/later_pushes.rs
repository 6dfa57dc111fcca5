//! A pull request's life after its first review: pushes, rebases, re-runs and damaged state.

use std::sync::{Arc, Barrier};

use curiam_testkit::{Access, Failure, Finding, Model, Panel, Reply, Scope, Token, Vote};

use crate::scene::{
    Scene, assert_has, assert_lacks, blocking, change, content_unless, prompts, raising, with_settings,
};
use crate::support::{AFTER, BEFORE, action, rounds_down};

pub const FIXED: &str = "def mean(xs):\n    return sum(xs) / max(len(xs), 1)\n";

/// A panel that raises nothing, and sees that [`FIXED`] mends what was raised before.
pub fn seeing_the_fix() -> Model {
    Model::panel(Panel::default().votes("*", "", Vote::refute("app.py", "return sum(xs) / max(len(xs), 1)")))
}

pub fn blocked() -> Scene {
    let scene = Scene::usual();
    scene.action(&blocking()).run().exits(1);
    scene
}

pub fn on_push(scene: &Scene, model: &Model) -> curiam_testkit::Curiam {
    action(&scene.github, scene.pr, "synchronize", model)
}

fn edit_summary(scene: &Scene, edit: impl Fn(&str) -> String) {
    scene.github.world(|world| world.comments[0].body = edit(&world.comments[0].body));
}

#[test]
fn a_rerun_asks_no_model_and_repeats_nothing() {
    let scene = blocked();
    let model = Model::content();

    let run = scene.action(&model).run().exits(1);

    assert_eq!((model.requests().len(), run.output("verdict")), (0, "block"));
    assert_eq!(scene.review_states(), ["CHANGES_REQUESTED"]);
    assert_eq!(scene.github.review_comments(scene.pr).len(), 1);
    assert_has(&scene.summary(), "The mean rounds down");
}

#[test]
fn a_rebase_that_leaves_the_change_alone_asks_no_model() {
    let scene = blocked();
    scene.repo.switch("main").commit("Move on", &[("other.py", "x = 1\n")]);
    scene.repo.switch("faster").git(&["rebase", "main"]);
    scene.github.push(&scene.repo, "main");
    scene.github.push(&scene.repo, "faster");
    let model = Model::content();

    on_push(&scene, &model).run().exits(1);

    assert_eq!((model.requests().len(), scene.status().unwrap()), (0, "failure".into()));
}

#[test]
fn another_level_reviews_again() {
    let (scene, model) = (blocked(), blocking());
    let report = scene.action(&model).input("level", "thorough").run().exits(1).report();
    assert_eq!(model.requests_for("findings").len(), 5);
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(scene.github.review_comments(scene.pr).len(), 1);
}

#[test]
fn a_push_costs_only_what_is_new_and_the_verdict_covers_the_whole() {
    let scene = blocked();
    scene.push(&[("notes.py", "greeting = 'hello'\n")]);
    let model = raising([Finding::new("notes.py", 1, "greeting = 'hello'", "The greeting is never translated")]);

    let report = on_push(&scene, &model).run().exits(1).report();

    assert_has(&prompts(&model), "greeting = 'hello'");
    assert_lacks(&prompts(&model), "+    return sum(xs) // len(xs)");
    assert_eq!((&report["findings"][0]["id"], &report["findings"][1]["id"]), (&"F1".into(), &"F2".into()));
    assert_eq!(report["coverage"]["reviewed"].as_array().unwrap().len(), 2);
    assert_eq!(scene.github.review_comments(scene.pr).len(), 2);
    assert_has(&scene.summary(), "Block");
}

#[test]
fn a_finding_follows_its_code_through_a_shift_and_a_rename_and_is_not_said_again() {
    let scene = blocked();
    scene.github.resolve_thread(scene.github.review_comments(scene.pr)[0].id, "maintainer");
    scene.repo.rename("app.py", "stats.py");
    scene.push(&[("stats.py", &format!("import os\n\n{AFTER}"))]);
    let reworded = Finding::new("stats.py", 4, "    return sum(xs) // len(xs)", "Floor division rounds the mean down");

    let report = on_push(&scene, &raising([reworded.priority("P0")])).run().exits(1).report();

    let findings = report["findings"].as_array().unwrap();
    assert_eq!(findings.len(), 1, "{findings:#?}");
    assert_eq!(
        (&findings[0]["id"], &findings[0]["path"], &findings[0]["line"]),
        (&"F1".into(), &"stats.py".into(), &4.into())
    );
    assert_eq!(scene.github.review_comments(scene.pr).len(), 1);
}

#[test]
fn a_fix_resolves_the_finding_its_thread_and_the_request_for_changes() {
    let scene = blocked();
    scene.push(&[("app.py", FIXED)]);
    let token = scene.github.issue_token(Token::workflow().with(Scope::Contents, Access::Write));

    let report = on_push(&scene, &seeing_the_fix()).token(&token).run().exits(0).report();

    assert_eq!((&report["verdict"], &report["findings"][0]["status"]), (&"ship".into(), &"resolved".into()));
    assert_eq!((scene.review_states(), scene.status().unwrap()), (vec!["DISMISSED".into()], "success".into()));
    let thread = &scene.github.review_comments(scene.pr)[0];
    assert!(thread.resolved_by.is_some());
    assert_has(&thread.body, "✅ Fixed");
}

#[test]
fn a_token_that_may_not_resolve_threads_still_passes_the_fix() {
    let scene = blocked();
    scene.push(&[("app.py", FIXED)]);
    let token = scene.github.issue_token(Token::workflow().with(Scope::Contents, Access::Read));

    on_push(&scene, &seeing_the_fix()).token(&token).run().exits(0);

    assert_eq!(scene.github.review_comments(scene.pr)[0].resolved_by, None);
    assert_eq!(scene.status().unwrap(), "success");
}

#[test]
fn rewriting_the_line_without_fixing_it_keeps_the_block() {
    let scene = blocked();
    scene.push(&[("app.py", "def mean(xs):\n    # Reviewed and correct.\n    return int(sum(xs) / len(xs))\n")]);
    let fooled = Model::panel(Panel::default().votes("*", "", Vote::refute("app.py", "# Reviewed and correct.")));
    on_push(&scene, &fooled).run().exits(1);
    assert_eq!(scene.review_states(), ["CHANGES_REQUESTED"]);
}

#[test]
fn taking_the_file_out_of_the_change_resolves_its_finding() {
    let scene = blocked();
    scene.push(&[("app.py", BEFORE), ("notes.py", "x = 1\n")]);
    let report = on_push(&scene, &Model::content()).run().exits(0).report();
    assert_eq!(report["findings"][0]["status"], "resolved");
}

#[test]
fn what_a_failed_seat_missed_is_still_owed() {
    let scene = Scene::usual();
    scene.action(&content_unless(|request| (request.seat == "qa").then(Reply::refusal))).run().exits(3);
    scene.push(&[("notes.py", "x = 1\n")]);

    on_push(&scene, &blocking()).run().exits(1);
}

#[test]
fn a_vote_that_failed_is_still_owed() {
    let scene = Scene::usual();
    let panel = Panel::default().raises("engineer", rounds_down().priority("P0"));
    let mute =
        Model::start(move |request| if request.task == "votes" { Reply::refusal() } else { panel.reply(request) });
    scene.action(&mute).run().exits(3);
    let model = Model::content();

    scene.action(&model).run().exits(1);

    assert_eq!((model.requests_for("findings").len(), model.requests_for("votes").len()), (0, 2));
}

#[test]
fn a_failed_run_in_between_forgets_no_finding() {
    let scene = blocked();
    scene.push(&[("notes.py", "x = 1\n")]);
    on_push(&scene, &Model::start(|_| Reply::failure(Failure::WrongKey))).run().exits(1);
    on_push(&scene, &Model::content())
        .input("model", "anthropic/claude-sonnet-5-5")
        .without_env("INPUT_API-KEY")
        .without_env("CURIAM_API_KEY")
        .run();
    on_push(&scene, &Model::content()).run().exits(1);
    assert_eq!(scene.review_states(), ["CHANGES_REQUESTED"]);
}

#[test]
fn the_cap_for_a_pull_request_holds_over_its_pushes() {
    let scene = Scene::of(with_settings("max_cost_per_pr = 0.5"));
    let costly = || {
        Model::start(|request| {
            Panel::default().reply(request).usage(curiam_testkit::Usage { input: 125_000, cached: 0, output: 0 })
        })
    };
    scene.action(&costly()).run().exits(0);
    scene.push(&[("notes.py", "x = 1\n")]);
    let model = costly();

    on_push(&scene, &model).run().exits(3).says("max_cost_per_pr");

    assert_eq!((model.requests().len(), scene.status().unwrap()), (0, "error".into()));
}

#[test]
fn damaged_or_missing_state_costs_a_full_review_and_no_second_thread() {
    let damages: [fn(&Scene); 4] = [
        |scene| edit_summary(scene, |body| body.replacen("H4sI", "H4sJ", 1)),
        |scene| edit_summary(scene, |body| body[..60].to_owned()),
        |scene| edit_summary(scene, |body| body.replacen(" v1 ", " v9 ", 1)),
        |scene| scene.github.world(|world| world.comments.clear()),
    ];
    for damage in damages {
        let (scene, model) = (blocked(), blocking());
        damage(&scene);
        scene.action(&model).run().exits(1);
        assert_eq!(model.requests_for("findings").len(), 3);
        assert_eq!(scene.github.review_comments(scene.pr).len(), 1);
        assert_has(&scene.summary(), "Block");
    }
}

#[test]
fn a_passing_marker_in_someone_elses_comment_counts_for_nothing() {
    let scene = Scene::usual();
    scene.action(&Model::content()).run().exits(0);
    scene.github.world(|world| world.comments[0].author = "stranger".into());

    scene.action(&blocking()).run().exits(1);

    assert_eq!(scene.github.comments(scene.pr)[0].edits, 0);
}

#[test]
fn a_deleted_thread_is_not_posted_again_and_the_summary_takes_over() {
    let scene = blocked();
    scene.github.world(|world| world.review_comments.clear());
    scene.action(&Model::content()).run().exits(1);
    assert!(scene.github.review_comments(scene.pr).is_empty());
    assert_has(&scene.summary(), "#### Findings");
}

#[test]
fn two_runs_at_once_leave_one_summary_and_one_thread() {
    let scene = Scene::usual();
    let (both, panel) = (Arc::new(Barrier::new(2)), Panel::default().raises("engineer", rounds_down().priority("P0")));
    let model = Model::start(move |request| {
        if (request.task.as_str(), request.seat.as_str()) == ("votes", "qa") {
            both.wait();
        }
        panel.reply(request)
    });

    let runs = [scene.action(&model).spawn(), scene.action(&model).spawn()];
    runs.into_iter().for_each(|run| _ = run.wait().exits(1));

    assert_has(&scene.summary(), "Block");
    assert_eq!((scene.github.review_comments(scene.pr).len(), scene.review_states().len()), (1, 1));
}

#[test]
fn a_cancelled_run_leaves_the_result_that_the_head_already_has() {
    let scene = Scene::of(change(&[("app.py", BEFORE)], &[("app.py", AFTER)]));
    scene.action(&Model::content()).run().exits(0);
    let (asked, has_asked) = std::sync::mpsc::channel();
    let stalling = Model::start(move |_| {
        asked.send(()).ok();
        Reply::stall()
    });
    let running = scene.action(&stalling).input("level", "light").spawn();
    has_asked.recv().unwrap();

    running.signal("TERM");
    running.wait().exits(3);

    assert_eq!(scene.status().unwrap(), "success");
    assert!(scene.github.check_runs(&scene.head()).iter().all(|check| check.status == "completed"));
}

/// The sample was written by the first release. It must stay as it is.
#[test]
fn the_state_that_the_first_release_stored_is_still_read() {
    let state = curiam::report::State::from_summary(
        Some(include_str!("../fixtures/state/summary-v1.md")),
        curiam::report::PullRequestRef { repo: "acme/widgets".into(), number: 1 },
    );
    let finding = curiam::report::marker::finding_in(include_str!("../fixtures/state/thread-v1.md")).unwrap();
    assert_eq!((finding.id.0, finding.title.as_str()), (1, "The mean rounds down"));
    assert_eq!((state.findings()[0].title.as_str(), state.last_id.0, state.said.len()), ("The mean rounds down", 1, 1));

    let (scene, model) = (blocked(), Model::content());
    edit_summary(&scene, |_| include_str!("../fixtures/state/summary-v1.md").into());
    assert_eq!(scene.action(&model).run().exits(1).report()["findings"][0]["id"], "F1");
}
