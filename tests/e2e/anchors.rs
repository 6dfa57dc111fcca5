//! A finding lands on the line that it quotes, with a suggestion only where that applies cleanly.

use curiam_testkit::{Finding, Model, Reply, Repo, ReviewComment};

use crate::scene::{
    Scene, assert_has, assert_lacks, assignments, change, content_unless, on_assignment, paths, prompts, raising,
};
use crate::support::{local_report, repo, rounds_down};

const SUGGESTION: &str = "```suggestion";

/// The inline comment for a finding, which GitHub must take at the first try.
#[track_caller]
fn posted(repo: Repo, finding: Finding) -> ReviewComment {
    let scene = Scene::of(repo);
    scene.action(&raising([finding])).run().exits(0);
    assert!(scene.github.writes().iter().all(|write| write.status != Some(422)));
    scene.github.review_comments(scene.pr).pop().expect("an inline comment")
}

/// 120 assignments, of which the change rewrites those on these lines.
fn rewriting(lines: &[u64]) -> Repo {
    let rewrite =
        |text: String, line| text.replace(&format!("value_{line} = {line}\n"), &format!("value_{line} = 0\n"));
    change(&[("n.py", &assignments(120))], &[("n.py", &lines.iter().fold(assignments(120), rewrite))])
}

#[test]
fn the_quote_decides_the_line_and_the_number_only_breaks_ties() {
    let repo = change(&[], &[("n.py", "retry()\nonly_once()\n\n\n\n\n\nretry()\n")]);
    let line = |claimed, quote| {
        local_report(&repo, &raising([Finding::new("n.py", claimed, quote, "Wrong")]), 0)["findings"][0]["line"].clone()
    };
    assert_eq!([line(8, "only_once()"), line(2, "retry()"), line(7, "retry()")], [2, 1, 8]);
}

#[test]
fn a_quote_that_is_not_in_the_file_goes_back_once() {
    let invented = || rounds_down().with("original_code", "return total // count");
    let engineer = |second_try: Finding| {
        content_unless(move |request| {
            let finding = if request.turn == 1 { invented() } else { second_try.clone() };
            (request.seat == "engineer").then(|| Reply::findings(&[finding]))
        })
    };
    assert_eq!(local_report(&repo(), &engineer(rounds_down()), 0)["findings"][0]["line"], 2);

    let (scene, stubborn) = (Scene::usual(), engineer(invented()));
    let report = scene.action(&stubborn).run().exits(0).report();
    assert!(report["findings"][0]["line"].is_null());
    assert_eq!(stubborn.requests().iter().filter(|request| request.seat == "engineer").count(), 2);
    assert!(scene.github.review_comments(scene.pr).is_empty());
    assert_has(&scene.summary(), "The mean rounds down");
}

#[test]
fn a_finding_outside_the_diff_gets_a_permalink_and_an_annotation() {
    let scene = Scene::of(rewriting(&[13]));
    scene
        .action(&raising([on_assignment("n.py", 108), Finding::new("n.py", 13, "value_13 = 0", "Zero")]))
        .run()
        .exits(0);

    assert_eq!(scene.github.review_comments(scene.pr).iter().map(|it| it.line).collect::<Vec<_>>(), [Some(13)]);
    assert_has(&scene.summary(), &format!("/blob/{}/n.py#L108", scene.head()));
    assert!(scene.github.check_runs(&scene.head())[0].annotations.iter().any(|it| it.start_line == 108));
}

#[test]
fn a_range_in_one_hunk_keeps_its_suggestion() {
    let finding = Finding::new("n.py", 10, "value_10 = 0\nvalue_11 = 0", "Zeros").suggests("value_10 = 10");
    let comment = posted(rewriting(&[10, 11]), finding);
    assert_eq!((comment.start_line, comment.line), (Some(10), Some(11)));
    assert_has(&comment.body, "```suggestion\nvalue_10 = 10\n```");
}

#[test]
fn a_range_over_two_hunks_is_narrowed_and_loses_its_suggestion() {
    let repo = rewriting(&[10, 20]);
    let quote = repo.read("n.py").lines().skip(9).take(11).collect::<Vec<_>>().join("\n");
    assert_lacks(&posted(repo, Finding::new("n.py", 10, &quote, "Zeros").suggests("pass")).body, SUGGESTION);
}

#[test]
fn a_removed_line_is_on_the_left_under_its_old_number() {
    let repo = change(&[("n.py", "a = 1\ncheck(a)\nuse(a)\n")], &[("n.py", "a = 1\nuse(a)\n")]);
    let comment = posted(repo, Finding::new("n.py", 2, "check(a)", "The check is gone").suggests("verify(a)"));
    assert_eq!((comment.side.as_str(), comment.line), ("LEFT", Some(2)));
    assert_lacks(&comment.body, SUGGESTION);
}

#[test]
fn a_deleted_file_is_on_the_left_under_its_old_path() {
    let repo = change(&[("n.py", &assignments(3))], &[]);
    repo.remove("n.py").commit("Delete", &[]);
    let comment = posted(repo, on_assignment("n.py", 2));
    assert_eq!((comment.path.as_str(), comment.side.as_str(), comment.line), ("n.py", "LEFT", Some(2)));
}

#[test]
fn a_rename_adds_no_lines_and_its_edits_are_anchored_at_the_new_path() {
    let (repo, model) = (change(&[("a.py", &assignments(30))], &[]), Model::content());
    repo.rename("a.py", "b.py").commit("Rename", &[]);
    assert_eq!(paths(&local_report(&repo, &model, 0), "reviewed"), ["b.py"]);
    assert_lacks(&prompts(&model), "+value_");

    repo.commit("Edit", &[("b.py", &assignments(31))]);
    let comment = posted(repo, on_assignment("b.py", 31));
    assert_eq!((comment.path.as_str(), comment.line), ("b.py", Some(31)));
}

#[test]
fn a_suggestion_takes_the_files_indentation() {
    let repo = change(&[], &[("m.go", "func f() {\n\treturn a / b\n}\n")]);
    let body = posted(repo, Finding::new("m.go", 2, "    return a / b", "Zero").suggests("    return div(a, b)")).body;
    assert_has(&body, "```suggestion\n\treturn div(a, b)\n```");
}

#[test]
fn a_suggestion_for_part_of_a_line_keeps_the_rest_of_it() {
    let body = posted(repo(), rounds_down().with("original_code", "sum(xs) // len(xs)").suggests("fmean(xs)")).body;
    assert_has(&body, "```suggestion\n    return fmean(xs)\n```");
}

#[test]
fn a_suggestion_that_changes_nothing_is_left_out() {
    assert_lacks(&posted(repo(), rounds_down().suggests("    return sum(xs) // len(xs)")).body, SUGGESTION);
}

#[test]
fn backticks_in_a_suggestion_get_a_longer_fence() {
    let body = posted(repo(), rounds_down().suggests("    return \"```\"")).body;
    assert_has(&body, "````suggestion\n    return \"```\"\n````");
}

#[test]
fn windows_line_endings_and_a_byte_order_mark_change_nothing() {
    let repo = change(&[], &[("n.py", "\u{feff}a = 1\r\nb = 2\r\nc = 3\r\n")]);
    let comment = posted(repo, Finding::new("n.py", 1, "a = 1\nb = 2", "Wrong").suggests("a = 2\r\nb = 3\r\n"));
    assert_eq!((comment.start_line, comment.line), (Some(1), Some(2)));
    assert_has(&comment.body, "a = 2\nb = 3\n```");
    assert_lacks(&comment.body, "\r");
}

#[test]
fn a_path_with_a_space_and_an_accent_is_used_as_it_is() {
    let path = "docs/my café.md";
    let comment =
        posted(change(&[], &[(path, "Open daily.\n")]), Finding::new(path, 1, "Open daily.", "Not on Sundays"));
    assert_eq!(comment.path, path);
}

#[test]
fn a_line_removed_from_a_renamed_file_is_anchored_at_the_new_path() {
    let repo = change(&[("a.py", &assignments(30))], &[]);
    repo.rename("a.py", "b.py").commit("Rename", &[("b.py", &assignments(29))]);
    let comment = posted(repo, on_assignment("a.py", 30));
    assert_eq!((comment.path.as_str(), comment.side.as_str(), comment.line), ("b.py", "LEFT", Some(30)));
}

#[test]
fn a_path_or_quote_copied_with_the_diffs_decoration_is_still_found() {
    let cases = [("path", "./app.py"), ("path", "b/app.py"), ("original_code", "2 +    return sum(xs) // len(xs)")];
    crate::scene::each(cases, |(field, value)| {
        let finding = &local_report(&repo(), &raising([rounds_down().with(field, value)]), 0)["findings"][0];
        assert!(finding["path"] == "app.py" && finding["line"] == 2, "{finding}");
    });
}

#[test]
fn a_suggestion_never_writes_the_mask_of_a_credential_into_the_code() {
    let line = |call| format!("{call}(\"{}\")", crate::basic_gates::cloud_key());
    let repo = change(&[("n.py", &line("login"))], &[("n.py", &line("logout"))]);
    let finding = Finding::new("n.py", 1, "logout(\"[REDACTED]\")", "Wrong call").suggests("login(\"[REDACTED]\")");
    assert_lacks(&posted(repo, finding).body, SUGGESTION);
}
