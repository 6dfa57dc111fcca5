//! What users read: the report in its four formats, and the page on GitHub.

use curiam_testkit::{Finding, Model, Panel, Repo, Usage, Vote, json};
use serde_sarif::sarif::{ResultLevel, Sarif};

use crate::scene::{Scene, assert_has, change, cli};
use crate::support::{AFTER, BEFORE, local_report, rounds_down};

fn mixed_change() -> Repo {
    let after =
        [("app.py", AFTER), ("my docs/usage.md", "Call meen.\nIt takes a list.\n"), ("uv.lock", "version = 1\n")];
    change(&[("app.py", BEFORE)], &after)
}

/// One finding of each fate: confirmed, disputed, dismissed and too small to examine.
fn mixed_panel() -> Model {
    let confirmed = rounds_down().body("`//` floors, so `mean([1, 2])` is 1.").suggests("    return sum(xs) / len(xs)");
    let refutation = || Vote::refute("app.py", "def mean(xs):").with("reason", "It was so before the change.");
    let panel = Panel::default()
        .raises("engineer", confirmed.priority("P0"))
        .raises("qa", Finding::new("app.py", 1, "def mean(xs):", "An empty list crashes"))
        .raises("qa", Finding::new("my docs/usage.md", 2, "It takes a list.", "Tuples go unmentioned").priority("P2"))
        .raises("architect", Finding::new("my docs/usage.md", 1, "Call meen.", "A name is misspelt").priority("P3"))
        .votes("architect", "empty", refutation())
        .votes("*", "Tuples", refutation());
    Model::start(move |request| panel.reply(request).usage(Usage { input: 2_000, cached: 1_000, output: 100 }))
}

fn printed(format: &str) -> String {
    cli(&mixed_change(), &["review", "--format", format]).model(&mixed_panel()).run().exits(1).stdout
}

/// Leaves out what is not a review's wording: ports, stored state, and which gates there are.
fn steady() -> insta::Settings {
    let mut settings = insta::Settings::clone_current();
    settings.add_filter(r"127\.0\.0\.1:\d+", "github");
    settings.add_filter(r"<!--.*-->", "<!-- marker -->");
    settings.add_filter(r"(?im)(gates passed:).*$", "$1 …");
    settings
}

#[test]
fn text() {
    steady().bind(|| insta::assert_snapshot!(printed("text")));
}

#[test]
fn summary_and_inline_comment() {
    let scene = Scene::of(mixed_change());
    scene.action(&mixed_panel()).run().exits(1);
    let inline = scene.github.review_comments(scene.pr).remove(0).body;
    steady().bind(|| insta::assert_snapshot!([scene.summary(), inline].join("\n\n")));
}

#[test]
fn markdown_has_every_finding_and_its_fix() {
    let markdown = printed("markdown");
    for part in ["Block", "floors", "sum(xs) / len(xs)", "An empty list", "Tuples", "misspelt", "uv.lock"] {
        assert_has(&markdown, part);
    }
}

#[test]
fn json_has_the_documented_fields() {
    let repo = mixed_change();
    let report = local_report(&repo, &mixed_panel(), 1);
    let documented = json!({
        "/version": 1, "/base": repo.sha("main"), "/head": repo.sha("faster"), "/status": "complete", "/verdict": "block",
        "/counts": { "P0": 1, "P1": 1, "P2": 0, "P3": 1 },
        "/findings/0/id": "F1", "/findings/0/kind": "bug", "/findings/0/priority": "P0",
        "/findings/0/category": "correctness", "/findings/0/path": "app.py", "/findings/0/line": 2,
        "/findings/0/original_code": "    return sum(xs) // len(xs)",
        "/findings/0/suggested_code": "    return sum(xs) / len(xs)",
        "/findings/0/confidence": 0.9, "/findings/0/status": "consensus-ready",
        "/findings/0/raised_by": ["engineer"], "/findings/0/confirmed_by": ["architect", "qa"],
        "/disagreements/0/findings": ["F2"], "/coverage/reviewed": ["app.py", "my docs/usage.md"],
        "/coverage/ignored": [{ "path": "uv.lock", "reason": "lock file" }], "/coverage/missed": [],
    });
    for (pointer, value) in documented.as_object().unwrap() {
        assert_eq!(report.pointer(pointer), Some(value), "{pointer}");
    }
}

#[test]
fn sarif_has_the_standing_findings_at_their_places() {
    let sarif: Sarif = serde_json::from_str(&printed("sarif")).unwrap();
    let results = sarif.runs[0].results.iter().flatten().map(|result| {
        let place = result.locations.as_ref().unwrap()[0].physical_location.as_ref().unwrap();
        let uri = place.artifact_location.as_ref().unwrap().uri.as_deref().unwrap();
        (result.level.unwrap(), uri, place.region.as_ref().unwrap().start_line.unwrap())
    });
    let expected = [
        (ResultLevel::Error, "app.py", 2),
        (ResultLevel::Warning, "app.py", 1),
        (ResultLevel::Note, "my%20docs/usage.md", 1),
    ];
    assert_eq!(results.collect::<Vec<_>>(), expected);
}

#[test]
fn sarif_does_not_show_a_failed_review_as_a_clean_one() {
    let model = Model::start(|_| curiam_testkit::Reply::refusal());
    let run = cli(&mixed_change(), &["review", "--format", "sarif"]).model(&model).run().exits(3);
    let sarif: Sarif = serde_json::from_str(&run.stdout).unwrap();
    assert!(!sarif.runs[0].invocations.as_ref().unwrap()[0].execution_successful);
}
