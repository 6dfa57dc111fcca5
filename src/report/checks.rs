//! The checks of a pull request, as `curiam checks` reports them.

use std::collections::BTreeSet;

use serde::Serialize;

use super::VERSION;
use crate::change::Sha;
use crate::keyword::keywords;

keywords! {
    /// What most needs attention comes first.
    pub enum CheckState {
        Failed = "failed",
        Cancelled = "cancelled",
        /// Required, and not reported.
        Expected = "expected",
        Pending = "pending",
        Neutral = "neutral",
        Passed = "passed",
        Skipped = "skipped",
    }
}

/// A check run or a commit status.
#[derive(Debug, Clone, Serialize)]
pub struct Check {
    pub name: String,
    pub state: CheckState,
    pub required: bool,
    pub detail: Option<String>,
    pub url: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct CheckTable {
    pub version: u32,
    pub pull_request: u64,
    pub head: Sha,
    pub checks: Vec<Check>,
}

impl CheckTable {
    pub fn new(pull_request: u64, head: Sha, mut checks: Vec<Check>, required: &BTreeSet<String>) -> Self {
        for name in required {
            if !checks.iter().any(|check| check.name == *name) {
                let state = CheckState::Expected;
                checks.push(Check { name: name.clone(), state, required: true, detail: None, url: None });
            }
        }
        checks.iter_mut().for_each(|check| check.required = required.contains(&check.name));
        checks.sort_by_cached_key(|check| (check.state, !check.required, check.name.to_lowercase()));
        Self { version: VERSION, pull_request, head, checks }
    }

    pub fn has_failures(&self) -> bool {
        self.checks.iter().any(|check| check.state == CheckState::Failed)
    }
}
