//! The pre-merge gate.

use curiam_testkit::{Curiam, Model};

use crate::conversation::command;
use crate::later_pushes::blocked;
use crate::scene::{Scene, blocking, change};
use crate::support::{BINARY, VERDICT};

/// The status on the queue's commit.
fn enqueue(scene: &Scene, model: &Model, exit: i32) -> String {
    let event = scene.github.merge_group_event(scene.pr);
    Curiam::action(BINARY, &scene.github, &event).model(model).run().exits(exit);
    scene.github.status(&event.sha, VERDICT).unwrap().state
}

#[test]
fn verdicts_carry_over_without_a_model_call() {
    let (shipped, model) = (Scene::usual(), Model::content());
    shipped.action(&Model::content()).run().exits(0);
    assert_eq!(enqueue(&shipped, &model, 0), "success");
    assert_eq!(enqueue(&blocked(), &model, 1), "failure");
    assert!(model.requests().is_empty());
}

#[test]
fn a_head_without_a_review_gets_one_in_the_queue_or_does_not_pass() {
    let scene = Scene::usual();
    scene.action(&Model::content()).run().exits(0);
    scene.push(&[("notes.py", "x = 1\n")]);
    assert_eq!(enqueue(&scene, &blocking(), 1), "failure");

    let event = scene.github.merge_group_event(scene.pr);
    Curiam::action(BINARY, &scene.github, &event).run().exits(3);
    assert_eq!(scene.github.status(&event.sha, VERDICT).unwrap().state, "error");
}

#[test]
fn an_override_carries_over_for_a_finding_and_for_a_gate() {
    let conflict = format!("{} ours\nx = 1\n=======\nx = 2\n{} theirs\n", "<".repeat(7), ">".repeat(7));
    let gated = Scene::of(change(&[("app.py", "x = 0\n")], &[("fixture.py", &conflict)]));
    gated.action(&Model::content()).run().exits(1);
    assert_eq!(enqueue(&gated, &Model::content(), 1), "failure");

    for scene in [blocked(), gated] {
        command(&scene, "/curiam override it is intended");
        assert_eq!(enqueue(&scene, &blocking(), 0), "success");
    }
}

#[test]
fn a_dismissal_holds_when_the_queue_has_to_review() {
    let scene = blocked();
    command(&scene, "/curiam dismiss F1");
    scene.push(&[("notes.py", "x = 1\n")]);
    assert_eq!(enqueue(&scene, &blocking(), 0), "success");
}
