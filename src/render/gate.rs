//! A gate that did not pass, for the summary and for the terminal.

use itertools::Itertools;
use serde_json::{Value, json};

use super::summary::Detail;
use super::terminal::{line, section, wrapped};
use super::{Links, markdown};
use crate::change::Sha;
use crate::report::{Comparison, GateItem, GateResult, Report};

const MAX_LISTED: usize = 20;
const IMAGE_WIDTH: u32 = 280;

/// The values for `comments/gate.md`. Items with two sides to show go in a table, the others in a list.
pub(super) fn view(gate: &GateResult, report: &Report, links: Option<&Links>, detail: Detail) -> Value {
    let detail = Detail { items: detail.items.min(MAX_LISTED), ..detail };
    let describe = |item: &GateItem| {
        let place = Links::place(links, &report.head, &item.path, item.line.map(|line| (line, line)));
        format!("{place}: {}", markdown::inline(&item.message))
    };
    let sides = |item: &GateItem| match item.comparison.as_ref()? {
        Comparison::Text { before, after } => Some([code_lines(before), code_lines(after)]),
        Comparison::Images { old_path } => Some([
            image(links?, report.base.as_ref()?, old_path, "before"),
            image(links?, &report.head, &item.path, "after"),
        ]),
    };
    let (compared, listed): (Vec<&GateItem>, Vec<_>) = gate.items.iter().partition(|item| sides(item).is_some());
    json!({
        "name": markdown::inline(&gate.name),
        "result": gate.result,
        "gated": gate.gated,
        "note": gate.note.as_deref().map(markdown::inline),
        "list": detail.list(listed, describe),
        "table": detail.list(compared, |item| {
            [describe(item)].into_iter().chain(sides(item).into_iter().flatten()).map(|it| markdown::cell(&it)).collect_vec()
        }),
    })
}

fn code_lines(code: &str) -> String {
    if code.is_empty() { "*none*".into() } else { code.lines().map(markdown::code).join("<br>") }
}

/// Through `blob/…?raw=true`, which shows a private repository's image to those who may read it.
fn image(links: &Links, commit: &Sha, path: &str, side: &str) -> String {
    format!(r#"<img src="{}?raw=true" alt="{side}" width="{IMAGE_WIDTH}">"#, links.file(commit, path))
}

pub(super) fn text(gate: &GateResult) -> String {
    let advisory = if gate.gated { "" } else { " (advisory)" };
    let items = gate.items.iter().flat_map(|item| {
        let at = item.line.map(|line| format!(":{line}")).unwrap_or_default();
        let mut lines = vec![format!("  {}{at}: {}", item.path, item.message)];
        if let Some(Comparison::Text { before, after }) = &item.comparison {
            lines.extend(before.lines().map(|old| format!("    - {old}")));
            lines.extend(after.lines().map(|new| format!("    + {new}")));
        }
        lines
    });
    section(
        &line(&format!("Gate {}: {}{advisory}", gate.name, gate.result)),
        gate.note.iter().map(|note| wrapped(note)).chain(items.map(|text| line(&text))),
    )
}
