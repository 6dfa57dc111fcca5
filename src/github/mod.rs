//! GitHub's API for one repository. Answers are read into curiam's own small types, and all requests
//! go through `client`, which owns retries and rate limits.

mod actions;
mod authoring;
mod branches;
mod checks;
mod client;
mod comments;
mod error;
mod identity;
mod issues;
mod job_log;
mod labels;
mod pace;
mod pulls;
mod repo_name;
mod reviews;
mod rollup;
mod survey;
mod threads;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::SecretString;
use url::Url;

pub use actions::{WorkflowJob, WorkflowRun};
pub use authoring::MergeRules;
pub use branches::{NewCommit, NewPull};
pub use checks::{CheckRun, NewCheck};
pub use client::GitHub;
pub use comments::Comment;
pub use error::{Cause, Error, Result};
pub use identity::{Post, User};
pub use issues::Issue;
pub use job_log::JobLogs;
pub use pulls::{Comparison, PullFile, PullRequest};
pub use repo_name::RepoName;
pub use reviews::{InlineComment, NewReview, Review, ReviewState};
pub use threads::{ReviewComment, Thread, ThreadState};

/// Where GitHub is, and who we are there.
#[derive(Clone)]
pub struct Access {
    pub api_url: Url,
    pub graphql_url: Url,
    pub server_url: Url,
    pub token: Option<SecretString>,
}

/// A branch, login or label as one part of a URL.
fn segment(name: &str) -> impl std::fmt::Display + '_ {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(name, RESERVED)
}
