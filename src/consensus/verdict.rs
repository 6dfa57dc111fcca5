//! Decides Ship, Hold or Block.

use super::disagreement;
use crate::report::{Finding, FindingStatus, GateResult, Priority, Report, Stance, Status, Verdict};

const BLOCKING_CONFIDENCE: f64 = 0.7;

pub fn blocks(finding: &Finding) -> bool {
    finding.status == FindingStatus::ConsensusReady
        && finding.priority == Priority::P0
        && finding.confidence >= BLOCKING_CONFIDENCE
}

/// Fills in all that follows from the report's findings, gates and coverage.
/// `panel_failed` says that seats were asked and none finished.
pub fn decide(report: &mut Report, panel_failed: bool) {
    report.disagreements = disagreement::find(&report.findings);
    let count = |priority: Priority| report.standing().filter(|finding| finding.priority == priority).count();
    report.counts = Priority::ALL.iter().map(|priority| (*priority, count(*priority))).collect();

    let blocked = report.gates.iter().any(GateResult::blocks) || report.findings.iter().any(blocks);
    let has_gap = panel_failed || report.gates.iter().any(GateResult::leaves_a_gap);
    let has_serious = report.standing().any(|finding| finding.priority.is_serious());
    (report.status, report.verdict) = match (blocked, has_gap) {
        // A leaked key is worth a Block even on a day when the model is down.
        (true, true) => (Status::Partial, Some(Verdict::Block)),
        (true, false) => (Status::Complete, Some(Verdict::Block)),
        (false, true) if panel_failed => (Status::Failed, None),
        (false, true) => (Status::Partial, Some(Verdict::Hold)),
        (false, false) if has_serious => (Status::Complete, Some(Verdict::Hold)),
        (false, false) => (Status::Complete, Some(Verdict::Ship)),
    };
    report.confidence = (confidence(report) * 100.0).round() / 100.0;
}

/// Decides again after the findings of a finished report have changed.
pub fn redecide(report: &mut Report) {
    // A change to its findings gives no result to a review that never reached one.
    decide(report, report.status == Status::Failed || !report.was_concluded());
}

fn confidence(report: &Report) -> f64 {
    if report.gates.iter().any(GateResult::blocks) {
        return 1.0;
    }
    let unsure = report.standing().flat_map(|finding| finding.votes_of(Stance::Unsure)).count();
    let gap = if report.status == Status::Complete { 1.0 } else { 0.8 };
    0.95 * 0.95_f64.powi(unsure as i32) * 0.85_f64.powi(report.disagreements.len() as i32) * report.coverage.share * gap
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::consensus::sample;
    use crate::report::GateOutcome;

    fn decided(findings: &[Finding], gates: &[GateResult]) -> Report {
        let mut report = Report::new("a".repeat(40).parse().unwrap());
        (report.findings, report.gates, report.coverage.share) = (findings.to_vec(), gates.to_vec(), 1.0);
        decide(&mut report, false);
        report
    }

    #[test]
    fn only_a_confirmed_confident_p0_blocks() {
        use {FindingStatus::*, Priority::*, Verdict::*};
        for (priority, status, confidence, expected) in [
            (P0, ConsensusReady, 0.7, Block),
            (P0, ConsensusReady, 0.69, Hold),
            (P0, Open, 1.0, Hold),
            (P0, Dismissed, 1.0, Ship),
            (P0, Resolved, 1.0, Ship),
            (P1, ConsensusReady, 1.0, Hold),
            (P2, ConsensusReady, 1.0, Ship),
        ] {
            let finding = Finding { status, confidence, ..sample("qa", priority, 1, "t") };
            assert_eq!(decided(&[finding], &[]).verdict, Some(expected), "{priority} {status} {confidence}");
        }
    }

    #[test]
    fn dismissing_what_blocked_a_review_that_broke_off_does_not_ship_it() {
        let passed = GateResult {
            name: "secrets".into(),
            result: GateOutcome::Pass,
            gated: true,
            note: None,
            items: Vec::new(),
        };
        let mut report =
            Report { status: Status::Partial, gates: vec![passed], ..Report::new("a".repeat(40).parse().unwrap()) };
        redecide(&mut report);
        assert_eq!((report.status, report.verdict), (Status::Failed, None));
    }

    fn any_finding() -> impl Strategy<Value = Finding> {
        (select(Priority::ALL), select(FindingStatus::ALL), 0.0..=1.0, 1..9_u32).prop_map(
            |(priority, status, confidence, line)| Finding { status, confidence, ..sample("qa", priority, line, "t") },
        )
    }

    fn any_gate() -> impl Strategy<Value = GateResult> {
        (select(GateOutcome::ALL), any::<bool>()).prop_map(|(result, gated)| GateResult {
            name: "gate".into(),
            result,
            gated,
            note: None,
            items: Vec::new(),
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn gates_only_worsen_a_verdict_and_advisory_ones_leave_it(
            findings in prop::collection::vec(any_finding(), 0..5),
            gates in prop::collection::vec(any_gate(), 0..4),
        ) {
            let (without, with) = (decided(&findings, &[]), decided(&findings, &gates));
            prop_assert!(with.verdict >= without.verdict);
            prop_assert!((0.0..=1.0).contains(&with.confidence));
            if gates.iter().all(|gate| !gate.gated || gate.result == GateOutcome::Pass) {
                prop_assert_eq!((with.verdict, with.status), (without.verdict, Status::Complete));
            } else {
                prop_assert_ne!(with.verdict, Some(Verdict::Ship));
            }
        }
    }
}
