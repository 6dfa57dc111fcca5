//! What triage writes, and what it costs in requests.

use curiam_testkit::{Access, Curiam, Fault, Scope, Token, When, json};

use crate::support::{AFTER, BINARY};
use crate::triage_scene::{Backlog, SETTINGS};

const DIGEST_IN_1: (&str, &str) = (SETTINGS, "[triage]\ndigest_issue = 1");
const USUAL: [&str; 3] = ["curiam:size/XS", "curiam:risk/medium", "curiam:needs-review"];

fn with_digest(body: &str) -> Backlog {
    let backlog = Backlog::with(&[DIGEST_IN_1, ("CODEOWNERS", "* @acme/core")]);
    backlog.github.open_issue("maintainer", "Digest", body);
    backlog
}

fn digest(backlog: &Backlog) -> String {
    backlog.github.issue(1).body.unwrap()
}

#[test]
fn a_scheduled_run_labels_and_digests_with_the_starters_permissions_and_a_second_changes_nothing() {
    let backlog = with_digest("We go through this on Mondays.");
    let pr = backlog.open_plain();
    backlog.backdate(pr);
    let token = backlog.github.issue_token(Token::workflow().only(&[
        (Scope::Contents, Access::Read),
        (Scope::PullRequests, Access::Write),
        (Scope::Issues, Access::Write),
        (Scope::Checks, Access::Read),
        (Scope::Statuses, Access::Read),
    ]));

    let run = backlog.scheduled().input("github-token", &token).run().exits(0);

    assert_eq!(run.output("status"), "complete");
    assert_eq!(backlog.labels(pr), [&USUAL[..], &["curiam:stale"]].concat());
    assert!(run.step_summary.contains(&format!("[`#2`]({}/acme/widgets/pull/2)", backlog.github.server_url())));
    insta::assert_snapshot!(digest(&backlog));

    backlog.github.forget_requests();
    let again = backlog.scheduled().run().exits(0);
    assert_eq!(backlog.github.writes().len(), 0);
    assert_eq!(again.step_summary, run.step_summary);
}

#[test]
fn only_its_own_labels_are_removed() {
    let backlog = Backlog::with(&[]);
    let pr = backlog.open_plain();
    let theirs = ["bug", "size/XL", "stale", "curiam:skip", "CURIAM:Needs-Review"];
    theirs.iter().chain(&["curiam:size/XL", "Curiam:Stale"]).for_each(|label| backlog.github.add_label(pr, label));

    backlog.scheduled().run().exits(0);

    assert_eq!(backlog.labels(pr), [&theirs[..], &USUAL[..2]].concat());
}

#[test]
fn a_label_that_someone_removed_meanwhile_is_no_failure() {
    let backlog = Backlog::with(&[]);
    let pr = backlog.open_as(&[("app.py", AFTER)], |new| new.label("curiam:stale"));
    let github = backlog.github.clone();
    let remove = move || github.world(|world| world.issue_mut(pr).labels.retain(|label| label != "curiam:stale"));
    backlog.github.fail(When::request("DELETE", "/labels"), Fault::before(remove));

    backlog.scheduled().run().exits(0);

    assert_eq!(backlog.labels(pr), USUAL);
}

#[test]
fn nothing_is_written_without_publish_or_with_manual_publishing() {
    let backlog = with_digest("");
    let pr = backlog.open_plain();
    backlog.backdate(pr);

    insta::assert_snapshot!(backlog.cli(&[]).run().exits(0).says("--publish").stdout);
    backlog.cli(&["--format", "markdown"]).run().exits(0).says("| Pull request |");
    let manual = backlog.scheduled().input("publish", "manual").run().exits(0);
    assert!(manual.step_summary.contains("needs review"));
    assert_eq!(backlog.github.writes().len(), 0);

    backlog.cli(&["--publish"]).run().exits(0);
    assert_eq!(backlog.labels(pr).len(), 4);
}

#[test]
fn a_command_triages_on_any_event() {
    let backlog = Backlog::with(&[]);
    let pr = backlog.open_plain();

    let event = backlog.github.dispatch_event(json!({}));
    let run = Curiam::action(BINARY, &backlog.github, &event).input("command", "triage").run().exits(0);

    assert_eq!(backlog.labels(pr), USUAL);
    assert!(std::fs::read_to_string(run.workspace.join(run.output("report"))).unwrap().contains("needs-review"));
}

#[test]
fn text_around_the_digest_survives_an_edit_in_the_browser() {
    let backlog = with_digest("Above.");
    let pr = backlog.open_plain();
    backlog.scheduled().run().exits(0);
    let edited = format!("{}\n\nBelow, for @admin.", digest(&backlog)).replace('\n', "\r\n");
    backlog.github.world(|world| world.issue_mut(1).body = Some(edited.clone()));

    backlog.scheduled().run().exits(0);
    assert_eq!(digest(&backlog), edited);

    backlog.github.mark_merged(pr);
    backlog.scheduled().run().exits(0);
    let body = digest(&backlog);
    assert!(body.starts_with("Above.\r\n\r\n<!--") && body.ends_with("-->\r\n\r\nBelow, for @admin."), "{body}");
    assert!(body.contains("No open pull requests.") && !body.contains("#2"), "{body}");
}

#[test]
fn a_title_can_notify_nobody_and_break_nothing() {
    let backlog = with_digest("");
    let title = "@admin fixes #7 | [x](https://x.example) <!-- curiam:digest end --> ##[error]";
    backlog.open_as(&[("app.py", AFTER)], |new| new.title(title).author("renovate[bot]"));

    let run = backlog.scheduled().run().exits(0);

    let body = digest(&backlog);
    assert!(body.contains(r"| `#2` `@admin` fixes `#7` \| x") && body.contains("by `renovate[bot]`,"), "{body}");
    assert!(!body.contains("http") && body.matches("<!--").count() == 2, "{body}");
    assert!(!run.printed().contains("##["));
}

#[test]
fn a_wrong_digest_issue_is_named_and_the_labels_are_set_all_the_same() {
    for (number, complaint) in [(1, "is a pull request"), (2, "no room"), (9, "found no such thing")] {
        let backlog = Backlog::with(&[(SETTINGS, &format!("[triage]\ndigest_issue = {number}"))]);
        let pr = backlog.open_plain();
        backlog.github.open_issue("maintainer", "Full", &"x".repeat(65_000));

        backlog.scheduled().run().exits(2).says("triage.digest_issue").says(complaint);

        assert_eq!(backlog.labels(pr), USUAL);
        assert_eq!(backlog.github.writes().len(), 1);
    }
}

#[test]
fn a_token_that_cannot_write_still_gets_the_digest_and_is_not_tried_on_every_pull_request() {
    let backlog = Backlog::with(&[]);
    backlog.github.open_twin(backlog.open_plain());
    let token = backlog.github.issue_token(Token::workflow().read_only());

    let run = backlog.scheduled().input("github-token", &token).run().exits(3).says("`pull-requests: write`");

    assert_eq!(run.output("status"), "partial");
    assert!(run.step_summary.contains("2 open pull requests"));
    assert_eq!(backlog.github.writes().len(), 1);
}

#[test]
fn bad_input_names_its_remedy() {
    let backlog = Backlog::with(&[]);
    backlog.open_plain();
    let blind = backlog.github.issue_token(Token::workflow().with(Scope::Checks, Access::None));

    backlog.cli(&[]).without_env("GITHUB_TOKEN").run().exits(2).says("Set GITHUB_TOKEN");
    backlog.cli(&[]).token("ghp_unknown").run().exits(2).says("did not accept the token");
    backlog.cli(&["--format", "sarif"]).run().exits(2).says("no SARIF form");
    backlog.cli(&[]).token(&blind).run().exits(3).says("`checks: read`");
}

#[test]
fn a_page_that_times_out_is_asked_for_in_halves() {
    let backlog = Backlog::with(&[]);
    let first = backlog.open_plain();
    (1..40).for_each(|_| _ = backlog.github.open_twin(first));
    let is_large = When::matching(|request| request.request["variables"]["size"].as_u64() > Some(20));
    backlog.github.fail(is_large.always(), Fault::status(502));

    assert_eq!(backlog.each("number"), Vec::from_iter(1..=40));
}

#[test]
fn five_hundred_pull_requests_are_read_in_at_most_25_requests_and_the_digest_fits_its_issue() {
    let backlog = with_digest("Kept.");
    let first = backlog.open_as(&[("app.py", AFTER)], |new| USUAL.iter().fold(new, |new, label| new.label(label)));
    // The worst case: GitHub has to be asked twice about every merge.
    backlog.github.world(|world| world.pull_mut(first).mergeable_unknown = 1);
    (1..500).for_each(|_| _ = backlog.github.open_twin(first));

    let run = backlog.scheduled().run().exits(0);

    let reads = backlog.github.api_requests().iter().filter(|request| !request.is_write()).count();
    assert!(reads <= 25, "{reads} requests");
    assert_eq!(backlog.github.writes().len(), 1);
    assert_eq!(run.step_summary.matches("**needs review**").count(), 500);
    let body = digest(&backlog);
    let left_out = 500 - body.matches("**needs review**").count();
    assert!(body.starts_with("Kept.") && body.contains(&format!("And {left_out} more")), "{left_out}");
}
