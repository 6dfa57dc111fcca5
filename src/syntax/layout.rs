//! The structure that indentation shows. Lines are counted from 0 here.

use std::ops::Range;

use super::Language;
use super::words::{defined_name, indentation, is_comment, words};

/// How far to look in either direction, so that a question about a huge file stays cheap.
const REACH: usize = 2_000;

/// The top-level item around a line: it begins unindented, after a blank line.
pub fn item_at(lines: &[&str], index: usize) -> Range<usize> {
    let begins_item = |at: &usize| {
        let line = lines[*at];
        let is_label = line.ends_with(':') && !line.contains(' ');
        let stands_apart = *at == 0 || lines[at - 1].trim_ascii().is_empty();
        stands_apart && indentation(line) == 0 && !line.is_empty() && !is_label && !continues(line) && !is_macro(line)
    };
    let (first, last) = (index.saturating_sub(REACH), lines.len().min(index + REACH));
    (first..=index).rev().find(begins_item).unwrap_or(first)..(index + 1..last).find(begins_item).unwrap_or(last)
}

/// The name, the heading and the lines of the innermost definition around a line.
pub fn definition_at<'a>(
    language: Option<Language>,
    lines: &[&'a str],
    index: usize,
) -> Option<(&'a str, usize, Range<usize>)> {
    let mut outer = usize::MAX;
    for at in (index.saturating_sub(REACH)..=index).rev() {
        let line = lines[at];
        if indentation(line) >= outer || (at != index && says_nothing(line)) {
            continue;
        }
        if let Some(name) = defined_name(language, line).or(opens_test(line).then_some("")) {
            let end = end_of_block(lines, at);
            if end > index {
                return Some((name, at, at..end));
            }
        }
        if !says_nothing(line) {
            outer = indentation(line) + usize::from(continues(line) || closes(line));
        }
    }
    None
}

fn end_of_block(lines: &[&str], heading: usize) -> usize {
    let depth = indentation(lines[heading]);
    let mut end = heading + 1;
    for (at, line) in lines.iter().enumerate().skip(end).take(REACH).filter(|(_, line)| !says_nothing(line)) {
        if indentation(line) > depth || (indentation(line) == depth && continues(line)) {
            end = at + 1;
        } else {
            return if indentation(line) == depth && closes(line) { at + 1 } else { end };
        }
    }
    end
}

/// Its indentation need not follow the code's.
fn says_nothing(line: &str) -> bool {
    line.trim_ascii().is_empty() || is_comment(line) || is_macro(line)
}

fn is_macro(line: &str) -> bool {
    ["#if", "#el", "#endif"].iter().any(|directive| line.starts_with(directive))
}

/// It belongs to a heading further up at the same depth.
fn continues(line: &str) -> bool {
    let line = line.trim_ascii();
    let goes_on = line.starts_with([')', '}', ']', '>']) && line.ends_with(['{', ':', '(']);
    let is_clause = matches!(line.split([' ', ':']).next(), Some("rescue" | "ensure" | "where" | "public" | "private"));
    goes_on || line.starts_with('{') || (is_clause && (line.ends_with(':') || !line.starts_with('p')))
}

fn closes(line: &str) -> bool {
    let line = line.trim_ascii();
    line.starts_with(['}', ')', ']']) || line == "end"
}

fn opens_test(line: &str) -> bool {
    let opens_block = line.ends_with('{') || line.ends_with(" do");
    opens_block && matches!(words(line).next(), Some((_, "it" | "test" | "specify")))
}
