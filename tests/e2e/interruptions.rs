//! Runs that are cancelled or left unfinished, and the runs that follow them.

use std::sync::mpsc;

use curiam_testkit::{Curiam, Fault, Model, Reply, When};

use crate::author_support::{Desk, EXACT_DIVISION, patches};
use crate::scene::{Scene, content_unless};
use crate::support::BINARY;

/// Against `main`, the pull request adds one harmless file. Against `release` it breaks `mean` too.
fn stacked() -> Scene {
    let scene = Scene::usual();
    scene.github.push_as(&scene.repo, "main", "release");
    scene.github.push_as(&scene.repo, "faster", "main");
    scene.push(&[("notes.py", "x = 1\n")]);
    scene
}

#[test]
fn a_failed_run_adopts_no_pass_that_was_for_another_base() {
    let (scene, model) = (stacked(), Model::content());
    scene.action(&model).run().exits(0);
    scene.github.fail(When::request("GET", "/issues/1/comments"), Fault::status(403));

    let event = scene.github.retargeted_event(scene.pr, "release");
    Curiam::action(BINARY, &scene.github, &event).model(&model).run().exits(3);

    assert_eq!(scene.status().unwrap(), "error");
}

#[test]
fn a_base_that_changes_during_the_review_gets_no_pass() {
    let scene = stacked();
    let (github, pr) = (scene.github.clone(), scene.pr);
    let model = content_unless(move |request| {
        if request.seat == "qa" {
            github.retargeted_event(pr, "release");
        }
        None
    });

    scene.action(&model).run().exits(0).says("superseded");

    scene.assert_not_passing();
}

#[test]
fn a_cancelled_run_restores_no_pass_that_was_for_another_base() {
    let scene = stacked();
    scene.action(&Model::content()).run().exits(0);
    let (asked, has_asked) = mpsc::channel();
    let stalling = Model::start(move |_| {
        asked.send(()).ok();
        Reply::stall()
    });

    let event = scene.github.retargeted_event(scene.pr, "release");
    let running = Curiam::action(BINARY, &scene.github, &event).model(&stalling).spawn();
    has_asked.recv().unwrap();
    running.signal("TERM");
    running.wait().exits(3);

    assert_eq!(scene.status().unwrap(), "error");
}

#[test]
fn a_signal_while_a_rate_limit_is_waited_out_ends_the_run() {
    let (scene, (posting, is_posting)) = (Scene::usual(), mpsc::channel());
    let summary = When::matching(move |it| it.is("POST", "/issues/1/comments") && posting.send(()).is_ok());
    scene.github.fail(summary, Fault::secondary_rate_limit(170));
    let model = Model::content();
    let running = scene.action(&model).spawn();
    is_posting.recv().unwrap();

    running.signal("TERM");

    assert_eq!(running.wait().exits(3).says("cancelled").report()["verdict"], "ship");
    scene.assert_not_passing();
}

#[test]
fn a_command_that_fails_twice_says_so_once_and_is_tried_a_third_time() {
    let (desk, pr) = Desk::unpushed().with_pull();
    desk.github.start_thread(pr, "maintainer", "app.py", 2, "This rounds down.");
    let event = desk.github.issue_comment_event(desk.github.comment(pr, "maintainer", "/curiam respond"));
    let run = |model: &Model| Curiam::action(BINARY, &desk.github, &event).model(model).run();

    for _ in 0..2 {
        run(&Model::start(|_| Reply::refusal())).exits(3);
        assert_eq!(desk.github.comments(pr).len(), 2);
    }

    run(&patches(&[EXACT_DIVISION])).exits(0).says("1 changed");
}

#[test]
fn an_answer_that_may_have_arrived_is_not_followed_by_an_apology() {
    let (desk, pr) = Desk::unpushed().with_pull();
    desk.github.fail(When::request("POST", "/issues/1/comments"), Fault::LandsThen(502));
    desk.github.fail(When::request("GET", "/issues/1/comments").nth(2), Fault::status(403));

    desk.asked(pr, "/curiam ready", &Model::content()).run().exits(3).says("may have arrived");

    assert_eq!(desk.github.comments(pr).len(), 2);
}
