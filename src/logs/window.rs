//! The latest lines of a step, held so that a parser can look around the line it is on.

use std::cell::Cell;

use super::failure::Severity;
use super::prefix::{self, Prefix};

/// How the runner ends a failed script.
pub const EXIT_MARKER: &str = "##[error]Process completed";

const MAX_BYTES: usize = 4 << 20;
const MAX_LINES: usize = 64_000;
/// No block is longer.
const MAX_BLOCK_LINES: usize = 5_000;
/// How many lines the parsers of one window may look at, far more than real logs need. After that
/// they see only the nearest few, so that no input makes them search the same lines without end.
const MAX_LOOKS: usize = 100 * MAX_LINES;
const NEAREST_LINES: usize = 8;

#[derive(Default)]
pub struct Window {
    text: String,
    spans: Vec<Span>,
    /// How many lines of the step came before the first one here.
    dropped: usize,
    looks: Cell<usize>,
}

/// Offsets into [`Window::text`].
#[derive(Clone, Copy)]
struct Span {
    start: u32,
    after_indent: u32,
    end: u32,
    prefix: Prefix,
}

impl Window {
    pub fn push(&mut self, line: &str) {
        let prefix = prefix::parse(line);
        let unprefixed = &line[usize::from(prefix.length)..];
        let start = self.text.len() as u32;
        let end = start + line.len() as u32;
        self.spans.push(Span { start, after_indent: end - unprefixed.trim_ascii_start().len() as u32, end, prefix });
        self.text.push_str(line);
        self.text.push('\n');
    }

    pub fn is_full(&self) -> bool {
        self.text.len() >= MAX_BYTES || self.spans.len() >= MAX_LINES
    }

    /// The number of the line that has `eighths`/8 of the window before it, by both measures.
    pub fn number_at(&self, eighths: usize) -> usize {
        let offset = self.text.len() / 8 * eighths;
        let by_bytes = self.spans.partition_point(|s| (s.start as usize) < offset);
        self.dropped + by_bytes.max(self.spans.len() / 8 * eighths)
    }

    /// The number that the next line will get.
    pub fn end(&self) -> usize {
        self.dropped + self.spans.len()
    }

    pub fn drop_before(&mut self, number: usize) {
        self.spans.drain(..number - self.dropped);
        self.dropped = number;
        self.looks.set(0);
        let bytes = self.spans.first().map_or(self.text.len() as u32, |s| s.start);
        self.text.drain(..bytes as usize);
        for span in &mut self.spans {
            span.start -= bytes;
            span.after_indent -= bytes;
            span.end -= bytes;
        }
    }

    pub fn clear(&mut self) {
        self.drop_before(self.end());
        self.dropped = 0;
    }

    pub fn line(&self, number: usize) -> Option<Line<'_>> {
        let index = number.checked_sub(self.dropped)?;
        (index < self.spans.len()).then_some(Line { window: self, index })
    }

    /// The lines from the last to the first.
    pub fn backwards(&self) -> impl Iterator<Item = Line<'_>> {
        (self.dropped..self.end()).rev().filter_map(|n| self.line(n))
    }

    /// The first line from `from` on in which `pattern` matches. One search over many lines is
    /// much faster than a search in each.
    pub fn find(&self, pattern: &regex::Regex, from: usize) -> Option<Line<'_>> {
        let first = self.line(from)?;
        let found = pattern.find_at(&self.text, first.span().start as usize)?;
        let spans = self.spans[first.index..].iter();
        let passed = spans.take_while(|span| (span.end as usize) < found.start());
        self.line(from + passed.count())
    }
}

/// One line, from which its neighbours can be reached. The lines of commands that run in parallel
/// are not each other's neighbours.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    window: &'a Window,
    index: usize,
}

impl<'a> Line<'a> {
    fn span(self) -> Span {
        self.window.spans[self.index]
    }

    /// The position in the step, from 0.
    pub fn number(self) -> usize {
        self.window.dropped + self.index
    }

    /// The line without prefixes and indentation.
    pub fn text(self) -> &'a str {
        &self.window.text[self.span().after_indent as usize..self.span().end as usize]
    }

    /// The line as it was printed.
    pub fn raw(self) -> &'a str {
        &self.window.text[self.span().start as usize..self.span().end as usize]
    }

    pub fn indent(self) -> u32 {
        let span = self.span();
        span.after_indent - span.start - u32::from(span.prefix.length)
    }

    /// What a prefix such as `[ERROR]` said.
    pub fn severity(self) -> Option<Severity> {
        self.span().prefix.severity
    }

    /// See [`Prefix::stream`].
    pub fn stream(self) -> u8 {
        self.span().prefix.stream
    }

    /// False if a command that runs beside this line's printed `other`.
    fn is_with(self, other: Self) -> bool {
        self.stream() == other.stream() || self.stream() == 0 || other.stream() == 0
    }

    pub fn package(self) -> Option<&'a str> {
        self.span().prefix.package(self.raw())
    }

    pub fn is_blank(self) -> bool {
        self.text().is_empty()
    }

    pub fn is_exit_marker(self) -> bool {
        self.raw().starts_with(EXIT_MARKER)
    }

    pub fn next(self) -> Option<Self> {
        self.following().next()
    }

    pub fn previous(self) -> Option<Self> {
        self.preceding().next()
    }

    pub fn following(self) -> impl Iterator<Item = Self> {
        self.visit(self.index + 1..self.window.spans.len())
    }

    /// The earlier lines, nearest first.
    pub fn preceding(self) -> impl Iterator<Item = Self> {
        self.visit((0..self.index).rev())
    }

    fn visit(self, indices: impl Iterator<Item = usize>) -> impl Iterator<Item = Self> {
        let looks = &self.window.looks;
        let reach = if looks.get() < MAX_LOOKS { MAX_BLOCK_LINES } else { NEAREST_LINES };
        indices
            .take(reach)
            .map(move |index| {
                looks.set(looks.get() + 1);
                Self { index, ..self }
            })
            .filter(move |other| self.is_with(*other))
    }

    pub fn alone(self) -> Block<'a> {
        self.through(self)
    }

    pub fn through(self, last: Self) -> Block<'a> {
        Block { first: self, last }
    }

    /// This line and the following ones, up to the first that `ends` the block.
    pub fn until(self, mut ends: impl FnMut(Self) -> bool) -> Block<'a> {
        let inside = |line: &Self| !line.is_exit_marker() && !ends(*line);
        self.through(self.following().take_while(inside).last().unwrap_or(self))
    }

    /// This line and the blank or further indented ones below it.
    pub fn with_indented(self) -> Block<'a> {
        self.until(|line| !line.is_blank() && line.indent() <= self.indent())
    }

    /// This line and the rest of its paragraph.
    pub fn paragraph(self) -> Block<'a> {
        self.until(Self::is_blank)
    }
}

/// A run of lines.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub first: Line<'a>,
    pub last: Line<'a>,
}

impl<'a> Block<'a> {
    pub fn lines(self) -> impl DoubleEndedIterator<Item = Line<'a>> {
        let window = self.first.window;
        (self.first.index..self.last.index + 1)
            .map(move |index| Line { window, index })
            .filter(move |line| self.first.is_with(*line))
    }

    pub fn texts(self) -> impl DoubleEndedIterator<Item = &'a str> {
        self.lines().map(Line::text)
    }

    /// The texts below the first line that are not blank.
    pub fn body(self) -> impl Iterator<Item = &'a str> {
        self.texts().skip(1).filter(|text| !text.is_empty())
    }
}
