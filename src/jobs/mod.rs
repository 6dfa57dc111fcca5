//! What curiam does. The Action, the command line and a comment all come down to one [`Job`].

mod account;
mod author;
pub mod checks;
mod config;
mod context;
mod converse;
pub mod diagnose;
mod init;
mod output;
mod pin;
mod posting;
mod publish;
mod remember;
mod review;
mod review_run;
mod setup;
mod shutdown;
mod threads;
mod triage;

use anyhow::Result;

use crate::consensus::signals::Exit;
use crate::error::bad_input;
use crate::github::WorkflowRun;
pub use author::{Author, Fix};
pub use converse::{Converse, Request, Verb};
pub use init::Workflow;
pub use output::Output;
pub use publish::Publish;
pub use review::{MergeGroup, REVIEW_LABEL, Review, Target, Trigger};
pub use setup::Setup;
pub use shutdown::until_cancelled;

pub enum Job {
    Review(Review),
    Publish(Publish),
    /// A review of the pull request that this run belongs to.
    ReviewOfRun(Review, Box<WorkflowRun>),
    Diagnose(diagnose::Diagnose),
    Checks {
        pull_request: Option<u64>,
    },
    Context(Target),
    Converse(Converse),
    /// Of this pull request, or of the checked-out branch's.
    Threads(Option<u64>),
    Author {
        verb: Author,
        asked_by: Option<String>,
    },
    Config,
    /// With these workflows besides the usual ones.
    Init(Vec<Workflow>),
    Triage,
    /// Text that needed no work, such as a completion script.
    Print(String),
    /// An event that calls for no work, and why.
    Skip(String),
}

impl Job {
    pub async fn run(self, setup: &Setup) -> Result<Exit> {
        match self {
            Self::Review(review) => review.run(setup).await,
            Self::Publish(publish) => publish.run(setup).await,
            Self::ReviewOfRun(review, run) => review_run::run(setup, review, &run).await,
            Self::Diagnose(diagnose) => diagnose.run(setup).await,
            Self::Checks { pull_request } => checks::run(setup, pull_request).await,
            Self::Context(target) => context::run(setup, &target).await,
            Self::Converse(converse) => converse.run(setup).await,
            Self::Threads(number) => threads::run(setup, number).await,
            Self::Author { verb, asked_by } => verb.run(setup, asked_by.as_deref()).await,
            Self::Config => config::run(setup).await,
            Self::Init(workflows) => init::run(setup, &workflows),
            Self::Triage => triage::run(setup).await,
            Self::Print(text) => crate::local::print(&text).map(|()| Exit::Done),
            Self::Skip(reason) => setup.output.skipped(&reason).map(|()| Exit::Done),
        }
    }
}

fn no_sarif() -> anyhow::Error {
    bad_input!("this command has no SARIF form. Use `--format text`, `markdown` or `json`.")
}
