//! Which starter files `init` writes, and how it fits them to the repository.

use curiam_testkit::{Curiam, Repo};

use crate::support::BINARY;

fn init(repo: &Repo, flags: &[&str]) -> Curiam {
    Curiam::cli(BINARY, &["init"]).args(flags).in_repo(repo)
}

fn new_files(repo: &Repo) -> Vec<String> {
    let listing = repo.git(&["ls-files", "--others"]);
    listing.lines().map(|path| path.trim_start_matches(".github/workflows/").to_owned()).collect()
}

fn followed(repo: &Repo, workflow: &str) -> String {
    let file = repo.read(&format!(".github/workflows/curiam-{workflow}.yml"));
    file.lines().find_map(|line| line.trim().strip_prefix("workflows: ")).unwrap().to_owned()
}

#[test]
fn by_default_it_writes_review_comments_settings_and_guidelines() {
    let repo = Repo::with(&[("app.py", "")]);

    let run = init(&repo, &[]).run().exits(0);

    let is_stamped = !repo.read(".github/workflows/curiam.yml").contains("OWNER");
    assert_eq!(run.stderr.contains("replace OWNER"), !is_stamped);
    assert_eq!(new_files(&repo), [".github/curiam.toml", "curiam-comments.yml", "curiam.yml", ".sidecar/SIDECAR.md"]);
    assert_eq!(
        repo.read(".github/workflows/curiam-comments.yml"),
        include_str!("../../templates/starters/comments.yml")
    );
}

#[test]
fn all_adds_every_further_workflow_and_replaces_or_hides_nothing() {
    let repo = Repo::with(&[(".github/workflows/curiam-triage.yml", "mine"), ("SIDECAR.md", "My rules")]);

    init(&repo, &["--workflows", "all"]).run().exits(0).says("kept  SIDECAR.md").says("No CI workflow was found");

    let further =
        ["comments", "diagnosis", "dispatch", "forks", "merge-queue"].map(|name| format!("curiam-{name}.yml"));
    assert_eq!(new_files(&repo), [&[".github/curiam.toml".into()], &further[..], &["curiam.yml".into()]].concat());
    assert_eq!(repo.git(&["diff", "--name-only"]), "");
    assert!(!repo.read(".github/workflows/curiam.yml").contains("publish: manual"));
}

#[test]
fn diagnosis_and_forks_follow_the_repositorys_own_workflows() {
    let repo = Repo::with(&[
        (
            ".github/workflows/a.yml",
            "\u{feff}name: 'C++ [\"fast\"]'\r\non:\r\n  pull_request:\r\n    branches: [main]\r\n",
        ),
        (".github/workflows/b.yaml", "on: [push, pull_request]\njobs: {}\n"),
        (".github/workflows/c.yml", "name: Deploy\n\"on\": push\n"),
        (".github/workflows/d.yml", "name: Nightly\non:\n  schedule:\n    - cron: '0 0 * * *'\n"),
        (".github/workflows/e.yml", "name: [broken\n"),
        (".github/workflows/notes.txt", "name: Notes\non: push\n"),
    ]);

    init(&repo, &["--workflows", "Diagnosis,forks"]).run().exits(0).says("e.yml cannot be read");

    let on_pull_requests = r#""C\\+\\+ \\[\"fast\"\\]", ".github/workflows/b.yaml""#;
    assert_eq!(followed(&repo, "diagnosis"), format!(r#"[{on_pull_requests}, "Deploy"]"#));
    assert_eq!(followed(&repo, "forks"), format!(r#"[{on_pull_requests}, "curiam"]"#));
    assert!(repo.read(".github/workflows/curiam.yml").lines().any(|line| line == "name: curiam"));
}

#[test]
fn approved_publishing_takes_the_place_of_the_review_workflow() {
    let repo = Repo::with(&[("app.py", "")]);
    init(&repo, &[]).run().exits(0);

    init(&repo, &["--workflows", "approved"]).run().exits(0).says("Delete that file");
    repo.remove(".github/workflows/curiam.yml");
    init(&repo, &["--workflows", "approved"]).run().exits(0).says("required reviewers");

    assert!(repo.read(".github/workflows/curiam.yml").contains("publish: manual"));
    assert_eq!(new_files(&repo).len(), 4);
}

#[test]
fn a_misspelt_workflow_writes_nothing() {
    let repo = Repo::with(&[("app.py", "")]);

    init(&repo, &["--workflows", "triage,diagnose"]).run().exits(2).says("did you mean `diagnosis`?");

    assert_eq!(new_files(&repo), [""; 0]);
}
