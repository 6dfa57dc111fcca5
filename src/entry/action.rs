//! The Action: its inputs and its event choose the job.

use anyhow::Result;
use clap::Parser;
use serde::Deserialize;

use super::cli::{self, Cli, Command, Occasion};
use super::environment::Environment;
use super::event::{self, Call};
use super::options::Options;
use crate::error::bad_input;
use crate::jobs::{Job, MergeGroup, Review, Setup, Target, Trigger};
use crate::keyword::keywords;

keywords! {
    pub enum Publishing { Auto = "auto", Manual = "manual" }
}

/// The inputs that are not also common options.
#[derive(Deserialize)]
pub struct Inputs {
    command: Option<String>,
    pub pr: Option<u64>,
    pub run_id: Option<u64>,
    publish: Option<Publishing>,
}

pub fn prepare(environment: &Environment) -> Result<(Job, Setup)> {
    let inputs: Inputs = environment.options(true)?;
    let (command, flags) =
        inputs.command.as_deref().map(parse_command).transpose()?.map(|cli| (cli.command, cli.options)).unzip();
    let call = event::read(environment)?;
    let command = super::diagnose::complete(command, &inputs, &call, environment);
    let job = super::author_args::complete(choose_job(call, command, inputs.pr)?, &inputs, environment)?;

    let is_local = matches!(job, Job::Review(Review { target: Target::Local { .. }, .. }));
    let publish = matches!(job, Job::Publish(_)) || (!is_local && inputs.publish != Some(Publishing::Manual));
    let options: Options = flags.unwrap_or_default().or(environment.options(true)?);
    Ok((job, options.into_setup(environment, Some(environment.runner()), publish)?))
}

fn parse_command(line: &str) -> Result<Cli> {
    let words = shlex::split(line).ok_or_else(|| bad_input!("`command` has a quote that is not closed"))?;
    let words = words.into_iter().skip_while(|word| word == "curiam");
    let cli = Cli::try_parse_from(std::iter::once("curiam".to_owned()).chain(words))
        .map_err(|error| bad_input!("`command`: {}", cli::complaint(&error)))?;
    if cli.command.is_for_terminal_only() {
        return Err(bad_input!("`command: {line}` works on the command line only"));
    }
    Ok(cli)
}

fn choose_job(call: Call, command: Option<Command>, pr: Option<u64>) -> Result<Job> {
    let asked = |pull_request| Occasion { pull_request, trigger: Trigger::Asked };
    let is_review = matches!(command, None | Some(Command::Review(_)));
    let occasion = match call {
        Call::Review { number, trigger } if pr.is_none_or(|pr| pr == number) => {
            Occasion { pull_request: Some(number), trigger }
        }
        Call::Review { .. } => asked(pr),
        // Anyone can comment, so only a comment's own command, with its check of access, reviews for one.
        Call::Comment(job) if is_review => {
            return Ok(job.map_or_else(|reason| Job::Skip(reason.into()), Job::Converse));
        }
        Call::Comment(_) => asked(pr),
        Call::MergeGroup(group) if is_review => return Ok(Job::Review(in_queue(command, group))),
        Call::MergeGroup(group) => asked(pr.or(Some(group.number))),
        Call::Nothing { reason, pull_request } if command.is_none() || (is_review && pull_request.is_some()) => {
            return Ok(Job::Skip(reason));
        }
        Call::Nothing { pull_request, .. } => asked(pr.or(pull_request)),
        Call::WorkflowRun(event) => return Ok(event.job(command, pr)),
        Call::Schedule if command.is_none() => return Ok(Job::Triage),
        Call::Schedule => asked(pr),
        Call::Dispatch { pull_request } => asked(pr.or(pull_request)),
    };
    match command.unwrap_or(Command::Review(Default::default())).into_job(occasion) {
        Job::Review(Review { target: Target::Local { base: None, head: None }, .. }) => {
            Err(bad_input!("this event names no pull request. Set the `pr` input, or a `command`."))
        }
        job => Ok(job),
    }
}

/// A workflow that serves the queue too keeps its `command`'s seats and linter files there.
fn in_queue(command: Option<Command>, group: MergeGroup) -> Review {
    let target = Target::MergeGroup(group);
    match command.map(|command| command.into_job(Occasion { pull_request: None, trigger: Trigger::Asked })) {
        Some(Job::Review(review)) => Review { target, ..review },
        _ => Review::of(target),
    }
}
