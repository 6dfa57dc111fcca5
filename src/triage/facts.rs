//! What triage knows about a pull request.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use crate::change::Sha;

/// How far our clock may be behind GitHub's or a committer's.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(1);

#[derive(Debug, Clone)]
pub struct OpenPull {
    pub number: u64,
    pub title: String,
    pub author: String,
    pub draft: bool,
    pub head: Sha,
    pub labels: Vec<String>,
    /// Added and removed, in all files.
    pub lines: u64,
    /// The first hundred.
    pub files: Vec<ChangedFile>,
    pub file_count: usize,
    /// `None` while GitHub is still working it out.
    pub conflicts: Option<bool>,
    /// All checks and statuses of the head together, if it has any.
    pub checks: Option<Checks>,
    /// The status that curiam's review left on the head.
    pub verdict: Option<Checks>,
    /// Absent when the base branch requires no review.
    pub decision: Option<Decision>,
    /// By people with write access other than the author.
    pub reviews: Vec<WritersReview>,
    pub opened_at: Timestamp,
    /// Pushes, and what people did. Labels and bots do not count, or triage would keep everything fresh.
    pub activity: Vec<Activity>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct ChangedFile {
    pub path: String,
    pub additions: u64,
    pub deletions: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Checks {
    Success,
    Failure,
    Error,
    #[serde(other)]
    Pending,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Decision {
    Approved,
    #[serde(other)]
    NotYet,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Stance {
    Approved,
    ChangesRequested,
    Commented,
    /// Dismissed, or not yet submitted.
    #[serde(other)]
    Void,
}

#[derive(Debug, Clone)]
pub struct WritersReview {
    pub by: String,
    pub stance: Stance,
    pub at: Timestamp,
    pub is_of_head: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Activity {
    pub at: Timestamp,
    /// The author spoke, or someone asked for a review.
    pub hands_back: bool,
}

#[derive(Debug, Clone)]
pub struct MergedPull {
    /// Its reviewers with write access, and its author unless that was an outsider.
    pub people: Vec<String>,
    pub paths: Vec<String>,
}

impl OpenPull {
    /// A commit's date is whatever its maker says, so one in the future is passed over.
    pub fn last_activity(&self, now: Timestamp) -> Timestamp {
        let moments = self.activity.iter().map(|activity| activity.at);
        moments.filter(|at| at.duration_since(now) <= CLOCK_SKEW).fold(self.opened_at, Timestamp::max)
    }
}
