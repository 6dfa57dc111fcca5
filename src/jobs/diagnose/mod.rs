//! Diagnoses failed CI: read the logs, place the failures, ask whose fault they are, show them, post them.

mod attempt;
mod blame;
mod board;
mod evidence;
mod explain;
mod log;
mod output;
mod posting;
mod runs;
mod scene;

use std::path::PathBuf;

use anyhow::Result;

use super::Setup;
use super::account::Account;
use super::output::Skip;
use crate::consensus::signals::Exit;
use crate::error::bad_input;
use crate::github::{GitHub, WorkflowRun};
use crate::panel::Budget;
use crate::render::Links;
use crate::report::diagnosis::Diagnosis;
use explain::Code;
use scene::Scene;

pub const DEFAULT_DIGEST_TOKENS: usize = 3_000;

pub struct Diagnose {
    pub source: Source,
    /// The size of the digest.
    pub max_tokens: usize,
}

pub enum Source {
    /// A log or an archive of logs; `-` is standard input.
    Log(PathBuf),
    Runs(Runs),
}

pub enum Runs {
    Id(u64),
    /// The latest run of each workflow on its head.
    OfPullRequest(u64),
    /// The latest failed run of the checked-out branch.
    OfThisBranch,
    /// The run whose end is the event.
    Finished(Box<WorkflowRun>),
    /// The run of which we are the last job.
    Own(u64),
}

impl Runs {
    /// Whether nobody asked for these by name, so that the settings decide what is done and spent.
    fn is_automatic(&self) -> bool {
        matches!(self, Self::Finished(_) | Self::Own(_))
    }
}

impl Diagnose {
    pub async fn run(&self, setup: &Setup) -> Result<Exit> {
        let result = match &self.source {
            Source::Log(path) => log::run(setup, path, self.max_tokens).await,
            Source::Runs(runs) => diagnose_runs(setup, runs, self.max_tokens).await.map(|(exit, _)| exit),
        };
        match result.map_err(anyhow::Error::downcast::<Skip>) {
            Ok(exit) => Ok(exit),
            Err(Ok(Skip(reason))) => setup.output.skipped(&reason).map(|()| Exit::Done),
            Err(Err(error)) => Err(error),
        }
    }
}

/// Diagnoses `runs`, shows the result and posts it.
pub async fn diagnose_runs(setup: &Setup, runs: &Runs, max_tokens: usize) -> Result<(Exit, Diagnosis)> {
    let github = setup.connect().map_err(|error| match runs {
        Runs::OfThisBranch => bad_input!("{error} For a log, name its file, or `-` for standard input."),
        _ => error,
    })?;
    let scene = Scene::find(setup, &github, runs).await?;
    let (mut diagnosis, code) = runs::examine(setup, &github, &scene, runs, max_tokens).await?;
    let has_consent = |code: &Code| !runs.is_automatic() || !scene.is_from_fork || code.settings.diagnose.explain_forks;
    let spent = match code.filter(has_consent) {
        Some(code) => explain::add(setup, &mut diagnosis, with_budget(setup, &github, &scene, runs, code)).await,
        None => 0.0,
    };
    let shown = output::show(setup, &diagnosis, Some(&Links { repo_url: github.web_url() }));
    let delivered = !setup.publish || posting::deliver(setup, &github, &scene, runs, &diagnosis, spent).await;
    shown?;
    Ok((if delivered && diagnosis.problems.is_empty() { Exit::Done } else { Exit::Incomplete }, diagnosis))
}

/// The failures of `runs`, with no model asked and nothing shown or posted.
pub async fn failures_of(setup: &Setup, github: &GitHub, runs: &Runs) -> Result<Diagnosis> {
    let scene = Scene::find(setup, github, runs).await?;
    Ok(runs::examine(setup, github, &scene, runs, DEFAULT_DIGEST_TOKENS).await?.0)
}

async fn with_budget(setup: &Setup, github: &GitHub, scene: &Scene, runs: &Runs, code: Code) -> Result<(Code, Budget)> {
    let remedy = "That is what is left of `max_cost_per_pr`; raise it, or comment `/curiam diagnose`.";
    let budget = match scene.pull.as_ref().filter(|_| runs.is_automatic()) {
        Some(pull) => Account::read(github, pull.number).await?.budget(&code.settings, setup.max_cost, remedy),
        None => Budget::new(setup.max_cost),
    };
    Ok((code, budget))
}
