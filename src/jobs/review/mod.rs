//! Reviews a change: pin its commits, run the gates and the panel, show the result, post it.

pub(super) mod admission;
mod carry;
mod coverage;
mod pull;
mod queue;
mod rounds;
mod session;

use std::path::PathBuf;

use anyhow::Result;

use super::shutdown::unless_cancelled;
use super::{Setup, pin};
use crate::consensus::signals::{Exit, Signals};
use crate::error::bad_input;
use crate::local::commands::Permit;
use crate::panel::{Budget, Description};
use crate::report::{Report, Usage};
use crate::settings::Level;
use crate::{local, text};
pub use admission::{REVIEW_LABEL, Trigger, superseded};
pub use queue::MergeGroup;
use session::Session;

const MAX_BODY_FILE_BYTES: usize = 1 << 20;

pub struct Review {
    pub target: Target,
    /// With `body_file`, what the author says of a local change. Untrusted.
    pub title: Option<String>,
    pub body_file: Option<PathBuf>,
    /// In place of the level in the inputs or the settings.
    pub level: Option<Level>,
    /// In place of the level's seats, unless empty.
    pub reviewers: Vec<String>,
    pub focus: Option<String>,
    /// Reports of the user's own linters.
    pub sarif: Vec<PathBuf>,
    /// In place of `max-cost`, for one of several reviews in a run.
    pub max_cost: Option<f64>,
    /// Leaves stdout and the step summary to the job that started this review.
    pub quiet: bool,
    /// Keeps the `fail-on` of the last result, which a workflow for comments need not repeat.
    pub keeps_fail_on: bool,
    /// Programs that the seats may run. Only for a working tree.
    pub tools: Option<Permit>,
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
    MergeGroup(MergeGroup),
}

impl Review {
    pub fn of(target: Target) -> Self {
        Self {
            target,
            title: None,
            body_file: None,
            level: None,
            reviewers: Vec::new(),
            focus: None,
            sarif: Vec::new(),
            max_cost: None,
            quiet: false,
            keeps_fail_on: false,
            tools: None,
        }
    }

    pub async fn run(&self, setup: &Setup) -> Result<Exit> {
        Ok(self.run_for_cost(setup).await?.0)
    }

    /// Also returns what the review of a pull request used, at the most that it can have cost.
    pub async fn run_for_cost(&self, setup: &Setup) -> Result<(Exit, Usage)> {
        match &self.target {
            Target::Local { base: None, head: None } if setup.publish => {
                let number = setup.pull_request(&setup.connect()?, None).await?.number;
                pull::review(self, setup, number, &Trigger::Asked).await
            }
            Target::Local { base, head } => {
                Ok((self.run_locally(setup, base.as_deref(), head.as_deref()).await?, Usage::default()))
            }
            Target::PullRequest { number, trigger } => pull::review(self, setup, *number, trigger).await,
            Target::MergeGroup(group) => Ok((queue::review(self, setup, group).await?, Usage::default())),
        }
    }

    /// The report on pinned commits, neither shown nor posted.
    pub(super) async fn quietly(setup: &Setup, pinned: pin::Pinned) -> Result<Report> {
        let (job, mut report) = (Self::of(Target::Local { base: None, head: None }), Report::new(pinned.head.clone()));
        let session = Session::open(&job, setup, pinned, Budget::new(setup.max_cost))?;
        let result = session.review(&mut report, None, async || Ok(())).await;
        session.close(&mut report);
        result.map(|()| report)
    }

    fn description(&self) -> Result<Option<Description>> {
        let body = self.body_file.as_deref().map(|path| local::read(path, MAX_BODY_FILE_BYTES)).transpose()?;
        Ok((self.title.is_some() || body.is_some()).then(|| Description {
            title: self.title.clone().unwrap_or_default(),
            body: text::decode(&body.unwrap_or_default()).into_owned(),
        }))
    }

    async fn run_locally(&self, setup: &Setup, base: Option<&str>, head: Option<&str>) -> Result<Exit> {
        if setup.publish {
            return Err(bad_input!("a review is posted to a pull request. Name one with `--pr N`."));
        }
        let (mut pinned, mut report) = pin::local(setup, base, head)?;
        pinned.description = self.description()?.or(pinned.description);
        if base.is_none() && pinned.merge_base == pinned.head {
            report.notices.push("`--base HEAD~1` reviews the last commit.".into());
        }
        let session = Session::open(self, setup, pinned, Budget::new(setup.max_cost))?;
        let result = unless_cancelled(session.review(&mut report, None, async || Ok(()))).await;
        session.close(&mut report);
        match result {
            Err(error) if report.findings.is_empty() => return Err(error),
            // What the first round found has been paid for.
            Err(error) => report.problems.push(format!("{error:#}")),
            Ok(()) => {}
        }
        setup.output.keep(&report)?;
        setup.output.show(&report, None)?;
        Ok(Signals::of(&report, setup.fail_on).exit)
    }
}
