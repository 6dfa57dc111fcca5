//! A gate that did not pass, for the summary and for the terminal.

use serde_json::{Value, json};

use super::summary::Detail;
use super::terminal::{line, section, wrapped};
use super::{Links, markdown};
use crate::report::{GateResult, Report};

/// The values for `comments/gate.md`.
pub(super) fn view(gate: &GateResult, report: &Report, links: Option<&Links>, detail: Detail) -> Value {
    json!({
        "name": markdown::inline(&gate.name),
        "result": gate.result,
        "gated": gate.gated,
        "note": gate.note.as_deref().map(markdown::inline),
        "list": Detail { items: detail.items.min(20), ..detail }.list(&gate.items, |item| {
            let place = Links::place(links, &report.head, &item.path, item.line.map(|line| (line, line)));
            format!("{place}: {}", markdown::inline(&item.message))
        }),
    })
}

pub(super) fn text(gate: &GateResult) -> String {
    let advisory = if gate.gated { "" } else { " (advisory)" };
    let items = gate.items.iter().map(|item| {
        let at = item.line.map(|line| format!(":{line}")).unwrap_or_default();
        line(&format!("  {}{at}: {}", item.path, item.message))
    });
    section(
        &line(&format!("Gate {}: {}{advisory}", gate.name, gate.result)),
        gate.note.iter().map(|note| wrapped(note)).chain(items),
    )
}
