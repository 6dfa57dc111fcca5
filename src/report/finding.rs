//! One thing that the panel found, with what each seat said about it.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::anchor::{Anchor, Side};
use crate::error::BadInput;
use crate::keyword::keywords;
use crate::settings::Level;

keywords! {
    #[derive(Default)]
    pub enum Kind {
        #[default]
        Bug = "bug",
        Suggestion = "suggestion",
        Recommendation = "recommendation",
        Question = "question",
        Ticket = "ticket",
    }
}

keywords! {
    /// Ordered with the most severe first.
    #[derive(Default)]
    pub enum Priority { P0 = "P0", P1 = "P1", #[default] P2 = "P2", P3 = "P3" }
}

impl Priority {
    /// A standing finding of this priority keeps the verdict from Ship.
    pub fn is_serious(self) -> bool {
        self <= Self::P1
    }
}

keywords! {
    #[derive(Default)]
    pub enum Category {
        Security = "security",
        Stability = "stability",
        DataIntegrity = "data_integrity",
        #[default]
        Correctness = "correctness",
        Performance = "performance",
        Maintainability = "maintainability",
    }
}

keywords! {
    #[derive(Default)]
    pub enum FindingStatus {
        #[default]
        Open = "open",
        ConsensusReady = "consensus-ready",
        Resolved = "resolved",
        Dismissed = "dismissed",
    }
}

keywords! {
    pub enum Stance { Confirm = "confirm", Refute = "refute", Unsure = "unsure" }
}

keywords! {
    /// The examination that a finding is waiting for.
    pub enum Due {
        Vote = "vote",
        /// Its code has changed, so it may be fixed.
        Recheck = "recheck",
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct FindingId(pub u32);

impl fmt::Display for FindingId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "F{}", self.0)
    }
}

impl FromStr for FindingId {
    type Err = BadInput;

    fn from_str(id: &str) -> Result<Self, BadInput> {
        let number = id.trim().strip_prefix(['F', 'f']).and_then(|digits| digits.parse().ok());
        number.map(Self).ok_or_else(|| BadInput(format!("`{id}` is not a finding's id, such as `F1`")))
    }
}

impl TryFrom<String> for FindingId {
    type Error = BadInput;

    fn try_from(id: String) -> Result<Self, BadInput> {
        id.parse()
    }
}

impl From<FindingId> for String {
    fn from(id: FindingId) -> Self {
        id.to_string()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub path: String,
    /// Code copied exactly from that file as it is after the change.
    pub quote: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vote {
    pub seat: String,
    pub vote: Stance,
    pub reason: String,
    /// Present only when it was found in the code.
    #[serde(default)]
    pub evidence: Option<Evidence>,
}

/// How one of a finding's authors rated it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rating {
    pub seat: String,
    pub priority: Priority,
    pub kind: Kind,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub id: FindingId,
    pub kind: Kind,
    pub priority: Priority,
    pub category: Category,
    pub path: String,
    /// The first quoted line; absent when the quote is not in the file.
    pub line: Option<u32>,
    #[serde(default)]
    pub end_line: Option<u32>,
    #[serde(default)]
    pub side: Side,
    pub title: String,
    pub body: String,
    pub original_code: String,
    #[serde(default)]
    pub suggested_code: Option<String>,
    /// The suggestion as whole lines to put in place of the anchored ones, when it applies cleanly.
    #[serde(default)]
    pub replacement: Option<String>,
    pub confidence: f64,
    pub status: FindingStatus,
    /// Why it no longer stands.
    #[serde(default)]
    pub reason: Option<String>,
    /// The person who dismissed it, or at whose objection it was withdrawn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settled_by: Option<String>,
    /// The person who posted the report chose not to show it. It counts all the same.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withheld: bool,
    /// Left set when a voter failed, so that the next run makes up for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub due: Option<Due>,
    pub raised_by: Vec<String>,
    pub confirmed_by: Vec<String>,
    #[serde(default)]
    pub ratings: Vec<Rating>,
    /// One from each seat that was asked.
    #[serde(default)]
    pub votes: Vec<Vote>,
}

impl Finding {
    pub fn stands(&self) -> bool {
        matches!(self.status, FindingStatus::Open | FindingStatus::ConsensusReady)
    }

    /// A person's word, which no later run overturns.
    pub fn dismiss(&mut self, person: &str, reason: String) {
        (self.status, self.due) = (FindingStatus::Dismissed, None);
        (self.settled_by, self.reason) = (Some(person.to_owned()), Some(reason));
    }

    pub fn anchor(&self) -> Option<Anchor> {
        self.line.map(|line| Anchor { side: self.side, lines: line..=self.end_line.unwrap_or(line).max(line) })
    }

    pub fn set_anchor(&mut self, anchor: Option<Anchor>) {
        self.line = anchor.as_ref().map(|anchor| *anchor.lines.start());
        self.end_line = anchor.as_ref().map(|anchor| *anchor.lines.end());
        self.side = anchor.map(|anchor| anchor.side).unwrap_or_default();
    }

    /// `path:line`, as an editor understands it.
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.path.clone(), |line| format!("{}:{line}", self.path))
    }

    /// Lines between this finding and another on the same side of the same file; 0 when they overlap.
    pub fn distance(&self, other: &Self) -> Option<u32> {
        let (ours, theirs) = (self.anchor()?, other.anchor()?);
        let later_start = *ours.lines.start().max(theirs.lines.start());
        let earlier_end = *ours.lines.end().min(theirs.lines.end());
        (self.path == other.path && ours.side == theirs.side).then(|| later_start.saturating_sub(earlier_end))
    }

    pub fn is_by(&self, seat: &str) -> bool {
        self.raised_by.iter().any(|author| author == seat)
    }

    pub fn votes_of(&self, stance: Stance) -> impl Iterator<Item = &Vote> {
        self.votes.iter().filter(move |vote| vote.vote == stance)
    }

    pub fn is_up_front(&self, level: Level) -> bool {
        self.priority.is_serious()
            || match level {
                Level::Light => false,
                Level::Balanced => self.priority == Priority::P2 && self.confidence >= 0.7,
                Level::Thorough => self.confidence >= 0.5,
            }
    }
}
