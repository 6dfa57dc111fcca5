//! Whether the panel read everything. It is always gated: what nobody read does not pass.

use crate::report::{COVERAGE_GATE, Coverage, GateOutcome, GateResult};
use crate::text;

/// `gaps` names what else fell short, such as a vote that did not take place.
pub fn check(coverage: &Coverage, gaps: &[String]) -> GateResult {
    let unread = (!coverage.missed.is_empty())
        .then(|| format!("{} not read in full", text::count(coverage.missed.len(), "file")));
    let notes: Vec<String> = unread.into_iter().chain(gaps.iter().cloned()).collect();
    GateResult {
        name: COVERAGE_GATE.into(),
        result: if notes.is_empty() { GateOutcome::Pass } else { GateOutcome::Partial },
        gated: true,
        note: (!notes.is_empty()).then(|| notes.join("; ")),
        items: Vec::new(),
    }
}
