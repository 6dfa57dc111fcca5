//! Chooses who cross-examines a finding.

use std::collections::BTreeSet;

use super::cluster::are_near;
use crate::globs::Globs;
use crate::report::{Due, Finding, Priority};
use crate::settings::LEAD;

/// A seat that finished its own reading, and so can be asked to vote.
pub struct Examiner<'a> {
    pub name: &'a str,
    pub vendor: &'a str,
    /// Empty for a seat that judges any file.
    pub paths: &'a Globs,
}

/// For each finding, in order, the seats that examine it: none, unless it is due.
pub fn assign<'a>(findings: &[Finding], seats: &[Examiner<'a>]) -> Vec<Vec<&'a str>> {
    let mut already_voting = BTreeSet::new();
    let mut examiners_of = |finding: &Finding| {
        let is_recheck = finding.due == Some(Due::Recheck);
        let wanted = match finding.priority {
            _ if finding.due.is_none() => return Vec::new(),
            Priority::P0 | Priority::P1 => 2,
            Priority::P2 => 1,
            Priority::P3 => usize::from(is_recheck),
        };
        let mut peers: Vec<&Examiner> = (seats.iter())
            .filter(|seat| !finding.is_by(seat.name) && (seat.paths.is_empty() || seat.paths.matches(&finding.path)))
            .collect();
        peers.sort_by_cached_key(|peer| {
            let shares_a_vendor = seats.iter().any(|seat| finding.is_by(seat.name) && seat.vendor == peer.vendor);
            // A third party sees both of two neighbouring findings, and can tell that they are one.
            let raised_a_neighbour = findings.iter().any(|other| other.is_by(peer.name) && are_near(finding, other));
            // Each further voter is a further conversation to pay for.
            (shares_a_vendor, raised_a_neighbour, !already_voting.contains(peer.name))
        });
        let chosen: Vec<&str> = peers.iter().take(wanted).map(|peer| peer.name).collect();
        already_voting.extend(chosen.iter().copied());
        if chosen.is_empty() && (finding.priority.is_serious() || is_recheck) { vec![LEAD] } else { chosen }
    };
    findings.iter().map(&mut examiners_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::consensus::sample;
    use crate::report::Priority::*;

    fn examiners(priority: Priority, panel: &[(&'static str, &'static str)]) -> Vec<String> {
        let paths = Globs::default();
        let seats: Vec<_> = panel.iter().map(|&(name, vendor)| Examiner { name, vendor, paths: &paths }).collect();
        assign(&[sample("engineer", priority, 1, "t")], &seats)[0].iter().map(|name| name.to_string()).collect()
    }

    #[test]
    fn the_priority_sets_the_number_and_another_vendor_goes_first() {
        let panel = [("engineer", "a"), ("qa", "a"), ("architect", "a"), ("security", "b")];
        assert_eq!(examiners(P0, &panel), ["security", "qa"]);
        assert_eq!(examiners(P2, &panel), ["security"]);
        assert!(examiners(P3, &panel).is_empty());
        assert_eq!(examiners(P1, &panel[..2]), ["qa"]);
    }

    #[test]
    fn the_lead_examines_only_serious_findings_of_a_panel_of_one() {
        assert_eq!(examiners(P1, &[("engineer", "a")]), ["lead"]);
        assert!(examiners(P2, &[("engineer", "a")]).is_empty());
    }
}
