//! Chooses the lines of a long report that are worth keeping.

use super::frames::is_stack_line;
use super::infrastructure::Infrastructure;
use super::text::{has_words, starts_with_any};
use super::window::{Block, Line};
use crate::text::clip;
use crate::tree::is_dependency;

const MAX_LINE_BYTES: usize = 400;
/// How many lines at the start of a report are kept for their position alone.
const OPENING_LINES: usize = 12;
const OWN_FRAMES: usize = 4;

/// A line of the log that outlives the window.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Quote {
    pub number: usize,
    pub text: String,
}

impl From<Line<'_>> for Quote {
    fn from(line: Line) -> Self {
        Self { number: line.number(), text: clip(line.raw(), MAX_LINE_BYTES).into_owned() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    Heading,
    Message,
    Telling,
    Opening,
    Filler,
    Noise,
}

/// At most `max_lines` of `block`, the most telling first: its heading, then its `message`.
pub fn select(block: Block, message: &str, max_lines: usize) -> Vec<Quote> {
    let message = &message[..message.floor_char_boundary(40)];
    let (mut frames, mut message_seen, mut outage_seen) = (0, false, false);
    let mut rated: Vec<(Worth, Line)> = Vec::new();
    for line in block.lines().filter(|line| has_words(line.text())) {
        let text = line.text();
        let is_message = !message_seen && text.contains(message);
        message_seen |= is_message;
        let worth = if rated.is_empty() {
            Worth::Heading
        } else if is_message {
            Worth::Message
        } else if max_lines > 3 && !outage_seen && is_raised_outage(text) {
            outage_seen = true;
            Worth::Message
        } else if is_foreign(text) {
            Worth::Noise
        } else if is_stack_line(text) {
            frames += 1;
            if frames <= OWN_FRAMES { Worth::Telling } else { Worth::Noise }
        } else if is_telling(text) {
            Worth::Telling
        } else if rated.len() < OPENING_LINES {
            Worth::Opening
        } else {
            Worth::Filler
        };
        rated.push((worth, line));
    }
    rated.retain(|(worth, _)| *worth != Worth::Noise);
    rated.sort_by_key(|(worth, _)| *worth);
    rated.iter().take(max_lines).map(|(_, line)| Quote::from(*line)).collect()
}

fn is_raised_outage(text: &str) -> bool {
    Infrastructure::raised_in_test(text).is_some()
}

/// A frame of a dependency, a test framework or the runtime.
fn is_foreign(text: &str) -> bool {
    let runtime = regex!(
        r"^(?:at )?(?:app//)?(?:java\.base/|jdk\.|sun\.|org\.(?:junit|gradle|testng)\.).*\)$|\bnode:[a-z_/]+:\d|^at /rustc/|^\d+: +<?(?:core|std|__rustc)::"
    );
    runtime.is_match(text) || is_stack_line(text) && is_dependency(text)
}

fn is_telling(text: &str) -> bool {
    starts_with_any(text, &["E ", "> ", "--> ", "left:", "right:", "Caused by"])
        || regex!(r"^(?i-u:expected|received|actual|got)\b|(?:Error|Exception|ERROR|\berror)[:\[]|^\S+:\d+:")
            .is_match(text)
}

/// The quotes in the order of the log, as one text.
pub fn join(quotes: &[Quote]) -> String {
    let mut ordered: Vec<&Quote> = quotes.iter().collect();
    ordered.sort_by_key(|quote| quote.number);
    let texts: Vec<&str> = ordered.iter().map(|quote| quote.text.as_str()).collect();
    texts.join("\n")
}
