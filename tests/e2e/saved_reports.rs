//! `curiam publish`: posting a report that was made earlier.

use curiam_testkit::{Curiam, Model, Reply, Token};

use crate::scene::{Scene, assert_has, assert_lacks, assignments, change, cli, on_assignment, raising, review};

/// A pull request, and in its checkout the report of a review with three findings.
fn reviewed() -> Scene {
    let scene = Scene::of(change(&[], &[("n.py", &assignments(30))]));
    save(&scene, &raising([10, 20, 30].map(|line| on_assignment("n.py", line))));
    scene
}

fn save(scene: &Scene, model: &Model) {
    let run = scene.cli(&["review", "--pr", "1", "--format", "json"]).model(model).run();
    scene.repo.write("report.json", &run.stdout);
}

fn publish(scene: &Scene, flags: &[&str]) -> Curiam {
    scene.cli(&["publish", "report.json"]).args(flags).in_repo(&scene.repo)
}

#[test]
fn a_saved_report_is_posted_once_without_a_model() {
    let scene = reviewed();
    for _ in 0..2 {
        publish(&scene, &[]).run().exits(0).says("/pull/1");
    }
    assert_eq!(scene.review_states(), ["COMMENTED"]);
    assert_eq!(scene.github.review_comments(scene.pr).len(), 3);
    assert_has(&scene.summary(), "Hold");
    assert_eq!(scene.status().unwrap(), "success");
}

#[test]
fn only_and_event_choose_what_is_said() {
    let scene = reviewed();
    publish(&scene, &["--only", "F1,f3", "--event", "request-changes"]).run().exits(0);
    assert_eq!(scene.review_states(), ["CHANGES_REQUESTED"]);
    assert_eq!(scene.github.review_comments(scene.pr).len(), 2);
    assert_lacks(&scene.page(), "Wrong20");
}

#[test]
fn a_local_report_finds_its_pull_request_unless_it_covers_uncommitted_edits() {
    let (scene, model) = (reviewed(), Model::content());
    let save_local = || scene.repo.write("report.json", review(&scene.repo, &model).run().exits(0).stdout);
    save_local();
    publish(&scene, &["--event", "approve"])
        .token(&scene.github.issue_token(Token::personal("maintainer")))
        .run()
        .exits(0);
    assert_eq!(scene.review_states(), ["APPROVED"]);

    scene.repo.write("n.py", "edited = 1\n");
    save_local();
    publish(&scene, &[]).run().exits(2).says("uncommitted");
}

#[test]
fn a_report_must_cover_the_whole_pull_request() {
    let (scene, model) = (Scene::usual(), Model::content());
    let save_from = |base: &str| {
        let run = cli(&scene.repo, &["review", "--base", base, "--head", "HEAD", "--format", "json"]).model(&model);
        scene.repo.write("report.json", run.run().exits(0).stdout);
    };
    scene.push(&[("notes.py", "x = 1\n")]);

    save_from("HEAD~1");
    publish(&scene, &[]).run().exits(2).says("covers only");
    assert!(scene.github.writes().is_empty());

    // Once the first commit is merged, a report from before it covers more than it must.
    save_from("main");
    scene.github.push_as(&scene.repo, "HEAD~1", "main");
    scene.github.retargeted_event(scene.pr, "main");
    publish(&scene, &[]).run().exits(0);
}

#[test]
fn the_action_posts_the_report_of_a_manual_run() {
    let (scene, model) = (reviewed(), raising([on_assignment("n.py", 10)]));
    let manual = scene.action(&model).in_repo(&scene.repo).input("publish", "manual").run().exits(0);
    let command = format!("publish {}", manual.output("report"));
    scene.action_without_model().in_repo(&scene.repo).input("command", &command).run().exits(0);
    assert_eq!(scene.signals(), ["neutral", "success"]);
}

#[test]
fn a_result_that_could_not_be_posted_is_saved_for_later() {
    let scene = reviewed();
    let read_only = scene.github.issue_token(Token::workflow().read_only());
    let run = scene.cli(&["review", "--pr", "1", "--publish"]).token(&read_only);
    let run = run.model(&raising([on_assignment("n.py", 10)])).run().exits(3);

    let saved = run.stderr.split_once("curiam publish ").expect("the command").1.trim();
    scene.cli(&["publish", saved]).run().exits(0);
    assert_eq!(scene.github.review_comments(scene.pr).len(), 1);
}

#[test]
fn a_stale_incomplete_or_broken_report_posts_nothing() {
    let scene = reviewed();
    publish(&scene, &["--only", "F9"]).run().exits(2).says("F1, F2, F3");

    scene.push(&[("n.py", "newer = 1\n")]);
    publish(&scene, &[]).run().exits(3).says("moved on");

    save(&scene, &Model::start(|_| Reply::refusal()));
    publish(&scene, &["--event", "approve"]).run().exits(2).says("complete");

    for content in ["", "{", "[]", "{\"version\": 99}"] {
        scene.repo.write("report.json", content);
        publish(&scene, &[]).run().exits(2).says("report.json");
    }
    scene.repo.remove("report.json");
    publish(&scene, &[]).run().exits(2).says("report.json");
    assert!(scene.github.writes().is_empty());
}
