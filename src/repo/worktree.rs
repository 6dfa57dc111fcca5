//! Freezes a working tree into a commit that lives outside the repository, so that the rest of
//! curiam reads it like any other commit.

use std::path::Path;

use anyhow::Result;
use git2::{Index, IndexEntryExtendedFlag, Odb, Repository, Signature, Status, StatusOptions};

use super::{Repo, oid, scratch_repository, sha};
use crate::change::Sha;
use crate::error::bad_input;

pub struct WorkingTree {
    /// Can read `commit`, as well as all that the original can.
    pub repo: Repo,
    /// `HEAD` itself when nothing was edited.
    pub commit: Sha,
    pub untracked: Vec<String>,
}

impl Repo {
    /// The tracked and staged files as they are on disk, on top of `head`.
    pub fn freeze_working_tree(&self, head: &Sha) -> Result<WorkingTree> {
        let handle = Repository::open(&self.0.git_dir)?;
        if handle.is_bare() {
            return Err(bad_input!(
                "a bare repository has no working tree. Name two revisions with `--base` and `--head`."
            ));
        }
        let (scratch, _) = scratch_repository()?;
        let objects = Repository::open_bare(scratch.path())?;
        let objects: Odb<'_> = objects.odb()?;
        objects.add_disk_alternate(&handle.commondir().join("objects").to_string_lossy())?;
        handle.set_odb(&objects)?;
        let mut index = copy_index(&handle.path().join("index"), &scratch.path().join("index"))?;
        handle.set_index(&mut index)?;

        let untracked = stage_edits(&handle, &mut index)?;
        let (tree, parent) = (handle.find_tree(index.write_tree()?)?, handle.find_commit(oid(head)?)?);
        let commit = if tree.id() == parent.tree_id() {
            head.clone()
        } else {
            let author = Signature::now("working tree", "curiam@localhost")?;
            sha(handle.commit(None, &author, &author, "Uncommitted changes", &tree, &[&parent])?)
        };
        Ok(WorkingTree { repo: Self::new(Repository::open(&self.0.git_dir)?, Some(scratch)), commit, untracked })
    }
}

fn copy_index(original: &Path, copy: &Path) -> Result<Index> {
    if original.exists() {
        crate::local::copy_index(original, copy)?;
    }
    Index::open(copy).map_err(|error| {
        bad_input!(
            "cannot read git's index, which may be a split or sparse one ({}). Commit your edits, and review \
             with `--head HEAD`.",
            error.message()
        )
    })
}

/// Brings the copied index up to date with the disk, and returns the untracked paths.
fn stage_edits(handle: &Repository, index: &mut Index) -> Result<Vec<String>> {
    let mut options = StatusOptions::new();
    options.show(git2::StatusShow::Workdir).include_untracked(true).exclude_submodules(true).update_index(false);
    let mut untracked = Vec::new();
    for entry in handle.statuses(Some(&mut options))?.iter() {
        let Some(path) = entry.index_to_workdir().and_then(|delta| delta.new_file().path()) else { continue };
        let outside_sparse_checkout = (index.get_path(path, 0))
            .is_some_and(|known| IndexEntryExtendedFlag::from_bits_truncate(known.flags_extended).is_skip_worktree());
        let on_disk = handle.workdir().and_then(|root| root.join(path).symlink_metadata().ok());
        if entry.status() == Status::WT_NEW {
            untracked.push(path.to_string_lossy().into_owned());
        } else if outside_sparse_checkout {
            continue;
        } else if on_disk.is_some_and(|file| !file.is_dir()) {
            index.add_path(path)?;
        } else {
            index.remove_path(path)?;
        }
    }
    Ok(untracked)
}
