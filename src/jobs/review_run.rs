//! Reviews the pull request that a finished workflow run belongs to. This is how a fork's pull
//! request gets a review: the `workflow_run` event has the secrets that the fork's own run lacks.

use anyhow::Result;

use super::{Review, Setup, Target, Trigger};
use crate::consensus::signals::Exit;
use crate::github::WorkflowRun;

pub async fn run(setup: &Setup, review: Review, run: &WorkflowRun) -> Result<Exit> {
    let Some(pull) = setup.connect()?.pull_request_of(run).await? else {
        return setup.output.skipped("the run belongs to no open pull request").map(|()| Exit::Done);
    };
    let trigger = Trigger::Automatic { head: run.head_sha.clone() };
    Review { target: Target::PullRequest { number: pull.number, trigger }, ..review }.run(setup).await
}
