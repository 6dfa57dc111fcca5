//! Turns every way in into one [`Job`] and its [`Setup`]. Only here is the environment read.

mod action;
mod author_args;
mod cli;
mod comment_event;
mod completions;
mod diagnose;
mod environment;
mod event;
mod logging;
mod options;
pub mod verbs;
mod workflow_run;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::consensus::signals::Exit;
use crate::error::BadInput;
use crate::jobs::{Job, Output, Setup};
use crate::report::Status;
use environment::Environment;

pub fn main() -> ExitCode {
    let environment = Environment::of_process();
    let is_action = std::env::args_os().len() == 1 && environment.get("GITHUB_EVENT_PATH").is_some();
    let redactor = environment.redactor();
    logging::start(&environment, redactor.clone());

    let exit = prepare(&environment, is_action).and_then(|(job, setup)| run(job, &setup)).unwrap_or_else(|error| {
        let output = Output { format: Default::default(), runner: is_action.then(|| environment.runner()) };
        output.complain(&redactor.redact(&format!("{error:#}")));
        // The error is on its way already, and a second one about the outputs would only hide it.
        output.ended_without_report(Status::Failed).ok();
        if error.is::<BadInput>() { Exit::BadInput } else { Exit::Incomplete }
    });
    ExitCode::from(exit as u8)
}

fn prepare(environment: &Environment, is_action: bool) -> Result<(Job, Setup)> {
    if is_action { action::prepare(environment) } else { cli::Cli::parse().prepare(environment) }
}

fn run(job: Job, setup: &Setup) -> Result<Exit> {
    // Requests wait and git work runs on blocking threads, so one async thread is enough.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(8).build()?;
    let exit = runtime.block_on(crate::jobs::until_cancelled(job.run(setup)));
    // A cancelled run does not wait for a fetch that is still under way.
    runtime.shutdown_timeout(std::time::Duration::from_millis(500));
    exit
}
