//! Each starter workflow can do its job with the permissions and inputs that it declares.

use curiam_testkit::{Access, Curiam, Event, GitHub, Job, Model, NewPull, Panel, Scope, Token, Value, json};

use crate::support::{BINARY, VERDICT, repo, rounds_down};

/// The Action as this job of a starter runs it. Inputs that are expressions are left to the test.
fn step(starter: &str, job: &str, github: &GitHub, event: &Event) -> Curiam {
    let file = std::fs::read_to_string(format!("{}/templates/starters/{starter}.yml", env!("CARGO_MANIFEST_DIR")));
    let workflow: Value = serde_saphyr::from_str(&file.unwrap()).unwrap();
    let job = &workflow["jobs"][job];
    let scopes = [
        ("actions", Scope::Actions),
        ("checks", Scope::Checks),
        ("contents", Scope::Contents),
        ("issues", Scope::Issues),
        ("pull-requests", Scope::PullRequests),
        ("statuses", Scope::Statuses),
    ];
    let grants = scopes.map(|(name, scope)| match job["permissions"][name].as_str() {
        Some("write") => (scope, Access::Write),
        Some("read") => (scope, Access::Read),
        _ => (scope, Access::None),
    });
    let token = github.issue_token(Token::workflow().only(&grants));
    let ours = job["steps"].as_array().unwrap().iter().find(|step| step["uses"].to_string().contains("/curiam@"));
    let inputs = ours.unwrap()["with"].as_object().into_iter().flatten();
    let inputs =
        inputs.map(|(name, value)| (name, value.as_str().unwrap())).filter(|(_, value)| !value.contains("${{"));
    let action = Curiam::action(BINARY, github, event).input("github-token", &token);
    inputs.fold(action, |action, (name, value)| action.input(name, value))
}

fn scene() -> (GitHub, u64, Model) {
    let github = GitHub::start(&repo());
    let pr = github.open_pull("faster");
    (github, pr, Model::panel(Panel::default().raises("engineer", rounds_down().priority("P0"))))
}

fn assert_blocked(github: &GitHub, pr: u64) {
    assert_eq!(github.status(&github.head(pr), VERDICT).unwrap().state, "failure");
    assert_eq!(github.review_comments(pr).len(), 1);
    assert_eq!(github.check_runs(&github.head(pr))[0].conclusion.as_deref(), Some("failure"));
}

#[test]
fn a_dispatch_reviews_and_the_merge_queue_carries_the_verdict_over() {
    let (github, pr, model) = scene();

    let dispatch = github.dispatch_event(json!({ "pr": pr }));
    step("dispatch", "review", &github, &dispatch).input("pr", &pr.to_string()).model(&model).run().exits(1);
    assert_blocked(&github, pr);

    let queued = github.merge_group_event(pr);
    step("merge-queue", "gate", &github, &queued).model(&model).run().exits(1);
    let queue_commit = queued.payload["merge_group"]["head_sha"].as_str().unwrap();
    assert_eq!(github.status(queue_commit, VERDICT).unwrap().state, "failure");
}

#[test]
fn a_comment_starts_a_review() {
    let (github, pr, model) = scene();

    let comment = github.issue_comment_event(github.comment(pr, "maintainer", "/curiam review"));
    step("comments", "answer", &github, &comment).model(&model).run();

    assert_blocked(&github, pr);
}

#[test]
fn a_labelled_fork_is_reviewed_after_its_own_run() {
    let (repo, (github, _, model)) = (repo(), scene());
    github.push_to_fork("stranger", &repo, "faster");
    let pr = github.open(NewPull::from_fork("stranger", "faster").label("ai-review"));

    let ended = github.workflow_run_event(github.run_on_pull(pr, "curiam", vec![Job::new("review", "success", "")]));
    step("forks", "review", &github, &ended).model(&model).run().exits(1);

    assert_blocked(&github, pr);
}

#[test]
fn a_failed_run_is_diagnosed() {
    let (github, pr, _) = scene();
    let log = "app.py:2:12: error: Incompatible return value type  [return-value]\n";

    let ended = github.workflow_run_event(github.run_on_pull(pr, "CI", vec![Job::new("types", "failure", log)]));
    step("diagnosis", "diagnose", &github, &ended).run().exits(0);

    assert!(github.comments(pr)[0].body.contains("Incompatible return value"));
    assert_eq!(github.check_runs(&github.head(pr))[0].annotations[0].start_line, 2);
}

#[test]
fn an_approved_review_passes_its_first_job_unposted_and_blocks_in_its_second() {
    let (github, pr, model) = scene();
    let opened = github.pull_request_event(pr, "opened");

    let first = step("approved", "review", &github, &opened).model(&model).run().exits(0);
    assert_eq!(github.writes().len(), 0);

    let download = repo();
    download.write(first.output("report"), std::fs::read(first.workspace.join(first.output("report"))).unwrap());
    step("approved", "publish", &github, &opened).in_repo(&download).run().exits(1);
    assert_blocked(&github, pr);
}
