//! The `secrets` and `conflict_markers` gates, and what a gate's mode does to the verdict.

use curiam_testkit::{Model, NewPull, Repo};

use crate::scene::{SETTINGS, Scene, assert_has, change, cli, each, gate};
use crate::support::local_report;

const CONFLICT: &str = "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> other\n";

/// Made up, and in pieces so that no scanner takes this file for a leak.
pub fn cloud_key() -> String {
    ["AKIA", "Q3ZT7RW2", "LM5XK4PB"].concat()
}

fn result(repo: &Repo, name: &str) -> String {
    let report = cli(repo, &["review", "--model", "none", "--format", "json"]).run().report();
    gate(&report, name)["result"].as_str().unwrap().to_owned()
}

#[test]
fn an_added_credential_blocks_and_is_annotated_without_any_model() {
    let scene = Scene::of(change(&[], &[("deploy.py", &format!("region = 1\nkey = \"{}\"\n", cloud_key()))]));
    scene.action_without_model().input("model", "none").run().exits(1);

    assert_eq!(scene.review_states(), ["CHANGES_REQUESTED"]);
    assert_eq!(scene.signals(), ["failure", "failure"]);
    let annotation = &scene.github.check_runs(&scene.head())[0].annotations[0];
    assert_eq!((annotation.path.as_str(), annotation.start_line), ("deploy.py", 2));
    assert_has(&scene.summary(), "Revoke");
}

#[test]
fn only_a_credential_that_the_change_adds_fails() {
    let line = format!("key = \"{}\"\n", cloud_key());
    let cases = [
        (line.clone(), format!("{line}more = 1\n"), "pass"),
        (line.clone(), "key = environ[\"KEY\"]\n".into(), "pass"),
        (String::new(), "key = \"AKIAIOSFODNN7EXAMPLE\"\n".into(), "pass"),
        (String::new(), line.replace('\n', "  # gitleaks:allow\r\n"), "fail"),
    ];
    each(cases, |(before, after, expected)| {
        assert_eq!(result(&change(&[("a.py", &before)], &[("a.py", &after)]), "secrets"), expected);
    });
}

#[test]
fn conflict_markers_are_told_from_their_lookalikes() {
    let cases = [
        ("a.txt", CONFLICT.to_owned(), "fail"),
        ("a.txt", CONFLICT.replace('\n', "\r\n"), "fail"),
        ("a.md", CONFLICT.to_owned(), "fail"),
        ("a.md", format!("Text\n\n```\n{CONFLICT}```\n"), "pass"),
        ("a.rst", "Heading\n=======\n".into(), "pass"),
    ];
    each(cases, |(path, content, expected)| {
        assert_eq!(result(&change(&[], &[(path, &content)]), "conflict_markers"), expected);
    });
}

#[test]
fn gates_read_what_the_panel_does_not() {
    let repo = change(&[(SETTINGS, "ignore = [\"*.env\"]")], &[("Cargo.lock", CONFLICT), ("prod.env", &cloud_key())]);
    assert_eq!([result(&repo, "secrets"), result(&repo, "conflict_markers")], ["fail", "fail"]);
}

#[test]
fn a_skip_rule_does_not_skip_the_gates() {
    let repo = change(&[(SETTINGS, "skip.labels = [\"chore\"]")], &[("a.txt", CONFLICT)]);
    Scene::opened(repo, NewPull::from_branch("faster").label("chore")).action(&Model::content()).run().exits(1);
}

#[test]
fn only_a_gated_gate_changes_the_verdict() {
    each([("gated", 1, Some(true)), ("advisory", 0, Some(false)), ("off", 0, None)], |(mode, exit, gated)| {
        let repo = change(&[(SETTINGS, &format!("gates.conflict_markers = \"{mode}\""))], &[("a.txt", CONFLICT)]);
        let report = local_report(&repo, &Model::content(), exit);
        assert_eq!(report["verdict"], if exit == 1 { "block" } else { "ship" });
        assert_eq!(gate(&report, "conflict_markers")["gated"].as_bool(), gated);
    });
}
