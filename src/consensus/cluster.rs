//! Makes one finding of those that are on nearby code and clearly say the same thing.

use std::cmp::Ordering;

use super::similarity::Terms;
use crate::report::Finding;

const NEARBY_LINES: u32 = 5;

/// The merged findings, most severe first. They have no ids yet.
pub fn merge(mut raised: Vec<Finding>) -> Vec<Finding> {
    raised.sort_by(by_weight);
    let mut merged: Vec<(Finding, Wording)> = Vec::new();
    for finding in raised {
        let wording = Wording::of(&finding);
        let twin = merged.iter_mut().find(|(kept, kept_wording)| {
            // A seat that raises two findings means two things, unless it repeats itself exactly.
            if finding.raised_by.iter().any(|seat| kept.is_by(seat)) {
                is_repeat(kept, &finding)
            } else {
                are_near(kept, &finding) && kept_wording.says_the_same(&wording)
            }
        });
        match twin {
            Some((kept, _)) => absorb(kept, finding),
            None => merged.push((finding, wording)),
        }
    }
    merged.into_iter().map(|(finding, _)| finding).collect()
}

pub struct Wording {
    title: Terms,
    whole: Terms,
}

impl Wording {
    pub fn of(finding: &Finding) -> Self {
        Self { title: Terms::of(&finding.title), whole: Terms::of(&format!("{} {}", finding.title, finding.body)) }
    }

    /// Two faults in one function share its vocabulary, so their bodies alone prove too little.
    pub fn says_the_same(&self, other: &Self) -> bool {
        self.whole.say_the_same(&other.whole) && self.title.overlap(&other.title)
    }
}

pub fn is_repeat(a: &Finding, b: &Finding) -> bool {
    (&a.path, a.line, &a.title) == (&b.path, b.line, &b.title)
}

pub fn are_near(a: &Finding, b: &Finding) -> bool {
    let both_unanchored = a.path == b.path && a.line.is_none() && b.line.is_none();
    both_unanchored || a.distance(b).is_some_and(|lines| lines <= NEARBY_LINES)
}

/// The finding whose words should speak for a group comes first.
pub fn by_weight(a: &Finding, b: &Finding) -> Ordering {
    (a.priority.cmp(&b.priority))
        .then(a.line.is_none().cmp(&b.line.is_none()))
        .then(b.confidence.total_cmp(&a.confidence))
        .then_with(|| (&a.path, a.line).cmp(&(&b.path, b.line)))
}

/// Gives `kept` the authors of `other`, and the votes on it from seats that have none on `kept`.
pub fn absorb(kept: &mut Finding, other: Finding) {
    if kept.suggested_code.is_none() && kept.anchor() == other.anchor() && kept.path == other.path {
        kept.suggested_code = other.suggested_code;
        kept.replacement = other.replacement;
    }
    for rating in other.ratings {
        if !kept.is_by(&rating.seat) {
            kept.raised_by.push(rating.seat.clone());
            kept.ratings.push(rating);
        }
    }
    for vote in other.votes {
        if kept.votes.iter().all(|known| known.seat != vote.seat) {
            kept.votes.push(vote);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::consensus::sample;
    use crate::report::Priority::*;

    fn authors(raised: Vec<Finding>) -> Vec<String> {
        merge(raised).iter().map(|it| format!("{} {}", it.priority, it.raised_by.join("+"))).collect()
    }

    #[test]
    fn the_same_fault_on_nearby_lines_becomes_one_finding_at_the_higher_priority() {
        let raised = vec![
            sample("engineer", P2, 10, "Division by zero when the list is empty"),
            sample("qa", P1, 11, "An empty list divides by zero"),
        ];
        assert_eq!(authors(raised), ["P1 qa+engineer"]);
    }

    #[test]
    fn other_faults_other_places_and_one_seats_findings_stay_apart() {
        let raised = vec![
            sample("engineer", P1, 10, "Division by zero when the list is empty"),
            sample("engineer", P1, 12, "Division by zero when the list is empty"),
            sample("qa", P1, 10, "The file handle is never closed"),
            sample("architect", P1, 90, "Division by zero when the list is empty"),
        ];
        assert_eq!(authors(raised), ["P1 engineer", "P1 qa", "P1 engineer", "P1 architect"]);
    }
}
