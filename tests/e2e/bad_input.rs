//! Each mistake gets one message with its cause and remedy, and never a passing status.

use curiam_testkit::{Curiam, Failure, Model, Provider, Reply, Repo};

use crate::scene::{Scene, assert_has, assert_lacks, cli, each, gate, paths, review, with_settings};
use crate::support::{BINARY, repo};

/// The only line that a run printed before it ended with 2.
#[track_caller]
fn complaint(run: Curiam) -> String {
    let run = run.run().exits(2);
    assert_eq!((run.stdout.as_str(), run.stderr.lines().count()), ("", 1), "{}", run.printed());
    run.stderr.trim().to_owned()
}

#[test]
fn mistakes_in_the_options_are_explained() {
    let (repo, model) = (repo(), Model::content());
    let with = |name, value| complaint(review(&repo, &model).input(name, value));
    let messages = [
        complaint(review(&repo, &model).model_as(&model, Provider::Anthropic).input("api-key", "")),
        with("model", ""),
        with("model", "claude-sonnet-5-5"),
        with("model", "antropic/claude-sonnet-5-5"),
        with("base-url", ""),
        with("base-url", "not an address"),
        with("level", "thorugh"),
        with("fail-on", "always"),
        with("max-cost", "$3"),
        with("max-cost", "-1"),
        with("timeout", "0"),
        complaint(review(&repo, &model).args(&["--reviewers", "securty"])),
        complaint(review(&repo, &model).args(&["--head", "nowhere"])),
        complaint(review(&repo, &model).args(&["--publish"])),
    ];
    insta::assert_snapshot!(messages.join("\n"));
    assert!(model.requests().is_empty());
}

#[test]
fn a_key_that_is_refused_is_reported_once_by_every_provider() {
    each(Provider::ALL.into_iter().filter(|it| *it != Provider::Ollama), |provider| {
        let model = Model::content();
        let run = review(&repo(), &model).model_as(&model, provider).input("api-key", "a-mistyped-key").run().exits(3);
        assert_eq!(run.stderr.matches("`api-key`").count(), 1, "{}", run.stderr);
        assert_lacks(&run.printed(), "a-mistyped-key");
        assert_eq!(run.report()["status"], "failed");
    });
}

#[test]
fn a_model_that_the_provider_does_not_know_is_reported_once() {
    each(Provider::ALL, |provider| {
        let model = Model::start(|_| Reply::failure(Failure::UnknownModel));
        let run = review(&repo(), &model).model_as(&model, provider).run().exits(3);
        assert_eq!(run.stderr.matches("check `model`").count(), 1, "{}", run.stderr);
    });
}

#[test]
fn without_a_model_the_gates_run_and_the_message_says_how_to_set_one() {
    let scene = Scene::usual();
    let report = scene.action_without_model().run().exits(3).says("ANTHROPIC_API_KEY").report();

    assert_eq!([&report["status"], &gate(&report, "secrets")["result"]], ["partial", "pass"]);
    assert_eq!(paths(&report, "missed"), ["app.py"]);
    assert_eq!(scene.signals(), ["action_required", "error"]);
}

#[test]
fn a_missing_key_in_the_action_fails_visibly() {
    let (scene, model) = (Scene::usual(), Model::content());
    let run = scene.action(&model).model_as(&model, Provider::OpenAi).input("api-key", "");
    assert_eq!(run.run().exits(2).says("OPENAI_API_KEY").output("status"), "failed");
    scene.assert_not_passing();
}

#[test]
fn broken_settings_name_the_line_the_key_and_the_near_miss() {
    let (scene, model) = (Scene::of(with_settings("level = \"light\"\nmax_inlines = 3\n")), Model::content());
    let message = ".github/curiam.toml, line 2: unknown key `max_inlines`; did you mean `max_inline`?";

    assert_has(&complaint(review(&scene.repo, &model)), message);
    assert_has(&complaint(cli(&scene.repo, &["config"])), message);
    scene.action(&model).run().exits(2).says(message);

    assert_eq!(scene.signals(), ["failure", "error"]);
    assert!(model.requests().is_empty());
}

#[test]
fn a_shallow_clone_names_fetch_depth() {
    let (scene, model) = (Scene::usual(), Model::content());
    let one_branch = scene.github.checkout(&["--depth=1", "--branch=faster"]);
    let all_branches = scene.github.checkout(&["--depth=1", "--no-single-branch", "--branch=faster"]);
    for checkout in [one_branch, all_branches] {
        assert_has(&complaint(cli(&checkout, &["review", "--base", "origin/main"]).model(&model)), "fetch-depth");
        assert_has(&complaint(cli(&checkout, &["review"]).model(&model)), "fetch-depth");
    }
}

#[test]
fn a_folder_with_nothing_to_compare_says_what_it_lacks() {
    assert_has(&complaint(Curiam::cli(BINARY, &["review"])), "--repo-dir");
    assert_has(&complaint(cli(&Repo::empty(), &["review"])), "no commit");
}

#[test]
fn a_wrong_token_or_pull_request_is_bad_input() {
    let (scene, model) = (Scene::usual(), Model::content());
    let pull = |number| scene.cli(&["review", "--pr", number]).model(&model);

    assert_has(&complaint(pull("1").token("expired")), "GITHUB_TOKEN");
    assert_has(&complaint(pull("99")), "acme/widgets#99");
    assert_has(&complaint(pull("1").args(&["--publish"]).without_env("GITHUB_TOKEN")), "needs a token");
    assert_has(&complaint(pull("1").without_env("GITHUB_REPOSITORY")), "--repo");
    assert!(model.requests().is_empty());
}

#[test]
fn an_address_gets_no_key_that_had_to_be_guessed() {
    let (repo, model) = (repo(), Model::content());
    let run = review(&repo, &model).input("model", "").input("api-key", "");
    run.env("ANTHROPIC_API_KEY", "for-anthropic")
        .env("OPENAI_API_KEY", "for-this")
        .run()
        .exits(2)
        .says("needs `model`");
    assert!(model.requests().is_empty());
}
