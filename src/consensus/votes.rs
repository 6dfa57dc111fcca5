//! Counts the votes: joins what the voters call one fault, and gives each finding its status.

use std::collections::HashMap;

use itertools::Itertools;

use super::cluster::{absorb, by_weight};
use crate::report::{Finding, FindingId, FindingStatus, Stance, Vote};

/// One seat's answer about one finding that it was asked to examine.
#[derive(Debug, Clone)]
pub struct Ballot {
    pub finding: FindingId,
    pub vote: Vote,
    pub same_as: Option<FindingId>,
}

pub fn tally(mut findings: Vec<Finding>, ballots: Vec<Ballot>) -> Vec<Finding> {
    let mut joins = Vec::new();
    for Ballot { finding: id, mut vote, same_as } in ballots {
        let Some(finding) = findings.iter_mut().find(|finding| finding.id == id && !finding.is_by(&vote.seat)) else {
            continue;
        };
        if vote.vote == Stance::Refute && vote.evidence.is_none() {
            vote.vote = Stance::Unsure;
        }
        finding.votes.push(vote);
        joins.extend(same_as.map(|other| (id, other)));
    }
    join(&mut findings, joins);
    findings.iter_mut().for_each(settle);
    findings
}

fn join(findings: &mut Vec<Finding>, pairs: Vec<(FindingId, FindingId)>) {
    let mut joined_into: HashMap<FindingId, FindingId> = HashMap::new();
    for (a, b) in pairs {
        let position = |id: FindingId| {
            let survivor = std::iter::successors(Some(id), |id| joined_into.get(id).copied()).last();
            findings.iter().position(|finding| Some(finding.id) == survivor)
        };
        let Some((a, b)) = position(a).zip(position(b)).filter(|(a, b)| a != b) else { continue };
        let (kept, gone) = if by_weight(&findings[a], &findings[b]).is_le() { (a, b) } else { (b, a) };
        joined_into.insert(findings[gone].id, findings[kept].id);
        let other = findings[gone].clone();
        absorb(&mut findings[kept], other);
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
        }
    }

    fn status(ballots: Vec<Ballot>) -> FindingStatus {
        tally(vec![sample("engineer", Priority::P1, 1, "t")], ballots)[0].status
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
    fn voters_join_findings_even_when_they_point_at_each_other() {
        let findings = vec![sample("engineer", Priority::P2, 1, "a"), sample("qa", Priority::P1, 2, "b")];
        let same = |seat, id, other| Ballot { same_as: Some(FindingId(other)), ..ballot(seat, id, Confirm) };
        let joined = tally(findings, vec![same("qa", 1, 2), same("engineer", 2, 1), same("architect", 2, 77)]);
        assert_eq!(joined.len(), 1);
        assert_eq!((joined[0].priority, joined[0].raised_by.join("+")), (Priority::P1, "qa+engineer".into()));
        assert_eq!(joined[0].confirmed_by, ["architect"]);
    }
}
