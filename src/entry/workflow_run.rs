//! What the end of another workflow's run calls for.

use serde::Deserialize;

use super::cli::{Command, Occasion};
use crate::github::WorkflowRun;
use crate::jobs::diagnose::{Diagnose, Runs, Source};
use crate::jobs::{Author, Fix, Job, Review, Target, Trigger};

#[derive(Deserialize)]
pub struct Event {
    action: String,
    workflow_run: Box<WorkflowRun>,
}

impl Event {
    /// A command that names no subject of its own is about the event's run.
    pub fn job(self, command: Option<Command>, pull_request: Option<u64>) -> Job {
        let Self { action, workflow_run: run } = self;
        let command = command.unwrap_or(Command::Diagnose(Default::default()));
        // A workflow that passes the event's run on as `run-id` has not asked for it by name.
        let means_this_run =
            |runs: &Runs| matches!(runs, Runs::OfThisBranch) || matches!(runs, Runs::Id(id) if *id == run.id);
        match command.into_job(Occasion { pull_request, trigger: Trigger::Asked }) {
            Job::Review(review @ Review { target: Target::Local { base: None, head: None }, .. }) => {
                Job::ReviewOfRun(review, run)
            }
            Job::Diagnose(Diagnose { source: Source::Runs(runs), max_tokens }) if means_this_run(&runs) => {
                match run.conclusion.as_deref().filter(|_| action == "completed") {
                    None => Job::Skip("the run has not finished".into()),
                    Some(_) if run.failed() || run.passed() => {
                        Job::Diagnose(Diagnose { source: Source::Runs(Runs::Finished(run)), max_tokens })
                    }
                    Some(conclusion) => Job::Skip(format!("the run ended as `{conclusion}`")),
                }
            }
            Job::Author { verb: Author::Fix(fix @ Fix { run: None, pull_request: None, .. }), asked_by } => {
                match run.failed() {
                    true => Job::Author { verb: Author::Fix(Fix { run: Some(run.id), ..fix }), asked_by },
                    false => Job::Skip("the run did not fail".into()),
                }
            }
            job => job,
        }
    }
}
