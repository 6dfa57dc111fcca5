//! The generic scorer: rates the lines that speak of failure, whichever tool printed them.

use std::collections::HashMap;

use super::excerpt::Quote;
use super::failure::Severity;
use super::frames::is_stack_line;
use super::text::shape;
use super::window::{Line, Window};

/// Of each strength, this many of the first and as many of the last distinct lines are kept.
const KEPT_AT_EACH_END: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Has a word such as "failed" somewhere.
    Hint,
    /// Says that a command failed, but not why.
    Exit,
    /// Has the form of an error message.
    Error,
    /// Counts the failures of a whole run.
    Tally,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Clue {
    pub strength: Strength,
    /// Its first occurrence.
    pub quote: Quote,
    /// The number of the line where it last occurred.
    pub latest: usize,
}

#[derive(Default)]
pub struct Clues {
    by_shape: HashMap<u64, Clue>,
}

impl Clues {
    /// Rates at most `limit` of the suspicious lines with a number in `range`.
    pub fn collect(&mut self, window: &Window, range: std::ops::Range<usize>, limit: usize) {
        let suspicious = regex!(
            "rror|RROR|ERR|ail|AIL|atal|ATAL|anic|xception|enied|not found|No such|annot|nable to\
             |ould not|imed out|illed|\\*\\*\\*|exit|egmentation|bort|E: |✖|✗|✘|❌|nvalid|not met"
        );
        let next = |line: &Line| window.find(suspicious, line.number() + 1);
        let lines = std::iter::successors(window.find(suspicious, range.start), next);
        for line in lines.take_while(|line| line.number() < range.end).take(limit) {
            if let Some(strength) = rate(line) {
                self.add(strength, line);
            }
        }
    }

    pub fn add(&mut self, strength: Strength, line: Line) {
        let clue =
            self.by_shape.entry(shape(line.text())).or_insert_with(|| Clue { strength, quote: line.into(), latest: 0 });
        clue.latest = clue.latest.max(line.number());
        if self.by_shape.len() > 32 * KEPT_AT_EACH_END {
            self.drop_the_middle();
        }
    }

    fn drop_the_middle(&mut self) {
        let mut clues: Vec<(u64, Clue)> = self.by_shape.drain().collect();
        clues.sort_by_key(|(_, clue)| (clue.strength, clue.latest));
        for peers in clues.chunk_by(|(_, a), (_, b)| a.strength == b.strength) {
            let (first, rest) = peers.split_at(peers.len().min(KEPT_AT_EACH_END));
            let last = &rest[rest.len().saturating_sub(KEPT_AT_EACH_END)..];
            self.by_shape.extend(first.iter().chain(last).cloned());
        }
    }

    /// In the order of their last occurrence.
    pub fn finish(mut self) -> Vec<Clue> {
        self.drop_the_middle();
        let mut clues: Vec<Clue> = self.by_shape.into_values().collect();
        clues.sort_by_key(|clue| clue.latest);
        clues
    }
}

pub fn rate(line: Line) -> Option<Strength> {
    let text = line.text();
    let harmless = regex!(
        r"(?x)^(?:[✓✔√+$]\ |ok\b|PASS|SKIP|XFAIL|XPASS|===\ |---\ (?:PASS|SKIP)|warn|WARN|npm\ (?:warn|WARN)
            | (?:Compiling|Downloading|Downloaded|Checking|Collecting|Installing|Running)\ |DEBUG|\d+\ *\|)
        | \b(?:PASSED|SKIPPED|XFAIL)\b | (?:\.\.\.\ ?(?:ok|Passed))$ | Failures:\ 0,\ Errors:\ 0
        | \b0\ (?:failed|failures|errors|Error) | \[Help\ 1\] | ^(?:Re-run\ Maven|To\ see\ the\ full|For\ more\ info)
        | complete\ log\ of\ this\ run"
    );
    if is_stack_line(text) || line.severity() == Some(Severity::Warning) || harmless.is_match(text) {
        return None;
    }
    let exit = regex!(
        r"(?x)\b(?:[Ee]xit(?:ed|ing)?(?:\ with)?(?:\ exit)?\ (?:code|status):?|return\ code)\ [1-9]
        | ^g?make(?:\[\d+\])?:\ \*\*\*\ \[ | ^ninja:\ build\ stopped | ELIFECYCLE | ^BUILD\ FAIL | ^Build\ FAILED
        | ^FAILURE:\ Build | ^FAIL(?:$|\t) | ^error:\ (?:could\ not\ compile|aborting|(?:doc)?test\ (?:run\ )?failed)
        | ^npm\ (?:ERR!|error)(?:$|\ (?:code|errno|path|command|syscall|Lifecycle|workspace)\b)"
    );
    let error = regex!(
        r"(?x)^(?:[^\ ]+:\ )?(?:(?:[Ee]rror|[Ff]atal|panic)(?:\[\w+\])?[:!]|error\ |(?:ERROR|FATAL|FAILED|FAIL)\b)
        | ^(?:E:\ |npm\ (?:ERR!|error)|\[?ERR_|[✖✗✘❌×]|Segmentation\ fault|Fatal\ Python|Killed$
            |g?make(?:\[\d+\])?:\ \*\*\*)
        | ^(?:E\ +|Caused\ by:\ )?[\w.]*(?:Error|Exception)(?:\ \[\w+\])?:
        | :\ (?:command\ not\ found|Permission\ denied|No\ such\ file\ or\ directory)$ | \(core\ dumped\)"
    );
    let hint = regex!(
        r"(?x)(?:^|[\ \t\[(:.'])(?i-u:errors?|fail(?:ed|ure|ures|ing|s)?|fatal|panic(?:ked)?|exception|denied
            | not\ found|no\ such|cannot|unable\ to|could\ not|timed\ out|killed|aborted|invalid|not\ met)
            (?:$|[\ :,!\])]|\.$|\.\ )"
    );
    if exit.is_match(text) {
        Some(Strength::Exit)
    } else if error.is_match(text) || line.severity().is_some() && !text.is_empty() {
        Some(Strength::Error)
    } else {
        // Deeply indented lines are source code, or the names of tests.
        (line.indent() < 6 && hint.is_match(text)).then_some(Strength::Hint)
    }
}
