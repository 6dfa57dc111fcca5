//! The whole review as Markdown: the summary comment, the check run's page and the step summary.

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::comment::FindingView;
use super::{Links, gate, markdown, wording};
use crate::report::{Finding, FindingId, GateOutcome, GateResult, LeftOut, Report};
use crate::{templates, text};

pub struct Layout<'a> {
    pub links: Option<&'a Links>,
    /// The findings that have a thread of their own, and so get only a line here.
    pub in_threads: &'a [FindingId],
    pub max_bytes: usize,
}

impl<'a> Layout<'a> {
    /// For a place with no inline comments beside it.
    pub fn standalone(links: Option<&'a Links>, max_bytes: usize) -> Self {
        Self { links, in_threads: &[], max_bytes }
    }
}

/// How much of each list is shown: this many items, and this many of them with their text.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    pub items: usize,
    pub in_full: usize,
}

const DETAIL: [Detail; 6] = [
    Detail { items: usize::MAX, in_full: usize::MAX },
    Detail { items: 200, in_full: 60 },
    Detail { items: 100, in_full: 15 },
    Detail { items: 30, in_full: 3 },
    Detail { items: 8, in_full: 0 },
    Detail { items: 0, in_full: 0 },
];

#[derive(Serialize)]
pub(super) struct List<T> {
    items: Vec<T>,
    in_full: usize,
    more: usize,
    total: usize,
}

impl Detail {
    pub fn list<'a, T: 'a, V>(self, all: impl IntoIterator<Item = &'a T>, view: impl Fn(&T) -> V) -> List<V> {
        let all = all.into_iter().collect_vec();
        let items = all.iter().take(self.items).map(|item| view(item)).collect_vec();
        List { in_full: self.in_full.min(items.len()), more: all.len() - items.len(), total: all.len(), items }
    }
}

/// With as much detail as fits.
pub fn render(report: &Report, layout: &Layout<'_>) -> String {
    let mut attempts =
        DETAIL.iter().map(|detail| templates::render("comments/summary.md", view(report, layout, *detail)));
    attempts
        .find(|summary| summary.len() <= layout.max_bytes)
        .unwrap_or_else(|| markdown::inline(&wording::headline(report)))
}

fn view(report: &Report, layout: &Layout<'_>, detail: Detail) -> Value {
    let headline = report.headline_findings();
    let in_thread = |finding: &Finding| layout.in_threads.contains(&finding.id);
    let is_prominent =
        |finding: &Finding| finding.priority.is_serious() || headline.iter().any(|it| it.id == finding.id);
    let findings = |wanted: &dyn Fn(&Finding) -> bool| {
        let chosen = report
            .findings
            .iter()
            .filter(|finding| !finding.withheld && wanted(finding))
            .sorted_by_key(|finding| finding.priority);
        detail.list(chosen, |finding| FindingView::new(finding, report, layout.links))
    };
    let is_shown = |id: &FindingId| report.findings.iter().any(|finding| finding.id == *id && !finding.withheld);
    let left_out = |file: &LeftOut| format!("{}: {}", markdown::code(&file.path), markdown::inline(&file.reason));
    let (passed, failed): (Vec<&GateResult>, Vec<_>) =
        report.gates.iter().partition(|gate| gate.result == GateOutcome::Pass);
    let sentence = |text: &String| markdown::inline(&text::clip(text, 1_000));
    json!({
        "verdict": if report.overridden.is_some() { json!("overridden") } else { json!(report.verdict) },
        "headline": markdown::inline(&wording::headline(report)),
        "explanation": markdown::inline(&wording::explanation(report)),
        "problems": detail.list(&report.problems, sentence),
        "notices": detail.list(&report.notices, sentence),
        "in_threads": findings(&|finding| finding.stands() && in_thread(finding)),
        "prominent": findings(&|finding| finding.stands() && !in_thread(finding) && is_prominent(finding)),
        "minor": findings(&|finding| finding.stands() && !in_thread(finding) && !is_prominent(finding)),
        "settled": findings(&|finding| !finding.stands()),
        "disagreements": detail.list(report.disagreements.iter().filter(|it| it.findings.iter().all(is_shown)), |disagreement| {
            // A disputed finding may be folded away, and then its id alone tells the reader nothing.
            let about = report.findings.iter().find(|finding| disagreement.findings.contains(&finding.id));
            json!({
                "ids": disagreement.findings.iter().join(" and "),
                "title": about.map(|finding| markdown::inline(finding.title.trim_end_matches('.'))),
                "reason": sentence(&disagreement.reason),
            })
        }),
        "walkthrough": report.walkthrough.as_deref().map(markdown::block),
        "passed_gates": markdown::inline(&passed.iter().map(|gate| &gate.name).join(", ")),
        "failed_gates": failed.iter().map(|gate| gate::view(gate, report, layout.links, detail)).collect_vec(),
        "coverage": wording::coverage(report),
        "missed": detail.list(&report.coverage.missed, left_out),
        "ignored": detail.list(&report.coverage.ignored, left_out),
        "footnotes": markdown::inline(&wording::footnotes(report).join(" · ")),
    })
}
