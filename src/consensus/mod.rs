//! How the seats' findings and votes become a verdict. Plain code on plain values: no model decides here.

pub mod assign;
pub mod cluster;
pub mod disagreement;
pub mod reconcile;
pub mod signals;
pub mod similarity;
pub mod verdict;
pub mod votes;

#[cfg(test)]
pub(crate) fn sample(seat: &str, priority: crate::report::Priority, line: u32, title: &str) -> crate::report::Finding {
    use crate::report::{Finding, FindingId, Kind, Rating};
    Finding {
        id: FindingId(line),
        priority,
        path: "a.py".into(),
        line: Some(line),
        title: title.into(),
        confidence: 0.9,
        due: Some(crate::report::Due::Vote),
        raised_by: vec![seat.into()],
        ratings: vec![Rating { seat: seat.into(), priority, kind: Kind::Bug }],
        ..Finding::default()
    }
}
