//! Finds where the seats differ, so that a person can decide.

use itertools::{Itertools, iproduct};

use crate::report::{Disagreement, Finding, Kind, Rating, Stance};

pub fn find(findings: &[Finding]) -> Vec<Disagreement> {
    let standing: Vec<&Finding> = findings.iter().filter(|finding| finding.stands()).collect();
    let within = standing.iter().filter_map(|finding| {
        let mut refutations =
            finding.votes_of(Stance::Refute).map(|vote| format!("{} refutes it: {}", vote.seat, vote.reason));
        let reason =
            Some(refutations.join(" ")).filter(|reason| !reason.is_empty()).or_else(|| clash(finding, finding))?;
        Some(Disagreement { findings: vec![finding.id], reason })
    });
    let between = (standing.iter().tuple_combinations())
        .filter(|(a, b)| a.distance(b) == Some(0))
        // A seat that raised both tells them apart, so they are two matters and not two opinions.
        .filter(|(a, b)| !a.raised_by.iter().any(|seat| b.is_by(seat)))
        .filter_map(|(a, b)| Some(Disagreement { findings: vec![a.id, b.id], reason: clash(a, b)? }));
    within.chain(between).collect()
}

fn clash(a: &Finding, b: &Finding) -> Option<String> {
    let differ = |(ours, theirs): &(&Rating, &Rating)| {
        let kinds = [ours.kind, theirs.kind];
        (ours.priority as u8).abs_diff(theirs.priority as u8) >= 2
            || (kinds.contains(&Kind::Bug) && kinds.contains(&Kind::Suggestion))
    };
    let view = |rating: &Rating| format!("{} sees a {} {}", rating.seat, rating.priority, rating.kind);
    let (ours, theirs) = iproduct!(&a.ratings, &b.ratings).find(differ)?;
    Some(format!("{} here, and {}.", view(ours), view(theirs)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::consensus::sample;
    use crate::report::Priority::*;

    #[test]
    fn two_priorities_apart_on_one_place_is_a_disagreement() {
        let reasons = |other: Finding| {
            find(&[sample("engineer", P0, 5, "a"), other]).into_iter().map(|it| it.reason).collect_vec()
        };
        assert_eq!(reasons(sample("qa", P2, 5, "b")), ["engineer sees a P0 bug here, and qa sees a P2 bug."]);
        assert!(reasons(sample("qa", P1, 5, "b")).is_empty());
        assert!(reasons(sample("qa", P3, 6, "b")).is_empty());

        let mut suggestion = sample("qa", P1, 5, "b");
        suggestion.ratings[0].kind = Kind::Suggestion;
        assert_eq!(reasons(suggestion).len(), 1);
    }
}
