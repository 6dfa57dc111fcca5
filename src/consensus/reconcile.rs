//! Relates a run's findings to those of earlier runs, so that each fault keeps one id and is said once.

use super::cluster::{Wording, are_near};
use crate::change::quote::squeeze;
use crate::report::{Due, Finding, FindingId, Report};

/// Whether a finding says again what an earlier one said, wherever the code has moved meanwhile.
pub fn is_same_fault(earlier: &Finding, now: &Finding) -> bool {
    let same_code = squeeze(&earlier.original_code) == squeeze(&now.original_code);
    let same_place = earlier.path == now.path && (same_code || earlier.line.is_none() || are_near(earlier, now));
    same_place && (earlier.title == now.title || Wording::of(earlier).says_the_same(&Wording::of(now)))
}

/// The position of the one among `earlier` that `now` repeats. Equal words and code beat a likeness.
fn position_of_twin(earlier: &[Finding], taken: &[FindingId], now: &Finding) -> Option<usize> {
    let twins = earlier.iter().enumerate().filter(|(_, it)| !taken.contains(&it.id) && is_same_fault(it, now));
    twins
        .min_by_key(|(_, it)| (it.title != now.title, it.distance(now).unwrap_or(u32::MAX)))
        .map(|(position, _)| position)
}

/// The earlier findings, with those that were just `raised` in their places or after them.
pub fn add_raised(mut findings: Vec<Finding>, raised: Vec<Finding>, mut last_id: FindingId) -> Vec<Finding> {
    let mut taken = Vec::new();
    for now in raised {
        let now = Finding { due: Some(Due::Vote), ..now };
        let Some(position) = position_of_twin(&findings, &taken, &now) else {
            last_id.0 += 1;
            taken.push(last_id);
            findings.push(Finding { id: last_id, ..now });
            continue;
        };
        let earlier = &mut findings[position];
        taken.push(earlier.id);
        if earlier.settled_by.is_some() {
            continue;
        }
        if !earlier.stands() || now.priority < earlier.priority {
            *earlier = Finding { id: earlier.id, ..now };
        } else if earlier.line.is_none() {
            earlier.set_anchor(now.anchor());
            (earlier.original_code, earlier.suggested_code, earlier.replacement) =
                (now.original_code, now.suggested_code, now.replacement);
        }
    }
    findings
}

/// Gives this run's new findings, those above `known_up_to`, the ids under which others have posted
/// them meanwhile, and the rest ids above `last_id`.
pub fn renumber(findings: &mut [Finding], posted: &[Finding], known_up_to: FindingId, mut last_id: FindingId) {
    let mut taken: Vec<FindingId> = findings.iter().map(|it| it.id).filter(|id| *id <= known_up_to).collect();
    for finding in findings.iter_mut().filter(|finding| finding.id > known_up_to) {
        finding.id =
            position_of_twin(posted, &taken, finding).map(|position| posted[position].id).unwrap_or_else(|| {
                last_id.0 += 1;
                last_id
            });
        taken.push(finding.id);
    }
}

/// Takes over what the report's run may not have known: people's decisions on the `posted` findings,
/// and all of an earlier result for the same head.
pub fn catch_up(report: &mut Report, posted: &[Finding], same_head: Option<&Report>) {
    for theirs in posted {
        let still_counts =
            same_head.is_some_and(|stored| stored.findings.contains(theirs)) && report.not_reviewed.is_none();
        match (report.findings.iter_mut().find(|ours| ours.id == theirs.id), &theirs.settled_by) {
            (Some(ours), Some(person)) => ours.dismiss(person, theirs.reason.clone().unwrap_or_default()),
            (None, settled_by) if settled_by.is_some() || still_counts => report.findings.push(theirs.clone()),
            _ => {}
        }
    }
    // On a new base the same head is another change than the one that was overridden.
    let same_change =
        same_head.filter(|stored| stored.base.as_ref().zip(report.base.as_ref()).is_none_or(|(was, is)| was == is));
    report.overridden = report.overridden.take().or(same_change.and_then(|stored| stored.overridden.clone()));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::consensus::sample;
    use crate::report::FindingStatus;
    use crate::report::Priority::*;

    fn outline(findings: &[Finding]) -> Vec<String> {
        findings.iter().map(|it| format!("{} {} {} {:?}", it.id, it.priority, it.status, it.due)).collect()
    }

    fn earlier(status: FindingStatus) -> Finding {
        Finding { id: FindingId(4), status, due: None, ..sample("qa", P1, 10, "An empty list divides by zero") }
    }

    #[test]
    fn a_repeat_in_other_words_is_dropped_and_a_new_fault_gets_the_next_id() {
        let raised = vec![
            sample("engineer", P1, 11, "Division by zero when the list is empty"),
            sample("qa", P2, 11, "The handle leaks"),
        ];
        let all = add_raised(vec![earlier(FindingStatus::ConsensusReady)], raised, FindingId(7));
        assert_eq!(outline(&all), ["F4 P1 consensus-ready None", "F8 P2 open Some(Vote)"]);
    }

    #[test]
    fn a_fault_that_comes_back_is_examined_again_unless_a_person_settled_it() {
        let again = || vec![sample("engineer", P0, 10, "An empty list divides by zero")];
        assert_eq!(
            outline(&add_raised(vec![earlier(FindingStatus::Resolved)], again(), FindingId(4))),
            ["F4 P0 open Some(Vote)"]
        );
        let settled = Finding { settled_by: Some("ann".into()), ..earlier(FindingStatus::Dismissed) };
        assert_eq!(outline(&add_raised(vec![settled], again(), FindingId(4))), ["F4 P1 dismissed None"]);
    }
}
