//! Commits, newest first.

use std::path::Path;

use anyhow::Result;
use git2::{Repository, Sort};

use super::{Repo, oid, sha};
use crate::change::Sha;

/// Bounds the search for a path or a word that no commit has.
const MAX_COMMITS_SEARCHED: usize = 5_000;

pub struct Commit {
    pub id: Sha,
    /// Absent for a root commit, and at the edge of a shallow history.
    pub parent: Option<Sha>,
    pub author: String,
    pub time: jiff::Timestamp,
    pub message: String,
}

#[derive(Default)]
pub struct LogFilter<'a> {
    /// A file or a folder that the commit changed.
    pub path: Option<&'a str>,
    pub only: Option<&'a dyn Fn(&Commit) -> bool>,
    /// Leaves out this commit and its ancestors.
    pub not_in: Option<&'a Sha>,
}

impl Repo {
    pub fn commit(&self, id: &Sha) -> Result<Commit> {
        self.with(|handle| Ok(describe(&handle.find_commit(oid(id)?)?)))
    }

    pub fn log(&self, from: &Sha, filter: &LogFilter<'_>, limit: usize) -> Result<Vec<Commit>> {
        self.with(|handle| {
            let wanted = walk(handle, from, filter.not_in)?
                .take(MAX_COMMITS_SEARCHED)
                .filter(|commit| filter.path.is_none_or(|path| changes(commit, Path::new(path))))
                .map(|commit| describe(&commit))
                .filter(|commit| filter.only.is_none_or(|admits| admits(commit)));
            Ok(wanted.take(limit).collect())
        })
    }
}

pub(super) fn walk<'a>(
    handle: &'a Repository,
    from: &Sha,
    not_in: Option<&Sha>,
) -> Result<impl Iterator<Item = git2::Commit<'a>> + use<'a>> {
    let mut walk = handle.revwalk()?;
    // Any other order reads the whole history before it yields the first commit.
    walk.set_sorting(Sort::NONE)?;
    walk.push(oid(from)?)?;
    if let Some(hidden) = not_in {
        walk.hide(oid(hidden)?)?;
    }
    Ok(walk.map_while(|id| handle.find_commit(id.ok()?).ok()))
}

fn changes(commit: &git2::Commit<'_>, path: &Path) -> bool {
    let id_in = |commit: &git2::Commit<'_>| Some(commit.tree().ok()?.get_path(path).ok()?.id());
    let id = id_in(commit);
    if commit.parent_count() == 0 { id.is_some() } else { commit.parents().all(|parent| id_in(&parent) != id) }
}

fn describe(commit: &git2::Commit<'_>) -> Commit {
    Commit {
        id: sha(commit.id()),
        parent: commit.parent(0).ok().map(|parent| sha(parent.id())),
        author: String::from_utf8_lossy(commit.author().name_bytes()).into_owned(),
        time: jiff::Timestamp::from_second(commit.time().seconds()).unwrap_or_default(),
        message: String::from_utf8_lossy(commit.message_bytes()).trim().to_owned(),
    }
}
