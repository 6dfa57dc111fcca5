//! Judges open pull requests without a model: how large and how risky each is, whose turn it is, who
//! might review it, and which comes first.
//!
//! Nothing here depends on what triage itself writes, or on the time of day short of going stale. That
//! is why a second run changes nothing.

mod facts;
mod labels;
mod reviewers;
mod risk;
mod size;
mod turn;

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::settings::Settings;
pub use facts::{Activity, ChangedFile, Checks, Decision, MergedPull, OpenPull, Stance, WritersReview};
pub use labels::{Relabelling, within_writes};
pub use reviewers::{CODEOWNERS_PATHS, Reviewer, Reviewers};
pub use risk::Risk;
pub use size::Size;
pub use turn::Turn;

/// The result of a triage, and its JSON report.
#[derive(Debug, Serialize)]
pub struct Digest {
    pub version: u32,
    /// The most urgent first.
    pub pull_requests: Vec<Assessment>,
}

#[derive(Debug, Serialize)]
pub struct Assessment {
    pub number: u64,
    pub title: String,
    pub author: String,
    pub draft: bool,
    pub turn: Turn,
    pub turn_reason: &'static str,
    pub stale: bool,
    pub last_activity: Timestamp,
    pub size: Size,
    /// Added and removed, outside lock files and ignored files.
    pub lines: u64,
    pub risk: Risk,
    pub risk_reason: &'static str,
    pub reviewers: Vec<Reviewer>,
    /// What it takes to bring the labels into line.
    pub labels: Relabelling,
}

impl Digest {
    pub fn new(pulls: &[OpenPull], reviewers: &Reviewers, settings: &Settings, now: Timestamp) -> Self {
        let mut pull_requests: Vec<_> = pulls.iter().map(|pull| assess(pull, reviewers, settings, now)).collect();
        pull_requests.sort_by_key(Assessment::place_in_line);
        Self { version: 1, pull_requests }
    }
}

fn assess(pull: &OpenPull, reviewers: &Reviewers, settings: &Settings, now: Timestamp) -> Assessment {
    let (turn, turn_reason) = turn::of(pull);
    let lines = size::lines_to_read(pull, &settings.ignore);
    let size = Size::of(lines);
    let (risk, risk_reason) = risk::of(pull, size, &settings.ignore);
    let last_activity = pull.last_activity(now);
    let stale =
        now.duration_since(last_activity) >= SignedDuration::from_hours(24 * i64::from(settings.triage.stale_days));
    Assessment {
        number: pull.number,
        title: pull.title.clone(),
        author: pull.author.clone(),
        draft: pull.draft,
        turn,
        turn_reason,
        stale,
        last_activity,
        size,
        lines,
        risk,
        risk_reason,
        reviewers: reviewers.suggest(pull),
        labels: Relabelling::new(&pull.labels, size, risk, turn, stale),
    }
}

impl Assessment {
    /// Idleness moves a pull request up while it waits for maintainers, and down once its author has left it.
    fn place_in_line(&self) -> impl Ord + use<> {
        let abandoned = self.stale && self.turn.is_the_authors();
        (self.draft, abandoned, self.turn, !self.stale, Reverse(self.risk), self.last_activity, self.number)
    }
}
