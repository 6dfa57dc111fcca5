//! The table of a pull request's checks.

use console::{Style, measure_text_width};
use itertools::Itertools;
use serde_json::json;
use url::Url;

use super::{markdown, terminal};
use crate::report::checks::{Check, CheckState, CheckTable};
use crate::{templates, text};

/// Keeps the table within one comment.
const MAX_ROWS: usize = 60;
const MAX_CELL_BYTES: usize = 140;

pub fn text(table: &CheckTable) -> String {
    let name = |check: &Check| terminal::line(&check.name) + if check.required { " (required)" } else { "" };
    let width = table.checks.iter().map(|check| measure_text_width(&name(check))).max().unwrap_or(0);
    let row = |check: &Check| {
        let colour = match check.state {
            CheckState::Failed | CheckState::Cancelled => Style::new().red(),
            CheckState::Expected | CheckState::Pending => Style::new().yellow(),
            CheckState::Passed => Style::new().green(),
            CheckState::Neutral | CheckState::Skipped => Style::new().dim(),
        };
        let link = check.url.as_ref().filter(|_| check.state == CheckState::Failed);
        let detail = terminal::line(&check.detail.iter().chain(link).join("  "));
        format!("{:9}  {:width$}  {detail}", colour.apply_to(check.state), name(check)).trim_end().to_owned()
    };
    let hint = format!("\nFor the lines at fault, run: curiam diagnose --pr {}", table.pull_request);
    let rows = table.checks.iter().map(row).join("\n");
    format!("{rows}\n\n{}{}", tally(table), if table.has_failures() { &hint } else { "" }).trim_start().to_owned()
}

pub fn markdown(table: &CheckTable) -> String {
    let row = |check: &Check| {
        let name = markdown::cell(&markdown::code(&text::clip(&check.name, MAX_CELL_BYTES)));
        let detail = check.detail.as_deref().unwrap_or_default();
        json!({
            "name": name,
            "link": check.url.as_deref().and_then(safe_link),
            "state": check.state,
            "required": check.required,
            "detail": markdown::cell(&markdown::inline(&text::clip(detail, MAX_CELL_BYTES))),
        })
    };
    let values = json!({
        "tally": tally(table),
        "rows": table.checks.iter().take(MAX_ROWS).map(row).collect_vec(),
        "more": table.checks.len().saturating_sub(MAX_ROWS),
        "has_failures": table.has_failures(),
    });
    templates::render("comments/checks.md", values)
}

/// Any app can set a check's link.
fn safe_link(link: &str) -> Option<String> {
    let url = Url::parse(link).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let is_plain = url.as_str().len() <= 400 && !url.as_str().contains(['(', ')', '|', '\\', '`']);
    is_plain.then(|| url.into())
}

/// "1 failed, 3 passed on 1a2b3c4."
fn tally(table: &CheckTable) -> String {
    let counts = table.checks.iter().map(|check| check.state).dedup_with_count();
    match counts.map(|(count, state)| format!("{count} {state}")).join(", ") {
        counts if counts.is_empty() => format!("No checks on {}.", table.head.short()),
        counts => format!("{counts} on {}.", table.head.short()),
    }
}
