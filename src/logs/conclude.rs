//! Decides which of a step's findings explain its failure, and in which order.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::clues::{Clue, Strength};
use super::ending::{guess, is_cancellation, outage};
use super::excerpt::Quote;
use super::finding::{Finding, Kind};
use super::infrastructure::Infrastructure;
use super::scan::Evidence;
use super::text::has_words;
use super::window::{Line, Window};

/// What was printed within this many lines of the end may be why a step stopped.
const NEAR_THE_END: usize = 60;
const TAIL_LINES: usize = 300;
const REPORTED_TRACES: usize = 3;

/// A step that failed, or output that does not say it passed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FailedStep {
    /// The title, then the script and settings as the runner echoed them.
    pub header: Vec<String>,
    /// Ranked.
    pub findings: Vec<Finding>,
    pub clues: Vec<Clue>,
    /// The last line first.
    pub tail: Vec<Quote>,
    pub capped: bool,
}

/// What the runner said of a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Failed,
    /// The log ends in the middle of the step.
    CutShort,
    /// There is no runner: the output alone must show a failure.
    Unknown,
}

pub fn conclude(evidence: Evidence, window: &Window, outcome: Outcome) -> Option<FailedStep> {
    let Evidence { mut findings, clues, last_pass, capped } = evidence;
    let known_to_fail = outcome == Outcome::Failed;
    let since_pass = last_pass.map_or(0, |line| line + 1);
    let tail: Vec<Line> = window.backwards().filter(|line| has_words(line.text())).take(TAIL_LINES).collect();
    let ending = tail.iter().take(NEAR_THE_END).copied();
    let ending: Vec<Line> = ending.take_while(|line| line.number() >= since_pass).collect();

    let shows_failure =
        |clue: &Clue| clue.strength == Strength::Tally || clue.strength > Strength::Hint && clue.latest >= since_pass;
    let passed = !known_to_fail && last_pass.is_some() && !clues.iter().any(shows_failure);
    // A step that was stopped might have gone on to pass.
    let was_stopped = outcome == Outcome::CutShort || ending.iter().any(is_cancellation);
    findings.retain(|finding| match finding.kind {
        Kind::Test | Kind::Mention => true,
        Kind::Error => !passed,
        _ => finding.start >= since_pass && !was_stopped,
    });
    drop_the_incidental(&mut findings);
    findings.iter_mut().for_each(blame_infrastructure);

    let ending_start = ending.last().map_or(usize::MAX, |line| line.number());
    let explains = |finding: &Finding| match finding.kind {
        Kind::Trace | Kind::Remark => finding.quotes.iter().any(|quote| quote.number >= ending_start),
        kind => kind < Kind::Guess,
    };
    let needs_a_guess = match outcome {
        Outcome::Failed => !findings.iter().any(explains),
        Outcome::CutShort => false,
        Outcome::Unknown => findings.is_empty(),
    };
    let outage = outage(&ending, &findings, known_to_fail).filter(|_| outcome != Outcome::CutShort);
    let counts_failures = clues.iter().any(|clue| clue.strength == Strength::Tally && clue.latest >= since_pass);
    let guess = || needs_a_guess.then(|| guess(&ending, known_to_fail || counts_failures, &findings))?;
    let closest = outage.or_else(guess);
    findings.sort_by_key(|finding| match finding.kind {
        // The last trace is the one that ended the program.
        Kind::Trace => (Kind::Trace, usize::MAX - finding.start),
        kind => (kind, finding.start),
    });
    findings.splice(..0, closest);
    // Output that ends with no verdict at all is still worth a digest.
    (!findings.is_empty() || !passed && !tail.is_empty()).then(|| FailedStep {
        header: Vec::new(),
        findings,
        clues,
        tail: tail.into_iter().map(Quote::from).collect(),
        capped,
    })
}

/// Drops what a better finding explains, or shows to be mere output.
fn drop_the_incidental(findings: &mut Vec<Finding>) {
    let has = |kind| findings.iter().any(|finding| finding.kind == kind);
    let tests_failed = has(Kind::Test) || has(Kind::Mention);
    let (has_report, has_error, has_trace) = (has(Kind::Test), has(Kind::Error), has(Kind::Trace));
    let reports = findings.iter().filter(|finding| finding.kind == Kind::Test);
    let reported: HashSet<String> = reports.filter_map(|finding| finding.test.clone()).collect();
    let mut traces = 0;
    findings.sort_by_key(|finding| Reverse(finding.start));
    findings.retain(|finding| match finding.kind {
        Kind::Mention => !finding.test.as_ref().is_some_and(|test| reported.contains(test)),
        Kind::Trace => {
            traces += 1;
            !has_report && !has_error && traces <= REPORTED_TRACES
        }
        // MSBuild prints a compiler's warnings and an analyzer's alike.
        Kind::Warning if finding.tool == "dotnet" => !tests_failed && !has_error,
        Kind::Remark | Kind::Warning => !tests_failed,
        Kind::Wrapper => !tests_failed && !has_error && !has_trace,
        _ => true,
    });
}

fn blame_infrastructure(finding: &mut Finding) {
    // A diagnostic quotes source, and a test's heading is its name: both may say anything.
    let quotes = match finding.kind {
        Kind::Test => finding.quotes.get(1..).unwrap_or_default(),
        Kind::Trace | Kind::Wrapper => &finding.quotes,
        Kind::Error if finding.places.is_empty() => &finding.quotes,
        Kind::Error if finding.message.ends_with("No space left on device") => &finding.quotes,
        _ => &[],
    };
    let texts = quotes.iter().map(|quote| quote.text.as_str());
    let message = (finding.kind == Kind::Mention).then_some(finding.message.as_str());
    let is_assertion = regex!(r"^(?:assert |expect\()|(?i-u:expected)").is_match(&finding.message);
    if !is_assertion {
        finding.infrastructure = texts.chain(message).find_map(match finding.kind {
            Kind::Test | Kind::Mention => Infrastructure::raised_in_test,
            _ => Infrastructure::recognize,
        });
    }
}
