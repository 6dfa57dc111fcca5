//! A review as text. Each finding starts with `path:line:`, which an editor can open.

use console::{Style, style};
use itertools::Itertools;

use super::plain::inert;
use super::{gate, wording};
use crate::report::{Finding, GateOutcome, LeftOut, Priority, Report, Status, Verdict};
use crate::text;

const WIDTH: usize = 96;
const MAX_LISTED_FILES: usize = 10;

pub fn review(report: &Report) -> String {
    let (up_front, minor): (Vec<_>, Vec<_>) =
        report.standing().partition(|finding| finding.is_up_front(report.presentation.level));
    let settled = report.findings.iter().filter(|finding| !finding.stands());
    let disagreements =
        report.disagreements.iter().map(|it| wrapped(&format!("{}: {}", it.findings.iter().join(" and "), it.reason)));
    let failed_gates = report.gates.iter().filter(|gate| gate.result != GateOutcome::Pass);

    let mut blocks = vec![section("Walkthrough", report.walkthrough.iter().map(|text| wrapped(text)))];
    blocks.extend(up_front.into_iter().sorted_by_key(|finding| finding.priority).map(in_full));
    blocks.extend([
        section("Disagreements", disagreements),
        section("Minor findings", minor.into_iter().map(in_brief)),
        section("No longer standing", settled.map(in_brief)),
    ]);
    blocks.extend(failed_gates.map(gate::text));
    blocks.extend([
        section("Missed", files(&report.coverage.missed)),
        section("Set aside", files(&report.coverage.ignored)),
        section("Notes", report.notices.iter().map(|notice| wrapped(notice))),
        // The verdict comes last, where the eye is when the command ends.
        verdict(report),
    ]);
    blocks.into_iter().filter(|block| !block.is_empty()).join("\n\n")
}

pub(super) fn section(heading: &str, lines: impl IntoIterator<Item = String>) -> String {
    match lines.into_iter().join("\n") {
        body if body.is_empty() => body,
        body => format!("{}\n{body}", style(heading).bold()),
    }
}

/// Indented under a heading.
pub(super) fn wrapped(prose: &str) -> String {
    let options = textwrap::Options::new(WIDTH).initial_indent("  ").subsequent_indent("  ").break_words(false);
    inert(&textwrap::fill(prose, options.word_splitter(textwrap::WordSplitter::NoHyphenation)))
}

fn in_full(finding: &Finding) -> String {
    let colour = match finding.priority {
        Priority::P0 => Style::new().red(),
        Priority::P1 => Style::new().yellow(),
        _ => Style::new().cyan(),
    };
    let label = colour.bold().apply_to(format!("{} {}", finding.priority, finding.kind));
    let mut lines = vec![
        format!("{}: {label}: {}", line(&finding.place()), style(line(&finding.title)).bold()),
        wrapped(&finding.body),
    ];
    if let Some(fix) = finding.replacement.as_ref().or(finding.suggested_code.as_ref()) {
        lines.extend(finding.original_code.lines().map(|old| style(inert(&format!("  - {old}"))).red().to_string()));
        lines.extend(fix.lines().map(|new| style(inert(&format!("  + {new}"))).green().to_string()));
    }
    lines.push(style(wrapped(&format!("{}, {}", finding.id, wording::attribution(finding)))).dim().to_string());
    lines.join("\n")
}

pub fn one_liner(finding: &Finding) -> String {
    line(&format!("{}: {} {}: {} ({})", finding.place(), finding.priority, finding.kind, finding.title, finding.id))
}

fn in_brief(finding: &Finding) -> String {
    let reason = finding.reason.iter().map(|reason| format!("\n{}", style(wrapped(reason)).dim())).join("");
    format!("  {}{reason}", one_liner(finding))
}

pub(super) fn line(untrusted: &str) -> String {
    inert(&untrusted.replace('\n', " "))
}

fn files(left_out: &[LeftOut]) -> Vec<String> {
    let listed = left_out.iter().take(MAX_LISTED_FILES).map(|file| line(&format!("  {}: {}", file.path, file.reason)));
    let rest = left_out.len().saturating_sub(MAX_LISTED_FILES);
    listed
        .chain((rest > 0).then(|| format!("  and {}; `--format json` lists all", text::count(rest, "other file"))))
        .collect()
}

fn verdict(report: &Report) -> String {
    let colour = match report.verdict {
        Some(Verdict::Ship) => Style::new().green(),
        Some(Verdict::Hold) => Style::new().yellow(),
        _ => Style::new().red(),
    };
    let coverage = (report.status != Status::Skipped).then(|| wording::coverage(report));
    let facts = coverage.into_iter().chain(wording::footnotes(report)).join(" · ");
    format!(
        "{}. {}\n{}",
        colour.bold().apply_to(line(&wording::headline(report))),
        line(&wording::explanation(report)),
        style(line(&facts)).dim()
    )
}
