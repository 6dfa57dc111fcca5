//! What a model can submit. The tools' schemas come from these types, so their comments are prompt text.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::tools;
use crate::model::ToolSpec;
use crate::report::{Category, Evidence, Kind, Priority, Stance};
use crate::text;

/// A task ends when the model calls `submit_<NAME>` with this type as the arguments.
pub trait Task: DeserializeOwned + JsonSchema {
    const NAME: &'static str;
    /// What the progress line says meanwhile.
    const ACTIVITY: &'static str;
    /// Reasoning included.
    const MAX_OUTPUT_TOKENS: u32 = 16_000;

    /// What the progress line says afterwards.
    fn outcome(&self) -> String {
        "done".into()
    }

    /// Combines two submissions from one turn.
    fn and(self, _later: Self) -> Self {
        self
    }

    fn tool_name() -> String {
        format!("submit_{}", Self::NAME)
    }

    fn tool() -> ToolSpec {
        tools::spec::<Self>(&Self::tool_name())
    }
}

/// Ends a search for faults. An empty list says that you read the change and found none.
#[derive(Deserialize, JsonSchema)]
pub struct Findings {
    pub findings: Vec<RaisedFinding>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RaisedFinding {
    pub kind: Kind,
    pub priority: Priority,
    pub category: Category,
    pub path: String,
    /// The number of the first quoted line.
    pub line: Option<i64>,
    /// The whole lines at fault, copied exactly, without line numbers or diff signs. Usually one to three.
    pub original_code: String,
    /// What should stand in place of exactly those lines, with their indentation. Only if that is the whole fix.
    pub suggested_code: Option<String>,
    /// The fault itself, in at most 12 words.
    pub title: String,
    /// At most 60 words: the input or state that triggers the fault, what happens then, and the fix.
    pub body: String,
    /// From 0 to 1: how likely it is that the fault is real.
    pub confidence: f64,
}

impl Task for Findings {
    const NAME: &'static str = "findings";
    const ACTIVITY: &'static str = "reading the change";

    fn outcome(&self) -> String {
        text::count(self.findings.len(), "finding")
    }

    fn and(mut self, later: Self) -> Self {
        self.findings.extend(later.findings);
        self
    }
}

/// Ends a cross-examination, with one vote for each finding that you were asked about.
#[derive(Deserialize, JsonSchema)]
pub struct Votes {
    pub votes: Vec<CastVote>,
}

#[derive(Deserialize, JsonSchema)]
pub struct CastVote {
    pub id: String,
    pub vote: Stance,
    /// One or two sentences on what you checked.
    #[serde(default)]
    pub reason: String,
    /// The code that settles it. A refutation without it does not count.
    pub evidence: Option<Evidence>,
    /// The id of another listed finding that the same edit would fix.
    pub same_as: Option<String>,
}

impl Task for Votes {
    const NAME: &'static str = "votes";
    const ACTIVITY: &'static str = "examining findings";

    fn outcome(&self) -> String {
        text::count(self.votes.len(), "vote")
    }

    fn and(mut self, later: Self) -> Self {
        self.votes.extend(later.votes);
        self
    }
}

/// Ends the writing of a walkthrough.
#[derive(Deserialize, JsonSchema)]
pub struct Walkthrough {
    pub summary: String,
}

impl Task for Walkthrough {
    const NAME: &'static str = "walkthrough";
    const ACTIVITY: &'static str = "writing the walkthrough";
    const MAX_OUTPUT_TOKENS: u32 = 4_000;
}
