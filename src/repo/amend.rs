//! Commits that exist only for this run, so that a patch can be read like any other revision.

use std::collections::BTreeMap;

use anyhow::Result;
use git2::build::TreeUpdateBuilder;
use git2::{DiffFormat, DiffOptions, FileMode, Repository, Signature};

use super::{Repo, Snapshot, oid, scratch_repository, sha};
use crate::change::Mode;

impl Snapshot {
    /// This commit with these files written, each keeping its mode. The objects go to a temporary folder.
    pub fn with_files(&self, files: &BTreeMap<String, String>) -> Result<Self> {
        let repo = self.repo().with_scratch()?;
        let handle = Repository::open(repo.0.scratch.as_ref().expect("it has one").path())?;
        let shared = repo.with(|original| Ok(original.commondir().join("objects")))?;
        handle.odb()?.add_disk_alternate(&shared.to_string_lossy())?;

        let mut update = TreeUpdateBuilder::new();
        for (path, content) in files {
            let is_executable = self.entry(path)?.is_some_and(|entry| entry.mode == Mode::Executable);
            let mode = if is_executable { FileMode::BlobExecutable } else { FileMode::Blob };
            update.upsert(path.as_str(), handle.blob(content.as_bytes())?, mode)?;
        }
        let parent = handle.find_commit(oid(self.commit())?)?;
        let tree = handle.find_tree(update.create_updated(&handle, &parent.tree()?)?)?;
        let author = Signature::now("curiam", "curiam@localhost")?;
        Ok(repo.snapshot(sha(handle.commit(None, &author, &author, "Patch", &tree, &[&parent])?)))
    }

    /// What `git diff` prints from an earlier commit to this one.
    pub fn diff_from(&self, earlier: &Self) -> Result<String> {
        self.repo().with(|handle| {
            let tree = |snapshot: &Self| anyhow::Ok(handle.find_commit(oid(snapshot.commit())?)?.tree()?);
            let mut options = DiffOptions::new();
            options.force_text(true).old_prefix("a/")?.new_prefix("b/")?;
            let mut text = String::new();
            let diff = handle.diff_tree_to_tree(Some(&tree(earlier)?), Some(&tree(self)?), Some(&mut options))?;
            diff.print(DiffFormat::Patch, |_, _, line| {
                text.extend(Some(line.origin()).filter(|sign| "+- ".contains(*sign)));
                text.push_str(&String::from_utf8_lossy(line.content()));
                true
            })?;
            Ok(text)
        })
    }
}

impl Repo {
    fn with_scratch(&self) -> Result<Self> {
        if self.0.scratch.is_some() {
            return Ok(self.clone());
        }
        let (scratch, _) = scratch_repository()?;
        Ok(Self::new(self.open_handle()?, Some(scratch)))
    }
}
