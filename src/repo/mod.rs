//! A git repository, read through its objects. Nothing here runs a hook, a filter program or a diff
//! driver, and nothing writes to the user's repository. Every call blocks.

mod amend;
mod co_change;
mod diff;
mod fetch;
mod history;
mod revisions;
mod snapshot;
mod tracked;
mod worktree;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once};

use anyhow::{Context, Result};
use git2::{ErrorCode, Oid, Repository, RepositoryOpenFlags};
use tempfile::TempDir;

use crate::change::Sha;
use crate::error::bad_input;
pub use diff::hunks;
pub use fetch::{Fetcher, Remote};
pub use history::{Commit, LogFilter};
pub use snapshot::Snapshot;
pub use worktree::WorkingTree;

/// A larger file is never loaded. GitHub itself warns from 50 MiB.
pub const MAX_FILE_BYTES: usize = 64 * 1024 * 1024;

/// Cheap to clone, and usable from several threads.
#[derive(Clone)]
pub struct Repo(Arc<Shared>);

struct Shared {
    git_dir: PathBuf,
    /// A libgit2 handle serves one thread at a time.
    idle: Mutex<Vec<Repository>>,
    /// A temporary repository, or the objects made from a working tree. Removed on drop.
    scratch: Option<TempDir>,
}

impl Repo {
    /// The checkout that holds `dir`, or the bare repository at `dir`.
    pub fn discover(dir: &Path) -> Result<Self> {
        configure();
        match Repository::open_ext(dir, RepositoryOpenFlags::empty(), [] as [&Path; 0]) {
            Ok(handle) => Ok(Self::new(handle, None)),
            Err(error) if error.code() == ErrorCode::NotFound => Err(bad_input!(
                "{} is not in a git repository. Run curiam in a checkout, or name one with `--repo-dir`.",
                std::path::absolute(dir)?.display()
            )),
            Err(error) => Err(bad_input!("cannot open the repository at {}: {}", dir.display(), error.message())),
        }
    }

    fn new(handle: Repository, scratch: Option<TempDir>) -> Self {
        let git_dir = handle.path().to_owned();
        let idle = if scratch.is_none() { vec![handle] } else { Vec::new() };
        Self(Arc::new(Shared { git_dir, idle: Mutex::new(idle), scratch }))
    }

    fn with<T>(&self, read: impl FnOnce(&Repository) -> Result<T>) -> Result<T> {
        let idle = self.0.idle.lock().expect("no panic under this lock").pop();
        let handle = idle.map_or_else(|| self.open_handle(), Ok)?;
        let result = read(&handle);
        self.0.idle.lock().expect("no panic under this lock").push(handle);
        result
    }

    fn open_handle(&self) -> Result<Repository> {
        // `open_bare` would ignore the boundary of a shallow history.
        let handle = Repository::open(&self.0.git_dir)?;
        if let Some(scratch) = &self.0.scratch {
            handle.odb()?.add_disk_alternate(&scratch.path().join("objects").to_string_lossy())?;
        }
        Ok(handle)
    }

    /// Runs blocking work with this repository off the async threads.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> Result<T> + Send + 'static) -> Result<T> {
        let repo = self.clone();
        tokio::task::spawn_blocking(move || work(&repo)).await?
    }

    /// The root of the checkout; a bare repository has none.
    pub fn work_dir(&self) -> Result<Option<PathBuf>> {
        self.with(|handle| Ok(handle.workdir().map(Path::to_owned)))
    }

    pub fn snapshot(&self, commit: Sha) -> Snapshot {
        Snapshot::new(self.clone(), commit)
    }

    /// A file's bytes, or `None` past [`MAX_FILE_BYTES`].
    pub fn blob(&self, id: &Sha) -> Result<Option<Vec<u8>>> {
        self.blob_within(id, MAX_FILE_BYTES)
    }

    /// A file's bytes, or `None` past `max_bytes`.
    pub fn blob_within(&self, id: &Sha, max_bytes: usize) -> Result<Option<Vec<u8>>> {
        self.with(|handle| read_blob_within(handle, oid(id)?, max_bytes))
    }

    /// Whether these commits can be read here in full. A partial clone has commits without their files.
    pub fn holds(&self, commits: &[Sha]) -> bool {
        let check = |handle: &Repository| {
            let partial = handle.config()?.entries(Some(r"promisor$|partialclone"))?.next().is_some();
            Ok(!partial && commits.iter().all(|commit| oid(commit).is_ok_and(|id| handle.find_commit(id).is_ok())))
        };
        self.with(check).unwrap_or(false)
    }
}

fn read_blob(handle: &Repository, id: Oid) -> Result<Option<Vec<u8>>> {
    read_blob_within(handle, id, MAX_FILE_BYTES)
}

fn read_blob_within(handle: &Repository, id: Oid, max_bytes: usize) -> Result<Option<Vec<u8>>> {
    let missing =
        || format!("the repository lacks the file object {id}; if it is a partial clone, clone it without `--filter`");
    let objects = handle.odb()?;
    let (size, _) = objects.read_header(id).with_context(missing)?;
    if size > max_bytes {
        return Ok(None);
    }
    Ok(Some(objects.read(id).with_context(missing)?.data().to_vec()))
}

/// An empty bare repository, which is removed when its folder is dropped.
fn scratch_repository() -> Result<(TempDir, Repository)> {
    let mut folder = tempfile::Builder::new();
    // It holds private code, and by default every user of the machine could read it.
    #[cfg(unix)]
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = folder.prefix("curiam-").tempdir().context("cannot make a temporary folder; set TMPDIR")?;
    let handle = Repository::init_bare(folder.path())?;
    Ok((folder, handle))
}

fn configure() {
    static ONCE: Once = Once::new();
    // SAFETY: these set libgit2's globals, once, before any repository is open.
    ONCE.call_once(|| unsafe {
        // A container's user does not own the checkout. The owner check guards against programs
        // named in a stranger's configuration, and curiam's use of libgit2 starts none.
        git2::opts::set_verify_owner_validation(false).expect("a plain setter");
        // Objects are hashed when they are fetched or written; git does not hash them again on reading.
        git2::opts::strict_hash_verification(false);
    });
}

fn oid(sha: &Sha) -> Result<Oid> {
    let format = if sha.as_str().len() == 64 { git2::ObjectFormat::Sha256 } else { git2::ObjectFormat::Sha1 };
    Ok(Oid::from_str_ext(sha.as_str(), format)?)
}

fn sha(id: Oid) -> Sha {
    Sha::try_from(id.to_string()).expect("git prints full hexadecimal ids")
}
