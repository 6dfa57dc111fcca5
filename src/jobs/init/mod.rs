//! Writes the starter files. It never replaces one.

mod existing;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;

use super::Setup;
use super::remember::GUIDELINE_FILES;
use crate::consensus::signals::Exit;
use crate::error::bad_input;
use crate::keyword::keywords;
use crate::text::regex;
use crate::{local, settings, templates};
use existing::Existing;

const WORKFLOWS: &str = ".github/workflows";
/// The line of a starter that names the workflows which it follows.
const FOLLOWS: &str = "workflows: [CI]";
/// The `name` of the review workflow.
const REVIEW: &str = "curiam";

keywords! {
    /// Each but `all` is a file in `templates/starters`.
    pub enum Workflow {
        Review = "review",
        Approved = "approved",
        Comments = "comments",
        Diagnosis = "diagnosis",
        Forks = "forks",
        Triage = "triage",
        Dispatch = "dispatch",
        MergeQueue = "merge-queue",
        All = "all",
    }
}

impl Workflow {
    /// `approved` takes the place of `review`: beside it, it would hold nothing back.
    fn path(self) -> String {
        match self {
            Self::Review | Self::Approved => format!("{WORKFLOWS}/curiam.yml"),
            other => format!("{WORKFLOWS}/curiam-{other}.yml"),
        }
    }
}

pub fn run(setup: &Setup, asked: &[Workflow]) -> Result<Exit> {
    let root = setup
        .checkout()?
        .work_dir()?
        .ok_or_else(|| bad_input!("a bare repository has nowhere to put files. Run this in a checkout."))?;
    for workflow in chosen(asked) {
        write_workflow(setup, &root, workflow)?;
    }
    create(&root, settings::PATH, starter("curiam.toml"))?;
    // A starter in the first place would hide the guidelines in a later one.
    let guidelines = GUIDELINE_FILES.into_iter().find(|path| root.join(path).exists());
    create(&root, guidelines.unwrap_or(GUIDELINE_FILES[0]), starter("SIDECAR.md"))?;
    // A release has its owner's name stamped in.
    if starter("review.yml").contains("uses: OWNER/") {
        setup
            .output
            .tell("This build is no release. In each workflow, replace OWNER with the owner of curiam's repository.");
    }
    setup
        .output
        .tell("Next: add the repository secret ANTHROPIC_API_KEY, and commit these files to the default branch.");
    Ok(Exit::Done)
}

fn chosen(asked: &[Workflow]) -> BTreeSet<Workflow> {
    let further = if asked.contains(&Workflow::All) { Workflow::ALL } else { asked };
    let replaced = if asked.contains(&Workflow::Approved) { Workflow::Review } else { Workflow::Approved };
    let all = [Workflow::Review, Workflow::Comments].iter().chain(further).copied();
    all.filter(|workflow| ![Workflow::All, replaced].contains(workflow)).collect()
}

fn write_workflow(setup: &Setup, root: &Path, workflow: Workflow) -> Result<()> {
    let (path, source) = (workflow.path(), starter(&format!("{workflow}.yml")));
    let followed = source.contains(FOLLOWS).then(|| followed_by(workflow, existing::read(setup, root)));
    let content = match &followed {
        Some(names) if !names.is_empty() => source.replace(FOLLOWS, &format!("workflows: [{}]", patterns(names))),
        _ => source.to_owned(),
    };
    let written = create(root, &path, &content)?;
    let advice = match workflow {
        _ if written && followed.is_some_and(|names| names.is_empty()) => {
            format!("No CI workflow was found. Put the name of yours in place of `CI` in {path}.")
        }
        Workflow::Approved if written => "Give the environment `curiam` its required reviewers.".into(),
        Workflow::Approved if local::read(&root.join(&path), 1 << 20).ok().as_deref() != Some(content.as_bytes()) => {
            format!("`approved` goes in place of {path}. Delete that file, and run this again.")
        }
        _ => return Ok(()),
    };
    setup.output.tell(&advice);
    Ok(())
}

/// The names of the workflows whose runs should start this one.
fn followed_by(workflow: Workflow, existing: Vec<Existing>) -> Vec<String> {
    // Only the review workflow hears of the label with which a maintainer admits a stranger's fork.
    let (events, own): (&[&str], _) = match workflow {
        Workflow::Forks => (&["pull_request"], Some(REVIEW.to_owned())),
        _ => (&["pull_request", "push", "merge_group"], None),
    };
    existing.into_iter().filter(|it| it.runs_on_any(events)).map(|it| it.name).chain(own).unique().collect()
}

/// GitHub reads each name as a pattern, and rejects a workflow that follows a plain "C++".
fn patterns(names: &[String]) -> String {
    names.iter().map(|name| serde_json::json!(regex!(r"[\\*+?!\[\]]").replace_all(name, r"\$0"))).join(", ")
}

fn starter(name: &str) -> &'static str {
    templates::source(&format!("starters/{name}")).expect("a file for each starter")
}

/// Whether the file is new.
fn create(root: &Path, path: &str, content: &str) -> Result<bool> {
    let target = root.join(path);
    let write = || {
        fs::create_dir_all(target.parent().unwrap_or(root))?;
        File::create_new(&target)?.write_all(content.as_bytes())
    };
    let is_new = match write() {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && target.symlink_metadata().is_ok() => false,
        written => written.map(|()| true).with_context(|| format!("cannot write {path}"))?,
    };
    local::print(&format!("{} {path}", if is_new { "wrote" } else { "kept " }))?;
    Ok(is_new)
}
