//! What a tool's parser found, before it is ranked and its place resolved.

use super::excerpt::{self, Quote};
use super::frames;
use super::infrastructure::Infrastructure;
use super::place::Place;
use super::text::has_words;
use super::window::{Block, Line};
use crate::text::clip;

const MAX_MESSAGE_BYTES: usize = 500;
const MAX_NAME_BYTES: usize = 1000;
const MAX_PLACES: usize = 24;

/// How far a finding goes to explain a failure; the order is the ranking.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// The machine or the network gave way.
    Outage,
    /// A failed test, with its report.
    Test,
    /// A compiler's or a linter's error.
    Error,
    /// A failed test that is only named. Its report, if there is one, replaces it.
    Mention,
    /// A stack trace in the open, which a passing test may have printed too.
    Trace,
    /// `file:line: text` without a severity: a linter's, or just a log line.
    Remark,
    /// A build tool's word that something it ran has failed.
    Wrapper,
    /// The generic scorer's best line.
    Guess,
    Warning,
    Cancellation,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub kind: Kind,
    pub tool: &'static str,
    /// The number of its first line in the step.
    pub start: usize,
    pub message: String,
    pub test: Option<String>,
    /// Where the fault may be, the best place first.
    pub places: Vec<Place>,
    /// What relative paths are relative to, as far as the log says.
    pub directory: Option<String>,
    /// The package of a monorepo that printed it, whose name is often its directory's.
    pub package: Option<String>,
    /// The most telling line first.
    pub quotes: Vec<Quote>,
    pub infrastructure: Option<Infrastructure>,
}

impl Finding {
    /// Roughly how much memory it takes.
    pub fn bytes(&self) -> usize {
        let texts = [&self.test, &self.directory, &self.package].into_iter().flatten().chain([&self.message]);
        let quotes = self.quotes.iter().map(|quote| &quote.text);
        let places = self.places.iter().flat_map(|place| place.package.iter().chain([&place.path]));
        size_of::<Self>() + texts.chain(quotes).chain(places).map(|text| text.len() + 64).sum::<usize>()
    }
}

/// A finding that still points into the window.
pub struct Draft<'a> {
    pub kind: Kind,
    pub block: Block<'a>,
    heading: Option<Line<'a>>,
    tool: &'static str,
    message: Option<String>,
    test: Option<String>,
    places: Vec<Place>,
}

impl<'a> Draft<'a> {
    pub fn new(kind: Kind, tool: &'static str, block: Block<'a>) -> Self {
        Self { kind, block, heading: None, tool, message: None, test: None, places: Vec::new() }
    }

    pub fn test(tool: &'static str, name: &str, block: Block<'a>) -> Self {
        Self::new(Kind::Test, tool, block).named(name)
    }

    pub fn mention(tool: &'static str, name: &str, line: Line<'a>) -> Self {
        Self::new(Kind::Mention, tool, line.alone()).named(name)
    }

    pub fn named(mut self, test: &str) -> Self {
        self.test = Some(clip(test.trim(), MAX_NAME_BYTES).into_owned());
        self
    }

    /// Without a message, the first text below the heading serves, or else the heading.
    pub fn message<'m>(mut self, message: impl Into<Option<&'m str>>) -> Self {
        let message = message.into().map(str::trim).filter(|text| !text.is_empty());
        self.message = message.map(|text| clip(text, MAX_MESSAGE_BYTES).into_owned());
        self
    }

    /// A line outside the block that the excerpt needs, such as the name of the file or the test.
    pub fn under(mut self, heading: Line<'a>) -> Self {
        self.heading = Some(heading);
        self
    }

    /// Adds places, which rank after those already given.
    pub fn at(mut self, places: impl IntoIterator<Item = Place>) -> Self {
        self.places.extend(places);
        self
    }

    /// Adds the frames of the stack trace in the block.
    pub fn traced(self) -> Self {
        let frames = frames::innermost_first(self.block);
        self.at(frames)
    }

    pub fn into_finding(self, directory: Option<String>, max_quotes: usize) -> Finding {
        let message = self.message.unwrap_or_else(|| opening(self.block));
        let mut quotes: Vec<Quote> = self.heading.into_iter().map(Quote::from).collect();
        quotes.extend(excerpt::select(self.block, &message, max_quotes));
        Finding {
            kind: self.kind,
            tool: self.tool,
            start: self.block.first.number(),
            quotes,
            message,
            test: self.test,
            places: thin_out(self.places),
            directory,
            package: self.block.first.package().map(str::to_owned),
            infrastructure: None,
        }
    }
}

/// The first text of a report; a text that ends in a colon takes the next one along.
fn opening(block: Block) -> String {
    let mut texts = block.body().filter(|text| has_words(text) && !frames::is_stack_line(text));
    let first = texts.next().unwrap_or(block.first.text());
    match texts.next().filter(|_| first.ends_with(':')) {
        Some(second) => clip(&format!("{first} {second}"), MAX_MESSAGE_BYTES).into_owned(),
        None => clip(first, MAX_MESSAGE_BYTES).into_owned(),
    }
}

/// Bounds a deep trace. Only the tree can say which frames count, so each file keeps its innermost
/// one, and the outermost frames that may be the project's survive any number of others.
fn thin_out(places: Vec<Place>) -> Vec<Place> {
    let mut kept: Vec<Place> = Vec::new();
    let mut dependencies = 0;
    for place in places {
        if kept.iter().any(|other| other.path == place.path && other.package == place.package) {
            continue;
        }
        let is_dependency = place.is_dependency();
        dependencies += usize::from(is_dependency);
        if is_dependency && dependencies > MAX_PLACES / 3 {
            continue;
        }
        if kept.len() == MAX_PLACES {
            kept.remove(MAX_PLACES / 2);
        }
        kept.push(place);
    }
    kept
}
