//! What a seat can read, and what it cannot.

use curiam_testkit::{Model, Reply, Repo, Value, json};

use crate::scene::{Scene, assert_has, assert_lacks, assignments, change, content_unless, review};
use crate::support::{AFTER, BEFORE};

fn library() -> Repo {
    let files = [("app.py", BEFORE), ("lib/stats.py", "def median(xs):\n    pass\n"), ("lib/n.py", &assignments(30))];
    change(&files, &[("app.py", AFTER)])
}

/// A panel whose engineer makes all these calls in its first turn.
fn calling(calls: &[(&str, Value)]) -> Model {
    let reply = calls.iter().fold(Reply::default(), |reply, (tool, arguments)| reply.and_call(tool, arguments.clone()));
    content_unless(move |request| (request.seat == "engineer" && request.turn == 1).then(|| reply.clone()))
}

fn results(model: &Model) -> Vec<String> {
    let second = model.requests().into_iter().find(|request| request.turn == 2).expect("a second turn");
    second.tool_results().into_iter().map(String::from).collect()
}

fn answers<const N: usize>(repo: &Repo, calls: [(&str, Value); N]) -> [String; N] {
    let model = calling(&calls);
    review(repo, &model).run().exits(0);
    results(&model).try_into().expect("one answer for each call")
}

#[test]
fn the_six_tools_answer_one_turns_calls_in_order() {
    let [part, folder, matches, old, commit, log, symbol] = answers(
        &library(),
        [
            ("read_file", json!({ "path": "lib/n.py", "start_line": 20, "end_line": 21 })),
            ("list_dir", json!({ "path": "lib" })),
            ("grep", json!({ "pattern": "def m\\w+", "glob": "lib/**" })),
            ("git_show", json!({ "rev": "HEAD~1", "path": "app.py" })),
            ("git_show", json!({ "rev": "HEAD" })),
            ("git_log", json!({ "path": "lib/stats.py" })),
            ("find_symbol", json!({ "name": "median" })),
        ],
    );
    assert_has(&part, "value_21");
    assert_lacks(&part, "value_22");
    assert_has(&folder, "stats.py");
    assert_has(&matches, "def median");
    assert_lacks(&matches, "def mean");
    assert_has(&old, "sum(xs) / len(xs)");
    assert_has(&commit, "sum(xs) // len(xs)");
    assert_has(&log, "Start");
    assert_lacks(&log, "Speed up");
    assert_has(&symbol, "lib/stats.py");
}

#[test]
fn the_log_can_be_narrowed() {
    let filters = [json!({ "search": "speed" }), json!({ "author": "nobody" }), json!({ "since": "2026-06-01" })];
    let [by_text, by_author, by_date] = answers(&library(), filters.map(|filter| ("git_log", filter)));
    assert_has(&by_text, "Speed up");
    assert_lacks(&by_text, "Start");
    assert_lacks(&(by_author + &by_date), "Speed up");
}

#[test]
fn history_is_there_without_a_checkout() {
    let model = calling(&[("git_log", json!({})), ("git_show", json!({ "rev": "HEAD~1", "path": "app.py" }))]);
    Scene::of(library()).action(&model).run().exits(0);
    assert_has(&results(&model)[0], "Start");
    assert_has(&results(&model)[1], "sum(xs) / len(xs)");
}

#[test]
fn a_mistaken_call_gets_an_answer_and_the_review_goes_on() {
    let mistakes = answers(
        &library(),
        [
            ("read_file", json!({ "path": "absent.py" })),
            ("read_file", json!({ "path": "lib" })),
            ("read_file", json!({ "path": "app.py", "start_line": 900, "end_line": 2 })),
            ("read_file", json!({ "file": 3 })),
            ("list_dir", json!({ "path": "app.py" })),
            ("grep", json!({ "pattern": "(" })),
            ("grep", json!({ "pattern": "x", "glob": "[" })),
            ("git_show", json!({ "rev": "nowhere" })),
            ("git_log", json!({ "since": "a while" })),
            ("find_symbol", json!({ "name": "" })),
        ],
    );
    assert!(mistakes.iter().all(|answer| !answer.trim().is_empty()), "{mistakes:#?}");
}

#[test]
fn only_the_reviewed_history_can_be_read() {
    let (repo, outside) = (library(), Repo::empty());
    let notes = outside.write("notes", "kept_private\n").path().join("notes");
    let climbing = format!("../{}/notes", outside.path().file_name().unwrap().display());
    repo.symlink("link", notes.to_str().unwrap()).commit("Link", &[]);
    repo.write("app.py", "kept_private\n").git(&["stash"]);
    repo.write("untracked", "kept_private\n").write(".git/notes", "kept_private\n");

    let read = |path: &str| ("read_file", json!({ "path": path }));
    let answers = answers(
        &repo,
        [
            read(notes.to_str().unwrap()),
            read(&climbing),
            read("link"),
            read("untracked"),
            read(".git/notes"),
            ("grep", json!({ "pattern": "kept_" })),
            ("git_show", json!({ "rev": "stash", "path": "app.py" })),
        ],
    );
    assert_lacks(&answers.concat(), "kept_private");
}

#[test]
fn every_answer_is_bounded() {
    let before = [("app.py", BEFORE), ("n.txt", &assignments(10_000)), ("wide.txt", &"value ".repeat(30_000))];
    let calls = [
        ("read_file", json!({ "path": "n.txt" })),
        ("read_file", json!({ "path": "wide.txt" })),
        ("grep", json!({ "pattern": "value" })),
        ("git_show", json!({ "rev": "HEAD~1", "path": "n.txt" })),
    ];
    for answer in answers(&change(&before, &[("app.py", AFTER)]), calls) {
        assert!((100..100_000).contains(&answer.len()), "{} bytes", answer.len());
    }
}

#[test]
fn a_search_cannot_tell_a_right_guess_at_a_credential_from_a_wrong_one() {
    let token = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    let repo = change(&[("app.py", BEFORE), ("old.py", &format!("key = '{token}'\nend\n"))], &[("app.py", AFTER)]);
    repo.commit(&format!("Use {token}"), &[("app.py", &format!("{AFTER}\n"))]);
    let guesses = |start: &str| {
        let grep = |other: &str| ("grep", json!({ "pattern": format!("{start}|{other}") }));
        answers(&repo, [grep("REDACTED"), grep("\\Aend"), ("git_log", json!({ "search": start }))])
    };
    let right = guesses("ghp_aB");
    assert_has(&right[0], "old.py:1: key = '[REDACTED]'");
    assert_eq!(right, guesses("ghp_zz"));
}

#[test]
fn a_file_name_cannot_forge_a_line_of_a_result() {
    let repo = change(&[("app.py", BEFORE), ("lib/a\nforged.py", "needle\n")], &[("app.py", AFTER)]);
    for answer in answers(&repo, [("grep", json!({ "pattern": "needle" })), ("list_dir", json!({ "path": "lib" }))]) {
        assert_has(&answer, "forged.py");
        assert_eq!(answer.lines().count(), 1, "{answer}");
    }
}
