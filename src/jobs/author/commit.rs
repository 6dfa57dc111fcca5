//! `commit-message` and `commit`. They are about what is staged or, when nothing is, about every
//! change that git does not ignore.

use std::sync::Arc;

use anyhow::{Context, Result};
use console::style;
use itertools::Itertools;
use serde_json::json;

use super::desk::Desk;
use super::show::preview;
use super::{Answer, branch_of, describe, working_copy};
use crate::change::{FileChange, file_name};
use crate::context::Subject;
use crate::error::bad_input;
use crate::jobs::Setup;
use crate::jobs::pin::{self, Pinned};
use crate::local::{Git, picker};
use crate::panel::Description;
use crate::render::{description, plain};
use crate::repo::{LogFilter, Repo};
use crate::settings::LEAD;
use crate::templates;
use crate::text::{self, regex};

const TRAILER: &str = "Co-Authored-By: curiam <noreply@curiam.invalid>";
const SAMPLED_COMMITS: usize = 20;
/// Fewer commits than this show no style.
const FEWEST_FOR_A_STYLE: usize = 3;
const BODY_COLUMNS: usize = 72;

pub async fn message(setup: &Setup, all: bool) -> Result<Answer> {
    let staging = Staging::prepare(setup, all).await?;
    let desk = Desk::new(setup, &staging.pinned);
    let message = write(&desk, &staging).await?;
    Ok(Answer { usage: desk.usage(), ..Answer::new(joined(&message, None), json!(message)) })
}

pub async fn run(setup: &Setup, all: bool) -> Result<Answer> {
    let branch = branch_of(&setup.checkout()?)?;
    let staging = Staging::prepare(setup, all).await?;
    if !staging.git.knows_the_author() {
        return Err(bad_input!("git does not know who you are. Set `user.name` and `user.email` with `git config`."));
    }
    let desk = Desk::new(setup, &staging.pinned);
    if let Some(places) = desk.secrets_in(&staging.subject).await {
        return Err(bad_input!("nothing was committed, as the change holds a secret: {places}. Take it out first."));
    }
    let mut message = write(&desk, &staging).await?;

    let (subject, rest) = (style(&message.title).bold(), joined(&message, Some(TRAILER)));
    preview(setup, &format!("{}\n\n{subject}{}", plain::inert(&staging.listing()?), &rest[message.title.len()..]))?;
    if picker::confirm_line("Commit it?", ["Commit", "Edit subject", "Cancel"], &mut message.title)? != Some(true) {
        return Ok(Answer::new("Cancelled. Nothing was committed.", json!({ "commit": null })));
    }

    let Staging { git, tree, pinned, .. } = &staging;
    let head_moved = pinned.repo.resolve("HEAD").is_ok_and(|head| head != pinned.merge_base);
    if head_moved || git.staged_tree()? != *tree || branch_of(&pinned.repo)? != branch {
        return Err(bad_input!(
            "the head or the index changed in the meantime, so nothing was committed. Run this again."
        ));
    }
    git.commit(&joined(&message, Some(TRAILER))).context("nothing was committed")?;
    let commit = pinned.repo.resolve("HEAD")?;
    let data = json!({ "commit": commit, "title": message.title, "body": message.body });
    Ok(Answer { usage: desk.usage(), ..Answer::new(format!("Committed {} on `{branch}`.", commit.short()), data) })
}

/// What would be committed. The user's index is not touched.
struct Staging {
    git: Git,
    tree: String,
    /// curiam chose the files, and not the user.
    is_everything: bool,
    pinned: Pinned,
    subject: Arc<Subject>,
}

impl Staging {
    async fn prepare(setup: &Setup, all: bool) -> Result<Self> {
        let (repo, git) = working_copy(setup)?;
        if git.is_midway()? {
            return Err(bad_input!("a merge, cherry-pick or revert is under way. Finish it with git first."));
        }
        let is_everything = all || !git.has_staged_changes()?;
        let git = if is_everything { git.with_all_staged()? } else { git };
        let tree = git.staged_tree()?;
        // Before the first commit, everything is new.
        let merge_base = repo.resolve("HEAD").or_else(|_| git.loose_commit(None, None))?;
        let head = git.loose_commit(Some(&tree), Some(&merge_base))?;
        let (settings, trusted) = (pin::working_tree_settings(setup, &repo)?.0, repo.snapshot(head.clone()));
        let pinned =
            Pinned { repo, merge_base, head, trusted, settings, description: None, issues: Vec::new(), skip: None };
        let subject = pinned.subject(setup).await?;
        if subject.change.files.is_empty() {
            return Err(bad_input!("there are no changes to commit."));
        }
        Ok(Self { git, tree, is_everything, pinned, subject })
    }

    /// A new file that is named like a store of credentials, which no pattern would know by its content.
    fn unvetted_key_file(&self) -> Option<&str> {
        let keys = regex!(r"^\.env(?:\..+)?$|^\.netrc$|^id_(?:rsa|ecdsa|ed25519)$|\.(?:key|p12|pfx|jks)$");
        let samples = regex!(r"\.(?:example|sample|template|dist)$");
        let new = self.subject.change.files.iter().filter(|file| self.is_everything && file.old.is_none());
        new.map(FileChange::path).find(|path| keys.is_match(file_name(path)) && !samples.is_match(path))
    }

    fn listing(&self) -> Result<String> {
        let line = |file: &FileChange| format!("  {} ({})", text::printable_path(file.path()), file.status());
        let files = self.subject.change.files.iter().map(line).join("\n");
        if self.is_everything {
            return Ok(format!("To be staged and committed:\n{files}"));
        }
        Ok(match &self.git.unstaged()?[..] {
            [] => format!("Staged, and to be committed:\n{files}"),
            left => format!(
                "Staged, and to be committed:\n{files}\nLeft out, without `--all`: {}",
                text::clip(&left.join(", "), 400)
            ),
        })
    }
}

async fn write(desk: &Desk<'_>, staging: &Staging) -> Result<Description> {
    if let Some(path) = staging.unvetted_key_file() {
        let remedy = "Add it to .gitignore, or stage what you want with `git add`";
        return Err(bad_input!("{path} is new, and its name suggests a secret. {remedy}."));
    }
    let subjects = recent_subjects(&staging.pinned.repo)?.iter().map(|subject| desk.hide(subject)).collect_vec();
    let conventional = subjects.len() < FEWEST_FOR_A_STYLE
        || subjects.iter().filter(|it| is_conventional(it)).count() * 2 >= subjects.len();
    let task =
        templates::render("prompts/author/commit.md", json!({ "conventional": conventional, "subjects": subjects }));
    let faults = |written: &Description| {
        let mut faults = describe::faults(written);
        faults.extend((conventional && !is_conventional(&written.title)).then_some("unconventional"));
        faults
    };
    let written = desk.seat(LEAD, staging.subject.clone()).await?.describe(task, faults).await?;
    desk.clear();

    // A trailer would speak for a person.
    let is_ours_to_say =
        |line: &&str| !description::claims_a_run(line) && !regex!(r"(?i)^\s*[a-z-]+-by:").is_match(line);
    let body = plain::inert(&written.body.lines().filter(is_ours_to_say).join("\n"));
    let wrapping =
        textwrap::Options::new(BODY_COLUMNS).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    Ok(Description { title: description::title(&written.title), body: textwrap::fill(body.trim(), wrapping) })
}

fn recent_subjects(repo: &Repo) -> Result<Vec<String>> {
    let Ok(head) = repo.resolve("HEAD") else { return Ok(Vec::new()) };
    let commits = repo.log(&head, &LogFilter::default(), SAMPLED_COMMITS * 2)?;
    let by_people =
        commits.iter().filter(|commit| !commit.author.ends_with("[bot]") && !commit.message.starts_with("Merge "));
    let subjects = by_people.filter_map(|commit| commit.message.lines().next());
    Ok(subjects.take(SAMPLED_COMMITS).map(|subject| text::clip(subject, 120).into_owned()).collect())
}

fn is_conventional(subject: &str) -> bool {
    regex!(r"^(?:feat|fix|perf|refactor|docs|test|build|ci|chore|style|revert)(?:\([^)]+\))?!?: \S").is_match(subject)
}

fn joined(message: &Description, trailer: Option<&str>) -> String {
    [message.title.as_str(), &message.body].into_iter().chain(trailer).filter(|part| !part.is_empty()).join("\n\n")
}
