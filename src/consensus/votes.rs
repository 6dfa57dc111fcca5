//! Counts the votes: joins what the voters call one fault, and gives each finding its status.

use std::collections::HashMap;

use itertools::Itertools;

use super::cluster::{absorb, by_weight};
use crate::report::{Due, Finding, FindingId, FindingStatus, Stance, Vote};

/// One seat's answer about one finding that it was asked to examine.
#[derive(Debug, Clone)]
pub struct Ballot {
    pub finding: FindingId,
    pub vote: Vote,
    pub same_as: Option<FindingId>,
    /// The seat could not be heard, so its vote is still owed.
    pub failed: bool,
}

/// Settles the findings that are due. Earlier findings, those up to `carried_up_to`, keep their ids in a join.
pub fn tally(mut findings: Vec<Finding>, ballots: Vec<Ballot>, carried_up_to: FindingId) -> Vec<Finding> {
    let mut by_finding = ballots.into_iter().into_group_map_by(|ballot| ballot.finding);
    let mut joins = Vec::new();
    let mut still_due = Vec::new();
    for finding in findings.iter_mut().filter(|finding| finding.due.is_some()) {
        let mut ballots = by_finding.remove(&finding.id).unwrap_or_default();
        ballots.retain(|ballot| !finding.is_by(&ballot.vote.seat));
        joins.extend(ballots.iter().filter_map(|ballot| Some((finding.id, ballot.same_as?))));
        still_due.extend(ballots.iter().any(|ballot| ballot.failed).then_some(finding.id));
        let votes = ballots.into_iter().map(|ballot| counted(ballot.vote)).collect_vec();
        match finding.due {
            Some(Due::Recheck) => recheck(finding, votes),
            _ => finding.votes = votes,
        }
    }
    join(&mut findings, joins, carried_up_to);
    for finding in &mut findings {
        if finding.due == Some(Due::Vote) {
            settle(finding);
        }
        finding.due = finding.due.filter(|_| finding.stands() && still_due.contains(&finding.id));
    }
    findings
}

fn counted(vote: Vote) -> Vote {
    let is_bare_refutation = vote.vote == Stance::Refute && vote.evidence.is_none();
    if is_bare_refutation { Vote { vote: Stance::Unsure, ..vote } } else { vote }
}

/// A finding is fixed when a seat shows it in the new code and none objects. Doubt leaves it as it was.
fn recheck(finding: &mut Finding, votes: Vec<Vote>) {
    let refutation = votes.iter().find(|vote| vote.vote == Stance::Refute);
    let is_confirmed = votes.iter().any(|vote| vote.vote == Stance::Confirm);
    if is_confirmed {
        finding.votes = votes;
        settle(finding);
    } else if let Some(refutation) = refutation {
        finding.status = FindingStatus::Resolved;
        // A seat often begins with the very word.
        let why = refutation.reason.trim_start_matches("Fixed:").trim_start_matches("Fixed.").trim_start();
        finding.reason = Some(format!("Fixed, says {}: {why}", refutation.seat));
    }
}

fn join(findings: &mut Vec<Finding>, pairs: Vec<(FindingId, FindingId)>, carried_up_to: FindingId) {
    let mut joined_into: HashMap<FindingId, FindingId> = HashMap::new();
    for (a, b) in pairs {
        let position = |id: FindingId| {
            let survivor = std::iter::successors(Some(id), |id| joined_into.get(id).copied()).last();
            findings.iter().position(|finding| Some(finding.id) == survivor)
        };
        let Some((a, b)) = position(a).zip(position(b)).filter(|(a, b)| a != b) else { continue };
        let (kept, gone) = match (findings[a].id <= carried_up_to, findings[b].id <= carried_up_to) {
            (true, true) => continue,
            (true, false) => (a, b),
            (false, true) => (b, a),
            (false, false) if by_weight(&findings[a], &findings[b]).is_le() => (a, b),
            (false, false) => (b, a),
        };
        // Only a person's word lets an earlier finding swallow one that would weigh more.
        let earlier = &findings[kept];
        if earlier.settled_by.is_none() && (!earlier.stands() || findings[gone].priority < earlier.priority) {
            continue;
        }
        joined_into.insert(findings[gone].id, findings[kept].id);
        let other = findings[gone].clone();
        absorb(&mut findings[kept], other);
        if findings[kept].stands() {
            findings[kept].due = Some(Due::Vote);
        }
        findings.remove(gone);
    }
}

fn settle(finding: &mut Finding) {
    // A join can make a voter one of the authors.
    let authors = &finding.raised_by;
    finding.votes.retain(|vote| !authors.contains(&vote.seat));
    finding.confirmed_by = finding.votes_of(Stance::Confirm).map(|vote| vote.seat.clone()).collect();

    let has_a_peer = finding.raised_by.len() > 1 || !finding.confirmed_by.is_empty();
    let refutations = finding.votes_of(Stance::Refute).count();
    finding.status = match (has_a_peer, refutations) {
        (true, 0) => FindingStatus::ConsensusReady,
        (false, 1..) if refutations == finding.votes.len() => FindingStatus::Dismissed,
        _ => FindingStatus::Open,
    };
    if finding.status == FindingStatus::Dismissed {
        finding.reason = Some(finding.votes.iter().map(|vote| format!("{}: {}", vote.seat, vote.reason)).join(" "));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::consensus::sample;
    use crate::report::{Evidence, Priority};
    use {FindingStatus::*, Stance::*};

    fn ballot(seat: &str, id: u32, vote: Stance) -> Ballot {
        let evidence = Some(Evidence { path: "a.py".into(), quote: "guard()".into() });
        Ballot {
            finding: FindingId(id),
            vote: Vote { seat: seat.into(), vote, reason: "why".into(), evidence },
            same_as: None,
            failed: false,
        }
    }

    fn status(ballots: Vec<Ballot>) -> FindingStatus {
        tally(vec![sample("engineer", Priority::P1, 1, "t")], ballots, FindingId(0))[0].status
    }

    #[test]
    fn statuses_follow_the_table() {
        for (qa, architect, expected) in [
            (Confirm, Confirm, ConsensusReady),
            (Confirm, Unsure, ConsensusReady),
            (Confirm, Refute, Open),
            (Refute, Refute, Dismissed),
            (Refute, Unsure, Open),
            (Unsure, Unsure, Open),
        ] {
            assert_eq!(
                status(vec![ballot("qa", 1, qa), ballot("architect", 1, architect)]),
                expected,
                "{qa} {architect}"
            );
        }
    }

    #[test]
    fn a_vote_on_ones_own_finding_and_a_bare_refutation_do_not_count() {
        assert_eq!(status(vec![ballot("engineer", 1, Confirm)]), Open);
        let mut bare = ballot("qa", 1, Refute);
        bare.vote.evidence = None;
        assert_eq!(status(vec![bare, ballot("architect", 1, Confirm)]), ConsensusReady);
    }

    #[test]
    fn a_recheck_resolves_on_an_unopposed_refutation_and_otherwise_leaves_the_finding_standing() {
        let rechecked = |qa, architect| {
            let earlier =
                Finding { status: ConsensusReady, due: Some(Due::Recheck), ..sample("engineer", Priority::P0, 1, "t") };
            tally(vec![earlier], vec![ballot("qa", 1, qa), ballot("architect", 1, architect)], FindingId(1))[0].status
        };
        assert_eq!(rechecked(Refute, Unsure), Resolved);
        assert_eq!(rechecked(Refute, Confirm), Open);
        assert_eq!(rechecked(Unsure, Unsure), ConsensusReady);
    }

    #[test]
    fn the_reason_for_a_fix_says_so_once() {
        let earlier = Finding { due: Some(Due::Recheck), ..sample("engineer", Priority::P1, 1, "t") };
        let mut fixed = ballot("qa", 1, Refute);
        fixed.vote.reason = "Fixed: it has a guard.".into();
        assert_eq!(
            tally(vec![earlier], vec![fixed], FindingId(1))[0].reason.as_deref(),
            Some("Fixed, says qa: it has a guard.")
        );
    }

    #[test]
    fn a_failed_voter_leaves_the_finding_due() {
        let ballots = vec![Ballot { failed: true, ..ballot("qa", 1, Unsure) }];
        assert_eq!(
            tally(vec![sample("engineer", Priority::P0, 1, "t")], ballots, FindingId(0))[0].due,
            Some(Due::Vote)
        );
    }

    #[test]
    fn voters_join_findings_even_when_they_point_at_each_other() {
        let findings = vec![sample("engineer", Priority::P2, 1, "a"), sample("qa", Priority::P1, 2, "b")];
        let same = |seat, id, other| Ballot { same_as: Some(FindingId(other)), ..ballot(seat, id, Confirm) };
        let joined =
            tally(findings, vec![same("qa", 1, 2), same("engineer", 2, 1), same("architect", 2, 77)], FindingId(0));
        assert_eq!(joined.len(), 1);
        assert_eq!((joined[0].priority, joined[0].raised_by.join("+")), (Priority::P1, "qa+engineer".into()));
        assert_eq!(joined[0].confirmed_by, ["architect"]);
    }
}
