//! Fills a token budget with the lines that best show why the jobs failed.
//!
//! Each kind of evidence waits in its own queue, best line first, and the queues take turns in
//! proportion to their weights. So a thousand failures cannot crowd out the closing summary, nor a
//! long trace the second failure. The chosen lines are printed verbatim, in the order of the log.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use super::clues::Strength;
use super::conclude::FailedStep;
use super::excerpt::Quote;
use super::extraction::Extraction;
use super::finding::{Finding, Kind};
use super::text::{gist, shape, starts_with_any};
use crate::text::clip;

pub const BYTES_PER_TOKEN: usize = 4;
const GAP: &str = "…\n";
/// The least that is worth giving to a step.
const MIN_STEP_BYTES: usize = 600;

/// The evidence of several named jobs, never longer than `max_tokens` × [`BYTES_PER_TOKEN`] bytes.
/// Jobs that failed in the same way share one section, and cancelled jobs are left out if
/// another failed.
pub fn digest<'a, N: AsRef<str>>(jobs: impl IntoIterator<Item = (N, &'a Extraction)>, max_tokens: usize) -> String {
    let mut sections: Vec<(Vec<String>, &FailedStep)> = Vec::new();
    let mut positions = HashMap::new();
    for (name, extraction) in jobs {
        for step in extraction.ranked_steps() {
            let position = *positions.entry(signature(step)).or_insert_with(|| {
                sections.push((Vec::new(), step));
                sections.len() - 1
            });
            let (names, name) = (&mut sections[position].0, name.as_ref().to_owned());
            if !name.is_empty() && !names.contains(&name) {
                names.push(name);
            }
        }
    }
    let has_cause = |step: &FailedStep| step.findings.iter().any(|f| f.kind != Kind::Cancellation);
    if sections.iter().any(|(_, step)| has_cause(step)) {
        sections.retain(|(_, step)| has_cause(step));
    }

    let budget = max_tokens.saturating_mul(BYTES_PER_TOKEN);
    sections.truncate((budget / MIN_STEP_BYTES).max(1));
    // From the last to the first, so that the root cause gets whatever the others leave.
    let mut texts = VecDeque::new();
    let mut left = budget;
    for (earlier, (names, step)) in sections.iter().enumerate().rev() {
        let share = if earlier == 0 { left } else { left / (earlier + 2) };
        let text = section(names, step, share);
        left -= text.len();
        texts.push_front(text);
    }
    texts.into_iter().collect()
}

fn signature(step: &FailedStep) -> Vec<(Option<&str>, u64)> {
    let findings = step.findings.iter();
    findings.map(|finding| (finding.test.as_deref(), shape(&finding.message))).collect()
}

fn section(jobs: &[String], step: &FailedStep, budget: usize) -> String {
    let mut heading = String::new();
    let jobs = (!jobs.is_empty()).then(|| format!("Job: {}", clip(&jobs.join(", "), 200)));
    let title = step.header.first().map(|title| format!("Step: {title}"));
    for line in jobs.into_iter().chain(title) {
        if heading.len() + line.len() < budget / 3 {
            heading += &line;
            heading.push('\n');
        }
    }
    // A script of one line is in the title already.
    let script = step.header.iter().skip(1);
    let script: Vec<&String> = script.take_while(|line| !starts_with_any(line, &["shell: ", "env:"])).collect();
    let script = if script.len() > 1 { &script[..] } else { &[] };
    let script = script.iter().enumerate().map(|(n, line)| (Position::Script(n), line.as_str()));

    let mut queues = output_queues(step);
    queues.push(Queue::new(1, script));
    let chosen = fill(queues, budget - heading.len());

    let mut text = heading;
    let mut previous = None;
    for (position, line) in chosen {
        if previous.is_some_and(|previous| !position.follows(previous)) {
            text += GAP;
        }
        text += line;
        text.push('\n');
        previous = Some(position);
    }
    text
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Position {
    Script(usize),
    Output(usize),
}

impl Position {
    /// A single missing line is mostly a blank one, and not worth a mark.
    fn follows(self, previous: Self) -> bool {
        match (previous, self) {
            (Self::Script(a), Self::Script(b)) | (Self::Output(a), Self::Output(b)) => b - a <= 2,
            _ => false,
        }
    }
}

struct Queue<'a> {
    weight: usize,
    spent: usize,
    lines: VecDeque<(Position, &'a str)>,
}

impl<'a> Queue<'a> {
    fn new(weight: usize, lines: impl Iterator<Item = (Position, &'a str)>) -> Self {
        Self { weight, spent: 0, lines: lines.collect() }
    }

    fn of(weight: usize, quotes: impl Iterator<Item = &'a Quote>) -> Self {
        Self::new(weight, quotes.map(|quote| (Position::Output(quote.number), quote.text.as_str())))
    }
}

fn output_queues(step: &FailedStep) -> Vec<Queue<'_>> {
    let findings = most_varied_first(&step.findings);
    let headlines = findings.iter().flat_map(|finding| finding.quotes.iter().take(2));
    let details = findings.iter().flat_map(|finding| &finding.quotes);
    let clues = |strength| {
        let of_strength = step.clues.iter().filter(move |clue| clue.strength == strength);
        least_repetitive_first(from_both_ends(of_strength.map(|clue| &clue.quote)))
    };
    // Where a tool's report was understood, loose lines are mostly noise.
    let is_understood = findings.first().is_some_and(|finding| finding.kind <= Kind::Error);
    let loose = if is_understood { 1 } else { 3 };
    vec![
        Queue::of(4, headlines),
        Queue::of(4, details),
        Queue::of(1 + loose, least_repetitive_first(step.tail.iter())),
        Queue::of(2, clues(Strength::Tally)),
        Queue::of(1 + loose, clues(Strength::Error)),
        Queue::of(1, clues(Strength::Exit)),
        Queue::of(loose, clues(Strength::Hint)),
    ]
}

/// The last, the first, the last but one, and so on.
fn from_both_ends<T>(mut items: impl DoubleEndedIterator<Item = T>) -> impl Iterator<Item = T> {
    let mut from_back = false;
    std::iter::from_fn(move || {
        from_back = !from_back;
        if from_back { items.next_back() } else { items.next() }
    })
}

/// Keeps the ranking, except that a finding waits for as long as its tool, message and file have
/// been seen before.
fn most_varied_first(findings: &[Finding]) -> Vec<&Finding> {
    let mut seen = Counter::default();
    let mut times_seen = |text: &str| seen.count(shape(text));
    let mut rated: Vec<(usize, &Finding)> = Vec::new();
    for finding in findings {
        let file = finding.places.first().map_or("", |place| &place.path);
        let heading = finding.quotes.first().and_then(|quote| quote.text.split_whitespace().next());
        let style = format!("{} {}", finding.tool, heading.filter(|_| finding.test.is_some()).unwrap_or(""));
        let repeats = times_seen(&style).min(2) + times_seen(&finding.message).min(8) + times_seen(file).min(8);
        rated.push((repeats, finding));
    }
    rated.sort_by_key(|(repeats, finding)| (finding.kind == Kind::Warning, *repeats));
    rated.into_iter().map(|(_, finding)| finding).collect()
}

/// Lines that start as many before them did, such as progress reports, or that say the same about
/// another file, go to the back.
fn least_repetitive_first<'a>(quotes: impl Iterator<Item = &'a Quote>) -> impl Iterator<Item = &'a Quote> {
    let (mut starts, mut gists) = (Counter::default(), Counter::default());
    let (varied, repetitive): (Vec<&Quote>, Vec<&Quote>) = quotes.partition(|quote| {
        let text = quote.text.trim_start();
        let same_start = starts.count(shape(&text[..text.floor_char_boundary(12)]));
        gists.count(gist(text)) < 4 && same_start < 10
    });
    varied.into_iter().chain(repetitive)
}

#[derive(Default)]
struct Counter(HashMap<u64, usize>);

impl Counter {
    /// How often `key` was counted before.
    fn count(&mut self, key: u64) -> usize {
        *self.0.entry(key).and_modify(|times| *times += 1).or_default()
    }
}

fn fill(mut queues: Vec<Queue<'_>>, mut left: usize) -> BTreeMap<Position, &str> {
    let mut chosen = BTreeMap::new();
    let mut texts = HashSet::new();
    loop {
        let waiting = queues.iter_mut().filter(|queue| !queue.lines.is_empty());
        let Some(queue) = waiting.min_by_key(|queue| queue.spent / queue.weight) else {
            return chosen;
        };
        let Some((position, text)) = queue.lines.pop_front() else {
            continue;
        };
        // A line next to a chosen one opens no new gap.
        let before = chosen.range(..position).next_back().is_some_and(|(p, _)| position.follows(*p));
        let after = chosen.range(position..).next().is_some_and(|(p, _): (&Position, _)| p.follows(position));
        let cost = text.len() + 1 + if before || after { 0 } else { GAP.len() };
        if cost <= left && !chosen.contains_key(&position) && texts.insert(text.trim()) {
            chosen.insert(position, text);
            queue.spent += cost;
            left -= cost;
        }
    }
}
