//! The commands that help an author.

use anyhow::Result;
use clap::Subcommand;

use super::action::Inputs;
use super::environment::Environment;
use super::event;
use crate::jobs::{Author, Fix, Job};
use crate::report::FindingId;

/// Only someone with write access can raise these events in a run that has secrets.
const TRUSTED_EVENTS: [&str; 5] = ["workflow_dispatch", "schedule", "push", "pull_request", "merge_group"];

#[derive(Subcommand)]
pub enum AuthorCommand {
    /// Write a title and a body for this branch or a pull request
    Describe {
        /// A pull request. The checkout is left alone
        #[arg(long, value_name = "N")]
        pr: Option<u64>,
        /// What the change is to be merged into [default: the main branch]
        #[arg(long, value_name = "REV", conflicts_with_all = ["pr", "publish"])]
        base: Option<String>,
        /// Add it to the pull request, below what its author wrote
        #[arg(long)]
        publish: bool,
    },
    /// Push this branch, and open a draft pull request for it
    Open {
        /// The branch to merge into [default: from the settings, else the default branch]
        #[arg(long, value_name = "BRANCH")]
        base: Option<String>,
    },
    /// Write a message for the staged changes, or for all if none is staged
    CommitMessage {
        /// Take every change, even if some are staged
        #[arg(long, short)]
        all: bool,
    },
    /// Commit the staged changes, or all if none is staged, with such a message
    Commit {
        /// Take every change, even if some are staged
        #[arg(long, short)]
        all: bool,
    },
    /// Mark a draft as ready for review
    Ready {
        /// The pull request [default: this branch's]
        #[arg(long, value_name = "N")]
        pr: Option<u64>,
    },
    /// Patch the working tree for the confirmed findings or a CI failure
    Fix {
        /// Just these findings, such as F1 F3
        #[arg(value_name = "ID", value_delimiter = ',', conflicts_with = "run")]
        findings: Vec<FindingId>,
        /// The pull request [default: this branch's, if it has one]
        #[arg(long, value_name = "N")]
        pr: Option<u64>,
        /// A failed workflow run
        #[arg(long, value_name = "ID")]
        run: Option<u64>,
        /// Commit to the pull request on GitHub, and leave the working tree alone
        #[arg(long)]
        publish: bool,
    },
    /// Make the change that each open thread asks for, or explain why not
    Respond {
        /// The pull request [default: this branch's]
        #[arg(long, value_name = "N")]
        pr: Option<u64>,
        /// Commit on GitHub and post the replies, and leave the working tree alone
        #[arg(long)]
        publish: bool,
    },
    /// Patch the working tree to do what an issue asks
    Implement {
        /// The issue's number
        #[arg(long, value_name = "N")]
        issue: u64,
        /// Open a draft pull request and review it, and leave the working tree alone
        #[arg(long)]
        publish: bool,
    },
}

impl AuthorCommand {
    pub fn asks_to_publish(&self) -> bool {
        match self {
            Self::Describe { publish, .. }
            | Self::Fix { publish, .. }
            | Self::Respond { publish, .. }
            | Self::Implement { publish, .. } => *publish,
            Self::Open { .. } | Self::Ready { .. } => true,
            Self::CommitMessage { .. } | Self::Commit { .. } => false,
        }
    }

    pub fn is_for_terminal_only(&self) -> bool {
        matches!(self, Self::Open { .. } | Self::CommitMessage { .. } | Self::Commit { .. })
    }

    /// `implied` is the pull request that the event is about.
    pub fn into_job(self, implied: Option<u64>) -> Author {
        match self {
            Self::Describe { pr, base, .. } => Author::Describe { pull_request: pr.or(implied), base },
            Self::Open { base } => Author::Open { base },
            Self::CommitMessage { all } => Author::CommitMessage { all },
            Self::Commit { all } => Author::Commit { all },
            Self::Ready { pr } => Author::Ready { pull_request: pr.or(implied) },
            Self::Fix { findings, pr, run, .. } => {
                Author::Fix(Fix { pull_request: pr.or(implied), run, findings, thread: None })
            }
            Self::Respond { pr, .. } => Author::Respond { pull_request: pr.or(implied) },
            Self::Implement { issue, .. } => Author::Implement { issue: Some(issue) },
        }
    }
}

/// In the Action, `fix` takes `run-id`, and a verb runs only on the word of someone with write access.
pub fn complete(mut job: Job, inputs: &Inputs, environment: &Environment) -> Result<Job> {
    if let Job::Author { verb, asked_by } = &mut job {
        if let Author::Fix(fix) = verb {
            fix.run = fix.run.or(inputs.run_id);
        }
        if !environment.get("GITHUB_EVENT_NAME").is_some_and(|name| TRUSTED_EVENTS.contains(&name)) {
            *asked_by = Some(event::sender(environment)?);
        }
    }
    Ok(job)
}
