//! Makes one finding of those that are on nearby code and clearly say the same thing.

use std::cmp::Ordering;

use itertools::Itertools;

use super::similarity::Terms;
use crate::report::Finding;

const NEARBY_LINES: u32 = 5;
/// Set for precision: a false merge would fake agreement, and voters can join what stays apart.
const SAME_FAULT: f64 = 0.33;

/// The merged findings, most severe first. They have no ids yet.
pub fn merge(mut raised: Vec<Finding>) -> Vec<Finding> {
    raised.sort_by(by_weight);
    let twins = twins(&raised);
    let mut merged = raised.into_iter().map(Some).collect_vec();
    for pair in twins {
        let Ok([Some(kept), other]) = merged.get_disjoint_mut(pair) else { continue };
        // A seat that raises two findings means two things, unless it repeats itself exactly.
        let is_one = |other: &mut Finding| is_repeat(kept, other) || !other.raised_by.iter().any(|it| kept.is_by(it));
        if let Some(other) = other.take_if(is_one) {
            absorb(kept, other);
        }
    }
    merged.into_iter().flatten().collect()
}

/// The pairs that say the same, the most alike first: two faults on one line can resemble each other too.
fn twins(findings: &[Finding]) -> Vec<[usize; 2]> {
    let wordings = findings.iter().map(Wording::of).collect_vec();
    let near = (0..findings.len()).tuple_combinations().filter(|&(a, b)| are_near(&findings[a], &findings[b]));
    let alike = near.filter_map(|(a, b)| {
        let likeness = if is_repeat(&findings[a], &findings[b]) { 1.0 } else { wordings[a].likeness(&wordings[b])? };
        Some((likeness, [a, b]))
    });
    alike.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, pair)| pair).collect()
}

pub struct Wording {
    title: Terms,
    whole: Terms,
}

impl Wording {
    pub fn of(finding: &Finding) -> Self {
        Self { title: Terms::of(&finding.title), whole: Terms::of(&format!("{} {}", finding.title, finding.body)) }
    }

    pub fn says_the_same(&self, other: &Self) -> bool {
        self.likeness(other).is_some()
    }

    /// Only of two that say the same. Faults in one function share its vocabulary, so the titles must meet too.
    fn likeness(&self, other: &Self) -> Option<f64> {
        Some(self.whole.cosine(&other.whole)).filter(|it| *it >= SAME_FAULT && self.title.overlap(&other.title))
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
    fn two_like_faults_on_one_line_each_find_their_own_twin() {
        let (empty, negative) = ("An empty page size divides by zero", "A negative page size divides wrongly");
        let raised = vec![
            sample("engineer", P1, 10, empty),
            sample("engineer", P2, 10, negative),
            sample("qa", P1, 11, "Negative page size divides wrongly, too"),
            sample("qa", P2, 11, "Empty page size divides by zero, too"),
        ];
        let merged = merge(raised).into_iter().map(|it| (it.title, it.raised_by.join("+"))).collect_vec();
        let expected = [(empty, "engineer+qa"), ("Negative page size divides wrongly, too", "qa+engineer")];
        assert_eq!(merged, expected.map(|(title, authors)| (title.to_owned(), authors.to_owned())));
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
