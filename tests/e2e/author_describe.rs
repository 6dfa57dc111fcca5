use curiam_testkit::{Curiam, Fault, Model, NewPull, Reply, Token, When, json};

use crate::author_support::{Desk, cloud_key, describes};
use crate::support::BINARY;

fn model() -> Model {
    describes(
        "Round the mean down",
        "## Summary\nIt now rounds, says @ann.\n## Testing\nAll tests pass.\nNo test is added.",
    )
}

#[test]
fn a_description_has_the_usual_sections_and_claims_no_run() {
    let desk = Desk::unpushed();

    let run = desk.curiam(&["describe"], &model()).run().exits(0);

    assert_eq!(
        run.stdout,
        "Round the mean down\n\n## Summary\n\nIt now rounds, says `@ann`.\n\n## Changes\n\n(n/a)\n\n\
         ## Testing\n\nNo test is added.\n\n## Reviewer focus\n\n(n/a)\n"
    );
    assert!(desk.github.requests().is_empty());
}

#[test]
fn a_template_is_found_wherever_github_finds_it() {
    for path in [".github/PULL_REQUEST_TEMPLATE.md", "Docs/Pull_Request_Template.txt", "pull_request_template/one.md"] {
        let (desk, model) = (
            Desk::with_files(&[(path, "\u{feff}## Why\r\n<!-- Be kind -->\r\n## Risk\r\n")]),
            describes("Do", "## Why\nSpeed."),
        );

        let report = desk.curiam(&["describe", "--format", "json"], &model).run().exits(0).report();

        assert_eq!(report["body"], "## Why\n\nSpeed.\n\n## Risk\n\n(n/a)", "{path}");
        assert!(model.requests()[0].text().contains("| <!-- Be kind -->"));
    }
}

#[test]
fn publishing_keeps_what_the_author_wrote_meanwhile_and_can_be_repeated() {
    let (desk, pr) = Desk::unpushed().with_pull();
    let github = desk.github.clone();
    let typing = Model::start(move |_| {
        github.world(|world| world.issue_mut(pr).body = Some("Typed meanwhile.".into()));
        Reply::call("submit_description", json!({ "title": "First", "body": "First body." }))
    });

    desk.curiam(&["describe", "--publish"], &typing).run().exits(0);
    desk.curiam(&["describe", "--pr", "1", "--publish"], &model()).run().exits(0);
    desk.curiam(&["describe", "--pr", "1", "--publish"], &model()).run().exits(0);

    let issue = desk.github.issue(pr);
    let body = issue.body.unwrap();
    assert!(body.starts_with("Typed meanwhile.\n\n") && !body.contains("First body"), "{body}");
    assert_eq!((body.matches("It now rounds").count(), issue.title.as_str()), (1, "Merge faster"));
    assert_eq!(desk.github.writes().len(), 2);

    let edited = body.replace("It now rounds", "My own words");
    desk.github.world(|world| world.issue_mut(pr).body = Some(edited.clone()));
    desk.curiam(&["describe", "--publish"], &model()).run().exits(3).says("someone has edited");
    assert_eq!(desk.github.issue(pr).body, Some(edited));
}

#[test]
fn open_pushes_with_tracking_and_opens_one_draft_despite_a_502() {
    let desk = Desk::unpushed();
    desk.github.world(|world| (world.required_approvals, world.protection_checks) = (2, vec!["test".into()]));
    desk.github.fail(When::request("POST", "/pulls"), Fault::LandsThen(502));

    desk.curiam(&["open"], &model()).run().exits(0).says("requires 2 approving reviews and passing checks (test)");

    assert!(desk.github.pull(1).draft);
    assert_eq!(desk.github.issue(1).title, "Round the mean down");
    assert_eq!(desk.repo.git(&["rev-parse", "--abbrev-ref", "@{upstream}"]), "origin/faster");

    let silent = model();
    desk.curiam(&["open"], &silent).run().exits(0).says("already exists");
    assert!(silent.requests().is_empty());
}

#[test]
fn open_pushes_to_the_fork_and_asks_upstream() {
    let desk = Desk::unpushed();
    desk.github.world(|world| world.private = false);
    desk.github.push_to_fork("stranger", &desk.repo, "main");
    let token = desk.github.issue_token(Token::personal("stranger"));
    desk.repo.git(&["remote", "rename", "origin", "upstream"]);
    desk.repo.git(&["remote", "add", "origin", &desk.github.git_url_with(&token).replace("/acme/", "/stranger/")]);
    let open = || desk.curiam(&["open"], &model()).without_env("GITHUB_REPOSITORY").token(&token).run().exits(0);

    open().says("acme/widgets/pull/1");

    assert_eq!(desk.github.head(1), desk.repo.sha("faster"));
    assert_eq!(desk.github.tip("faster"), None);
    open().says("already exists");
}

#[test]
fn open_takes_a_tracked_branch_for_the_base_though_it_ends_like_ours() {
    let desk = Desk::unpushed();
    desk.github.push_as(&desk.repo, "main", "even-faster");
    desk.repo.git(&["config", "branch.faster.merge", "refs/heads/even-faster"]);

    desk.curiam(&["open"], &model()).run().exits(0);

    assert_eq!(desk.github.pull(1).base, "even-faster");
}

#[test]
fn open_follows_the_pr_settings() {
    let settings = "[pr]\ndraft = false\nbase = 'next'\ntemplate = 'form.md'\n";
    let desk = Desk::with_files(&[(".github/curiam.toml", settings), ("form.md", "## Form\n")]);
    desk.github.push_as(&desk.repo, "main", "next");

    desk.curiam(&["open"], &model()).run().exits(0);

    let pull = desk.github.pull(1);
    assert_eq!((pull.draft, pull.base.as_str()), (false, "next"));
    assert!(desk.github.issue(1).body.unwrap().contains("## Form"));
}

#[test]
fn open_refuses_before_it_spends_or_pushes() {
    let (desk, model) = (Desk::unpushed(), model());
    let refuses = |reason: &str| drop(desk.curiam(&["open"], &model).run().exits(2).says(reason));

    desk.repo.commit("Add a key", &[("key.py", &format!("KEY = '{}'\n", cloud_key()))]);
    refuses("holds a secret: key.py:1");
    let with_key = desk.repo.sha("HEAD");
    desk.repo.commit("Take it out", &[("key.py", "KEY = None\n")]);
    refuses(&format!("the commit {} holds a secret: key.py:1", &with_key[..7]));
    desk.repo.switch("main");
    refuses("on the base branch");
    desk.repo.branch("empty");
    refuses("no committed changes");
    desk.repo.git(&["remote", "remove", "origin"]);
    refuses("has no remote");
    desk.repo.switch("--detach");
    refuses("detached");

    assert!(model.requests().is_empty() && desk.github.tip("faster").is_none());
}

#[test]
fn open_never_pushes_to_a_protected_branch() {
    let desk = Desk::unpushed();
    desk.github.push_as(&desk.repo, "main", "faster");
    desk.github.world(|world| world.protected_branches = vec!["faster".into()]);

    desk.curiam(&["open"], &model()).run().exits(2).says("is a protected branch");

    assert_eq!(desk.github.tip("faster"), Some(desk.repo.sha("main")));
}

#[test]
fn open_never_forces() {
    let desk = Desk::unpushed();
    let theirs = desk.repo.commit("Theirs", &[("b.py", "")]);
    desk.github.push(&desk.repo, "faster");
    desk.repo.git(&["commit", "--amend", "-m", "Ours"]);

    desk.curiam(&["open"], &model()).run().exits(3).says("no pull request was opened");

    assert_eq!(desk.github.tip("faster"), Some(theirs));
}

#[test]
fn open_gives_up_on_a_silent_git_server() {
    let desk = Desk::unpushed();
    desk.github.fail(When::matching(|it| it.path.ends_with("git-receive-pack")).always(), Fault::Stall);
    desk.curiam(&["open", "--timeout", "5"], &model()).run().exits(3).says("no pull request was opened");
}

#[test]
fn ready_changes_a_draft_and_says_when_there_is_none() {
    let desk = Desk::unpushed();
    desk.curiam(&["ready"], &model()).run().exits(2).says("has no open pull request");
    desk.github.push(&desk.repo, "faster");
    let pr = desk.github.open(NewPull::from_branch("faster").draft());

    desk.curiam(&["ready"], &model()).run().exits(0).says("is now ready");
    assert!(!desk.github.pull(pr).draft);

    let event = desk.github.pull_request_event(pr, "opened");
    Curiam::action(BINARY, &desk.github, &event).input("command", "ready").run().exits(0).says("already ready");
    assert_eq!(desk.github.writes().len(), 1);
}

#[test]
fn describe_and_ready_work_from_a_comment() {
    let desk = Desk::unpushed();
    desk.github.push(&desk.repo, "faster");
    let pr = desk.github.open(NewPull::from_branch("faster").draft().body("Mine."));

    desk.asked(pr, "/curiam describe", &model()).run().exits(0);
    assert!(desk.last_comment(pr).contains("Suggested title: `Round the mean down`"));
    assert!(desk.github.issue(pr).body.unwrap().starts_with("Mine.\n\n<!-- curiam:description"));

    desk.asked(pr, "/curiam ready", &model()).run().exits(0);
    assert!(!desk.github.pull(pr).draft && desk.last_comment(pr).contains("now ready"));
}
