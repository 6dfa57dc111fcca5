//! Help for the author of a change. Each verb does its work and returns an [`Answer`], which the
//! command line prints and a comment's job posts.

mod answer;
mod commit;
mod describe;
mod desk;
mod discussion;
mod fix;
mod implement;
mod landing;
mod off_limits;
mod open;
mod patch;
mod ready;
mod respond;
mod show;
mod template;
mod workshop;

use anyhow::Result;

use super::Setup;
use super::shutdown::unless_cancelled;
use crate::consensus::signals::Exit;
use crate::error::bad_input;
use crate::github::{GitHub, PullRequest};
use crate::local::Git;
use crate::render::Format;
use crate::repo::Repo;
use answer::Answer;
pub use fix::Fix;

/// Where a verb has no `pull_request`, that of the checked-out branch is meant.
#[derive(Debug, Clone, PartialEq)]
pub enum Author {
    Describe { pull_request: Option<u64>, base: Option<String> },
    Open { base: Option<String> },
    CommitMessage { all: bool },
    Commit { all: bool },
    Ready { pull_request: Option<u64> },
    Fix(Fix),
    Respond { pull_request: Option<u64> },
    Implement { issue: Option<u64> },
}

impl Author {
    /// `asked_by` is whoever raised the workflow's event, if anyone could have.
    pub async fn run(&self, setup: &Setup, asked_by: Option<&str>) -> Result<Exit> {
        if setup.output.format == Format::Sarif {
            return Err(super::no_sarif());
        }
        if let Some(login) = asked_by
            && !setup.connect()?.can_write(login).await?
        {
            return setup.output.skipped(&format!("`{login}` has no write access")).map(|()| Exit::Done);
        }
        self.answer(setup).await?.deliver(setup).await
    }

    pub(super) async fn answer(&self, setup: &Setup) -> Result<Answer> {
        match self {
            Self::Describe { pull_request, base } => {
                unless_cancelled(describe::run(setup, *pull_request, base.as_deref())).await
            }
            Self::Open { base } => unless_cancelled(open::run(setup, base.as_deref())).await,
            Self::CommitMessage { all } => unless_cancelled(commit::message(setup, *all)).await,
            Self::Commit { all } => unless_cancelled(commit::run(setup, *all)).await,
            Self::Ready { pull_request } => ready::run(setup, *pull_request).await,
            Self::Fix(fix) => unless_cancelled(fix.run(setup)).await,
            Self::Respond { pull_request } => unless_cancelled(respond::run(setup, *pull_request)).await,
            // Its review must see a signal itself, to leave no status pending.
            Self::Implement { issue: Some(issue) } => implement::run(setup, *issue).await,
            Self::Implement { issue: None } => Err(bad_input!("name the issue with `--issue N`.")),
        }
    }

    /// This verb as it is meant in a comment on `number`, perhaps in one of its threads.
    pub(super) fn under(&self, number: u64, thread: Option<u64>) -> Self {
        let mut verb = self.clone();
        match &mut verb {
            Self::Describe { pull_request, .. } | Self::Ready { pull_request } | Self::Respond { pull_request } => {
                *pull_request = Some(number)
            }
            Self::Fix(fix) => (fix.pull_request, fix.thread) = (Some(number), thread),
            Self::Implement { issue } => *issue = issue.or(Some(number)),
            Self::Open { .. } | Self::CommitMessage { .. } | Self::Commit { .. } => {}
        }
        verb
    }
}

/// The open pull request with this number, or else that of the checked-out branch.
async fn open_pull(setup: &Setup, github: &GitHub, number: Option<u64>) -> Result<PullRequest> {
    let pull = setup.pull_request(github, number).await?;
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
