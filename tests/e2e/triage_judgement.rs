//! What triage makes of a pull request.

use curiam_testkit::{CheckRun, json};

use crate::support::{AFTER, VERDICT};
use crate::triage_scene::{Backlog, SETTINGS};

#[test]
fn size_leaves_out_lock_files_and_risk_goes_by_what_is_touched() {
    let backlog = Backlog::with(&[(SETTINGS, "ignore = ['*.snap']")]);
    let lines = |count| "x = 1\n".repeat(count);
    backlog.open(&[("README.md", &lines(9))]);
    backlog.open(&[("lib.py", &lines(10)), ("tests/test_auth.py", &lines(5)), ("a.snap", &lines(900))]);
    backlog.open(&[("lib.py", &lines(50))]);
    backlog.open(&[("Cargo.lock", &lines(2_000))]);
    backlog.open(&[("src/auth/token.py", &lines(1))]);
    backlog.open(&[(".github/workflows/ci.yml", &lines(250))]);
    backlog.open(&[("lib.py", &lines(1_000))]);

    assert_eq!(backlog.each("size"), ["XS", "S", "M", "XS", "XS", "L", "XL"]);
    assert_eq!(backlog.each("risk"), ["low", "low", "medium", "medium", "high", "high", "high"]);
}

#[test]
fn files_past_the_first_hundred_count_for_size_and_make_the_risk_high() {
    let backlog = Backlog::with(&[]);
    let names: Vec<_> = (0..101).map(|n| format!("docs/{n}.md")).collect();
    backlog.open(&names.iter().map(|name| (name.as_str(), "text\n")).collect::<Vec<_>>());

    let entry = &backlog.assessed()[0];
    assert_eq!((&entry["lines"], &entry["risk"]), (&json!(101), &json!("high")));
}

#[test]
fn each_pull_request_gets_its_turn_and_the_most_urgent_comes_first() {
    let backlog = Backlog::with(&[]);
    let draft = backlog.open_as(&[("a.py", "a = 1\n")], |new| new.draft());
    let [abandoned, objected, conflicting, failing, fresh, idle, approved] = [(); 7].map(|()| backlog.open_plain());
    let risky = backlog.open(&[("billing.py", "a = 1\n")]);
    backlog.set_status(abandoned, "ci", "failure");
    backlog.backdate(abandoned);
    backlog.review(objected, "maintainer", "REQUEST_CHANGES");
    backlog.github.world(|world| world.pull_mut(conflicting).merge_sha = None);
    let run =
        CheckRun { head_sha: backlog.github.head(failing), conclusion: Some("failure".into()), ..CheckRun::default() };
    backlog.github.world(|world| world.check_runs.push(run));
    backlog.backdate(idle);
    backlog.review(approved, "maintainer", "APPROVE");

    let entries = backlog.assessed();
    let order: Vec<_> =
        entries.iter().map(|it| (it["number"].as_u64().unwrap(), it["turn"].as_str().unwrap())).collect();
    let expected = [
        (approved, "ready-to-merge"),
        (idle, "needs-review"),
        (risky, "needs-review"),
        (fresh, "needs-review"),
        (failing, "ci-failing"),
        (conflicting, "conflicts"),
        (objected, "waiting-on-author"),
        (abandoned, "ci-failing"),
        (draft, "waiting-on-author"),
    ];
    assert_eq!(order, expected);
}

#[test]
fn feedback_is_answered_by_a_push_a_word_from_the_author_or_a_new_request() {
    let backlog = Backlog::with(&[]);
    let pulls @ [pushed, answered, asked_again, nudged] = [(); 4].map(|()| backlog.open_plain());
    pulls.iter().for_each(|pr| backlog.review(*pr, "maintainer", "REQUEST_CHANGES"));
    backlog.push_to(pushed);
    backlog.github.comment(answered, "author", "It is meant that way.");
    let request = ("ReviewRequestedEvent".into(), "2026-03-01T08:00:00Z".into());
    backlog.github.world(|world| world.pull_mut(asked_again).events.push(request));
    backlog.github.comment(nudged, "admin", "Any news?");

    assert_eq!(backlog.each("turn"), ["needs-review", "needs-review", "needs-review", "waiting-on-author"]);
}

#[test]
fn only_an_approval_that_counts_makes_a_pull_request_ready() {
    let backlog = Backlog::with(&[]);
    let [by_stranger, contested, running, blocked, clear] = [(); 5].map(|()| backlog.open_plain());
    backlog.review(by_stranger, "stranger", "APPROVE");
    [contested, running, blocked, clear].iter().for_each(|pr| backlog.review(*pr, "maintainer", "APPROVE"));
    backlog.review(contested, "admin", "REQUEST_CHANGES");
    backlog.set_status(running, "ci", "pending");
    backlog.set_status(blocked, VERDICT, "failure");
    backlog.set_status(clear, "ci", "success");

    let reasons = [
        "has no review yet",
        "has unanswered feedback",
        "is approved, with checks still running",
        "is blocked by curiam's review",
        "is approved",
    ];
    assert_eq!(backlog.each("turn_reason"), reasons);
    backlog.github.world(|world| world.required_approvals = 2);
    assert_eq!(backlog.each("turn")[4], "needs-review");
}

#[test]
fn people_and_pushes_keep_a_pull_request_fresh_and_bots_do_not() {
    let backlog = Backlog::with(&[]);
    let pulls @ [by_person, by_bot, committed, post_dated] = [(); 4].map(|()| backlog.open_plain());
    pulls.iter().for_each(|pr| backlog.backdate(*pr));
    backlog.github.comment(by_person, "stranger", "I need this too.");
    backlog.github.comment(by_bot, "coverage[bot]", "97 %");
    let force_push = |pr, at: &str| {
        backlog.github.world(|world| world.pull_mut(pr).events.push(("HeadRefForcePushedEvent".into(), at.into())));
    };
    force_push(committed, &backlog.github.comments(by_bot)[0].created_at);
    force_push(post_dated, "2999-01-01T00:00:00Z");

    assert_eq!(backlog.each("stale"), [false, true, false, true]);
    backlog.repo.switch("main").commit("Be patient", &[(SETTINGS, "[triage]\nstale_days = 4000000000")]);
    backlog.github.push(&backlog.repo, "main");
    assert_eq!(backlog.each("stale"), [false; 4]);
}

#[test]
fn a_conflict_that_github_has_yet_to_work_out_is_asked_for_again_or_else_left_as_labelled() {
    let backlog = Backlog::with(&[]);
    let [slow, still_unknown] = [(); 2].map(|()| backlog.open_plain());
    backlog.github.add_label(still_unknown, "curiam:conflicts");
    backlog.github.world(|world| {
        (world.pull_mut(slow).merge_sha, world.pull_mut(slow).mergeable_unknown) = (None, 1);
        world.pull_mut(still_unknown).mergeable_unknown = 2;
    });

    assert_eq!(backlog.each("turn"), ["conflicts", "conflicts"]);
    assert_eq!(backlog.each("turn"), ["conflicts", "needs-review"]);
}

#[test]
fn reviewers_are_the_owners_on_the_default_branch_and_those_who_worked_nearby() {
    let owners = "\u{feff}* @Author @acme/core\r\n/db/ @acme/data\r\n";
    let backlog = Backlog::with(&[(".github/CODEOWNERS", owners), ("CODEOWNERS", "* @shadowed")]);
    let same_file = backlog.open_as(&[("db/a.sql", "1\n")], |new| new.author("outsider"));
    backlog.review(same_file, "maintainer", "APPROVE");
    let same_folder = backlog.open_as(&[("db/b.sql", "1\n")], |new| new.author("admin"));
    [same_file, same_folder].iter().for_each(|pr| backlog.github.mark_merged(*pr));
    backlog.open(&[("db/a.sql", "2\n")]);
    backlog.open(&[("app.py", AFTER), (".github/CODEOWNERS", "* @accomplice")]);

    let from = |source, name| json!({ "name": name, "source": source });
    let expected = [
        json!([from("codeowners", "acme/data"), from("history", "maintainer"), from("history", "admin")]),
        json!([from("codeowners", "acme/core")]),
    ];
    assert_eq!(backlog.each("reviewers"), expected);
}
