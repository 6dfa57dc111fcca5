use std::os::unix::fs::PermissionsExt;

use curiam_testkit::{Access, Curiam, Fault, Finding, Job, Model, NewPull, Panel, Reply, Scope, Token, When};

use crate::author_support::{Desk, EXACT_DIVISION, Edit, cloud_key, patches, submit, writer};
use crate::support::{AFTER, BEFORE, BINARY, repo, rounds_down};

const LOG: &str = "FAILED test_app.py::test_mean - assert 1 == 1.5\n##[error]Process completed with exit code 1.\n";

fn make_executable(desk: &Desk) {
    std::fs::set_permissions(desk.repo.path().join("app.py"), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn the_working_tree_keeps_its_edits_its_mode_and_its_line_endings() {
    let (desk, _) = Desk::unpushed().reviewed();
    let unsaved = |code: &str| format!("{code}# mine").replace('\n', "\r\n");
    desk.repo.write("app.py", unsaved(AFTER));
    make_executable(&desk);
    let (model, personal) = (patches(&[EXACT_DIVISION]), desk.github.issue_token(Token::personal("author")));
    desk.github.forget_requests();

    desk.curiam(&["fix"], &model).token(&personal).run().exits(0).says("+    return sum(xs) / len(xs)");

    assert_eq!(desk.repo.read("app.py"), unsaved(BEFORE));
    assert_eq!(desk.repo.path().join("app.py").metadata().unwrap().permissions().mode() & 0o777, 0o755);
    assert_eq!(desk.status(), " M app.py");
    let seats: Vec<_> = model.requests().iter().map(|it| format!("{} {}", it.seat, it.task)).collect();
    assert_eq!(seats, ["engineer edits", "qa findings"]);
    assert!(model.requests()[0].text().contains("The mean rounds down") && desk.github.writes().is_empty());
}

#[test]
fn without_a_pull_request_the_working_tree_is_reviewed_first() {
    let (repo, panel) = (repo(), Panel::default().raises("engineer", rounds_down()));
    let model = Model::start(move |request| match request.task.as_str() {
        "edits" => submit("Done.", &[EXACT_DIVISION, ("tests/test_app.py", "", "assert True")]),
        _ => panel.reply(request),
    });

    Curiam::cli(BINARY, &["fix"]).in_repo(&repo).model(&model).run().exits(0);

    assert_eq!((repo.read("app.py").as_str(), repo.read("tests/test_app.py").as_str()), (BEFORE, "assert True\n"));
}

#[test]
fn one_edit_that_does_not_hold_keeps_all_out() {
    let desk = Desk::with_files(&[("lib/real.py", "x = 1\n"), ("conf.json", "{}\n")]);
    desk.repo.symlink("link.py", "lib/real.py").symlink("linked", "lib").commit("Link", &[]);
    let (desk, _) = desk.reviewed();
    desk.repo.write("notes.txt", "untracked\n");
    let key: &str = format!("x = '{}'", cloud_key()).leak();
    let cases: [(Edit, &str); 11] = [
        (("app.py", "absent", "x"), "does not hold the text"),
        (("app.py", "xs", "ys"), "more than once"),
        (("app.py", "def mean(xs):", "def mean(xs:"), "does not now"),
        (("conf.json", "{}", "{"), "does not now"),
        (("../outside.py", "", "x"), "not a path inside"),
        ((".git/hooks/pre-commit", "", "x"), "not a path inside"),
        (("link.py", "lib", "x"), "behind a link"),
        (("linked/new.py", "", "x"), "behind a link"),
        (("notes.txt", "", "x"), "exists already"),
        (("lib/real.py", "1", "'[REDACTED]'"), "only stands for hidden text"),
        (("lib/real.py", "x = 1", key), "lib/real.py:1"),
    ];

    for (edit, reason) in cases {
        desk.curiam(&["fix"], &patches(&[EXACT_DIVISION, edit]))
            .run()
            .exits(3)
            .says("nothing was changed")
            .says(reason);
        assert_eq!(desk.status(), "?? notes.txt", "{reason}");
    }
}

#[test]
fn only_a_serious_finding_in_the_patch_stops_it_and_the_writer_hears_why() {
    let (desk, _) = Desk::unpushed().reviewed();
    let model = Model::start(|request| match (request.task.as_str(), request.turn) {
        ("edits", 1) => submit("First.", &[("app.py", "// len(xs)", "* len(xs)")]),
        ("edits", _) => submit("Second.", &[EXACT_DIVISION]),
        _ if request.text().contains("* len(xs)") => {
            Reply::findings(&[Finding::new("app.py", 2, "sum(xs) * len(xs)", "It multiplies")])
        }
        _ => Reply::findings(&[
            Finding::new("app.py", 1, "def mean(xs):", "Outside the patch"),
            Finding::new("app.py", 2, "sum(xs) / len(xs)", "A nit").priority("P2"),
        ]),
    });

    desk.curiam(&["fix"], &model).run().exits(0).says("Second.");

    assert_eq!(desk.repo.read("app.py"), BEFORE);
    assert!(model.requests_for("edits")[1].text().contains("It multiplies"));
}

#[test]
fn a_patch_that_could_not_be_checked_is_not_applied() {
    let (desk, _) = Desk::unpushed().reviewed();
    let model =
        Model::start(
            |request| if request.task == "edits" { submit("Done.", &[EXACT_DIVISION]) } else { Reply::refusal() },
        );

    desk.curiam(&["fix"], &model).run().exits(3).says("could not be checked");

    assert_eq!(desk.status(), "");
}

#[test]
fn another_checkout_or_an_unknown_finding_is_refused_before_anything_is_spent() {
    let ((desk, _), model) = (Desk::unpushed().reviewed(), patches(&[EXACT_DIVISION]));

    desk.curiam(&["fix", "F7"], &model).run().exits(2).says("F7 is not a standing finding");
    desk.repo.switch("main");
    desk.curiam(&["fix", "--pr", "1"], &model).run().exits(2).says("not on the head of #1");

    assert!(model.requests().is_empty());
}

#[test]
fn a_comment_gets_one_commit_even_if_github_answers_502() {
    let (desk, pr) = Desk::unpushed().reviewed();
    let before = desk.github.head(pr);
    desk.github
        .fail(When::matching(|it| it.request.to_string().contains("createCommitOnBranch")), Fault::LandsThen(502));

    desk.asked(pr, "/curiam fix F1", &patches(&[EXACT_DIVISION])).run().exits(0);

    assert_eq!(desk.github.file("faster", "app.py").unwrap(), BEFORE);
    desk.repo.git(&["pull", "--quiet", "--ff-only", "origin", "faster"]);
    assert_eq!(desk.repo.git(&["log", "-1", "--format=%P %s"]), format!("{before} Fix review finding F1"));
    assert!(desk.last_comment(pr).contains(&format!("Changed in {}", desk.github.head(pr))));
}

#[test]
fn a_head_that_moved_gets_no_commit() {
    let (desk, pr) = Desk::unpushed().reviewed();
    let (github, repo) = (desk.github.clone(), desk.repo.clone());
    let model = writer(move |_| {
        repo.commit("Meanwhile", &[("b.py", "")]);
        github.push(&repo, "faster");
        submit("Done.", &[EXACT_DIVISION])
    });

    desk.asked(pr, "/curiam fix", &model).run().exits(3);

    assert_eq!(desk.github.head(pr), desk.repo.sha("HEAD"));
    assert!(desk.last_comment(pr).contains("the head moved"));
}

#[test]
fn a_token_that_cannot_push_offers_a_suggestion_in_the_thread() {
    let (desk, pr) = Desk::unpushed().reviewed();
    let asking = desk.github.reply(desk.github.review_comments(pr)[0].id, "maintainer", "/curiam fix");
    let token = desk.github.issue_token(Token::workflow().with(Scope::Contents, Access::Read));

    let event = desk.github.review_comment_event(asking);
    Curiam::action(BINARY, &desk.github, &event).model(&patches(&[EXACT_DIVISION])).token(&token).run().exits(0);

    let reply = desk.github.review_comments(pr).pop().unwrap().body;
    assert!(reply.contains("the token lacks `contents: write`") && !reply.contains("Divided"), "{reply}");
    assert!(reply.contains("```suggestion\n    return sum(xs) / len(xs)\n```"), "{reply}");
}

#[test]
fn an_executable_file_gets_a_patch_that_git_can_apply() {
    let desk = Desk::unpushed();
    make_executable(&desk);
    desk.repo.commit("Make it a script", &[]);
    let (desk, pr) = desk.reviewed();

    desk.asked(pr, "/curiam fix", &patches(&[EXACT_DIVISION])).run().exits(0);

    assert_eq!(desk.github.head(pr), desk.repo.sha("HEAD"));
    desk.repo.write(".git/offer", desk.last_comment(pr).split("```").nth(1).unwrap()).git(&["apply", ".git/offer"]);
    assert_eq!(desk.repo.read("app.py"), BEFORE);
}

#[test]
fn what_governs_ci_and_curiam_is_patched_only_in_a_checkout() {
    let desk = Desk::with_files(&[("docs/rules.md", "Be strict.\n")]);
    desk.repo.switch("main").symlink("CLAUDE.md", "docs/rules.md").commit("Link", &[]);
    desk.github.push(&desk.repo, "main");
    desk.repo.switch("faster");
    let (desk, pr) = desk.reviewed();
    let workflow = (".github/workflows/ci.yml", "", "on: push");

    for edit in [
        workflow,
        (".github/curiam.toml", "", "level = 'light'"),
        ("sub/agents.md", "", "x"),
        ("docs/rules.md", "strict", "lax"),
    ] {
        desk.asked(pr, "/curiam fix", &patches(&[EXACT_DIVISION, edit])).run().exits(3).says("governs CI or curiam");
    }
    assert_eq!(desk.github.head(pr), desk.repo.sha("HEAD"));

    desk.curiam(&["fix"], &patches(&[workflow])).run().exits(0);
    assert_eq!(desk.repo.read(workflow.0), "on: push\n");
}

#[test]
fn a_failed_run_is_fixed_only_on_its_own_commit() {
    let (desk, pr) = Desk::unpushed().with_pull();
    let run = desk.github.run_on_pull(pr, "CI", vec![Job::new("test", "failure", LOG)]).to_string();
    let model = patches(&[EXACT_DIVISION]);

    desk.curiam(&["fix", "--run", &run], &model).run().exits(0);
    assert_eq!(desk.repo.read("app.py"), BEFORE);
    assert!(model.requests()[0].text().contains("assert 1 == 1.5"));

    desk.asked(pr, "/curiam fix", &model).run().exits(0);
    assert_eq!(desk.github.file("faster", "app.py").unwrap(), BEFORE);
    desk.asked(pr, &format!("/curiam fix --run {run}"), &model).run().exits(2).says("the head has moved");
}

#[test]
fn command_fix_takes_the_failed_run_of_its_event_unless_publishing_is_manual() {
    let (desk, pr) = Desk::unpushed().with_pull();
    let event =
        desk.github.workflow_run_event(desk.github.run_on_pull(pr, "CI", vec![Job::new("test", "failure", LOG)]));
    let model = patches(&[EXACT_DIVISION]);
    let fix = || Curiam::action(BINARY, &desk.github, &event).input("command", "fix").model(&model);

    assert!(fix().input("publish", "manual").run().exits(0).step_summary.contains("```diff"));
    assert!(desk.github.writes().is_empty());

    assert_eq!(fix().run().exits(0).output("status"), "complete");
    assert!(desk.last_comment(pr).contains(&format!("Changed in {}", desk.github.head(pr))));
}

#[test]
fn a_fork_gets_a_patch_and_our_branch_of_the_same_name_stays() {
    let desk = Desk::unpushed();
    desk.github.push(&desk.repo, "faster");
    desk.github.push_to_fork("stranger", &desk.repo, "faster");
    let pr = desk.github.open(NewPull::from_fork("stranger", "faster"));
    desk.github.run_on_pull(pr, "CI", vec![Job::new("test", "failure", LOG)]);

    desk.asked(pr, "/curiam fix", &patches(&[EXACT_DIVISION])).run().exits(0).says("cannot push to a fork");

    assert_eq!(desk.github.tip("faster"), Some(desk.repo.sha("HEAD")));
}

#[test]
fn a_patch_outlasts_an_outage_in_the_step_summary() {
    let (desk, pr) = Desk::unpushed().reviewed();
    let committing = When::matching(|it| it.request.to_string().contains("createCommitOnBranch"));
    desk.github.fail(committing.always(), Fault::status(500));

    let run = desk.asked(pr, "/curiam fix F1", &patches(&[EXACT_DIVISION])).run().exits(3);

    assert!(run.step_summary.contains("+    return sum(xs) / len(xs)"), "{}", run.step_summary);
}
