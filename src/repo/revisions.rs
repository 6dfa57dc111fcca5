//! Turns the names that users type into commits.

use anyhow::Result;
use git2::{ErrorCode, Repository};

use super::{Repo, oid, sha};
use crate::change::Sha;
use crate::error::bad_input;

const DEEPEN: &str = "this clone is shallow. Run `git fetch --unshallow`, or set `fetch-depth: 0` on the checkout step";

const DEEPEN_FOR_BASE: &str =
    "this clone is shallow. Fetch that branch and its history, or set `fetch-depth: 0` on the checkout step";

const USUAL_BASES: [&str; 7] =
    ["upstream/HEAD", "origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk"];

impl Repo {
    pub fn resolve(&self, revision: &str) -> Result<Sha> {
        self.with(|handle| {
            commit_named(handle, revision).ok_or_else(|| {
                let on_origin = format!("origin/{revision}");
                let remedy = if commit_named(handle, &on_origin).is_some() {
                    format!("did you mean `{on_origin}`?")
                } else if handle.is_shallow() {
                    format!("{DEEPEN}.")
                } else if handle.references().is_ok_and(|mut references| references.next().is_none()) {
                    "the repository has no commit yet, so make one first.".to_owned()
                } else {
                    "name a branch, a tag or a commit that this repository has, or fetch it first.".to_owned()
                };
                bad_input!("unknown revision `{revision}`: {remedy}")
            })
        })
    }

    /// The name of the branch that changes here are most likely meant for.
    pub fn default_base(&self) -> Result<&'static str> {
        self.with(|handle| {
            let known = USUAL_BASES.into_iter().find(|name| commit_named(handle, name).is_some());
            known.ok_or_else(|| {
                let remedy = if handle.is_shallow() { DEEPEN_FOR_BASE } else { "name the base with `--base`" };
                bad_input!("found no `main` or `master` branch to compare with: {remedy}.")
            })
        })
    }

    pub fn merge_base(&self, base: &Sha, head: &Sha) -> Result<Sha> {
        self.with(|handle| match handle.merge_base(oid(base)?, oid(head)?) {
            Ok(found) => Ok(sha(found)),
            Err(error) if error.code() == ErrorCode::NotFound => {
                let remedy =
                    if handle.is_shallow() { DEEPEN } else { "name a base from the same history with `--base`" };
                Err(bad_input!("{} and {} have no common commit: {remedy}.", base.short(), head.short()))
            }
            Err(error) => Err(error.into()),
        })
    }

    pub fn is_ancestor(&self, ancestor: &Sha, of: &Sha) -> Result<bool> {
        self.with(|handle| Ok(ancestor == of || handle.graph_descendant_of(oid(of)?, oid(ancestor)?)?))
    }

    pub fn is_shallow(&self) -> bool {
        self.with(|handle| Ok(handle.is_shallow())).unwrap_or(true)
    }

    /// The checked-out branch; a detached head has none.
    pub fn current_branch(&self) -> Result<Option<String>> {
        self.with(|handle| {
            let head = handle.find_reference("HEAD")?;
            Ok(head.symbolic_target()?.and_then(|name| name.strip_prefix("refs/heads/")).map(str::to_owned))
        })
    }

    pub fn remote_url(&self, remote: &str) -> Option<String> {
        self.with(|handle| Ok(handle.config()?.get_string(&format!("remote.{remote}.url"))?)).ok()
    }
}

fn commit_named(handle: &Repository, revision: &str) -> Option<Sha> {
    Some(sha(handle.revparse_single(revision).ok()?.peel_to_commit().ok()?.id()))
}
