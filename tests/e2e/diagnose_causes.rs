//! Whose fault a failure is.

use curiam_testkit::{Annotation, CheckRun, Fault, GitHub, Job, JobLog, NewPull, When};

use crate::diagnose_support::*;

fn cause_of(github: &GitHub, run: u64) -> String {
    after(github, run).run().exits(0).report()["failures"][0]["cause"].as_str().unwrap().to_owned()
}

/// The cause of the sample's failure, after these runs of its job on `main`.
fn cause_after(on_main: Vec<Job>) -> String {
    let (_, github, pr) = pull_request(&[]);
    for job in on_main {
        github.run_on_branch("main", "CI", vec![job]);
    }
    cause_of(&github, github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)]))
}

#[test]
fn a_full_disk_is_infrastructure() {
    let (_, github, pr) = pull_request(&[]);
    let id = github.run_on_pull(pr, "CI", vec![failing("test", "tar: a.bin: Cannot write: No space left on device")]);

    assert_eq!(cause_of(&github, id), "infrastructure");
    assert!(comment(&github, pr).contains("the disk was full"));
}

#[test]
fn a_lost_runner_leaves_no_log_and_is_known_by_its_annotation() {
    let (_, github, pr) = pull_request(&[]);
    let id = github.run_on_pull(pr, "CI", vec![Job { log: JobLog::Expired, ..failing("test", "") }]);
    let note: Annotation = serde_json::from_value(serde_json::json!({
        "path": ".github", "start_line": 1, "end_line": 1, "annotation_level": "failure",
        "message": "The hosted runner lost communication with the server.",
    }))
    .unwrap();
    github.world(|world| {
        let (id, head_sha) = (world.runs[0].attempts[0][0].id, world.runs[0].head_sha.clone());
        world.check_runs.push(CheckRun { id, head_sha, annotations: vec![note], ..CheckRun::default() });
    });

    assert_eq!(cause_of(&github, id), "infrastructure");
}

#[test]
fn a_job_that_passed_on_the_same_commit_is_flaky() {
    let (_, github, pr) = pull_request(&[]);
    let id = github.run_on_pull(pr, "CI", vec![passing("test")]);
    assert_eq!(cause_of(&github, github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)])), "flaky");

    github.rerun(id, vec![failing("test", SAMPLE)]);
    assert_eq!(cause_of(&github, id), "flaky");
}

#[test]
fn a_pass_that_did_not_run_the_same_job_on_the_same_code_excuses_nothing() {
    let (_, github, pr) = pull_request(&[]);
    github.run_on_pull(pr, "CI", vec![passing("lint"), Job::new("test", "skipped", "")]);
    github.run_on_pull(pr, "Docs", vec![passing("test")]);
    github.run_on_branch("topic", "CI", vec![passing("test")]);

    assert_eq!(cause_of(&github, github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)])), "code");
}

#[test]
fn the_base_branchs_history_is_compared_failure_by_failure() {
    let (same, other, pass) = (|| failing("test", SAMPLE), || failing("test", TYPE_ERROR), || passing("test"));

    assert_eq!(cause_after(vec![pass(), same()]), "already_broken");
    assert_eq!(cause_after(vec![pass(), other()]), "code");
    assert_eq!(cause_after(vec![same(), pass()]), "code");
    assert_eq!(cause_after(vec![pass(), same(), pass()]), "flaky");
    assert_eq!(cause_after(vec![Job { log: JobLog::Expired, ..same() }]), "code");
}

#[test]
fn a_forks_branch_named_main_is_not_the_base() {
    let (repo, github, pr) = pull_request(&[]);
    repo.switch("main").commit("Elsewhere", &[("other.txt", "")]);
    github.push_to_fork("stranger", &repo, "main");
    github.run_on_pull(github.open(NewPull::from_fork("stranger", "main")), "CI", vec![failing("test", SAMPLE)]);

    assert_eq!(cause_of(&github, github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)])), "code");
}

#[test]
fn history_that_cannot_be_read_loses_no_failure() {
    let (_, github, pr) = pull_request(&[]);
    let id = github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)]);
    github.fail(When::matching(|request| request.path.ends_with("/runs")).always(), Fault::status(403));

    assert_eq!(cause_of(&github, id), "code");
}
