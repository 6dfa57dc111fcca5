//! Which files each recent commit changed.

use anyhow::Result;
use git2::{ObjectType, Oid, Repository};
use itertools::{EitherOrBoth, Itertools};

use super::Repo;
use super::history::walk;
use crate::change::Sha;

/// A commit that changes more is a sweep, and says nothing about which files belong together.
const MAX_FILES_IN_COMMIT: usize = 40;
/// Bounds the work on one commit, and the depth of the recursion.
const MAX_FOLDERS_IN_COMMIT: usize = 200;

impl Repo {
    /// The files that each of the last `limit` commits added or edited, newest first. Merges, sweeps
    /// and commits that cannot be read are left out.
    pub fn recent_changes(&self, from: &Sha, limit: usize) -> Result<Vec<Vec<String>>> {
        self.with(|handle| {
            let changed_by = |commit: git2::Commit<'_>| {
                let mut comparison = Comparison { handle, paths: Vec::new(), folders: 0 };
                comparison.descend(Some(commit.parent(0).ok()?.tree_id()), commit.tree_id(), "")?;
                Some(comparison.paths)
            };
            let commits = walk(handle, from, None)?.filter(|commit| commit.parent_count() == 1);
            Ok(commits.take(limit).filter_map(changed_by).collect())
        })
    }
}

/// libgit2's diff visits every file of both trees. This opens only the folders that differ, so a
/// commit costs the same in a repository of any size.
struct Comparison<'a> {
    handle: &'a Repository,
    paths: Vec<String>,
    folders: usize,
}

impl Comparison<'_> {
    fn descend(&mut self, old: Option<Oid>, new: Oid, folder: &str) -> Option<()> {
        self.folders += 1;
        let (old, new) = (old.and_then(|old| self.handle.find_tree(old).ok()), self.handle.find_tree(new).ok()?);
        for pair in old.iter().flatten().merge_join_by(&new, |old, new| old.cmp(new)) {
            let (old, new) = match pair {
                EitherOrBoth::Both(old, new) if old.id() != new.id() => (Some(old.id()), new),
                EitherOrBoth::Right(new) => (None, new),
                _ => continue,
            };
            if self.paths.len() >= MAX_FILES_IN_COMMIT || self.folders > MAX_FOLDERS_IN_COMMIT {
                return None;
            }
            let path = format!("{folder}{}", String::from_utf8_lossy(new.name_bytes()));
            match new.kind() {
                Some(ObjectType::Tree) => self.descend(old, new.id(), &format!("{path}/"))?,
                _ => self.paths.push(path),
            }
        }
        Some(())
    }
}
