//! Help for the author of a change. Each verb does its work and returns an [`Answer`], which the
//! command line prints and a comment's job posts.

mod answer;
mod commit;
mod describe;
mod desk;
mod open;
mod ready;
mod template;

use anyhow::Result;

use super::Setup;
use super::setup::first_look;
use super::shutdown::unless_cancelled;
use crate::consensus::signals::Exit;
use crate::error::bad_input;
use crate::github::{GitHub, PullRequest, RepoName};
use crate::local::Git;
use crate::render::Format;
use crate::repo::Repo;
pub use answer::Answer;

/// Where a verb has no `pull_request`, that of the checked-out branch is meant.
pub enum Author {
    Describe { pull_request: Option<u64>, base: Option<String> },
    Open { base: Option<String> },
    CommitMessage { all: bool },
    Commit { all: bool },
    Ready { pull_request: Option<u64> },
}

impl Author {
    pub async fn run(&self, setup: &Setup) -> Result<Exit> {
        if setup.output.format == Format::Sarif {
            return Err(bad_input!("this command has no SARIF form. Use `--format text`, `markdown` or `json`."));
        }
        unless_cancelled(self.answer(setup)).await?.deliver(setup).await
    }

    pub async fn answer(&self, setup: &Setup) -> Result<Answer> {
        match self {
            Self::Describe { pull_request, base } => describe::run(setup, *pull_request, base.as_deref()).await,
            Self::Open { base } => open::run(setup, base.as_deref()).await,
            Self::CommitMessage { all } => commit::message(setup, *all).await,
            Self::Commit { all } => commit::run(setup, *all).await,
            Self::Ready { pull_request } => ready::run(setup, *pull_request).await,
        }
    }
}

/// The open pull request with this number, or else that of the checked-out branch.
async fn open_pull(setup: &Setup, github: &GitHub, number: Option<u64>) -> Result<PullRequest> {
    let pull = match number {
        Some(number) => first_look(github, number).await?,
        None => {
            let unnamed = |why: &str| bad_input!("{why}. Name a pull request with `--pr N`.");
            let checkout = setup.checkout().map_err(|_| unnamed("there is no checkout here"))?;
            let branch = checkout.current_branch()?.ok_or_else(|| unnamed("the head is detached"))?;
            let owner = checkout.remote_url("origin").as_deref().and_then(RepoName::from_remote_url);
            let head = format!("{}:{branch}", owner.as_ref().unwrap_or(&github.repo).owner);
            let pull = github.pull_request_from(&head).await?;
            pull.ok_or_else(|| unnamed(&format!("`{branch}` has no open pull request")))?
        }
    };
    if pull.is_open() { Ok(pull) } else { Err(bad_input!("#{} is closed. Reopen it first.", pull.number)) }
}

/// The user's checkout, to read and to run their git in.
fn working_copy(setup: &Setup) -> Result<(Repo, Git)> {
    let checkout = setup.checkout()?;
    let root = checkout
        .work_dir()?
        .ok_or_else(|| bad_input!("a bare repository has no working tree. Run this in a checkout."))?;
    Ok((checkout, Git::at(root)))
}

fn branch_of(checkout: &Repo) -> Result<String> {
    checkout
        .current_branch()?
        .ok_or_else(|| bad_input!("the head is detached. Make a branch first: `git switch -c NAME`."))
}
