//! The arguments of `diagnose`, and what it is about when they do not say.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::action::Inputs;
use super::cli::Command;
use super::environment::Environment;
use super::event::Call;
use crate::jobs::diagnose::{DEFAULT_DIGEST_TOKENS, Diagnose, Runs, Source};

/// These events start a run that has no jobs of its own to diagnose.
const ABOUT_SOMETHING_ELSE: [&str; 3] = ["workflow_run", "issue_comment", "pull_request_review_comment"];

#[derive(Default, Args)]
pub struct DiagnoseArgs {
    /// A log, a run's zip archive, or `-` for standard input [default: this branch's latest failed run]
    #[arg(conflicts_with_all = ["run", "pr"])]
    log: Option<PathBuf>,
    /// A workflow run
    #[arg(long, value_name = "ID", conflicts_with = "pr")]
    run: Option<u64>,
    /// A pull request: the failed runs on its head
    #[arg(long, value_name = "N")]
    pr: Option<u64>,
    /// The size of the digest [default: 3000]
    #[arg(long, value_name = "N")]
    max_tokens: Option<NonZeroUsize>,
    /// Post the check run and the comment
    #[arg(long)]
    pub publish: bool,
    #[arg(skip)]
    own_run: Option<u64>,
}

impl DiagnoseArgs {
    pub fn into_job(self, pull_request: Option<u64>) -> Diagnose {
        let runs = (self.run.filter(|id| Some(*id) != self.own_run).map(Runs::Id))
            .or(self.pr.map(Runs::OfPullRequest))
            .or(self.own_run.map(Runs::Own))
            .or(pull_request.map(Runs::OfPullRequest))
            .unwrap_or(Runs::OfThisBranch);
        let max_tokens = self.max_tokens.map_or(DEFAULT_DIGEST_TOKENS, NonZeroUsize::get);
        Diagnose { source: self.log.map_or(Source::Runs(runs), Source::Log), max_tokens }
    }

    pub fn take_run_id(&mut self, inputs: &Inputs) {
        self.run = self.run.or(inputs.run_id.filter(|_| self.pr.is_none()));
    }
}

/// In the Action, `run-id` alone asks for a diagnosis, and `diagnose` alone is about the run that it is part of.
pub fn complete(command: Option<Command>, inputs: &Inputs, call: &Call, environment: &Environment) -> Option<Command> {
    let mut command = command.or(inputs.run_id.map(|_| Command::Diagnose(DiagnoseArgs::default())));
    if let Some(Command::Diagnose(args)) = &mut command {
        args.take_run_id(inputs);
        let is_about_something_else = inputs.pr.is_some()
            || matches!(call, Call::Dispatch { pull_request: Some(_) })
            || environment.get("GITHUB_EVENT_NAME").is_some_and(|name| ABOUT_SOMETHING_ELSE.contains(&name));
        if !is_about_something_else {
            args.own_run = environment.get("GITHUB_RUN_ID").and_then(|id| id.parse().ok());
        }
    }
    command
}
