//! Temporary git repositories.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use crate::git;

/// A checkout in a temporary folder. Clones of the value share the folder.
#[derive(Clone)]
pub struct Repo {
    path: PathBuf,
    _folder: Option<Arc<TempDir>>,
}

impl Repo {
    /// A repository on `main`, with no commit yet.
    pub fn empty() -> Self {
        Self::made_by(&["init", "--quiet", "--initial-branch=main"])
    }

    /// A repository whose first commit on `main` holds these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self::empty();
        repo.commit("Start", files);
        repo
    }

    /// `git clone`, with flags such as `--depth=1` or `--bare`.
    pub fn cloned(url: &str, flags: &[&str]) -> Self {
        Self::made_by(&[&["clone", "--quiet"], flags, &[url, "."]].concat())
    }

    /// A repository that already exists. It is not deleted afterwards.
    pub fn at(path: &Path) -> Self {
        Self { path: std::path::absolute(path).expect("an absolute path"), _folder: None }
    }

    fn made_by(args: &[&str]) -> Self {
        let folder = TempDir::new().expect("create a temporary folder");
        git::run(folder.path(), args);
        Self { path: folder.path().to_owned(), _folder: Some(Arc::new(folder)) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs any git command here and returns its output. Panics if it fails.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        git::run(&self.path, args)
    }

    /// Like [`Self::git`], but a failure is returned as git's message.
    pub fn try_git(&self, args: &[&str]) -> Result<String, String> {
        git::attempt(&self.path, args)
    }

    /// Writes a file in the working tree, without staging it.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.place_for(path), content).expect("write a file");
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path.join(path)).expect("read a file")
    }

    pub fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.path.join(path)).expect("remove a file");
        self
    }

    pub fn rename(&self, from: &str, to: &str) -> &Self {
        fs::rename(self.path.join(from), self.place_for(to)).expect("rename a file");
        self
    }

    #[cfg(unix)]
    pub fn symlink(&self, path: &str, target: &str) -> &Self {
        std::os::unix::fs::symlink(target, self.place_for(path)).expect("create a link");
        self
    }

    /// Points a submodule entry at a commit, which need not exist.
    pub fn submodule(&self, path: &str, sha: &str) -> &Self {
        fs::create_dir_all(self.path.join(path)).expect("create a folder");
        let entry = format!("160000,{sha},{path}");
        self.git(&["update-index", "--add", "--cacheinfo", &entry]);
        self
    }

    /// Writes the files, commits everything in the working tree, and returns the SHA.
    pub fn commit(&self, message: &str, files: &[(&str, &str)]) -> String {
        for (path, content) in files {
            self.write(path, content);
        }
        self.git(&["add", "--all", "--force"]);
        self.git(&["commit", "--quiet", "--allow-empty", "-m", message]);
        self.sha("HEAD")
    }

    /// Starts a branch at the current commit and switches to it.
    pub fn branch(&self, name: &str) -> &Self {
        self.git(&["checkout", "--quiet", "-b", name]);
        self
    }

    pub fn switch(&self, revision: &str) -> &Self {
        self.git(&["checkout", "--quiet", revision]);
        self
    }

    #[track_caller]
    pub fn sha(&self, revision: &str) -> String {
        self.git(&["rev-parse", "--verify", &format!("{revision}^{{commit}}")])
    }

    fn place_for(&self, path: &str) -> PathBuf {
        let full = self.path.join(path);
        fs::create_dir_all(full.parent().expect("a parent")).expect("create folders");
        full
    }
}
