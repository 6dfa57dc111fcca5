//! `git_show` and `git_log`. They see the head's own history, and no other branch, stash or later commit.

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::files::numbered;
use super::{MAX_RESULT_BYTES, Tool};
use crate::change::{Sha, Treatment};
use crate::context::{Subject, shards};
use crate::globs::Globs;
use crate::repo::{Commit, LogFilter};
use crate::text::{self, regex};

const MAX_COMMITS: usize = 30;

/// Shows a file as it was at a revision or, without a path, that commit's message and diff.
#[derive(Deserialize, JsonSchema)]
pub struct GitShow {
    /// `base` (before the change), `head`, or a commit id from git_log.
    rev: String,
    path: Option<String>,
    start_line: Option<usize>,
    end_line: Option<usize>,
}

impl Tool for GitShow {
    const NAME: &'static str = "git_show";

    fn run(self, subject: &Subject) -> Result<String> {
        let repo = subject.head.repo();
        let id = resolve(subject, self.rev.trim())?;
        if let Some(path) = self.path.filter(|path| !path.is_empty()) {
            let bytes = repo.snapshot(id).read(path.trim_start_matches("./"))?;
            let text = bytes.and_then(|bytes| subject.readable(&bytes));
            let text = text.with_context(|| format!("`{}` has no text file `{path}`", self.rev))?;
            return Ok(numbered(&text, self.start_line, self.end_line));
        }
        let commit = repo.commit(&id)?;
        let heading = format!("{}\n\n{}", heading(&commit), text::clip(&commit.message, 4_000));
        let Some(parent) = commit.parent else { return Ok(heading) };
        let shown = Subject::new(repo, parent, id, Globs::default(), subject.redactor.clone())?;
        let files = shown.change.files.iter().filter(|file| file.treatment == Treatment::Review).collect_vec();
        let parts = shards::plan(&[files], MAX_RESULT_BYTES * 2 / 3);
        let rest = parts.iter().skip(1).flat_map(|part| part.paths()).dedup().join(", ");
        let rest = if rest.is_empty() { rest } else { format!("\n(Not shown in full: {rest})") };
        Ok(format!("{heading}\n\n{}{rest}", parts.first().map(|part| part.diff()).unwrap_or_default()))
    }
}

fn resolve(subject: &Subject, revision: &str) -> Result<Sha> {
    let unknown =
        || format!("`{revision}` is not in the history under review. Use `base`, `head`, or an id from git_log.");
    let parts =
        regex!("^((?i:base|head)|[0-9a-f]{4,64})((?:[~^][0-9]{0,4})*)$").captures(revision).with_context(unknown)?;
    let start = match parts[1].to_lowercase().as_str() {
        "base" => subject.base.commit().to_string(),
        "head" => subject.head.commit().to_string(),
        id => id.to_owned(),
    };
    let repo = subject.head.repo();
    let id = repo.resolve(&format!("{start}{}", &parts[2])).ok().with_context(unknown)?;
    ensure!(repo.is_ancestor(&id, subject.base.commit())? || repo.is_ancestor(&id, subject.head.commit())?, unknown());
    Ok(id)
}

/// Lists the latest commits up to the head that match every given filter.
#[derive(Deserialize, JsonSchema)]
pub struct GitLog {
    /// A file or folder that the commit changed.
    path: Option<String>,
    /// Text in the commit message.
    search: Option<String>,
    author: Option<String>,
    /// A date, as YYYY-MM-DD.
    since: Option<String>,
}

impl Tool for GitLog {
    const NAME: &'static str = "git_log";

    fn run(self, subject: &Subject) -> Result<String> {
        fn given(argument: &Option<String>) -> Option<&str> {
            argument
                .as_deref()
                .map(|text| text.trim().trim_start_matches("./"))
                .filter(|text| !matches!(*text, "" | "."))
        }
        let midnight =
            |date: &str| anyhow::Ok(date.parse::<jiff::civil::Date>()?.to_zoned(jiff::tz::TimeZone::UTC)?.timestamp());
        let since = given(&self.since).map(midnight).transpose().context("write `since` as YYYY-MM-DD")?;
        // After redaction, or a search could spell a credential out, letter by letter.
        let holds = |text: &str, part: &Option<String>| {
            given(part).is_none_or(|part| subject.redactor.redact(text).to_lowercase().contains(&part.to_lowercase()))
        };
        let matches = |commit: &Commit| {
            since.is_none_or(|since| commit.time >= since)
                && holds(&commit.message, &self.search)
                && holds(&commit.author, &self.author)
        };
        let filter = LogFilter { path: given(&self.path), only: Some(&matches), not_in: None };
        let repo = subject.head.repo();
        let commits = repo.log(subject.head.commit(), &filter, MAX_COMMITS)?;
        let line = |commit: &Commit| {
            let title = subject.redactor.redact(commit.message.lines().next().unwrap_or_default());
            format!("{}: {}", heading(commit), text::clip(&title, 200))
        };
        let listing =
            if commits.is_empty() { "No commit matches.".into() } else { commits.iter().map(line).join("\n") };
        Ok(if repo.is_shallow() { listing + "\n(Only recent history is available.)" } else { listing })
    }
}

fn heading(commit: &Commit) -> String {
    format!("{} {} {}", &commit.id.as_str()[..10], commit.time.strftime("%F"), commit.author)
}
