use std::os::unix::fs::PermissionsExt;

use curiam_testkit::{Curiam, Model, Repo};

use crate::author_support::{Desk, cloud_key, describes};
use crate::support::{BEFORE, BINARY};

fn model() -> Model {
    describes("fix: divide exactly", "The mean rounded down.\nSigned-off-by: Somebody <a@example.com>")
}

fn edited() -> Desk {
    let desk = Desk::unpushed();
    desk.repo.write("app.py", BEFORE).write("new.py", "x = 1\n");
    desk
}

fn hook(repo: &Repo, name: &str, script: &str) {
    let path = format!(".git/hooks/{name}");
    repo.write(&path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(repo.path().join(path), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn a_message_alone_changes_nothing() {
    let desk = edited();

    let run = desk.curiam(&["commit-message"], &model()).run().exits(0);

    assert_eq!(run.stdout, "fix: divide exactly\n\nThe mean rounded down.\n");
    assert_eq!(desk.status(), " M app.py\n?? new.py");
}

#[test]
fn the_style_is_conventional_until_the_log_shows_another() {
    let (desk, model) = (edited(), model());
    desk.curiam(&["commit-message"], &model).run().exits(0);
    desk.repo.git(&["commit", "--allow-empty", "-m", "app: Tidy up"]);
    desk.curiam(&["commit-message"], &model).run().exits(0);

    let [first, second] = [0, 1].map(|index| model.requests()[index].text());
    assert!(first.contains("conventional commit") && !second.contains("conventional commit"));
    assert!(second.contains("> app: Tidy up"));
}

#[test]
fn commit_stages_everything_and_runs_the_hooks() {
    let desk = edited();
    hook(&desk.repo, "commit-msg", "printf '\\nHooked: yes\\n' >> \"$1\"");

    desk.curiam(&["commit"], &model()).run().exits(0).says("app.py (modified)\n  new.py (added)");

    let message = desk.repo.git(&["log", "-1", "--format=%an: %B"]);
    assert!(
        message.starts_with("Ann: fix: divide exactly\n\nThe mean rounded down.\n\nCo-Authored-By: curiam"),
        "{message}"
    );
    assert!(message.contains("Hooked: yes"));
    assert_eq!(desk.status(), "");
}

#[test]
fn what_the_user_staged_is_all_that_is_committed() {
    let (desk, model) = (edited(), model());
    desk.repo.git(&["add", "app.py"]);
    desk.repo.write("app.py", "later = 1\n");

    desk.curiam(&["commit"], &model).run().exits(0).says("Left out");

    assert_eq!(desk.repo.git(&["show", "HEAD:app.py"]), BEFORE.trim_end());
    assert_eq!(desk.status(), " M app.py\n?? new.py");
    assert!(!model.requests()[0].text().contains("later = 1"));
}

#[test]
fn a_hook_or_a_signer_that_refuses_leaves_the_index_as_it_was() {
    let desk = edited();
    hook(&desk.repo, "pre-commit", "echo not today; exit 1");
    desk.curiam(&["commit"], &model()).run().exits(3).says("not today").says("nothing was committed");

    desk.repo.remove(".git/hooks/pre-commit");
    desk.repo.git(&["config", "commit.gpgSign", "true"]);
    desk.repo.git(&["config", "gpg.program", "false"]);
    desk.curiam(&["commit"], &model()).run().exits(3).says("nothing was committed");

    assert_eq!(desk.status(), " M app.py\n?? new.py");
}

#[test]
fn commit_refuses_before_it_spends() {
    let (desk, model) = (Desk::unpushed(), model());
    let refuses = |reason: &str| desk.curiam(&["commit"], &model).run().exits(2).says(reason);

    refuses("no changes");
    desk.repo.write(".env", "PASSWORD=plain\n");
    refuses(".env is new");
    desk.repo.write("key.py", format!("KEY = '{}'\n", cloud_key()));
    assert!(!refuses("holds a secret: key.py:1").printed().contains(&cloud_key()));
    desk.repo.git(&["config", "user.name", ""]);
    refuses("git does not know who you are");
    desk.repo.switch("--detach");
    refuses("detached");

    assert!(model.requests().is_empty());
    assert_eq!(desk.status(), "?? .env\n?? key.py");
}

#[test]
fn the_first_commit_of_a_repository_can_be_made() {
    let repo = Repo::empty();
    repo.write("app.py", BEFORE)
        .write(".git/config", repo.read(".git/config") + "[user]\nname = Ann\nemail = a@example.com\n");

    Curiam::cli(BINARY, &["commit"]).in_repo(&repo).model(&model()).run().exits(0);

    assert_eq!(repo.git(&["log", "--format=%s"]), "fix: divide exactly");
}
