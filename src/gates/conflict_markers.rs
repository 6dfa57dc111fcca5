//! Fails on what an unresolved merge conflict leaves behind.

use anyhow::Result;

use super::{Input, Observations};
use crate::change::{FileKind, LineKind};
use crate::report::GateItem;

pub fn check(input: &Input<'_>) -> Result<Observations> {
    let mut observed = input.with_oversized_unread();
    for file in input.text_files() {
        let mut open = false;
        let mut markers = Vec::new();
        // `=======` alone proves nothing: it underlines headings.
        for line in file.lines().filter(|line| line.kind == LineKind::Added) {
            let (opens, closes) = (is_marker(line.text, "<<<<<<<"), is_marker(line.text, ">>>>>>>"));
            if opens || (closes && !open) {
                markers.push(line.new);
            }
            open = opens || (open && !closes);
        }
        if !markers.is_empty() && FileKind::of(file.path()) == FileKind::Prose {
            let examples = code_block_lines(&String::from_utf8_lossy(&input.bytes(&file.new)?));
            let next_example = |line: &u32| examples.get(examples.partition_point(|block| block.end() < line));
            markers.retain(|line| !next_example(line).is_some_and(|block| block.contains(line)));
        }
        observed.objections.extend(markers.into_iter().map(|line| GateItem {
            path: file.path().to_owned(),
            line: Some(line),
            message: "Unresolved merge conflict. Keep one side, and remove the markers.".into(),
            comparison: None,
        }));
    }
    Ok(observed)
}

fn is_marker(line: &str, marker: &str) -> bool {
    line.trim_start_matches('\u{feff}')
        .strip_prefix(marker)
        .is_some_and(|label| label.is_empty() || label.starts_with(' '))
}

/// A manual about git shows conflicts in code blocks.
fn code_block_lines(markdown: &str) -> Vec<std::ops::RangeInclusive<u32>> {
    use pulldown_cmark::{Event, Parser, Tag};
    let mut lines = crate::text::LineCounter::new(markdown);
    let blocks =
        Parser::new(markdown).into_offset_iter().filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))));
    blocks.map(|(_, bytes)| lines.line_at(bytes.start)..=lines.line_at(bytes.end.saturating_sub(1))).collect()
}
