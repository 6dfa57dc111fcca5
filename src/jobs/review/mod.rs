//! Reviews a change: pin its commits, run the gates and the panel, show the result, post it.

mod admission;
mod coverage;
mod pull;
mod session;

use std::path::PathBuf;

use anyhow::Result;

use super::shutdown::unless_cancelled;
use super::{Setup, pin};
use crate::consensus::signals::{Exit, Signals};
use crate::error::bad_input;
pub use admission::{REVIEW_LABEL, Trigger, superseded};
use session::Session;

pub struct Review {
    pub target: Target,
    /// In place of the level's seats, unless empty.
    pub reviewers: Vec<String>,
    pub focus: Option<String>,
    /// Reports of the user's own linters.
    pub sarif: Vec<PathBuf>,
}

pub enum Target {
    /// Two revisions or, without a head, the working tree.
    Local {
        base: Option<String>,
        head: Option<String>,
    },
    PullRequest {
        number: u64,
        trigger: Trigger,
    },
}

impl Review {
    pub async fn run(&self, setup: &Setup) -> Result<Exit> {
        match &self.target {
            Target::Local { base, head } => self.run_locally(setup, base.as_deref(), head.as_deref()).await,
            Target::PullRequest { number, trigger } => pull::review(self, setup, *number, trigger).await,
        }
    }

    async fn run_locally(&self, setup: &Setup, base: Option<&str>, head: Option<&str>) -> Result<Exit> {
        if setup.publish {
            return Err(bad_input!("a review is posted to a pull request. Name one with `--pr N`."));
        }
        let (pinned, mut report) = pin::local(setup, base, head)?;
        let session = Session::open(self, setup, pinned, setup.max_cost)?;
        let result = unless_cancelled(session.review(&mut report, async || Ok(()))).await;
        session.close(&mut report);
        result?;
        setup.output.keep(&report)?;
        setup.output.show(&report, None)?;
        Ok(Signals::of(&report, setup.fail_on).exit)
    }
}
