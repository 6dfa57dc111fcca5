//! The command line. The Action's `command` input is parsed by the same definition.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use super::author_args::AuthorCommand;
use super::diagnose::DiagnoseArgs;
use super::environment::Environment;
use super::options::Options;
use crate::consensus::signals::ReviewEvent;
use crate::jobs::{Job, Publish, Review, Setup, Target, Trigger, Workflow};
use crate::local::commands::{Permit, ToolScope};
use crate::report::FindingId;

#[derive(Parser)]
#[command(name = "curiam", version, about, after_help = AFTER_HELP, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub options: Options,
}

const AFTER_HELP: &str = "\
Each common option is also read from a variable, such as CURIAM_MODEL. The model's key comes from its \
provider's usual variable or CURIAM_API_KEY, and GitHub's token from GITHUB_TOKEN or GH_TOKEN.

Exit codes: 0 done, 1 the verdict reached --fail-on, 2 bad input, 3 not done in full.";

const REVIEW_EXAMPLES: &str = "\
Examples:
  curiam review                            This branch and its uncommitted edits
  curiam review --base HEAD~1 --head HEAD  The last commit
  curiam review --pr 12 --publish          A pull request, with the result posted to it";

#[derive(Subcommand)]
pub enum Command {
    /// Review the working tree, two revisions or a pull request
    #[command(after_help = REVIEW_EXAMPLES)]
    Review(ReviewArgs),
    /// Post a saved review to its pull request
    Publish(PublishArgs),
    /// Show what failed in a CI log or a workflow run, and on which line
    Diagnose(DiagnoseArgs),
    /// List a pull request's checks, with the required ones marked
    Checks {
        /// The pull request [default: this branch's]
        #[arg(long, value_name = "N")]
        pr: Option<u64>,
    },
    /// Show what the reviewers would be given with a change, and why
    Context(ChangeArgs),
    /// List a pull request's unresolved threads by file
    Threads {
        /// The pull request [default: this branch's]
        #[arg(long, value_name = "N")]
        pr: Option<u64>,
    },
    #[command(flatten)]
    Author(AuthorCommand),
    /// Check the settings, and print those in force
    Config,
    /// Write starter workflows, settings and guidelines
    Init {
        /// Besides review and comments: diagnosis, forks, triage, dispatch, merge-queue, approved, or all
        #[arg(long, value_name = "NAMES", value_delimiter = ',')]
        workflows: Vec<Workflow>,
    },
    /// List the open pull requests by urgency, with their size, risk and whose turn it is
    Triage {
        /// Set the labels, and update the digest's issue
        #[arg(long)]
        publish: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Default, Args)]
pub struct ChangeArgs {
    /// What the change is to be merged into [default: the main branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The end of the change [default: the working tree]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// A pull request. The checkout is left alone
    #[arg(long, value_name = "N", conflicts_with_all = ["base", "head"])]
    pr: Option<u64>,
}

#[derive(Default, Args)]
pub struct ReviewArgs {
    #[command(flatten)]
    change: ChangeArgs,
    /// What the change is for, read like a pull request's title [default: from the commits]
    #[arg(long, value_name = "TEXT", conflicts_with = "pr", allow_hyphen_values = true)]
    title: Option<String>,
    /// A file that is read like a pull request's description [default: from the commits]
    #[arg(long, value_name = "FILE", conflicts_with = "pr")]
    body_file: Option<PathBuf>,
    /// Seats in place of the level's, such as engineer,security
    #[arg(long, value_name = "SEATS", value_delimiter = ',')]
    reviewers: Vec<String>,
    /// An instruction to the seats for this run
    #[arg(long, value_name = "TEXT")]
    focus: Option<String>,
    /// Results of your own linters, for the `linters` gate. May be repeated
    #[arg(long, value_name = "FILE")]
    sarif: Vec<PathBuf>,
    /// Let the seats run `linters`, or with `shell` any command that you approve. Only for the working tree
    #[arg(long, value_name = "SCOPE", conflicts_with_all = ["head", "pr"])]
    tools: Option<ToolScope>,
    /// Post the result to the pull request
    #[arg(long)]
    publish: bool,
}

#[derive(Args)]
pub struct PublishArgs {
    /// A file from `curiam review --format json`
    report: PathBuf,
    /// Post just these findings, such as F1,F3
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    only: Option<Vec<FindingId>>,
    /// approve, comment or request-changes [default: by the verdict]
    #[arg(long)]
    event: Option<ReviewEvent>,
    /// The pull request [default: the report's]
    #[arg(long, value_name = "N")]
    pr: Option<u64>,
}

/// What a command is about when its own arguments do not say.
pub struct Occasion {
    pub pull_request: Option<u64>,
    pub trigger: Trigger,
}

/// clap's objection on one line, for places other than a terminal.
pub fn complaint(error: &clap::Error) -> String {
    let explanation = error.render().to_string();
    crate::text::one_line(explanation.split("Usage:").next().unwrap_or_default().trim_start_matches("error:"))
}

impl Cli {
    pub fn prepare(mut self, environment: &Environment) -> Result<(Job, Setup)> {
        let given: super::action::Inputs = environment.options(false)?;
        if let Command::Diagnose(args) = &mut self.command {
            args.take_run_id(&given);
        }
        let setup = self.options.or(environment.options(false)?).into_setup(
            environment,
            None,
            self.command.asks_to_publish(),
        )?;
        let scope = if let Command::Review(review) = &self.command { review.tools } else { None };
        if scope == Some(ToolScope::Shell) && !crate::local::picker::someone_is_there() {
            return Err(crate::error::bad_input!(
                "`--tools shell` asks before each command, so it needs a terminal. `--tools linters` does not."
            ));
        }
        let mut job = self
            .command
            .into_job(Occasion { pull_request: given.pr.filter(|_| scope.is_none()), trigger: Trigger::Asked });
        // Granted here and not in `into_job`, which the Action shares.
        if let Job::Review(review) = &mut job {
            review.tools = scope.map(|scope| Permit { scope, hidden_variables: environment.credential_names() });
        }
        Ok((job, setup))
    }
}

impl ChangeArgs {
    fn into_target(self, occasion: Occasion) -> Target {
        let Self { base, head, pr } = self;
        let implied = occasion.pull_request.filter(|_| base.is_none() && head.is_none());
        match (pr, implied) {
            (Some(number), _) if pr != implied => Target::PullRequest { number, trigger: Trigger::Asked },
            (_, Some(number)) => Target::PullRequest { number, trigger: occasion.trigger },
            _ => Target::Local { base, head },
        }
    }
}

impl Command {
    fn asks_to_publish(&self) -> bool {
        match self {
            Self::Review(review) => review.publish,
            Self::Publish(_) => true,
            Self::Diagnose(diagnose) => diagnose.publish,
            Self::Triage { publish } => *publish,
            Self::Checks { .. } | Self::Context(_) | Self::Threads { .. } => false,
            Self::Config | Self::Init { .. } | Self::Completions { .. } => false,
            Self::Author(command) => command.asks_to_publish(),
        }
    }

    pub fn is_for_terminal_only(&self) -> bool {
        matches!(self, Self::Review(ReviewArgs { tools: Some(_), .. }) | Self::Init { .. } | Self::Completions { .. })
            || matches!(self, Self::Author(command) if command.is_for_terminal_only())
    }

    pub fn into_job(self, occasion: Occasion) -> Job {
        match self {
            Self::Review(ReviewArgs { change, title, body_file, reviewers, focus, sarif, .. }) => {
                // A pull request has a description of its own, so these mean that no pull request is meant.
                let pull_request = occasion.pull_request.filter(|_| title.is_none() && body_file.is_none());
                let target = change.into_target(Occasion { pull_request, ..occasion });
                Job::Review(Review { title, body_file, reviewers, focus, sarif, ..Review::of(target) })
            }
            Self::Publish(PublishArgs { report, only, event, pr }) => {
                Job::Publish(Publish { report, pull_request: pr.or(occasion.pull_request), only, event })
            }
            Self::Diagnose(args) => Job::Diagnose(args.into_job(occasion.pull_request)),
            Self::Checks { pr } => Job::Checks { pull_request: pr.or(occasion.pull_request) },
            Self::Context(change) => Job::Context(change.into_target(occasion)),
            Self::Threads { pr } => Job::Threads(pr.or(occasion.pull_request)),
            Self::Author(command) => Job::Author { verb: command.into_job(occasion.pull_request), asked_by: None },
            Self::Config => Job::Config,
            Self::Init { workflows } => Job::Init(workflows),
            Self::Triage { .. } => Job::Triage,
            Self::Completions { shell } => Job::Print(super::completions::script(shell)),
        }
    }
}
