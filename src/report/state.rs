//! All that curiam remembers about a pull request. It lives in the marker of the summary comment.
//! `docs/state.md` describes the format, which later releases must still read.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::marker::{Marker, MarkerKind};
use super::packed::pack;
use super::{Finding, FindingId, PullRequestRef, Report};
use crate::change::Sha;
use crate::consensus::signals::FailOn;
use crate::text;

/// The rest of a comment's 65,536 characters is for the summary itself.
const MAX_PACKED_BYTES: usize = 40_000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// A marker that was copied from another pull request says nothing about this one.
    pub pull_request: Option<PullRequestRef>,
    /// The last result that was posted.
    pub report: Option<Report>,
    /// The highest id that any finding has had.
    pub last_id: FindingId,
    /// The findings that were posted in a review, whatever has become of their threads.
    pub said: BTreeSet<FindingId>,
    /// By automatic runs.
    pub spent_usd: f64,
    pub paused_by: Option<String>,
    /// Of the run that posted the result.
    pub fail_on: FailOn,
}

impl State {
    /// What the summary holds. A marker that cannot be trusted counts as none, and costs a full review.
    pub fn from_summary(body: Option<&str>, pull_request: PullRequestRef) -> Self {
        let stored: Option<Self> = body.and_then(Marker::parse).and_then(|marker| marker.unpack());
        let is_for_us = |state: &Self| state.pull_request.as_ref().is_some_and(|it| it.is_same(&pull_request));
        stored.filter(is_for_us).unwrap_or(Self { pull_request: Some(pull_request), ..Self::default() })
    }

    pub fn report_on(&self, head: &Sha) -> Option<&Report> {
        self.report.as_ref().filter(|report| report.head == *head)
    }

    pub fn findings(&self) -> &[Finding] {
        self.report.as_ref().map_or(&[], |report| &report.findings)
    }

    pub fn record(&mut self, report: Report) {
        self.last_id = report.findings.iter().map(|finding| finding.id).fold(self.last_id, FindingId::max);
        self.report = Some(report);
    }

    /// The first line of the summary, with as much of the state as fits.
    pub fn marker(&self) -> String {
        let mut state = self.clone();
        let mut payload = pack(&state);
        for economy in ECONOMIES {
            if payload.len() > MAX_PACKED_BYTES {
                state.report = state.report.and_then(economy);
                payload = pack(&state);
            }
        }
        Marker::new(MarkerKind::Summary, &payload).to_string()
    }
}

/// Ways to store less, the cheapest loss first. None can turn a verdict into a better one.
const ECONOMIES: [fn(Report) -> Option<Report>; 4] = [
    |mut report| {
        report.coverage.unlisted_reviewed += std::mem::take(&mut report.coverage.reviewed).len();
        report.coverage.ignored.truncate(20);
        report.coverage.missed.truncate(20);
        report.gates.iter_mut().for_each(|gate| gate.items.truncate(20));
        Some(report)
    },
    |mut report| {
        report.memory.iter_mut().for_each(|memory| memory.files.clear());
        Some(report)
    },
    |mut report| {
        for finding in &mut report.findings {
            finding.body = text::clip(&finding.body, 200).into_owned();
            (finding.suggested_code, finding.replacement) = (None, None);
            for vote in &mut finding.votes {
                (vote.reason, vote.evidence) = (text::clip(&vote.reason, 60).into_owned(), None);
            }
        }
        Some(report)
    },
    |_| None,
];

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::report::Memory;

    fn pull(number: u64) -> PullRequestRef {
        PullRequestRef { repo: "acme/widgets".into(), number }
    }

    fn state_with(files: usize, findings: u32) -> State {
        let noise = |seed: usize| text::digest([seed.to_le_bytes()]);
        let mut report = Report::new("a".repeat(40).parse().unwrap());
        let files =
            (0..files).map(|file| (format!("src/{file}.py"), vec![noise(file), noise(file + 100_000)])).collect();
        report.memory = Some(Memory { panel: "p".into(), whole: Some("w".into()), files });
        report.findings = (1..=findings)
            .map(|id| Finding { id: FindingId(id), title: noise(id as usize), ..Finding::default() })
            .collect();
        let mut state =
            State { pull_request: Some(pull(1)), spent_usd: 1.5, paused_by: Some("ann".into()), ..State::default() };
        state.record(report);
        state
    }

    fn read(marker: &str, number: u64) -> State {
        State::from_summary(Some(marker), pull(number))
    }

    #[test]
    fn a_state_comes_back_whole_but_only_on_its_own_pull_request_and_version() {
        let state = state_with(3, 2);
        assert_eq!(read(&state.marker(), 1), state);
        assert_eq!(read(&state.marker(), 2).report, None);
        assert_eq!(read(&state.marker().replace(" v1 ", " v2 "), 1).report, None);
    }

    #[test]
    fn a_state_that_is_too_large_gives_up_its_hunks_first_and_its_report_last() {
        let many_files = read(&state_with(3_500, 2).marker(), 1).report.unwrap();
        assert_eq!((many_files.findings.len(), many_files.memory.unwrap().whole), (2, Some("w".into())));

        let marker = state_with(1, 4_000).marker();
        let many_findings = read(&marker, 1);
        assert!(marker.len() < MAX_PACKED_BYTES);
        assert_eq!(
            (many_findings.report, many_findings.spent_usd, many_findings.last_id),
            (None, 1.5, FindingId(4_000))
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_damaged_marker_is_the_same_state_or_none(at: prop::sample::Index, junk in "[ -~]?", cut: bool) {
            let state = state_with(3, 2);
            let mut marker = state.marker();
            let at = at.index(marker.len());
            marker.replace_range(at..if cut { marker.len() } else { at + 1 }, &junk);
            let found = read(&marker, 1);
            prop_assert!(found == state || (found.report.is_none() && found.paused_by.is_none()));
        }
    }
}
