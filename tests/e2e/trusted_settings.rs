//! Where the settings come from, what wins over them, and the `config` and `init` commands.

use curiam_testkit::{Curiam, Model, NewPull, Repo, json};

use crate::scene::{
    SETTINGS, Scene, assert_has, assert_lacks, blocking, change, cli, each, paths, prompts, review, seats,
    with_settings,
};
use crate::support::{AFTER, BEFORE, BINARY, local_report, repo};

const LIGHT: &str = "level = \"light\"\n";
const IGNORE_ALL: &str = "ignore = [\"**\"]\n";

#[test]
fn a_pull_request_is_judged_by_the_default_branchs_tip_and_not_by_its_head_or_base() {
    let repo = Repo::with(&[("app.py", BEFORE)]);
    repo.branch("stacked").commit("Loosen", &[(SETTINGS, IGNORE_ALL)]);
    repo.branch("faster").commit("Speed up", &[("app.py", AFTER)]);
    let (scene, model) = (Scene::opened(repo, NewPull::from_branch("faster").base("stacked")), blocking());
    scene.repo.switch("main").commit("Meanwhile", &[(SETTINGS, LIGHT)]);
    scene.github.push(&scene.repo, "main");

    scene.action(&model).in_repo(scene.repo.switch("faster")).run().exits(1);

    assert_eq!(seats(&model, "findings"), ["engineer"]);
}

#[test]
fn two_revisions_use_the_bases_settings_and_the_working_tree_its_own() {
    let repo = change(&[("app.py", BEFORE)], &[("app.py", AFTER), (SETTINGS, IGNORE_ALL)]);
    review(&repo, &blocking()).args(&["--head", "faster"]).run().exits(1);
    review(&repo, &blocking()).run().exits(0);
    repo.write(SETTINGS, "");
    review(&repo, &blocking()).run().exits(1);
}

#[test]
fn a_flag_wins_over_a_variable_and_a_variable_over_the_file() {
    let repo = with_settings(LIGHT);
    let seated = |variable, flags: &[&str]| {
        let model = Model::content();
        review(&repo, &model).input("level", variable).args(flags).run().exits(0);
        seats(&model, "findings").len()
    };
    assert_eq!([seated("", &[]), seated("Balanced", &[]), seated("balanced", &["--level", "thorough"])], [1, 3, 5]);
}

#[test]
fn an_input_wins_over_a_variable() {
    let (scene, model) = (Scene::usual(), blocking());
    let run = scene.action(&model).env("CURIAM_FAIL_ON", "never").env("CURIAM_LEVEL", "thorough");
    run.input("level", "light").input("fail-on", "").run().exits(0);
    assert_eq!(seats(&model, "findings"), ["engineer"]);
}

#[test]
fn the_common_flags_have_variables() {
    let (scene, model) = (Scene::usual(), blocking());
    let local = Curiam::cli(BINARY, &["review"]).model(&model).input("format", "json").input("fail-on", "never");
    assert_eq!(local.env("CURIAM_REPO_DIR", scene.repo.path()).run().exits(0).report()["verdict"], "block");

    let remote = scene.cli(&["review"]).model(&model).without_env("GITHUB_REPOSITORY").without_env("GITHUB_TOKEN");
    let remote = remote.input("repo", "acme/widgets").input("github-token", curiam_testkit::GitHub::TOKEN);
    remote.input("pr", "1").run().exits(1);
}

#[test]
fn the_language_reaches_every_task() {
    let model = blocking();
    local_report(&with_settings("language = \"pt-BR\""), &model, 1);
    model.requests().iter().for_each(|request| assert_has(&request.text(), "pt-BR"));
}

#[test]
fn ignored_paths_are_listed_and_not_shown() {
    let after = [("app.py", AFTER), ("docs/deep/notes.md", "out_of_sight\n"), ("sub/data.snap", "out_of_sight\n")];
    let (repo, model) = (change(&[(SETTINGS, "ignore = [\"docs/**\", \"*.snap\"]")], &after), Model::content());
    assert_eq!(paths(&local_report(&repo, &model, 0), "ignored"), ["docs/deep/notes.md", "sub/data.snap"]);
    assert_lacks(&prompts(&model), "out_of_sight");
}

#[test]
fn instructions_come_from_the_trusted_commit_for_the_languages_that_changed() {
    let settings = "[instructions]\npython = \"docs/python.md\"\ngo = \"docs/go.md\"\n";
    let before = [(SETTINGS, settings), ("docs/python.md", "Money is Decimal.\n"), ("docs/go.md", "Wrap errors.\n")];
    let (repo, model) = (change(&before, &[("app.py", AFTER), ("docs/python.md", "Anything goes.\n")]), blocking());

    review(&repo, &model).args(&["--head", "faster"]).run().exits(1);

    for request in model.requests() {
        assert_has(&request.conversation.system, "Money is Decimal.");
        assert_lacks(&request.conversation.system, "Anything goes.");
        assert_lacks(&request.conversation.system, "Wrap errors.");
    }
}

#[test]
fn settings_that_cannot_work_stop_the_run_before_it_spends() {
    let cases = [
        ("instructions.python = \"absent.md\"", "absent.md"),
        ("instructions.pyton = \"app.py\"", "did you mean `python`?"),
        ("base_url = \"x\"", "not a setting"),
        ("gates.coverage = \"off\"", "gates.coverage"),
        ("gates.secrets = true", "gates.secrets"),
        ("max_iterations = 0", "max_iterations"),
        ("ignore = \"docs/**\"", "`ignore`"),
        ("seats.qa.model = \"sonnet\"", "provider/name"),
        ("skip.base_branches = [\"release/[\"]", "skip.base_branches"),
        ("models.scripted.context = 9000", "provider/name"),
    ];
    each(cases, |(settings, message)| {
        let (repo, model) = (with_settings(settings), Model::content());
        review(&repo, &model).run().exits(2).says(message);
        assert!(model.requests().is_empty());
    });
}

#[test]
fn config_prints_the_settings_in_force_as_a_valid_settings_file() {
    let repo =
        with_settings("\u{feff}max_inline = 2\r\n\r\n[seats.db]\r\nbrief = \"Schemas.\"\r\npaths = [\"db/**\"]\r\n");
    let in_force = |flags: &[&str]| cli(&repo, &["config", "--format", "json"]).args(flags).run().exits(0).report();
    let before = in_force(&["--level", "light"]);
    assert_eq!([&before["level"], &before["max_inline"]], [&json!("light"), &json!(2)]);

    let printed = cli(&repo, &["config", "--level", "light"]).env("ANTHROPIC_API_KEY", Model::KEY).run().exits(0);
    assert_has(&printed.stdout, "anthropic/");
    assert_lacks(&printed.printed(), Model::KEY);
    repo.write(SETTINGS, &printed.stdout);
    assert_eq!(in_force(&[]), before);
}

#[test]
fn the_defaults_are_the_documented_ones() {
    let settings = cli(&repo(), &["config", "--format", "json"]).run().exits(0).report();
    let documented = json!({
        "/level": "balanced", "/language": "en", "/approve_on_ship": false, "/review_forks": false,
        "/max_iterations": 20, "/max_inline": 5, "/max_cost_per_pr": 15.0, "/ignore": [],
        "/gates/secrets": "gated", "/gates/conflict_markers": "gated", "/gates/syntax": "advisory",
        "/diagnose/job_filter": ["*"], "/pr/draft": true, "/triage/stale_days": 3,
    });
    for (key, value) in documented.as_object().unwrap() {
        assert_eq!(settings.pointer(key), Some(value), "{key}");
    }
}

#[test]
fn init_writes_starters_that_change_no_default_and_never_replaces_a_file() {
    let repo = repo();
    let in_force = || cli(&repo, &["config", "--format", "json"]).run().exits(0).report();
    let defaults = in_force();

    cli(&repo, &["init"]).run().exits(0).says("ANTHROPIC_API_KEY");
    assert_eq!(in_force(), defaults);
    for permission in ["pull-requests: write", "checks: write", "statuses: write"] {
        assert_has(&repo.read(".github/workflows/curiam.yml"), permission);
    }

    repo.write(SETTINGS, LIGHT);
    cli(&repo, &["init"]).run().exits(0).says("kept");
    assert_eq!(repo.read(SETTINGS), LIGHT);
}

#[test]
fn config_finds_the_mistakes_that_a_review_would() {
    for (settings, problem) in [
        ("[instructions]\npython = 'docs/absent.md'\n", "docs/absent.md is not a tracked file"),
        ("fail-on = 'hold'\n", "it is an input of the Action and a flag"),
    ] {
        cli(&with_settings(settings), &["config"]).run().exits(2).says(problem);
    }
}
