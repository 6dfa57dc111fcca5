//! One finding as Markdown, and the review that carries the inline ones.

use serde::Serialize;
use serde_json::json;

use super::{Links, MAX_BODY_BYTES, markdown, wording};
use crate::change::anchor::Side;
use crate::change::extension;
use crate::report::{Finding, FindingStatus, Report};
use crate::templates;

/// A finding with every field safe to put into a template.
#[derive(Serialize)]
pub struct FindingView {
    id: String,
    label: String,
    title: String,
    place: String,
    body: String,
    fix: Option<String>,
    attribution: String,
    reason: Option<String>,
}

impl FindingView {
    pub fn new(finding: &Finding, report: &Report, links: Option<&Links>) -> Self {
        let commit = report.base.as_ref().filter(|_| finding.side == Side::Left).unwrap_or(&report.head);
        let lines = finding.anchor().map(|anchor| anchor.lines.into_inner());
        let language: String = extension(&finding.path).chars().filter(char::is_ascii_alphanumeric).take(6).collect();
        let fix = finding.replacement.as_ref().or(finding.suggested_code.as_ref());
        Self {
            id: finding.id.to_string(),
            label: format!("{} {}", finding.priority, finding.kind),
            title: markdown::inline(finding.title.trim_end_matches('.')),
            place: Links::place(links, commit, &finding.path, lines),
            body: markdown::block(&finding.body),
            fix: fix.map(|code| markdown::fenced(code, &language)),
            attribution: markdown::inline(&wording::attribution(finding)),
            reason: finding.reason.as_deref().map(markdown::inline),
        }
    }
}

/// `on_all_its_lines` is false when the comment had to be narrowed: a suggestion would then replace too little.
pub fn inline(finding: &Finding, report: &Report, on_all_its_lines: bool) -> String {
    let mut view = FindingView::new(finding, report, None);
    if let Some(lines) = finding.replacement.as_ref().filter(|_| on_all_its_lines && finding.side == Side::Right) {
        view.fix = Some(markdown::fenced(lines, "suggestion"));
    }
    templates::render("comments/inline.md", view)
}

/// `folded` holds the findings that GitHub would not take as inline comments.
pub fn review_body(report: &Report, folded: &[&Finding], links: &Links) -> String {
    let render = |shown: usize| {
        let views: Vec<FindingView> =
            folded.iter().take(shown).map(|finding| FindingView::new(finding, report, Some(links))).collect();
        let (headline, explanation) =
            (markdown::inline(&wording::headline(report)), markdown::inline(&wording::explanation(report)));
        let more = folded.len().saturating_sub(shown);
        templates::render(
            "comments/review.md",
            json!({ "headline": headline, "explanation": explanation, "findings": views, "more": more }),
        )
    };
    super::as_many_as_fit(folded.len(), MAX_BODY_BYTES, render)
}

/// The note above a comment whose finding no longer stands.
pub fn outcome(finding: &Finding) -> String {
    let reason = finding.reason.as_deref().map(markdown::inline).unwrap_or_default();
    format!("> {} {reason}", if finding.status == FindingStatus::Resolved { "✅" } else { "☑️" })
}
