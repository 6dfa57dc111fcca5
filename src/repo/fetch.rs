//! Fetches commits into a temporary repository, which leaves the user's checkout alone.

use std::sync::{Arc, Mutex};
use std::{fs, slice};

use anyhow::{Result, anyhow};
use backon::BlockingRetryable;
use base64::prelude::{BASE64_STANDARD, Engine};
use git2::{
    AutotagOption, ErrorClass, ErrorCode, FetchOptions, ProxyOptions, RemoteCallbacks, RemoteRedirect, Repository,
};
use itertools::Itertools;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::{Repo, configure, oid, scratch_repository};
use crate::change::Sha;
use crate::net::{self, Network};

/// The depth that libgit2 takes for no limit.
const WHOLE_HISTORY: i32 = 0;

#[derive(Clone)]
pub struct Remote {
    pub url: Url,
    pub token: Option<SecretString>,
    pub network: Network,
}

/// Keeps a run's last fetch, so that a job which needs code again does not download the repository again.
#[derive(Clone, Default)]
pub struct Fetcher(Arc<Mutex<Option<Fetched>>>);

struct Fetched {
    repo: Repo,
    /// Each has at least `depth` commits of history in `repo`.
    commits: Vec<Sha>,
    depth: i32,
}

impl Fetcher {
    /// `commits` are a head, and then any that it is compared with.
    pub fn fetch(&self, remote: &Remote, commits: &[Sha], depth: i32, checkout: Option<&Repo>) -> Result<Repo> {
        let mut last = self.0.lock().expect("no panic under this lock");
        let (head, bases) = commits.split_first().expect("a commit to fetch");
        let has_bases = |last: &Fetched| !bases.is_empty() && bases.iter().all(|base| last.commits.contains(base));
        let mut fetched = match last.take().filter(|last| last.depth >= depth && has_bases(last)) {
            Some(fetched) => fetched,
            None => Fetched { repo: Repo::fetch(remote, commits, depth, checkout)?, commits: commits.to_vec(), depth },
        };
        if !fetched.commits.contains(head) {
            // The server stops at the bases, and the history behind them keeps its depth.
            fetched.repo.with(|handle| download(handle, remote, [head].into_iter(), WHOLE_HISTORY))?;
            fetched.commits.push(head.clone());
        }
        Ok(last.insert(fetched).repo.clone())
    }
}

impl Repo {
    /// One fetch for all `commits`, with `depth` commits of history each: every fetch costs the whole ref list.
    /// A full `checkout` that has one of them lends its objects, and then only the rest is fetched.
    fn fetch(remote: &Remote, commits: &[Sha], depth: i32, checkout: Option<&Self>) -> Result<Self> {
        configure();
        let timeout = remote.network.git_patience().as_millis() as i32;
        // SAFETY: a job fetches from one thread at a time, and nothing else reads these options.
        unsafe {
            git2::opts::set_server_connect_timeout_in_milliseconds(timeout)?;
            git2::opts::set_server_timeout_in_milliseconds(timeout)?;
            if let Some(file) = &remote.network.ca_file {
                git2::opts::set_ssl_cert_file(file)?;
            }
        }
        let (scratch, handle) = scratch_repository()?;
        // The longest match wins, so no rule of the user's turns the address into SSH or sends the token elsewhere.
        handle.config()?.set_str(&format!("url.{}.insteadOf", remote.url), remote.url.as_str())?;
        let lent = checkout.map(|checkout| checkout.lend(commits, &handle)).transpose()?.unwrap_or_default();
        let depth = if lent.is_empty() { depth } else { WHOLE_HISTORY };
        download(&handle, remote, commits.iter().filter(|commit| !lent.contains(commit)), depth)?;
        Ok(Self::new(handle, Some(scratch)))
    }

    /// Lets `borrower` read those of `commits` that are here with all their history, and returns them.
    fn lend<'a>(&self, commits: &'a [Sha], borrower: &Repository) -> Result<Vec<&'a Sha>> {
        let is_whole = |commit: &&Sha| !self.is_shallow() && self.holds(slice::from_ref(commit));
        let held = commits.iter().unique().filter(is_whole).collect_vec();
        if held.is_empty() {
            return Ok(held);
        }
        let objects = self.with(|handle| Ok(handle.commondir().join("objects")))?;
        // The file serves handles that are opened later, and the call serves this one.
        fs::write(borrower.path().join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        borrower.odb()?.add_disk_alternate(&objects.to_string_lossy())?;
        for commit in &held {
            // A fetch tells the server that it has what its refs reach.
            borrower.reference(&format!("refs/curiam/{commit}"), oid(commit)?, true, "")?;
        }
        Ok(held)
    }
}

fn download<'a>(
    handle: &Repository,
    remote: &Remote,
    commits: impl Iterator<Item = &'a Sha>,
    depth: i32,
) -> Result<()> {
    let refspecs = commits.unique().map(|commit| format!("+{commit}:refs/curiam/{commit}")).collect_vec();
    let attempt =
        || handle.remote_anonymous(remote.url.as_str())?.fetch(&refspecs, Some(&mut options(remote, depth)?), None);
    let fetched = attempt.retry(net::backoff().with_max_times(2)).when(|error| remedy(error).is_none()).call();
    fetched.map_err(|error| {
        let remedy = remedy(&error).unwrap_or("Check the connection to it, and run again.");
        anyhow!("cannot fetch from {}: {}. {remedy}", remote.url, error.message())
    })
}

fn options(remote: &Remote, depth: i32) -> Result<FetchOptions<'_>, git2::Error> {
    let mut callbacks = RemoteCallbacks::new();
    callbacks.credentials(|_, _, _| Err(git2::Error::new(ErrorCode::Auth, ErrorClass::Http, "access was refused")));
    let mut proxy = ProxyOptions::new();
    if net::is_proxied(&remote.url) {
        proxy.auto();
    }
    let mut options = FetchOptions::new();
    options.remote_callbacks(callbacks).proxy_options(proxy).depth(depth);
    options.download_tags(AutotagOption::None).follow_redirects(RemoteRedirect::None);
    // Sent unasked, which saves the round trip of a refusal. It is safe because no redirect is followed.
    if let Some(token) = &remote.token {
        let credentials = BASE64_STANDARD.encode(format!("x-access-token:{}", token.expose_secret()));
        options.custom_headers(&[&format!("Authorization: Basic {credentials}")])?;
    }
    Ok(options)
}

/// What to do about a failure that trying again will not mend.
fn remedy(error: &git2::Error) -> Option<&'static str> {
    let refused = ["401", "403", "404"].iter().any(|status| error.message().ends_with(status));
    if error.code() == ErrorCode::Auth || refused {
        Some("The token needs `contents: read` on this repository.")
    } else if error.code() == ErrorCode::Certificate {
        Some("To trust a private CA, name its certificate in `ca-file`.")
    } else {
        None
    }
}
