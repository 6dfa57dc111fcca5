//! The result of one check that needs no model.

use serde::{Deserialize, Serialize};

use crate::keyword::keywords;

keywords! {
    pub enum GateOutcome { Pass = "pass", Fail = "fail", Partial = "partial", Unavailable = "unavailable" }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GateResult {
    pub name: String,
    pub result: GateOutcome,
    /// Otherwise it is advisory, and never changes the verdict.
    pub gated: bool,
    /// What it could not tell, or left unlisted.
    #[serde(default)]
    pub note: Option<String>,
    #[serde(default)]
    pub items: Vec<GateItem>,
}

impl GateResult {
    pub fn blocks(&self) -> bool {
        self.gated && self.result == GateOutcome::Fail
    }

    pub fn leaves_a_gap(&self) -> bool {
        self.gated && matches!(self.result, GateOutcome::Partial | GateOutcome::Unavailable)
    }
}

/// One place that a gate objects to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GateItem {
    pub path: String,
    pub line: Option<u32>,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
}

/// What a reader is shown side by side.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Comparison {
    /// A declaration, or lines of a snapshot. An empty side does not exist.
    Text { before: String, after: String },
    /// The item's image at the head, and the one at this path of the merge base.
    Images { old_path: String },
}
