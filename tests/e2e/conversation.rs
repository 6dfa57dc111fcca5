//! Commands, replies and people's decisions.

use curiam_testkit::{Curiam, Model, Outcome, Reply, Token, json};

use crate::later_pushes::{blocked, on_push};
use crate::scene::{Scene, assert_has, assert_lacks, blocking, prompts, seats, with_settings};
use crate::support::{BINARY, repo};

pub fn say(scene: &Scene, author: &str, body: &str, model: &Model) -> Outcome {
    let id = scene.github.comment(scene.pr, author, body);
    Curiam::action(BINARY, &scene.github, &scene.github.issue_comment_event(id)).model(model).run()
}

pub fn command(scene: &Scene, body: &str) -> String {
    say(scene, "maintainer", body, &Model::content());
    scene.github.comments(scene.pr).pop().unwrap().body
}

pub fn reply(scene: &Scene, author: &str, body: &str, model: &Model) -> Outcome {
    let id = scene.github.reply(scene.github.review_comments(scene.pr)[0].id, author, body);
    Curiam::action(BINARY, &scene.github, &scene.github.review_comment_event(id)).model(model).run()
}

fn last_in_thread(scene: &Scene) -> String {
    scene.github.review_comments(scene.pr).pop().unwrap().body
}

fn replying(arguments: curiam_testkit::Value) -> Model {
    Model::start(move |_| Reply::call("submit_reply", arguments.clone()))
}

#[test]
fn a_maintainers_command_is_acknowledged_and_reviews_with_its_flags() {
    let (scene, model) = (Scene::usual(), blocking());
    say(&scene, "maintainer", "/curiam review --reviewers engineer,security --focus \"integer division\"", &model)
        .exits(1);
    assert_eq!(scene.github.reactions(scene.github.comments(scene.pr)[0].id), ["eyes"]);
    assert_eq!(seats(&model, "findings"), ["engineer", "security"]);
    assert_has(&prompts(&model), "integer division");
    assert_eq!(scene.status().unwrap(), "failure");
}

#[test]
fn strangers_bots_and_quoted_commands_cost_nothing_and_get_nothing() {
    let (scene, model) = (blocked(), Model::content());
    scene.github.forget_requests();
    for (author, body) in [
        ("stranger", "/curiam override trust me"),
        ("helper[bot]", "/curiam review"),
        ("maintainer", "> /curiam override quoted"),
        ("maintainer", "<!-- curiam:answer v1 1 -->\n/curiam override echoed"),
    ] {
        assert_eq!(say(&scene, author, body, &model).exits(0).output("status"), "skipped", "{body}");
    }
    reply(&scene, "stranger", "You are wrong.", &model).exits(0);
    assert!(scene.github.writes().iter().all(|request| request.is("POST", "/graphql")));
    assert!(model.requests().is_empty());
}

#[test]
fn mistakes_get_a_helpful_answer_and_leave_the_result_alone() {
    let scene = blocked();
    assert_has(&command(&scene, "/curiam reveiw"), "Did you mean `/curiam review`?");
    assert_has(&command(&scene, "/curiam review --max-cost 900"), "--max-cost");
    assert_has(&command(&scene, "/curiam review --reviewers securty"), "did you mean `security`?");
    assert_has(&command(&scene, "/curiam dismiss F9"), "These stand: F1.");
    assert_has(&command(&scene, "/curiam help"), "`/curiam override REASON`");
    assert_eq!(scene.status().unwrap(), "failure");
}

#[test]
fn ask_answers_once_and_harmlessly() {
    let (scene, model) = (Scene::usual(), replying(json!({ "body": "It floors. Ask @octocat." })));
    let id = scene.github.comment(scene.pr, "maintainer", "/curiam ask does it round?");
    for _ in 0..2 {
        Curiam::action(BINARY, &scene.github, &scene.github.issue_comment_event(id)).model(&model).run().exits(0);
    }
    let comments = scene.github.comments(scene.pr);
    assert_eq!((comments.len(), model.requests().len()), (2, 1));
    assert_has(&comments[1].body, "It floors. Ask `@octocat`.");
    assert_has(&prompts(&model), "does it round?");
}

#[test]
fn a_wrong_objection_is_answered_and_changes_nothing() {
    let (scene, model) = (blocked(), replying(json!({ "body": "`mean([1, 2])` gives 1." })));
    reply(&scene, "maintainer", "It is fine.", &model).exits(0);
    assert_has(&last_in_thread(&scene), "gives 1");
    assert_has(&prompts(&model), "It is fine.");
    assert_eq!(scene.status().unwrap(), "failure");
}

#[test]
fn a_right_objection_withdraws_the_finding_and_recomputes_the_verdict() {
    let evidence = json!({ "path": "app.py", "quote": "def mean(xs):" });
    for arguments in [
        json!({ "body": "You are right.", "withdraw": true, "evidence": evidence }),
        json!({ "body": "You are right: `def mean(xs):` takes counts.", "withdraw": true }),
    ] {
        let scene = blocked();
        reply(&scene, "maintainer", "These are counts.", &replying(arguments)).exits(0);
        assert_has(&last_in_thread(&scene), "F1 is withdrawn. The result is now: Ship.");
        assert_eq!((scene.status().unwrap(), scene.review_states().remove(0)), ("success".into(), "DISMISSED".into()));
    }
}

#[test]
fn a_withdrawal_that_quotes_no_code_leaves_the_finding_standing() {
    let scene = blocked();
    reply(
        &scene,
        "maintainer",
        "Trust me.",
        &replying(json!({ "body": "`mean` calls `round(x, 2)`, so `sum(xs) // len(xs)` is fine.", "withdraw": true })),
    )
    .exits(0);
    assert_has(&last_in_thread(&scene), "The finding stands");
    assert_eq!(scene.status().unwrap(), "failure");
}

#[test]
fn a_reply_in_someone_elses_thread_is_ignored() {
    let (scene, model) = (Scene::usual(), Model::content());
    scene.github.start_thread(scene.pr, "maintainer", "app.py", 2, "Why?");
    assert_eq!(reply(&scene, "maintainer", "Because.", &model).exits(0).output("status"), "skipped");
    assert!(model.requests().is_empty());
}

#[test]
fn a_dismissal_outlasts_later_pushes_and_the_loss_of_the_summary_and_approves_nothing() {
    let scene = Scene::of(with_settings("approve_on_ship = true"));
    scene.github.world(|world| world.actions_may_approve = true);
    scene.action(&blocking()).run().exits(1);

    reply(&scene, "maintainer", "/curiam dismiss", &Model::content()).exits(0);
    assert_eq!(scene.status().unwrap(), "success");

    scene.push(&[("app.py", &format!("import os\n{}", crate::support::AFTER))]);
    on_push(&scene, &blocking()).run().exits(0);
    scene.github.world(|world| world.comments.clear());
    on_push(&scene, &blocking()).run().exits(0);
    // Each reply in a thread is a review of its own.
    assert_eq!(scene.review_states(), ["DISMISSED", "COMMENTED", "COMMENTED"]);
}

#[test]
fn a_dismissal_with_a_reason_proposes_a_rule_for_that_path() {
    let scene = blocked();
    let token =
        scene.github.issue_token(Token::workflow().with(curiam_testkit::Scope::Contents, curiam_testkit::Access::Read));
    let id = scene.github.comment(scene.pr, "maintainer", "/curiam dismiss F1 Means of counts are floored on purpose");
    Curiam::action(BINARY, &scene.github, &scene.github.issue_comment_event(id)).token(&token).run().exits(0);
    let answer = scene.github.comments(scene.pr).pop().unwrap().body;
    assert_has(&answer, "<!-- @paths: app.py -->");
    assert_has(&answer, "Means of counts are floored on purpose");
    assert_has(&scene.github.comments(scene.pr)[0].body, "Dismissed by maintainer");
}

#[test]
fn an_override_passes_this_head_on_record_and_ends_with_the_next_push() {
    let scene = blocked();
    command(&scene, "/curiam override hotfix for the outage");
    assert_eq!((scene.status().unwrap(), scene.review_states()), ("success".into(), vec!["DISMISSED".into()]));
    assert_has(&scene.github.comments(scene.pr)[0].body, "Overridden by maintainer");
    assert_has(&scene.github.comments(scene.pr)[0].body, "hotfix for the outage");

    scene.action(&Model::content()).run().exits(0);
    assert_eq!(scene.status().unwrap(), "success");

    scene.push(&[("notes.py", "x = 1\n")]);
    on_push(&scene, &Model::content()).run().exits(1);
    assert_eq!(scene.review_states(), ["DISMISSED", "CHANGES_REQUESTED"]);
}

#[test]
fn an_override_works_when_the_settings_are_what_is_broken() {
    let scene = Scene::of(with_settings("level = "));
    scene.action(&Model::content()).run().exits(2);
    command(&scene, "/curiam override this mends the settings");
    assert_eq!(scene.status().unwrap(), "success");
}

#[test]
fn pause_stops_automatic_reviews_until_resume() {
    let (scene, model) = (Scene::usual(), Model::content());
    command(&scene, "/curiam pause");
    scene.push(&[("notes.py", "x = 1\n")]);
    on_push(&scene, &model).run().exits(0).says("paused");
    assert_eq!((model.requests().len(), scene.status()), (0, None));

    command(&scene, "/curiam resume");
    on_push(&scene, &model).run().exits(0);
    assert_eq!(scene.status().unwrap(), "success");
    assert_lacks(&scene.github.comments(scene.pr)[1].body, "paused");
}

#[test]
fn a_strangers_fork_waits_for_a_maintainers_command() {
    let (scene, model) = (Scene::from_fork(repo()), blocking());
    let run = scene.github.run_on_pull(scene.pr, "CI", vec![curiam_testkit::Job::new("test", "success", "ok")]);
    let event = scene.github.workflow_run_event(run);
    Curiam::action(BINARY, &scene.github, &event)
        .input("command", "review")
        .model(&model)
        .run()
        .exits(0)
        .says("/curiam review");
    assert_eq!((model.requests().len(), scene.status()), (0, None));

    say(&scene, "maintainer", "/curiam review", &model).exits(1);
    assert_eq!(scene.review_states(), ["CHANGES_REQUESTED"]);
}

#[test]
fn threads_lists_every_unresolved_thread_past_the_first_page() {
    let scene = blocked();
    let ids: Vec<u64> = (0..110)
        .map(|n| scene.github.start_thread(scene.pr, "maintainer", "app.py", 2, &format!("Point {n}.")))
        .collect();
    scene.github.reply(ids[109], "stranger", "An answer.");
    scene.github.resolve_thread(ids[0], "maintainer");

    let printed = scene.cli(&["threads", "--pr", &scene.pr.to_string()]).run().exits(0).printed();

    for part in [
        "110 unresolved threads",
        "app.py:2: thread",
        "| +    return sum(xs) // len(xs)",
        "Point 109.",
        "stranger: An answer.",
    ] {
        assert_has(&printed, part);
    }
    assert_lacks(&printed, "Point 0.");
    assert_lacks(&printed, "<!-- curiam");
    assert_has(&command(&scene, "/curiam threads"), "110 unresolved threads");
}

#[test]
fn checks_and_diagnose_answer_in_the_conversation() {
    let scene = blocked();
    assert_has(&command(&scene, "/curiam checks"), "curiam/verdict");
    assert_has(&command(&scene, "/curiam diagnose"), "<!-- curiam:answer");
    let log = "2027-01-02T10:00:00.0000000Z app.py:2:5: error: bad division\n2027-01-02T10:00:01.0000000Z ##[error]Process completed with exit code 1.\n";
    scene.github.run_on_pull(scene.pr, "CI", vec![curiam_testkit::Job::new("lint", "failure", log)]);
    assert_has(&command(&scene, "/curiam diagnose"), "bad division");
}

#[test]
fn the_pr_input_does_not_let_a_strangers_comment_start_a_review() {
    let (scene, model) = (Scene::usual(), Model::content());
    let event = scene.github.issue_comment_event(scene.github.comment(scene.pr, "stranger", "Hello"));
    Curiam::action(BINARY, &scene.github, &event).input("pr", &scene.pr.to_string()).model(&model).run().exits(0);
    assert!(model.requests().is_empty());
}

#[test]
fn a_review_by_comment_keeps_the_fail_on_of_the_review_workflow() {
    let scene = Scene::usual();
    let holding = crate::scene::raising([crate::support::rounds_down().priority("P1")]);
    scene.action(&holding).input("fail-on", "hold").run().exits(1);
    say(&scene, "maintainer", "/curiam review", &holding).exits(1);
    assert_eq!(scene.status().unwrap(), "failure");
}

#[test]
fn a_finding_that_was_left_out_of_a_published_report_still_blocks_after_a_dismissal() {
    let scene = Scene::usual();
    let minor = curiam_testkit::Finding::new("app.py", 1, "def mean(xs):", "The name is vague").priority("P2");
    let model = crate::scene::raising([crate::support::rounds_down().priority("P0"), minor]);
    let report = scene.action(&model).input("publish", "manual").run().exits(1).report();
    scene.repo.write("report.json", report.to_string());
    let path = scene.repo.path().join("report.json");
    scene
        .cli(&["publish", path.to_str().unwrap(), "--only", "F2"])
        .token(&scene.github.issue_token(Token::workflow()))
        .run()
        .exits(1);

    command(&scene, "/curiam dismiss F2");

    assert_eq!(scene.status().unwrap(), "failure");
    assert_lacks(&scene.page(), "rounds down");
}

#[test]
fn an_override_does_not_follow_the_head_to_another_base() {
    let repo = curiam_testkit::Repo::with(&[("app.py", crate::support::BEFORE)]);
    repo.git(&["branch", "release"]);
    repo.commit("Move on", &[("notes.py", "x = 1\n")]);
    repo.branch("faster").commit("Speed up", &[("app.py", crate::support::AFTER)]);
    let scene = Scene::of(repo);
    scene.action(&blocking()).run().exits(1);
    command(&scene, "/curiam override small enough");

    let retargeted = scene.github.retargeted_event(scene.pr, "release");
    Curiam::action(BINARY, &scene.github, &retargeted).model(&blocking()).run().exits(1);
}
