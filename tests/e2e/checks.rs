//! `curiam checks`.

use curiam_testkit::{CheckRun, Curiam, GitHub, Repo, Status, json};

use crate::support::{BINARY, repo};

fn add_check_run(github: &GitHub, name: &str, conclusion: Option<&str>) {
    let head_sha = github.head(1);
    github.world(|world| {
        let run = CheckRun {
            id: world.next_id(),
            head_sha,
            author: "github-actions[bot]".into(),
            name: name.into(),
            status: conclusion.map_or("in_progress", |_| "completed").into(),
            conclusion: conclusion.map(String::from),
            started_at: "2026-03-04T10:00:00Z".into(),
            ..CheckRun::default()
        };
        world.check_runs.push(run);
    });
}

fn scene() -> (Repo, GitHub) {
    let repo = repo();
    let github = GitHub::start(&repo);
    let sha = github.head(github.open_pull("faster"));
    add_check_run(&github, "lint", Some("success"));
    add_check_run(&github, "test | @admin", Some("failure"));
    add_check_run(&github, "docs", None);
    github.world(|world| {
        let (context, state, author) = ("deploy".into(), "error".into(), "maintainer".into());
        let (description, created_at) = (Some("No quota".into()), "2026-03-04T10:00:00Z".into());
        world.statuses.push(Status { id: 1, sha, context, state, author, description, created_at, target_url: None });
        world.ruleset_checks = vec!["lint".into(), "security".into()];
        world.protection_checks = vec!["deploy".into()];
    });
    (repo, github)
}

#[test]
fn check_runs_and_statuses_are_listed_worst_first_with_the_required_ones_marked() {
    let (_, github) = scene();

    let report =
        Curiam::cli(BINARY, &["checks", "--pr", "1", "--format", "json"]).github(&github).run().exits(0).report();

    let checks = report["checks"].as_array().unwrap().iter();
    assert_eq!(
        checks.map(|check| json!([check["name"], check["state"], check["required"]])).collect::<Vec<_>>(),
        [
            json!(["deploy", "failed", true]),
            json!(["test | @admin", "failed", false]),
            json!(["security", "expected", true]),
            json!(["docs", "pending", false]),
            json!(["lint", "passed", true]),
        ]
    );
    assert!(github.writes().is_empty());
}

#[test]
fn the_table_is_for_this_branch_and_points_to_diagnose() {
    let (repo, github) = scene();
    let checks = || Curiam::cli(BINARY, &["checks"]).github(&github).in_repo(&repo);

    checks().run().exits(0).says("failed     deploy (required)    No quota").says("curiam diagnose --pr 1");
    checks().args(&["--format", "markdown"]).run().exits(0).says(r"| [`test \| @admin`](http");

    repo.switch("main");
    checks().run().exits(2).says("`main` has no open pull request");
}

#[test]
fn every_page_is_read() {
    let (_, github) = scene();
    (0..100).for_each(|shard| add_check_run(&github, &format!("shard {shard}"), Some("success")));

    Curiam::cli(BINARY, &["checks", "--pr", "1"]).github(&github).run().exits(0).says("2 failed").says("101 passed");
}
