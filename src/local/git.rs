//! The user's own `git`, for what must honour their hooks, signing, filters and credentials.
//! Arguments are literal, and no shell is involved.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::picker;
use crate::change::Sha;
use crate::text;

const NO_GIT: &str = "cannot run `git`. Install it, or put it on PATH";

pub struct Git {
    root: PathBuf,
    /// Holds a copy of the index, which then stands in for the real one.
    draft: Option<TempDir>,
}

impl Git {
    pub fn at(root: PathBuf) -> Self {
        Self { root, draft: None }
    }

    pub fn config(&self, key: &str) -> Option<String> {
        self.read(&["config", "--get", "--", key]).ok()
    }

    pub fn remotes(&self) -> Result<Vec<String>> {
        Ok(self.read(&["remote"])?.lines().map(String::from).collect())
    }

    pub fn knows_the_author(&self) -> bool {
        ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].iter().all(|name| self.read(&["var", name]).is_ok())
    }

    /// Each commit after `base` that no remote is known to have, the oldest first, with its parent. Merges are left out.
    pub fn unpushed(&self, base: &Sha, head: &Sha) -> Result<Vec<(Sha, Sha)>> {
        let range = format!("{base}..{head}");
        let listing =
            self.read(&["rev-list", "--reverse", "--no-merges", "--parents", &range, "--not", "--remotes"])?;
        let pairs = listing.lines().filter_map(|line| line.split_once(' '));
        pairs.map(|(commit, parent)| Ok((commit.parse()?, parent.parse()?))).collect()
    }

    /// Whether a merge, a cherry-pick or a revert waits for its commit.
    pub fn is_midway(&self) -> Result<bool> {
        let git_dir = PathBuf::from(self.read(&["rev-parse", "--absolute-git-dir"])?);
        Ok(["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"].iter().any(|name| git_dir.join(name).exists()))
    }

    pub fn has_staged_changes(&self) -> Result<bool> {
        Ok(!self.read(&["diff", "--cached", "--name-only", "--no-renames"])?.is_empty())
    }

    /// The paths that are edited but not staged, or untracked.
    pub fn unstaged(&self) -> Result<Vec<String>> {
        let paths = self.read(&[
            "ls-files",
            "-z",
            "--modified",
            "--others",
            "--exclude-standard",
            "--directory",
            "--no-empty-directory",
        ])?;
        Ok(paths.split_terminator('\0').map(String::from).collect())
    }

    /// This repository with everything staged, in an index of its own.
    pub fn with_all_staged(&self) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("curiam-").tempdir()?;
        let index = self.root.join(self.read(&["rev-parse", "--git-path", "index"])?);
        if index.exists() {
            copy_index(&index, &folder.path().join("index"))?;
        }
        let draft = Self { root: self.root.clone(), draft: Some(folder) };
        draft.read(&["add", "--all"])?;
        Ok(draft)
    }

    pub fn staged_tree(&self) -> Result<String> {
        self.read(&["write-tree"])
    }

    /// A commit of this tree, or of none, that no branch has. It lets a tree be read like any revision.
    pub fn loose_commit(&self, tree: Option<&str>, parent: Option<&Sha>) -> Result<Sha> {
        let tree = tree.map_or_else(|| self.read(&["mktree"]), |tree| Ok(tree.to_owned()))?;
        let mut arguments = vec!["-c", "user.name=curiam", "-c", "user.email=curiam@localhost"];
        arguments.extend(["commit-tree", "--no-gpg-sign", "-m", "Uncommitted changes", &tree]);
        arguments.extend(parent.iter().flat_map(|parent| ["-p", parent.as_str()]));
        Ok(self.read(&arguments)?.parse()?)
    }

    /// Commits what is staged. When a hook refuses, the real index is as it was.
    pub fn commit(&self, message: &str) -> Result<()> {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(message.as_bytes())?;
        run(self.command(&["commit", "--quiet", "--cleanup=whitespace", "--file", &file.path().to_string_lossy()]))?;
        if self.draft.is_some() {
            Self::at(self.root.clone()).read(&["reset", "--quiet", "--", "."])?;
        }
        Ok(())
    }

    /// Pushes one branch under its own name and tracks it. The refspec has no `+`, so it never forces.
    pub fn push(&self, remote: &str, branch: &str, patience: Duration) -> Result<()> {
        let refspec = format!("refs/heads/{branch}:refs/heads/{branch}");
        let mut git = self.command(&["push", "--quiet", "--set-upstream", "--", remote, &refspec]);
        // Git waits for a silent server for ever, and nobody is there to stop it.
        if !picker::someone_is_there() {
            let seconds = patience.as_secs().max(1);
            git.env("GIT_HTTP_LOW_SPEED_LIMIT", "1").env("GIT_HTTP_LOW_SPEED_TIME", seconds.to_string());
        }
        run(git)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.root).args(arguments);
        git.envs(self.draft.iter().map(|folder| ("GIT_INDEX_FILE", folder.path().join("index"))));
        git
    }

    fn read(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(arguments).output().context(NO_GIT)?;
        if !output.status.success() {
            bail!("`git {}` failed: {}", arguments[0], text::one_line(&String::from_utf8_lossy(&output.stderr)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
    }
}

/// Lets git and its hooks speak for themselves, and ask for a passphrase if someone is there.
fn run(mut git: Command) -> Result<()> {
    if !picker::someone_is_there() {
        git.stdin(Stdio::null()).env("GIT_TERMINAL_PROMPT", "0");
    }
    let status = git.stdout(std::io::stderr()).status().context(NO_GIT)?;
    let verb = git.get_args().next().unwrap_or_default();
    ensure!(status.success(), "`git {}` failed, for the reason above", verb.display());
    Ok(())
}

/// Git trusts a file's cached state only if the index is younger than the file, so the copy keeps its age.
pub fn copy_index(original: &Path, copy: &Path) -> std::io::Result<()> {
    fs::copy(original, copy)?;
    File::options().write(true).open(copy)?.set_modified(original.metadata()?.modified()?)
}
