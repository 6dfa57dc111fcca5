//! `--tools`, the one way to let a seat run a program.

use std::os::unix::fs::PermissionsExt;

use curiam_testkit::{Model, Reply, Repo, Value, json};

use crate::scene::{Scene, assert_has, assert_lacks, content_unless, review};
use crate::support::repo;

/// The working tree has a `ruff` that prints its arguments and the key that it can see.
fn with_linter() -> Repo {
    let repo = repo();
    repo.write(".venv/bin/ruff", "#!/bin/sh\necho \"linted $* key=${SERVICE_API_KEY:-unseen}\"\n");
    std::fs::set_permissions(repo.path().join(".venv/bin/ruff"), PermissionsExt::from_mode(0o755)).unwrap();
    repo
}

fn result_of(tool: &'static str, arguments: Value, flags: &[&str]) -> String {
    let model = content_unless(move |request| {
        ((request.seat.as_str(), request.turn) == ("qa", 1)).then(|| Reply::call(tool, arguments.clone()))
    });
    let repo = with_linter();
    review(&repo, &model).args(flags).env("SERVICE_API_KEY", "visible").run().exits(0);
    model.requests().iter().flat_map(|request| request.tool_results()).collect()
}

#[test]
fn a_listed_linter_runs_on_tracked_files_without_the_users_credentials() {
    let result = result_of("run_linter", json!({ "linter": "ruff", "paths": ["app.py"] }), &["--tools", "linters"]);
    assert_has(&result, "./app.py key=unseen");
}

#[test]
fn nothing_else_runs() {
    let linters = ["--tools", "linters"];
    assert_has(&result_of("run_linter", json!({ "linter": "ruff", "paths": ["--fix"] }), &linters), "not a file");
    assert_has(&result_of("run_linter", json!({ "linter": "sh" }), &linters), "unknown value");
    assert_has(&result_of("run_command", json!({ "command": "echo ran" }), &linters), "there is no tool");
    assert_lacks(&result_of("run_linter", json!({ "linter": "ruff" }), &[]), "linted");
}

#[test]
fn the_scopes_are_refused_away_from_the_working_tree_and_the_shell_without_a_terminal() {
    let (scene, model) = (Scene::usual(), Model::content());
    review(&scene.repo, &model).args(&["--tools", "linters", "--head", "faster"]).run().exits(2);
    review(&scene.repo, &model).args(&["--tools", "shell"]).run().exits(2).says("needs a terminal");
    scene
        .action(&model)
        .input("command", "review --base main --tools linters")
        .run()
        .exits(2)
        .says("command line only");
    assert!(model.requests().is_empty());

    scene.action(&model).env("CURIAM_TOOLS", "linters").input("tools", "linters").run().exits(0);
    assert!(!model.requests()[0].offers("run_linter"));
}
