//! Behaviour that GitHub documents and that a usual run never meets, and git's own configuration.

use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use curiam_testkit::{Exchange, Fault, GitHub, Model, Repo, When, json};

use crate::author_support::{Desk, patches};
use crate::scene::{Scene, assert_lacks, blocking, content_unless, each};

fn viewer() -> When {
    When::matching(|it: &Exchange| it.request["query"].as_str().is_some_and(|query| query.contains("viewer")))
}

#[test]
fn graphql_reports_limits_and_outages_with_status_200() {
    each(["API rate limit exceeded", "Something went wrong while executing your query"], |message| {
        let scene = Scene::usual();
        scene.action(&Model::content()).run().exits(0);
        scene.push(&[("notes.py", "x = 1\n")]);
        let spent = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1")];
        scene.github.fail(viewer(), Fault::error(200, message, &spent).in_band());

        scene.cli(&["review", "--pr", "1", "--publish"]).model(&Model::content()).run().exits(0);
    });
}

#[test]
fn a_redirected_write_is_sent_again_as_a_write() {
    each([301, 307], |status| {
        let scene = Scene::usual();
        let moved = format!("{}/repos/acme/widgets/pulls/1/reviews", scene.github.api_url());
        scene.github.fail(When::request("POST", "/reviews"), Fault::error(status, "Moved", &[("location", &moved)]));

        scene.action(&blocking()).run().exits(1);

        assert_eq!(scene.review_states(), ["CHANGES_REQUESTED"]);
    });
}

#[test]
fn a_redirect_in_a_circle_ends() {
    let scene = Scene::usual();
    let circle = Fault::error(301, "Moved", &[("location", "/repos/acme/widgets/pulls/1")]);
    scene.github.fail(When::request("GET", "/pulls/1").always(), circle);
    scene.action(&Model::content()).run().exits(3).says("too many redirects");
}

#[test]
fn a_refusal_that_quotes_the_token_shows_no_part_of_it() {
    let scene = Scene::usual();
    let message = format!("{}{}", "x".repeat(270), GitHub::TOKEN);
    scene.github.fail(When::request("GET", "/compare"), Fault::error(400, &message, &[]));

    let run = scene.action(&Model::content()).run().exits(3);

    assert_lacks(&(run.printed() + &scene.page()), &GitHub::TOKEN[..20]);
}

#[test]
fn a_pending_review_whose_deletion_landed_is_gone() {
    let scene = Scene::usual();
    scene.github.review(scene.pr, "github-actions[bot]", json!({ "body": "Left over" }));
    scene.github.fail(When::request("DELETE", "/reviews"), Fault::LandsThen(502));

    scene.action(&blocking()).run().exits(1);

    assert_eq!(scene.review_states(), ["CHANGES_REQUESTED"]);
}

#[test]
fn a_commit_that_landed_is_known_without_the_contents_api_which_stops_at_a_megabyte() {
    let (desk, pr) = Desk::unpushed().with_pull();
    desk.github.fail(When::matching(|it| it.is_write() && it.path == "/graphql"), Fault::LandsThen(502));
    desk.github.fail(When::request("GET", "/contents/").always(), Fault::error(403, "This blob is too large", &[]));

    desk.asked(pr, "/curiam remember Be brief.", &patches(&[])).run().exits(0).says("Proposed in");
}

#[test]
fn a_fetch_ignores_the_users_rewriting_of_addresses() {
    let (scene, home) = (Scene::usual(), Repo::empty());
    home.write(".gitconfig", format!("[url \"unknown://\"]\ninsteadOf = {}/\n", scene.github.server_url()));
    scene.cli(&["review", "--pr", "1"]).env("HOME", home.path()).model(&Model::content()).run().exits(0);
}

#[test]
fn only_its_owner_can_read_the_fetched_code() {
    let (scene, temp, modes) = (Scene::usual(), tempfile::tempdir().unwrap(), Arc::new(Mutex::new(Vec::new())));
    let (folder, seen) = (temp.path().to_owned(), modes.clone());
    let model = content_unless(move |_| {
        let mode = |entry: std::fs::DirEntry| entry.metadata().unwrap().permissions().mode() & 0o777;
        *seen.lock().unwrap() = folder.read_dir().unwrap().flatten().map(mode).collect();
        None
    });

    scene.action(&model).env("TMPDIR", temp.path()).run().exits(0);

    assert_eq!(*modes.lock().unwrap(), [0o700]);
}

#[test]
fn the_remote_names_the_pull_request_only_if_it_is_on_the_same_server() {
    let (desk, _) = Desk::unpushed().with_pull();
    let publish = || desk.curiam(&["review", "--publish"], &Model::content()).without_env("GITHUB_REPOSITORY");
    publish().input("model", "none").run().exits(0).says("/acme/widgets/pull/1. Ship");

    desk.repo.git(&["remote", "set-url", "origin", "git@forge.invalid:acme/widgets.git"]);
    desk.github.forget_requests();
    publish().run().exits(2).says("forge.invalid").says("GH_HOST");
    assert!(desk.github.requests().is_empty());
}
