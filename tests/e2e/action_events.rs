//! Which events start a review in the Action, and where it gets its commits.

use curiam_testkit::{Curiam, Fault, GitHub, Model, NewPull, Origin, Outcome, Repo, Token, When, json};

use crate::scene::{Scene, assert_has, assert_lacks, blocking, each, paths, prompts, seats, with_settings};
use crate::support::{BINARY, action, repo};

#[track_caller]
fn assert_skipped(run: Curiam, scene: &Scene, model: &Model) -> Outcome {
    let run = run.run().exits(0);
    assert_eq!(run.output("status"), "skipped");
    assert!(model.requests().is_empty());
    scene.assert_not_passing();
    run
}

fn fetches(github: &GitHub) -> usize {
    github.requests().iter().filter(|it| it.origin == Origin::Git && it.is("POST", "git-upload-pack")).count()
}

#[test]
fn the_activities_that_bring_new_code_start_a_review() {
    each(["reopened", "synchronize", "ready_for_review"], |activity| {
        let scene = Scene::usual();
        let run = action(&scene.github, scene.pr, activity, &Model::content()).run().exits(0);
        assert_eq!(run.output("verdict"), "ship");
    });
}

#[test]
fn pull_request_target_reviews_the_head_and_not_the_default_branch() {
    let scene = Scene::usual();
    let event = scene.github.pull_request_target_event(scene.pr, "opened");
    let run = Curiam::action(BINARY, &scene.github, &event).model(&blocking()).run().exits(1);

    assert_eq!(run.report()["head"], scene.head());
    assert_eq!(scene.signals(), ["failure", "failure"]);
    assert!(scene.github.statuses(&event.sha).is_empty());
}

#[test]
fn a_dispatch_reviews_the_pull_request_that_it_names() {
    let (scene, model) = (Scene::usual(), Model::content());
    let dispatch = || Curiam::action(BINARY, &scene.github, &scene.github.dispatch_event(json!({}))).model(&model);

    dispatch().run().exits(2).says("`pr`");
    dispatch().input("pr", "one").run().exits(2).says("`pr`");
    dispatch().input("pr", "1").input("command", "review --reviewers security").run().exits(0);

    assert_eq!(seats(&model, "findings"), ["security"]);
    assert_eq!(scene.signals(), ["success", "success"]);
}

#[test]
fn a_command_that_cannot_run_in_the_action_is_refused() {
    let (scene, model) = (Scene::usual(), Model::content());
    scene.action(&model).input("command", "init").run().exits(2).says("command line only");
    scene.action(&model).input("command", "reveiw").run().exits(2).says("review");
    scene.assert_not_passing();
}

#[test]
fn an_edit_starts_a_review_only_when_it_changes_the_base() {
    let repo = repo();
    repo.git(&["branch", "release"]);
    repo.commit("More", &[("more.py", "x = 1\n")]);
    let (scene, model) = (Scene::of(repo), Model::content());
    assert_skipped(action(&scene.github, scene.pr, "edited", &model), &scene, &model);

    let event = scene.github.retargeted_event(scene.pr, "release");
    let run = Curiam::action(BINARY, &scene.github, &event).model(&model).run().exits(0);
    assert_eq!(paths(&run.report(), "reviewed"), ["more.py"]);
}

#[test]
fn other_events_are_skipped_with_one_line() {
    let (scene, model) = (Scene::usual(), Model::content());
    let push = scene.github.event("push", "author", json!({}));
    let run = assert_skipped(Curiam::action(BINARY, &scene.github, &push).model(&model), &scene, &model);
    assert_eq!(run.stdout.lines().count(), 1);
    assert_has(&run.stdout, "push");

    assert_skipped(action(&scene.github, scene.pr, "closed", &model), &scene, &model);
    assert!(scene.github.writes().is_empty());
}

#[test]
fn our_own_comment_starts_nothing() {
    let (scene, model) = (Scene::usual(), Model::content());
    let comment = scene.github.comment(scene.pr, "github-actions[bot]", "/curiam review");
    let event = scene.github.issue_comment_event(comment);
    assert_skipped(Curiam::action(BINARY, &scene.github, &event).model(&model), &scene, &model);
    assert!(scene.github.writes().is_empty());
}

#[test]
fn a_draft_is_reviewed_only_with_the_label_of_someone_who_may_write() {
    let (scene, model) = (Scene::opened(repo(), NewPull::from_branch("faster").draft()), Model::content());
    let labelled = |label, by| {
        Curiam::action(BINARY, &scene.github, &scene.github.labeled_event(scene.pr, label, by)).model(&model)
    };
    assert_skipped(scene.action(&model), &scene, &model).says("draft");
    assert_skipped(labelled("bug", "maintainer"), &scene, &model);
    assert_skipped(labelled("ai-review", "stranger"), &scene, &model).says("write access");

    assert_eq!(labelled("ai-review", "maintainer").run().exits(0).output("verdict"), "ship");
}

#[test]
fn a_strangers_fork_waits_for_a_maintainer() {
    let (scene, model) = (Scene::from_fork(repo()), Model::content());
    assert_skipped(scene.action(&model), &scene, &model).says("review_forks");
}

#[test]
fn review_forks_reviews_a_branch_that_origin_does_not_have() {
    let scene = Scene::from_fork(with_settings("review_forks = true"));
    let event = scene.github.pull_request_target_event(scene.pr, "opened");
    let run = Curiam::action(BINARY, &scene.github, &event).model(&blocking()).run().exits(1);
    assert_eq!(run.report()["head"], scene.repo.sha("faster"));
}

#[test]
fn runs_without_secrets_are_not_reviewed_and_say_why() {
    let dependabot = Scene::opened(repo(), NewPull::from_branch("faster").author("dependabot[bot]"));
    for (scene, reason) in [(dependabot, "Dependabot secrets"), (Scene::from_fork(repo()), "no secrets")] {
        let token = scene.github.issue_token(Token::workflow().read_only());
        let run = scene.action_without_model().token(&token).env("ANTHROPIC_API_KEY", "").run().exits(0).says(reason);
        assert_eq!(run.output("status"), "skipped");
        assert_has(&run.step_summary.to_lowercase(), "not reviewed");
        assert_eq!(scene.status(), None);
    }
}

#[test]
fn a_run_that_starts_after_a_newer_push_is_superseded() {
    let (scene, model) = (Scene::usual(), Model::content());
    let late = scene.action(&model);
    scene.push(&[("more.py", "x = 1\n")]);
    assert_skipped(late, &scene, &model).says("superseded");
}

#[test]
fn a_full_checkout_is_read_in_place_and_only_through_its_objects() {
    let (scene, model) = (Scene::usual(), Model::content());
    let checkout = scene.github.checkout(&[]);
    checkout.write("app.py", "left_by_an_earlier_step = 1\n");
    scene.github.forget_requests();

    scene.action(&model).in_repo(&checkout).run().exits(0);

    assert_eq!(fetches(&scene.github), 0);
    assert_has(&prompts(&model), "sum(xs) // len(xs)");
    assert_lacks(&prompts(&model), "left_by_an_earlier_step");
}

#[test]
fn a_shallow_checkout_still_gets_all_commits_from_the_merge_base() {
    let repo = repo();
    let merge_base = repo.sha("main");
    repo.commit("Second", &[("second.py", "x = 2\n")]);
    repo.commit("Third", &[("third.py", "x = 3\n")]);
    repo.switch("main").commit("Meanwhile", &[("on_main.py", "y = 1\n")]);
    let scene = Scene::of(repo);
    let checkout = scene.github.checkout(&["--depth=1", "--branch=faster"]);

    let report = scene.action(&Model::content()).in_repo(&checkout).run().exits(0).report();

    assert_eq!(report["base"], merge_base);
    assert_eq!(paths(&report, "reviewed"), ["app.py", "second.py", "third.py"]);
    assert_eq!(checkout.git(&["rev-list", "--all", "--count"]), "1");
}

#[test]
fn a_checkout_without_blobs_is_not_relied_on() {
    let scene = Scene::usual();
    let flags = ["--filter=blob:none", "--no-checkout", "--upload-pack=git -c uploadpack.allowFilter=true upload-pack"];
    let checkout = Repo::cloned(&format!("file://{}", scene.repo.path().display()), &flags);
    scene.action(&blocking()).in_repo(&checkout).run().exits(1);
}

#[test]
fn enterprise_keeps_its_host_and_prefix() {
    let scene = Scene::usual();
    let scene = Scene { github: scene.github.enterprise(), ..scene };
    assert!(scene.github.api_url().ends_with("/api/v3"));

    let run = scene.action(&blocking()).run().exits(1);

    assert_eq!(scene.signals(), ["failure", "failure"]);
    assert_has(&scene.summary(), &scene.github.server_url());
    assert_eq!(run.outside_requests, [""; 0]);
}

#[test]
fn a_failed_fetch_is_never_an_empty_change() {
    let (scene, model) = (Scene::usual(), Model::content());
    scene.github.fail(When::matching(|it| it.origin == Origin::Git).always(), Fault::status(403));

    let run = scene.action(&model).run().exits(3).says("contents: read");

    assert_eq!(run.output("status"), "failed");
    assert_eq!(scene.signals(), ["failure", "error"]);
}

#[test]
fn empty_inputs_count_as_unset() {
    let inputs = ["level", "command", "pr", "run-id", "fail-on", "publish", "max-cost", "timeout", "ca-file"];
    let (scene, model) = (Scene::usual(), blocking());
    inputs.into_iter().fold(scene.action(&model), |run, name| run.input(name, "")).run().exits(1);
}

#[test]
fn a_checkout_that_another_user_owns_is_read() {
    let scene = Scene::usual();
    // Only root can give a folder away, and the container's user is root.
    if [".", ".git"].iter().all(|it| std::os::unix::fs::chown(scene.repo.path().join(it), Some(1001), None).is_ok()) {
        scene.action(&blocking()).in_repo(&scene.repo).run().exits(1);
        assert_eq!(fetches(&scene.github), 0);
    }
}

#[test]
fn a_fetch_leaves_nothing_behind() {
    let temp = tempfile::tempdir().unwrap();
    Scene::usual().action(&Model::content()).env("TMPDIR", temp.path()).run().exits(0);
    assert_eq!(temp.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_link_in_the_reports_place_is_not_written_through() {
    let scene = Scene::usual();
    scene.repo.symlink("curiam-report.json", "app.py");
    assert_eq!(scene.action(&Model::content()).in_repo(&scene.repo).run().exits(0).report()["verdict"], "ship");
    assert_eq!(scene.repo.read("app.py"), crate::support::AFTER);
}
