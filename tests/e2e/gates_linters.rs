use curiam_testkit::{Repo, Value, json};

use crate::gates_support::{SETTINGS, access_key, changed, gate, gating, items};

/// The change adds line 2 of `my app.py`.
fn repo(settings: &str) -> Repo {
    changed(&[(SETTINGS, settings), ("my app.py", "import os\n")], &[("my app.py", "import os\nprint(x)\n")])
}

fn result(uri: &str, line: u32, level: &str, message: &str) -> Value {
    let place = json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": line } });
    json!({ "ruleId": "F1", "level": level, "message": { "text": message }, "locations": [{ "physicalLocation": place }] })
}

fn sarif(results: &[Value]) -> String {
    json!({ "version": "2.1.0", "runs": [{ "tool": { "driver": { "name": "ruff" } }, "results": results }] })
        .to_string()
}

#[test]
fn only_an_error_on_a_changed_line_fails_and_it_is_listed_once() {
    let repo = repo(&gating("linters"));
    let here = format!("file://{}/my%20app.py", repo.path().display());
    let harmless = [result(&here, 1, "error", "Unused import"), result(&here, 2, "warning", "Avoid print")];
    repo.write("harmless.sarif", sarif(&harmless));
    let on_the_runner = "file:///home/runner/work/shop/shop/my%20app.py";
    repo.write("errors.sarif", sarif(&[&here, on_the_runner].map(|uri| result(uri, 2, "error", "Undefined name"))));

    let passed = gate(&repo, "linters", &["--sarif", "harmless.sarif"], 0);
    assert_eq!(passed["result"], "pass");
    assert_eq!(passed["note"], "1 result below the level of error not listed");

    let failed = gate(&repo, "linters", &["--sarif", "harmless.sarif", "--sarif", "errors.sarif"], 1);
    assert_eq!(items(&failed), ["my app.py:2 ruff F1: Undefined name"]);
}

#[test]
fn a_credential_that_a_linter_quotes_is_hidden() {
    let repo = repo("");
    repo.write("a.sarif", sarif(&[result("my app.py", 2, "error", &format!("Found {}", access_key()))]));

    let listed = items(&gate(&repo, "linters", &["--sarif", "a.sarif"], 0)).concat();

    assert!(listed.contains("Found") && !listed.contains(&access_key()), "{listed}");
}

#[test]
fn a_file_that_is_missing_broken_or_unfinished_makes_the_gate_unavailable() {
    let repo = repo(&gating("linters"));
    let crashed =
        json!({ "tool": { "driver": { "name": "ESLint" } }, "invocations": [{ "executionSuccessful": false }] });
    repo.write("crashed.sarif", json!({ "runs": [crashed] }).to_string());
    repo.write("deep.sarif", format!("{{\"a\": {}", "[".repeat(100_000))).write("clean.sarif", sarif(&[]));

    for (file, reason) in [
        ("missing.sarif", "no such file"),
        ("deep.sarif", "not SARIF 2.1, at line 1"),
        ("crashed.sarif", "ESLint did not finish"),
    ] {
        let linters = gate(&repo, "linters", &["--sarif", "clean.sarif", "--sarif", file], 3);
        assert_eq!(linters["result"], "unavailable");
        assert_eq!(linters["note"], format!("could not read {file} ({reason})"));
    }
}

#[test]
fn without_a_file_the_gate_is_left_out_unless_it_is_gated() {
    assert_eq!(gate(&repo(""), "linters", &[], 0), Value::Null);
    assert_eq!(gate(&repo(&gating("linters")), "linters", &[], 3)["result"], "unavailable");
}

#[test]
fn the_seats_are_told_what_the_linters_said_about_the_changed_lines() {
    let (repo, model) = (repo(""), curiam_testkit::Model::content());
    repo.write(
        "a.sarif",
        sarif(&[result("my app.py", 2, "warning", "Unused name"), result("elsewhere.py", 2, "error", "Old fault")]),
    );
    crate::scene::review(&repo, &model).args(&["--sarif", "a.sarif"]).run().exits(0);
    let prompt = model.requests_for("findings")[0].text();
    assert!(prompt.contains("Unused name") && !prompt.contains("Old fault"), "{prompt}");
}
