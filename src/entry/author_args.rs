//! The commands that help an author.

use clap::Subcommand;

use crate::jobs::Author;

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
}

impl AuthorCommand {
    pub fn asks_to_publish(&self) -> bool {
        match self {
            Self::Describe { publish, .. } => *publish,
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
        }
    }
}
