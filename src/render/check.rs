//! A check run's page and its annotations.

use std::ops::RangeInclusive;

use super::{Links, MAX_BODY_BYTES, summary, wording};
use crate::change::anchor::Side;
use crate::consensus::verdict;
use crate::keyword::keywords;
use crate::report::{Finding, Report};

/// Ten requests' worth. The summary and the report hold the rest.
pub const MAX_ANNOTATIONS: usize = 500;

keywords! {
    pub enum AnnotationLevel { Failure = "failure", Warning = "warning", Notice = "notice" }
}

/// Plain text on lines of the head. SARIF results are made from these too.
#[derive(Debug, Clone)]
pub struct Annotation {
    pub path: String,
    pub lines: RangeInclusive<u32>,
    pub level: AnnotationLevel,
    /// The category of a finding, the name of a gate, or the tool that failed.
    pub rule: String,
    pub title: String,
    pub message: String,
}

pub struct CheckOutput {
    pub title: String,
    pub summary: String,
    pub annotations: Vec<Annotation>,
}

pub fn output(report: &Report, links: &Links) -> CheckOutput {
    let on_the_head = report.up_front().filter(|finding| finding.line.is_some() && finding.side == Side::Right);
    CheckOutput {
        title: wording::headline(report),
        summary: summary::render(report, &summary::Layout::standalone(Some(links), MAX_BODY_BYTES)),
        annotations: of_gates(report).chain(on_the_head.map(of_finding)).take(MAX_ANNOTATIONS).collect(),
    }
}

/// Of every finding that stands, whatever the level shows.
pub fn annotations_of_all(report: &Report) -> Vec<Annotation> {
    of_gates(report).chain(report.standing().map(of_finding)).collect()
}

fn of_finding(finding: &Finding) -> Annotation {
    let level = match finding.priority.is_serious() {
        _ if verdict::blocks(finding) => AnnotationLevel::Failure,
        true => AnnotationLevel::Warning,
        false => AnnotationLevel::Notice,
    };
    Annotation {
        path: finding.path.clone(),
        lines: finding.anchor().filter(|anchor| anchor.side == Side::Right).map_or(1..=1, |anchor| anchor.lines),
        level,
        rule: finding.category.to_string(),
        title: format!("{} {}: {}", finding.priority, finding.kind, finding.title),
        message: format!("{}\n\n{}, {}.", finding.body, finding.id, wording::attribution(finding)),
    }
}

fn of_gates(report: &Report) -> impl Iterator<Item = Annotation> {
    let items = report.gates.iter().flat_map(|gate| gate.items.iter().map(move |item| (gate, item)));
    items.filter_map(|(gate, item)| {
        Some(Annotation {
            path: item.path.clone(),
            lines: item.line?..=item.line?,
            level: if gate.gated { AnnotationLevel::Failure } else { AnnotationLevel::Warning },
            rule: gate.name.clone(),
            title: format!("The {} gate", gate.name),
            message: item.message.clone(),
        })
    })
}
