//! Shows each line of a step to the tools whose cues it has, and gathers what they find.

use std::sync::LazyLock;

use regex::Regex;

use super::clues::{Clue, Clues, Strength};
use super::finding::{Draft, Finding, Kind};
use super::place::Located;
use super::tools::{self, Cue, Tool};
use super::window::{Block, Line, Window};

/// Of one kind, from one tool, in one step.
const MAX_FINDINGS: usize = 2000;
/// From all tools in one step. Errors and tests may take twice as much, so warnings cannot crowd
/// them out.
const MAX_STEP_BYTES: usize = 4 << 20;
/// Later findings of a tool get a short excerpt.
const FULL_EXCERPTS: usize = 100;
/// Far from the end of a step, a window gives only a sample of its loose evidence.
const SAMPLED_CLUES: usize = 200;
const SAMPLED_TRACES: usize = 10;
const KEPT_TRACES: usize = 40;

/// Finds the tools that a line concerns without asking each.
struct Index {
    by_first_byte: [Vec<(&'static str, usize)>; 256],
    by_last_byte: [Vec<(&'static str, usize)>; 256],
    held: Vec<(&'static str, usize)>,
    any_held: Regex,
    by_digit: u64,
    by_place: u64,
    by_lone_place: u64,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut by_first_byte = [const { Vec::new() }; 256];
    let mut by_last_byte = [const { Vec::new() }; 256];
    let mut held = Vec::new();
    let (mut by_digit, mut by_place, mut by_lone_place) = (0, 0, 0);
    for (tool, parser) in tools::all().iter().enumerate() {
        for cue in parser.cues() {
            match *cue {
                Cue::Starts(text) => by_first_byte[usize::from(text.as_bytes()[0])].push((text, tool)),
                Cue::Ends(text) => {
                    by_last_byte[usize::from(text.as_bytes()[text.len() - 1])].push((text, tool));
                }
                Cue::Holds(text) => held.push((text, tool)),
                Cue::Digit => by_digit |= 1 << tool,
                Cue::Place => by_place |= 1 << tool,
                Cue::LonePlace => by_lone_place |= 1 << tool,
            }
        }
    }
    let literals: Vec<String> = held.iter().map(|(text, _)| regex::escape(text)).collect();
    Index {
        by_first_byte,
        by_last_byte,
        any_held: Regex::new(&literals.join("|")).expect("escaped literals"),
        held,
        by_digit,
        by_place,
        by_lone_place,
    }
});

impl Index {
    /// A bit for each tool with a cue in `text`.
    fn tools_for(&self, text: &str, holds_a_cue: bool) -> u64 {
        let (Some(&first), Some(&last)) = (text.as_bytes().first(), text.as_bytes().last()) else {
            return 0;
        };
        let starts = &self.by_first_byte[usize::from(first)];
        let ends = &self.by_last_byte[usize::from(last)];
        let mut tools = bits(starts, |cue| text.starts_with(cue)) | bits(ends, |cue| text.ends_with(cue));
        if holds_a_cue {
            tools |= bits(&self.held, |cue| text.contains(cue));
        }
        if first.is_ascii_digit() {
            tools |= self.by_digit;
        }
        match Located::parse(text) {
            Some(at) if matches!(at.rest, "" | ":") => tools | self.by_lone_place,
            Some(_) => tools | self.by_place,
            None => tools,
        }
    }
}

fn bits(cues: &[(&str, usize)], matches: impl Fn(&str) -> bool) -> u64 {
    let matching = cues.iter().filter(|(cue, _)| matches(cue));
    matching.fold(0, |bits, (_, tool)| bits | 1 << tool)
}

/// What all tools share while a step is read.
#[derive(Default)]
struct Shared {
    clues: Clues,
    directory: Option<String>,
    /// The stream that named the directory; parallel ones run elsewhere.
    directory_stream: u8,
    failed_in: Option<String>,
    last_pass: Option<usize>,
    traces_left: usize,
    bytes: usize,
    capped: bool,
}

/// What one tool has found.
#[derive(Default)]
struct Found {
    findings: Vec<Finding>,
    count_by_kind: [usize; Kind::Cancellation as usize + 1],
}

/// Where a tool puts what it finds.
pub struct Report<'a> {
    found: &'a mut Found,
    shared: &'a mut Shared,
    stream: u8,
}

impl Report<'_> {
    /// False once there is no room for more of this kind, so that parsing it can be skipped.
    pub fn wants(&mut self, kind: Kind) -> bool {
        if kind == Kind::Trace {
            return self.shared.traces_left > 0;
        }
        let has_room = self.found.count_by_kind[kind as usize] < MAX_FINDINGS
            && self.shared.bytes < MAX_STEP_BYTES * if kind <= Kind::Mention { 2 } else { 1 };
        self.shared.capped |= !has_room && kind <= Kind::Mention;
        has_room
    }

    /// Keeps the finding, and returns its lines for the tool to claim.
    pub fn add<'w>(&mut self, draft: Draft<'w>) -> Option<Block<'w>> {
        let (kind, block) = (draft.kind, draft.block);
        if !self.wants(kind) {
            return Some(block);
        }
        let count = &mut self.found.count_by_kind[kind as usize];
        *count += 1;
        let max_quotes = if *count <= FULL_EXCERPTS || kind == Kind::Trace { 30 } else { 3 };
        let is_ours = self.shared.directory_stream == self.stream || block.first.package().is_none();
        let directory = self.shared.directory.as_deref().filter(|_| is_ours);
        let finding = draft.into_finding(directory.map(str::to_owned), max_quotes);
        let findings = &mut self.found.findings;
        if kind == Kind::Trace {
            self.shared.traces_left -= 1;
            let oldest = || findings.iter().position(|finding| finding.kind == kind);
            if let Some(oldest) = (*count > KEPT_TRACES).then(oldest).flatten() {
                findings.remove(oldest);
            }
        } else {
            self.shared.bytes += finding.bytes();
        }
        findings.push(finding);
        Some(block)
    }

    /// This tool's findings so far, for it to amend or withdraw.
    pub fn findings(&mut self) -> &mut Vec<Finding> {
        &mut self.found.findings
    }

    /// Withdraws the findings about a test that passed after all.
    pub fn withdraw(&mut self, is_the_test: impl Fn(&str) -> bool) {
        self.findings().retain(|finding| !finding.test.as_deref().is_some_and(&is_the_test));
    }

    /// Later paths are relative to this directory.
    pub fn enter(&mut self, directory: Option<&str>) {
        self.shared.directory = directory.map(str::to_owned);
        self.shared.directory_stream = self.stream;
    }

    /// Afterwards, a wrapper says where the failing command ran.
    pub fn failed_in(&mut self, directory: &str) {
        self.shared.failed_in.get_or_insert_with(|| directory.to_owned());
    }

    /// `line` says that a whole run passed.
    pub fn passed(&mut self, line: Line) {
        self.shared.last_pass = Some(line.number());
    }

    /// `line` says that a whole run failed.
    pub fn failed(&mut self, line: Line) {
        self.shared.clues.add(Strength::Tally, line);
    }
}

/// Everything that was found in one step.
pub struct Evidence {
    pub findings: Vec<Finding>,
    pub clues: Vec<Clue>,
    /// The last line that says a whole run passed.
    pub last_pass: Option<usize>,
    pub capped: bool,
}

pub struct Scan {
    tools: Vec<(Box<dyn Tool>, Found)>,
    shared: Shared,
    /// The first line that no tool has seen or claimed.
    next: usize,
    /// For each stream of parallel output, the first line that no tool has claimed.
    unclaimed: [usize; 256],
    /// The first line that the scorer has not seen.
    scored: usize,
}

impl Scan {
    pub fn new(directory: Option<String>) -> Self {
        Self {
            tools: tools::all().into_iter().map(|tool| (tool, Found::default())).collect(),
            shared: Shared { directory, ..Shared::default() },
            next: 0,
            unclaimed: [0; 256],
            scored: 0,
        }
    }

    /// Reads most of a full window and makes room in it. What stays lets the tools look ahead of
    /// the last line read, and back from the next.
    pub fn advance(&mut self, window: &mut Window) {
        self.read(window, window.number_at(6), SAMPLED_CLUES, SAMPLED_TRACES);
        window.drop_before(window.number_at(5));
    }

    pub fn finish(mut self, window: &Window) -> Evidence {
        self.read(window, window.end(), usize::MAX, usize::MAX);
        let findings = self.tools.into_iter().flat_map(|(_, found)| found.findings);
        let mut findings: Vec<Finding> = findings.collect();
        for finding in findings.iter_mut().filter(|finding| finding.directory.is_none()) {
            finding.directory.clone_from(&self.shared.failed_in);
        }
        Evidence {
            findings,
            clues: self.shared.clues.finish(),
            last_pass: self.shared.last_pass,
            capped: self.shared.capped,
        }
    }

    fn read(&mut self, window: &Window, end: usize, max_clues: usize, max_traces: usize) {
        let index = &*INDEX;
        let find_held = |from| window.find(&index.any_held, from).map_or(usize::MAX, Line::number);
        let mut next_held = find_held(self.next);
        self.shared.traces_left = max_traces;
        while let Some(line) = window.line(self.next).filter(|_| self.next < end) {
            if next_held < self.next {
                next_held = find_held(self.next);
            }
            let stream = usize::from(line.stream());
            self.next += 1;
            if line.number() < self.unclaimed[stream] {
                continue;
            }
            let tools = index.tools_for(line.text(), next_held == line.number());
            match self.offer(line, tools).map(|claimed| claimed.last.number() + 1) {
                Some(after) if stream == 0 => self.next = self.next.max(after),
                Some(after) => self.unclaimed[stream] = after,
                None => {}
            }
        }
        self.shared.clues.collect(window, self.scored..end, max_clues);
        self.scored = self.scored.max(end);
    }

    fn offer<'w>(&mut self, line: Line<'w>, mut tools: u64) -> Option<Block<'w>> {
        while tools != 0 {
            let (tool, found) = &mut self.tools[tools.trailing_zeros() as usize];
            let shared = &mut self.shared;
            if let Some(claimed) = tool.read(line, &mut Report { found, shared, stream: line.stream() }) {
                return Some(claimed);
            }
            tools &= tools - 1;
        }
        None
    }
}
