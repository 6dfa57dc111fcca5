//! The one comment, through several workflows, pushes and re-runs.

use curiam_testkit::{Curiam, Fault, GitHub, Repo, When};

use crate::diagnose_support::*;
use crate::support::BINARY;

fn push(repo: &Repo, github: &GitHub, file: &str) {
    repo.commit("Push again", &[(file, "")]);
    github.push(repo, "topic");
}

#[test]
fn the_comment_as_a_reader_sees_it() {
    let (_, github, pr) = pull_request(&[]);
    github.run_on_branch("main", "CI", vec![failing("types", TYPE_ERROR)]);
    let id = github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE), failing("types", TYPE_ERROR)]);

    after(&github, id).run().exits(0);

    let (head, site) = (github.head(pr), github.server_url());
    let body = comment(&github, pr).replace(&head, "HEAD").replace(&head[..7], "HEAD").replace(&site, "");
    insta::with_settings!({ filters => vec![(r"runs/\d+", "runs/ID")] }, { insta::assert_snapshot!(body) });
}

#[test]
fn workflows_fail_and_are_fixed_on_their_own() {
    let (repo, github, pr) = pull_request(&[]);
    after(&github, github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)])).run().exits(0);
    after(&github, github.run_on_pull(pr, "Types", vec![failing("types", TYPE_ERROR)])).run().exits(0);
    assert!(comment(&github, pr).contains("cart.py:6") && comment(&github, pr).contains("a.ts:2"));
    assert_eq!(annotated(&check(&github, &github.head(pr))), ["web/a.ts:2", "shop/cart.py:6"]);

    push(&repo, &github, "one");
    after(&github, github.run_on_pull(pr, "CI", vec![passing("test")])).run().exits(0);

    let body = comment(&github, pr);
    assert!(body.contains("is fixed") && !body.contains("cart.py") && body.contains("a.ts:2"), "{body}");
    assert!(!body.contains("flaky") && github.check_runs(&github.head(pr)).is_empty());
}

#[test]
fn a_pass_with_no_earlier_failure_writes_and_fetches_nothing() {
    let (_, github, pr) = pull_request(&[]);

    after(&github, github.run_on_pull(pr, "CI", vec![passing("test")])).run().exits(0);

    assert!(github.writes().is_empty() && github.requests().len() <= 3, "{:#?}", github.requests());
}

#[test]
fn a_rerun_that_passes_takes_the_annotations_back() {
    let (_, github, pr) = pull_request(&[]);
    let id = github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)]);
    let first_attempt = github.workflow_run_event(id);
    after(&github, id).run().exits(0);

    github.rerun(id, vec![passing("test")]);
    after(&github, id).run().exits(0);
    Curiam::action(BINARY, &github, &first_attempt).run().exits(0).says("superseded");

    assert!(comment(&github, pr).contains("was flaky") && !comment(&github, pr).contains("cart.py"));
    assert!(check(&github, &github.head(pr)).annotations.is_empty());
}

#[test]
fn an_older_run_that_finishes_late_changes_nothing() {
    let (repo, github, pr) = pull_request(&[]);
    let old_pass = github.run_on_pull(pr, "CI", vec![passing("test")]);
    push(&repo, &github, "one");
    let old_failure = github.run_on_pull(pr, "CI", vec![failing("test", TYPE_ERROR)]);
    push(&repo, &github, "two");
    after(&github, github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)])).run().exits(0);
    github.forget_requests();

    after(&github, old_pass).run().exits(0);
    after(&github, old_failure).run().exits(0).says("superseded");

    assert!(github.writes().is_empty());
}

#[test]
fn a_push_during_the_diagnosis_stops_the_posting() {
    let (repo, github, pr) = pull_request(&[]);
    let (id, hub) = (github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)]), github.clone());
    github.fail(When::request("GET", "/logs"), Fault::before(move || push(&repo, &hub, "one")));

    after(&github, id).run().exits(0).says("moved on");

    assert!(github.writes().is_empty());
}

#[test]
fn two_diagnoses_that_both_find_no_comment_leave_one() {
    let (_, github, pr) = pull_request(&[]);
    let tests = github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)]);
    let types = github.run_on_pull(pr, "Types", vec![failing("types", TYPE_ERROR)]);
    let both_have_read = std::sync::Barrier::new(2);
    let meet = Fault::before(move || {
        both_have_read.wait();
    });
    github.fail(When::request("POST", "/comments").times(2), meet);

    for run in [after(&github, tests).spawn(), after(&github, types).spawn()] {
        run.wait().exits(0);
    }

    assert!(comment(&github, pr).contains("cart.py:6") && comment(&github, pr).contains("a.ts:2"));
}

#[test]
fn a_strangers_copy_of_the_marker_is_left_alone() {
    let (_, github, pr) = pull_request(&[]);
    github.comment(pr, "stranger", "<!-- curiam:diagnosis v1 W10 -->\nmine");

    after(&github, github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)])).run().exits(0);

    let comments = github.comments(pr);
    assert_eq!((comments.len(), comments[0].edits), (2, 0));
}

#[test]
fn many_long_failures_in_many_workflows_still_fit() {
    let (_, github, pr) = pull_request(&[]);
    let errors: String = (1..=60).map(|n| format!("web/a.ts({n},1): error TS1: {}\n", "é<long> ".repeat(99))).collect();
    for workflow in 1..=9 {
        github.run_on_pull(pr, &format!("CI {workflow}"), vec![failing("types", &errors)]);
    }

    Curiam::cli(BINARY, &["diagnose", "--pr", "1", "--publish"]).github(&github).run().exits(0);

    assert_eq!(comment(&github, pr).matches(": 60 failures").count(), 9);
    assert_eq!(check(&github, &github.head(pr)).annotations.len(), 60);
}

/// A pytest report whose source lines push the error far from its start.
fn long_report(test: &str, place: &str, error: &str) -> String {
    let source = format!("    check(\"{}\")\n", "a case ".repeat(20)).repeat(20);
    format!("________ {test} ________\n\n{source}>   last_call()\nE   {error}\n\n{place}: Error\n")
}

#[test]
fn a_crowd_of_tests_with_one_error_is_said_once_and_an_excerpt_keeps_its_end() {
    let (repo, github, pr) = pull_request(&[]);
    let crowd = (0..30).map(|case| long_report(&format!("test_sum[{case}]"), "shop/cart.py:6", "NameError: no `n`"));
    let other = long_report("test_total", "shop/cart.py:2", "TypeError: not a list");
    let log = format!("=== FAILURES ===\n{}{other}=== 31 failed in 0.1s ===\n", crowd.collect::<String>());

    after(&github, github.run_on_pull(pr, "CI", vec![failing("test", &log)])).run().exits(0);

    let check = check(&github, &github.head(pr));
    assert_eq!(annotated(&check), ["shop/cart.py:6", "shop/cart.py:2"]);
    assert!(check.annotations[0].title.as_ref().unwrap().ends_with("test_sum[0] and 29 more tests failed"));
    let local = |format| crate::scene::cli(&repo, &["diagnose", "-", "--format", format]).stdin(&log).run().exits(0);
    for shown in [comment(&github, pr), local("text").printed(), local("markdown").printed()] {
        for part in ["31 failures", "and 29 more tests", "E   NameError", "E   TypeError"] {
            assert!(shown.contains(part), "{part}: {shown}");
        }
        assert!(!shown.contains("test_sum[1]") && !shown.contains("And "), "{shown}");
    }
    assert_eq!(local("json").report()["failures"].as_array().unwrap().len(), 31);
}
