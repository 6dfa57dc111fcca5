//! The ways in to the diagnosis of a run, and what becomes of its logs.

use curiam_testkit::{
    Access, Curiam, Fault, GitHub, Job, JobLog, Model, NewPull, Origin, Panel, Reply, Scope, Token, When, json,
};

use crate::diagnose_support::*;
use crate::support::{BINARY, VERDICT};

const SETTINGS: &str = ".github/curiam.toml";

fn cli(github: &GitHub, args: &[&str]) -> Curiam {
    Curiam::cli(BINARY, args).github(github)
}

fn fork(on_main: &[(&str, &str)], on_topic: &[(&str, &str)]) -> (GitHub, u64) {
    let (repo, github) = (shop(on_main), GitHub::empty());
    if !on_topic.is_empty() {
        repo.commit("Change more", on_topic);
    }
    github.push(&repo, "main");
    github.push_to_fork("stranger", &repo, "topic");
    let number = github.open(NewPull::from_fork("stranger", "topic"));
    (github, number)
}

fn explainer() -> Model {
    Model::start(|request| match request.turn {
        1 => Reply::call("read_file", json!({ "path": "web/a.ts" })),
        _ => Reply::call("submit_diagnosis", json!({ "explanation": "No prices, @admin.", "fix": "Return 0." })),
    })
}

#[test]
fn a_failed_run_ends_as_an_annotation_and_a_comment() {
    let (_, github, pr) = pull_request(&[]);
    let id = github.run_on_pull(pr, "CI", vec![passing("lint"), failing("test", SAMPLE)]);

    let run = after(&github, id).run().exits(0);

    let check = check(&github, &github.head(pr));
    assert_eq!((check.conclusion.as_deref(), annotated(&check)), (Some("neutral"), vec!["shop/cart.py:6".into()]));
    assert!(comment(&github, pr).contains("/shop/cart.py#L6") && run.step_summary.contains("ZeroDivisionError"));
    assert_eq!((run.output("status"), run.output("findings")), ("complete", "1"));
    assert_eq!(run.report()["failures"][0]["cause"], "code");
    let downloads: Vec<_> = github.requests().into_iter().filter(|it| it.origin == Origin::Storage).collect();
    assert_eq!(downloads.iter().map(|it| it.authorization()).collect::<Vec<_>>(), [None]);
    assert!(github.api_requests().len() <= 12, "{:#?}", github.api_requests());
}

#[test]
fn a_line_of_the_tested_merge_is_annotated_where_the_head_has_it() {
    let (repo, github) = (shop(&[]), GitHub::empty());
    repo.switch("main").commit("Add a header", &[("web/a.ts", "// a\n// b\n\nexport const a: string = 1\n")]);
    github.push(&repo, "main");
    github.push(&repo, "topic");
    let pr = github.open_pull("topic");
    let merge = github.pull(pr).merge_sha.unwrap();
    let checkout = format!("[command]/usr/bin/git fetch --depth=1 origin +{merge}:refs/remotes/pull/1/merge\n");
    let log = checkout + &step_log(&TYPE_ERROR.replace("(2,", "(4,"));

    after(&github, github.run_on_pull(pr, "CI", vec![Job::new("types", "failure", log)])).run().exits(0);

    assert_eq!(annotated(&check(&github, &github.head(pr))), ["web/a.ts:2"]);
}

#[test]
fn a_matrix_fails_once_and_its_cancellations_are_not_read() {
    let (_, github, pr) = pull_request(&[]);
    let cancelled = Job::new("test (win)", "cancelled", "##[error]The operation was canceled.\n");
    let id = github.run_on_pull(pr, "CI", vec![cancelled, failing("test (a)", SAMPLE), failing("test (b)", SAMPLE)]);

    let report = after(&github, id).run().exits(0).report();

    assert_eq!(report["failures"].as_array().unwrap().len(), 1);
    assert_eq!(report["failures"][0]["jobs"], json!(["test (a)", "test (b)"]));
    assert_eq!(github.api_requests().iter().filter(|it| it.is("GET", "/logs")).count(), 2);
}

#[test]
fn a_forks_log_can_neither_mention_nor_command_nor_spend() {
    let (github, pr) = fork(&[], &[(SETTINGS, "[diagnose]\nexplain_forks = true\n")]);
    let message = "``` @admin <img src=x> ##[add-mask]x\nE   ::set-output name=a::b\nE   ````";
    let id =
        github.run_on_pull(pr, "@admin", vec![failing("`@admin", &SAMPLE.replacen("division by zero", message, 1))]);
    let model = explainer();

    let run = after(&github, id).model(&model).run().exits(0);

    assert_eq!(annotated(&check(&github, &github.head(pr))), ["shop/cart.py:6"]);
    assert!(!run.stdout.contains("##[") && !run.stdout.lines().any(|line| line.trim_start().starts_with("::")));
    let (body, mut in_block) = (comment(&github, pr), false);
    assert!(body.contains("<img src=x>"));
    for event in pulldown_cmark::Parser::new(&body) {
        match event {
            pulldown_cmark::Event::Start(pulldown_cmark::Tag::CodeBlock(_)) => in_block = true,
            pulldown_cmark::Event::End(pulldown_cmark::TagEnd::CodeBlock) => in_block = false,
            pulldown_cmark::Event::Text(text) => assert!(in_block || !text.contains('@'), "{body}"),
            pulldown_cmark::Event::InlineHtml(html) => assert!(!html.contains("img"), "{body}"),
            _ => {}
        }
    }
    after(&github, id).input("run-id", &id.to_string()).model(&model).run().exits(0);
    assert!(model.requests().is_empty());
}

#[test]
fn a_token_with_no_access_to_pull_requests_still_annotates() {
    let (_, github, pr) = pull_request(&[]);
    let id = github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)]);
    let token = github.issue_token(Token::workflow().with(Scope::PullRequests, Access::None));

    after(&github, id).token(&token).run().exits(0).says("`pull-requests: read`");

    assert_eq!(annotated(&check(&github, &github.head(pr))), ["shop/cart.py:6"]);
}

#[test]
fn the_trusted_settings_let_a_model_explain_a_fork() {
    let (github, pr) = fork(&[(SETTINGS, "[diagnose]\nexplain_forks = true\n")], &[]);
    let (id, model) = (github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)]), explainer());

    after(&github, id).model(&model).run().exits(0);

    assert!(model.requests()[0].text().contains("- shop/cart.py"));
    assert!(model.requests()[1].tool_results()[0].contains("export const a"));
    assert!(comment(&github, pr).contains("No prices, `@admin`.") && comment(&github, pr).contains("Return 0."));
}

#[test]
fn a_model_that_fails_does_not_stop_the_annotation() {
    let (_, github, pr) = pull_request(&[]);
    let id = github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)]);

    after(&github, id).model(&Model::start(|_| Reply::status(401, "bad key"))).run().exits(0).says("No explanation");

    assert_eq!(annotated(&check(&github, &github.head(pr))), ["shop/cart.py:6"]);
}

#[test]
fn the_settings_switch_it_off_or_choose_the_jobs() {
    let jobs = || vec![failing("test (linux)", SAMPLE), failing("types", TYPE_ERROR)];
    let (_, github, pr) = pull_request(&[(SETTINGS, "[diagnose]\nenabled = false\n")]);
    let id = github.run_on_pull(pr, "CI", jobs());
    assert_eq!(after(&github, id).run().exits(0).output("status"), "skipped");
    assert!(github.writes().is_empty());
    cli(&github, &["diagnose", "--run", &id.to_string()]).run().exits(0).says("2 failures");

    let (_, github, pr) = pull_request(&[(SETTINGS, "[diagnose]\njob_filter = [\"Test\"]\n")]);
    after(&github, github.run_on_pull(pr, "CI", jobs())).run().exits(0).says("leaves out 1 failed job");
    assert_eq!(annotated(&check(&github, &github.head(pr))), ["shop/cart.py:6"]);
}

#[test]
fn the_last_job_diagnoses_its_own_run_and_later_marks_it_fixed() {
    let (repo, github, pr) = pull_request(&[]);
    let last_job = |first: Job| {
        let mut event = github.pull_request_event(pr, "opened");
        event.run_id = github.run_on_pull(pr, "CI", vec![first, Job::running("diagnose")]);
        Curiam::action(BINARY, &github, &event).input("command", "diagnose")
    };

    let read_only = github.issue_token(Token::workflow().read_only());
    last_job(failing("test", SAMPLE)).token(&read_only).run().exits(0).says("::error file=shop/cart.py,line=6,");
    last_job(failing("test", SAMPLE)).run().exits(0);
    assert_eq!(annotated(&check(&github, &github.head(pr))), ["shop/cart.py:6"]);

    repo.commit("Fix", &[("fix.txt", "")]);
    github.push(&repo, "topic");
    last_job(passing("test")).run().exits(0);
    assert!(comment(&github, pr).contains("is fixed"));
}

#[test]
fn after_another_run_a_token_that_cannot_write_is_a_fault() {
    let (_, github, pr) = pull_request(&[]);
    let id = github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)]);

    let run = after(&github, id).token(&github.issue_token(Token::workflow().read_only())).run();

    assert!(run.exits(3).says("`checks: write`").says("::error file=shop/cart.py").step_summary.contains("cart.py:6"));
}

#[test]
fn run_id_names_a_run_which_needs_no_pull_request() {
    let github = GitHub::start(&shop(&[]));
    let id = github.run_on_branch("main", "CI", vec![failing("types", TYPE_ERROR)]).to_string();
    let action = || Curiam::action(BINARY, &github, &github.dispatch_event(json!({}))).input("run-id", &id);

    action().input("publish", "manual").run().exits(0);
    assert!(github.writes().is_empty());
    action().run().exits(0);
    assert_eq!(annotated(&check(&github, &github.tip("main").unwrap())), ["web/a.ts:2"]);
}

#[test]
fn the_command_line_finds_runs_and_posts_only_when_told() {
    let (repo, github, pr) = pull_request(&[]);
    cli(&github, &["diagnose"]).in_repo(&repo).run().exits(0).says("no recent failed run");
    github.run_on_pull(pr, "Types", vec![failing("types", TYPE_ERROR)]);
    github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)]);

    cli(&github, &["diagnose"]).in_repo(&repo).run().exits(0).says("shop/cart.py:6").says("1 failure");
    cli(&github, &["diagnose", "--pr", "1"]).run().exits(0).says("shop/cart.py:6").says("web/a.ts:2");
    cli(&github, &["diagnose", "--run", "99999"]).run().exits(2).says("no such thing");
    cli(&github, &["diagnose"]).run().exits(2).says("--run ID");
    assert!(github.writes().is_empty());

    let personal = github.issue_token(Token::personal("maintainer"));
    cli(&github, &["diagnose", "--pr", "1", "--publish"]).token(&personal).run().exits(0);
    assert!(comment(&github, pr).contains("cart.py:6") && comment(&github, pr).contains("a.ts:2"));
}

#[test]
fn a_log_that_cannot_be_had_is_reported_and_never_diagnosed() {
    let page = JobLog::Text("<html>web/a.ts(2,1): error TS1: no</html>".into());
    for (log, reason) in [(JobLog::Expired, "expired"), (JobLog::Missing, "has none"), (page, "error response")] {
        let (_, github, pr) = pull_request(&[]);
        let id = github.run_on_pull(pr, "CI", vec![Job { log, ..failing("types", "") }, failing("test", SAMPLE)]);

        let run = after(&github, id).run().exits(3).says(reason);

        assert_eq!((run.output("status"), run.output("findings")), ("partial", "1"));
        assert!(comment(&github, pr).contains(reason));
        assert_eq!(annotated(&check(&github, &github.head(pr))), ["shop/cart.py:6"]);
    }
}

#[test]
fn a_download_that_breaks_is_tried_again() {
    for fault in [Fault::status(503), Fault::status(403), Fault::status(404), Fault::Cut] {
        let (_, github, pr) = pull_request(&[]);
        let id = github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)]);
        github.fail(When::matching(|request| request.origin == Origin::Storage), fault);

        assert_eq!(after(&github, id).run().exits(0).output("findings"), "1");
    }
}

#[test]
fn a_cancelled_run_is_skipped_without_a_request() {
    let (_, github, pr) = pull_request(&[]);
    let id = github.run_on_pull(pr, "CI", vec![Job::new("test", "cancelled", "")]);

    assert_eq!(after(&github, id).run().exits(0).output("status"), "skipped");
    assert!(github.requests().is_empty());
}

#[test]
fn command_review_finds_the_pull_request_of_a_forks_run() {
    let (github, pr) = fork(&[(SETTINGS, "review_forks = true\n")], &[]);
    let id = github.run_on_pull(pr, "Ask for a review", vec![passing("note")]);

    let run = after(&github, id).input("command", "review").model(&Model::panel(Panel::default())).run().exits(0);

    assert_eq!(run.output("verdict"), "ship");
    assert_eq!(github.status(&github.head(pr), VERDICT).unwrap().state, "success");
}

#[test]
fn command_review_gives_a_strangers_fork_no_model_without_consent() {
    let (github, pr) = fork(&[], &[]);
    let (id, model) = (github.run_on_pull(pr, "CI", vec![passing("note")]), Model::panel(Panel::default()));

    assert_eq!(after(&github, id).input("command", "review").model(&model).run().exits(0).output("status"), "skipped");
    assert!(model.requests().is_empty());
}
