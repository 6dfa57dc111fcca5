//! The files of one commit.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use git2::{ErrorCode, FileMode, ObjectType, Repository, Tree, TreeEntry};

use super::{Repo, oid, read_blob, sha};
use crate::change::{Mode, Sha, Version};

/// Git and Linux allow no deeper nesting in practice, and a crafted tree could exhaust the stack.
const MAX_DEPTH: usize = 200;
/// A few crafted tree objects can name billions of files.
const MAX_FILES: usize = 2_000_000;
const MAX_LINK_HOPS: usize = 8;

#[derive(Clone)]
pub struct Snapshot {
    repo: Repo,
    commit: Sha,
    files: Arc<OnceLock<Vec<Version>>>,
}

impl Snapshot {
    pub(super) fn new(repo: Repo, commit: Sha) -> Self {
        Self { repo, commit, files: Arc::default() }
    }

    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    pub fn commit(&self) -> &Sha {
        &self.commit
    }

    fn with_tree<T>(&self, read: impl FnOnce(&Repository, Tree<'_>) -> Result<T>) -> Result<T> {
        self.repo.with(|handle| read(handle, handle.find_commit(oid(&self.commit)?)?.tree()?))
    }

    /// The file, link or submodule at `path`.
    pub fn entry(&self, path: &str) -> Result<Option<Version>> {
        self.with_tree(|_, tree| Ok(entry_at(&tree, path)?.and_then(|entry| version(path.to_owned(), &entry))))
    }

    /// A file's bytes. For a symbolic link that is the name of its target.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.with_tree(|handle, tree| match entry_at(&tree, path)? {
            Some(entry) if entry.kind() == Some(ObjectType::Blob) => read_blob(handle, entry.id()),
            _ => Ok(None),
        })
    }

    /// A file's bytes, through any symbolic links that stay inside this commit.
    pub fn read_through_links(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.follow_links(path)?.map_or(Ok(None), |path| self.read(&path))
    }

    /// The path of the file that `path` is, or that its links lead to.
    pub fn follow_links(&self, path: &str) -> Result<Option<String>> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINK_HOPS {
            let Some(entry) = self.entry(&path)? else { break };
            if entry.mode != Mode::Symlink {
                return Ok(Some(path));
            }
            let link = self.read(&path)?.unwrap_or_default();
            let Some(target) = link_target(&path, &String::from_utf8_lossy(&link)) else { break };
            path = target;
        }
        Ok(None)
    }

    /// The names in a folder, those of folders with a trailing slash.
    pub fn list(&self, folder: &str) -> Result<Option<Vec<String>>> {
        self.with_tree(|handle, root| {
            let tree = match entry_at(&root, folder)? {
                _ if folder.is_empty() => root,
                Some(entry) if entry.kind() == Some(ObjectType::Tree) => handle.find_tree(entry.id())?,
                _ => return Ok(None),
            };
            let name = |entry: TreeEntry<'_>| {
                let slash = if entry.kind() == Some(ObjectType::Tree) { "/" } else { "" };
                format!("{}{slash}", String::from_utf8_lossy(entry.name_bytes()))
            };
            Ok(Some(tree.iter().map(name).collect()))
        })
    }

    /// Every file, in path order. Listed once.
    pub fn files(&self) -> Result<&[Version]> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let mut files = Vec::new();
        self.with_tree(|handle, tree| collect(handle, &tree, "", 0, &mut files))?;
        Ok(self.files.get_or_init(|| files))
    }

    /// Shows `visit` each regular file that is `wanted`, until it has seen enough.
    pub fn scan(
        &self,
        wanted: impl Fn(&str) -> bool,
        mut visit: impl FnMut(&str, &[u8]) -> ControlFlow<()>,
    ) -> Result<()> {
        let files = self.files()?.iter().filter(|file| matches!(file.mode, Mode::File | Mode::Executable));
        self.repo.with(|handle| {
            for file in files.filter(|file| wanted(&file.path)) {
                if read_blob(handle, oid(&file.id)?)?.is_some_and(|bytes| visit(&file.path, &bytes).is_break()) {
                    break;
                }
            }
            Ok(())
        })
    }
}

fn entry_at(tree: &Tree<'_>, path: &str) -> Result<Option<TreeEntry<'static>>> {
    if path.is_empty() || path.contains('\0') {
        return Ok(None);
    }
    match tree.get_path(Path::new(path)) {
        Ok(entry) => Ok(Some(entry)),
        Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}

fn version(path: String, entry: &TreeEntry<'_>) -> Option<Version> {
    let mode = match entry.filemode() {
        mode if mode == i32::from(FileMode::Tree) => return None,
        mode if mode == i32::from(FileMode::Commit) => Mode::Submodule,
        mode if mode == i32::from(FileMode::Link) => Mode::Symlink,
        mode if mode == i32::from(FileMode::BlobExecutable) => Mode::Executable,
        _ => Mode::File,
    };
    Some(Version { path, id: sha(entry.id()), mode })
}

fn collect(handle: &Repository, tree: &Tree<'_>, folder: &str, depth: usize, files: &mut Vec<Version>) -> Result<()> {
    anyhow::ensure!(depth <= MAX_DEPTH, "the repository nests folders more than {MAX_DEPTH} deep");
    anyhow::ensure!(files.len() <= MAX_FILES, "the repository has more than {MAX_FILES} files");
    for entry in tree {
        let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
        if entry.kind() == Some(ObjectType::Tree) {
            collect(handle, &handle.find_tree(entry.id())?, &format!("{path}/"), depth + 1, files)?;
        } else {
            files.extend(version(path, &entry));
        }
    }
    Ok(())
}

/// Where the link at `link` points, unless that is outside the repository.
fn link_target(link: &str, target: &str) -> Option<String> {
    let mut parts: Vec<&str> = link.split('/').collect();
    parts.pop();
    for part in target.split('/') {
        match part {
            ".." => drop(parts.pop()?),
            "." | "" => {}
            name => parts.push(name),
        }
    }
    (!target.starts_with('/')).then(|| parts.join("/"))
}
