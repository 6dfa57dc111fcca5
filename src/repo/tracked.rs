//! The names of the files that a repository tracks now, and a stand-in for when there is no repository.

use std::path::Path;

use anyhow::Result;
use git2::Signature;

use super::{Repo, configure, scratch_repository, sha};
use crate::change::Sha;

impl Repo {
    /// Rules a repository out without starting libgit2, which first loads every trusted certificate.
    pub fn may_be_at(dir: &Path) -> bool {
        let is_root = |folder: &Path| folder.join(".git").exists() || folder.join("HEAD").is_file();
        dir.canonicalize().is_ok_and(|dir| dir.ancestors().any(is_root))
    }

    /// Those in the index, which is quick to read. A bare repository gives those of `HEAD`.
    pub fn tracked_paths(&self) -> Result<Vec<String>> {
        if self.work_dir()?.is_none() {
            return Ok(self.snapshot(self.resolve("HEAD")?).files()?.iter().map(|file| file.path.clone()).collect());
        }
        self.with(|handle| {
            Ok(handle.index()?.iter().map(|entry| String::from_utf8_lossy(&entry.path).into_owned()).collect())
        })
    }

    /// A temporary repository, and its one commit, which has no file.
    pub fn empty() -> Result<(Self, Sha)> {
        configure();
        let (scratch, handle) = scratch_repository()?;
        let commit = {
            let tree = handle.find_tree(handle.treebuilder(None)?.write()?)?;
            let author = Signature::now("curiam", "curiam@localhost")?;
            handle.commit(None, &author, &author, "No source is available", &tree, &[])?
        };
        Ok((Self::new(handle, Some(scratch)), sha(commit)))
    }
}
