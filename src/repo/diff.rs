//! Which files differ between two commits, and how.

use anyhow::Result;
use git2::{DiffFile, DiffFindOptions, DiffOptions, FileMode, Patch};

use super::{Repo, oid, sha};
use crate::change::{FileChange, Hunk, LineKind, Mode, Sha, Version};

impl Repo {
    /// The changed files with their versions, renames paired up. Their content is not read yet.
    pub fn changed_files(&self, base: &Sha, head: &Sha) -> Result<Vec<FileChange>> {
        self.with(|handle| {
            let tree = |commit: &Sha| anyhow::Ok(handle.find_commit(oid(commit)?)?.tree()?);
            let mut options = DiffOptions::new();
            options.include_typechange(true).skip_binary_check(true).ignore_submodules(false);
            let mut diff = handle.diff_tree_to_tree(Some(&tree(base)?), Some(&tree(head)?), Some(&mut options))?;
            // Git's own rename detection counts white space, and libgit2's by default does not.
            diff.find_similar(Some(DiffFindOptions::new().renames(true).dont_ignore_whitespace(true)))?;
            let files = diff.deltas().map(|delta| FileChange {
                old: version(&delta.old_file()),
                new: version(&delta.new_file()),
                ..FileChange::default()
            });
            Ok(files.collect())
        })
    }
}

fn version(file: &DiffFile<'_>) -> Option<Version> {
    let mode = match file.mode() {
        FileMode::BlobExecutable => Mode::Executable,
        FileMode::Link => Mode::Symlink,
        FileMode::Commit => Mode::Submodule,
        _ => Mode::File,
    };
    let path = String::from_utf8_lossy(file.path_bytes()?).into_owned();
    (!file.id().is_zero()).then(|| Version { path, id: sha(file.id()), mode })
}

/// The hunks between two texts. No attribute of the repository has a say, so none can hide a file.
pub fn hunks(old: &[u8], new: &[u8]) -> Result<Vec<Hunk>> {
    let mut options = DiffOptions::new();
    options.force_text(true).indent_heuristic(true);
    let patch = Patch::from_buffers(old, None, new, None, Some(&mut options))?;
    let read_hunk = |index: usize| {
        let (header, line_count) = patch.hunk(index)?;
        let mut hunk = Hunk::starting_at(header.old_start().max(1), header.new_start().max(1));
        for at in 0..line_count {
            let line = patch.line_in_hunk(index, at)?;
            let kind = match line.origin() {
                '+' => LineKind::Added,
                '-' => LineKind::Removed,
                ' ' => LineKind::Context,
                _ => continue,
            };
            hunk.push(kind, &String::from_utf8_lossy(line.content()));
        }
        Ok(hunk)
    };
    (0..patch.num_hunks()).map(read_hunk).collect()
}
