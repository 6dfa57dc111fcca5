//! Where a patch goes: into the user's working tree, onto a pull request's branch, or, when neither
//! is open to it, into the answer.

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde_json::{Value, json};

use super::patch::Patch;
use super::show;
use crate::change::{Mode, Sha};
use crate::error::bad_input;
use crate::github::{Cause, GitHub, NewCommit, PullRequest};
use crate::jobs::Setup;
use crate::jobs::pin::{self, Pinned};
use crate::local;
use crate::render::{markdown, plain};
use crate::text::{self, regex};

pub enum Landing {
    WorkingTree,
    Commit(Sha),
    /// It was not made, for this reason, and is the reader's to apply.
    Offered(String),
}

impl Landing {
    /// For a template, or a JSON report.
    pub fn describe(&self) -> Value {
        match self {
            Self::WorkingTree => json!({ "applied": true, "commit": null, "obstacle": null }),
            Self::Commit(commit) => json!({ "applied": true, "commit": commit, "obstacle": null }),
            Self::Offered(obstacle) => json!({ "applied": false, "commit": null, "obstacle": obstacle }),
        }
    }
}

/// Whether patches are for the user's own working tree.
pub fn is_local(setup: &Setup) -> bool {
    setup.output.runner.is_none() && !setup.publish
}

/// The code that a patch for this pull request is written on.
pub async fn pin(setup: &Setup, github: &GitHub, pull: &PullRequest) -> Result<Pinned> {
    if !is_local(setup) {
        return Ok(pin::pull_request(setup, github, pull).await?.0);
    }
    require_checkout_of(setup, &pull.head.sha, &format!("the head of #{}", pull.number))?;
    let merge_base = github.compare(&pull.base.sha, &pull.head.sha).await?.merge_base;
    Ok(pin::local(setup, Some(merge_base.as_str()), None)?.0)
}

pub fn require_checkout_of(setup: &Setup, commit: &Sha, what: &str) -> Result<()> {
    let has_it = || {
        let checkout = setup.checkout()?;
        checkout.is_ancestor(commit, &checkout.resolve("HEAD")?)
    };
    let remedy = "Check out that branch and pull, or commit to it on GitHub with `--publish`";
    let elsewhere = || bad_input!("the working tree is not on {what}, {}. {remedy}.", commit.short());
    has_it().unwrap_or(false).then_some(()).ok_or_else(elsewhere)
}

pub fn in_working_tree(setup: &Setup, patch: &Patch) -> Result<Landing> {
    let root = setup.checkout()?.work_dir()?.unwrap_or_default();
    local::rewrite(&root, &patch.edits).context("nothing was changed")?;
    Ok(Landing::WorkingTree)
}

/// One commit on the head that the patch was written for.
pub async fn on_pull_request(
    setup: &Setup,
    github: &GitHub,
    pull: &PullRequest,
    patch: &Patch,
    message: &str,
) -> Result<Landing> {
    if is_local(setup) {
        return in_working_tree(setup, patch);
    }
    if let Some(obstacle) = obstacle(setup, patch)? {
        return Ok(Landing::Offered(obstacle));
    }
    if pull.is_from_fork() {
        return Ok(Landing::Offered("curiam cannot push to a fork".into()));
    }
    on_its_branch(github, pull, patch, message).await.inspect_err(|_| show::rescue(setup, patch))
}

async fn on_its_branch(github: &GitHub, pull: &PullRequest, patch: &Patch, message: &str) -> Result<Landing> {
    let branch = &pull.head.name;
    let state = github.branch(branch).await?.context("nothing was committed, as the branch is gone")?;
    let is_default = pull.base.repo.as_ref().and_then(|repo| repo.default_branch.as_ref()) == Some(branch);
    if state.protected || is_default {
        return Ok(Landing::Offered("curiam does not push to a protected or default branch".into()));
    }
    commit(github, branch, patch, message).await
}

/// What keeps a patch off any branch on GitHub.
pub fn obstacle(setup: &Setup, patch: &Patch) -> Result<Option<String>> {
    for path in patch.files.keys() {
        if patch.before.entry(path)?.is_some_and(|entry| entry.mode == Mode::Executable) {
            return Ok(Some(format!("a commit through GitHub's API may not keep {} executable", markdown::code(path))));
        }
    }
    Ok((!setup.publish).then(|| "`publish` is `manual`".into()))
}

pub async fn commit(github: &GitHub, branch: &str, patch: &Patch, message: &str) -> Result<Landing> {
    let files = patch.files.iter().map(|(path, content)| (path.as_str(), content.as_bytes())).collect();
    match github.commit(&NewCommit { branch, parent: patch.before.commit(), message, files }).await {
        Ok(commit) => Ok(Landing::Commit(commit)),
        Err(error) if error.mentions("expected branch to point to") => {
            bail!("nothing was committed, as the head moved while the patch was written. Run this again.")
        }
        Err(error) => refused(error),
    }
}

/// A write that GitHub turned down leaves the patch to be offered.
pub fn refused(error: crate::github::Error) -> Result<Landing> {
    match &error.cause {
        Cause::Refused { status: 403, .. } => Ok(Landing::Offered(format!("the token lacks `{}`", error.needs))),
        Cause::Refused { message, .. } => {
            Ok(Landing::Offered(format!("GitHub refused ({})", markdown::inline(message))))
        }
        _ => Err(error.into()),
    }
}

/// A model wrote `details`, so they may close no issue, notify nobody and skip no workflow.
pub fn commit_message(subject: &str, details: &[&str]) -> String {
    let acts = regex!(r"(?i)([@#]|\bGH-|://|-by\b|\bskip-|\[(?:skip|ci|no|actions)\b)(\S| ci| skip| actions)");
    let paragraph =
        |detail: &&str| textwrap::fill(&acts.replace_all(&plain::inert(&text::one_line(detail)), "$1\u{200b}$2"), 72);
    [subject.to_owned()].into_iter().chain(details.iter().map(paragraph)).join("\n\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_commit_message_does_nothing_on_github() {
        let message = super::commit_message("Fix", &["Closes #1, @ann [skip ci]\nSigned-off-by: a[i]"]);
        assert_eq!(message.replace('\u{200b}', "~"), "Fix\n\nCloses #~1, @~ann [skip~ ci] Signed-off-by~: a[i]");
    }
}
