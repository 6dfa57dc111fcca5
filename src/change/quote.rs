//! Finds the code that a model quoted. White space never matters: models re-indent and re-wrap.

use std::iter;
use std::ops::{Range, RangeInclusive};

use itertools::Itertools;

use crate::text::{LineCounter, regex};

/// A quote that occurs more often than this says nothing about a place.
const MAX_OCCURRENCES: usize = 10_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Occurrence {
    pub bytes: Range<usize>,
    pub lines: RangeInclusive<u32>,
    pub whole_lines: bool,
}

/// Every occurrence of the first of the [`spellings`] of `quote` that has any.
pub fn find(text: &str, quote: &str) -> Vec<Occurrence> {
    spellings(quote).map(|spelling| occurrences(text, &spelling)).find(|found| !found.is_empty()).unwrap_or_default()
}

/// As written, and then without the line numbers and signs of a diff.
pub fn spellings(quote: &str) -> impl Iterator<Item = String> {
    iter::once(quote.to_owned()).chain(iter::once_with(|| without_gutter(quote)))
}

pub fn occurrences(text: &str, spelling: &str) -> Vec<Occurrence> {
    let needle = squeeze(spelling);
    if needle.is_empty() {
        return Vec::new();
    }
    let (offsets, squeezed): (Vec<u32>, Vec<u8>) = (text.bytes().enumerate())
        .filter(|(_, byte)| !byte.is_ascii_whitespace())
        .map(|(offset, byte)| (offset as u32, byte))
        .unzip();
    let mut counter = LineCounter::new(text);
    let occurrence = |start: usize| {
        let bytes = offsets[start] as usize..offsets[start + needle.len() - 1] as usize + 1;
        let at_edge = |next: Option<char>| next.is_none_or(|next| matches!(next, '\n' | '\r' | '\u{feff}'));
        let whole_lines = at_edge(text[..bytes.start].trim_end_matches([' ', '\t']).chars().next_back())
            && at_edge(text[bytes.end..].trim_start_matches([' ', '\t']).chars().next());
        let lines = counter.line_at(bytes.start)..=counter.line_at(bytes.end);
        Occurrence { bytes, lines, whole_lines }
    };
    memchr::memmem::find_iter(&squeezed, &needle).take(MAX_OCCURRENCES).map(occurrence).collect()
}

pub fn squeeze(text: &str) -> Vec<u8> {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect()
}

/// Of a quote that mixes both sides of a diff, the new side.
fn without_gutter(quote: &str) -> String {
    let gutter = regex!(r"^[ \t]*(?:[0-9]+(?:[ \t:|]|$))?([+-]?)");
    let (removed, kept): (Vec<_>, Vec<_>) = (quote.lines())
        .filter(|line| !line.trim().is_empty())
        .filter_map(|line| gutter.captures(line).map(|found| (&found[1] == "-", &line[found[0].len()..])))
        .partition(|(is_removed, _)| *is_removed);
    let side = if kept.is_empty() { removed } else { kept };
    side.into_iter().map(|(_, code)| code).join("\n")
}
