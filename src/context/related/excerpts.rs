//! Chooses the lines to show beside a diff, and fits them into a budget.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use serde::Serialize;

use super::Related;
use super::leads::{self, Lead, Purpose};
use super::terms::names_in_code;
use crate::change::LineKind;
use crate::context::Subject;
use crate::syntax::words::{defined_name, has_word, is_import, prose_lines};
use crate::syntax::{Allowance, Definition, Language, Outline};
use crate::text;

/// Of the budget, what the definitions around the change may take before other code has its turn.
const ENCLOSING_SHARE: f32 = 0.55;
/// A definition up to this long is shown whole; of a longer one, its heading and this many lines.
const ENCLOSING_LINES: u32 = 80;
const CALLEE_LINES: u32 = 50;
const CALLER_LINES: u32 = 24;
const HEADING_LINES: u32 = 4;
const COMMENT_LINES: usize = 5;
const MAX_LINE_BYTES: usize = 240;
const MAX_LEADS: usize = 60;
const PARSED_BYTES: usize = 48_000;
const MAX_REASONS: usize = 4;
const GAP: &str = "@@\n";

/// Lines of one file at the head, with credentials hidden.
#[derive(Debug, Clone, Serialize)]
pub struct Excerpt {
    pub path: String,
    pub reason: String,
    /// Each line behind its number, as in the diff. `@@` stands for lines left out, or shown in the diff.
    pub text: String,
}

pub fn choose(related: &Related, subject: &Subject, paths: HashSet<&str>, max_bytes: usize) -> Vec<Excerpt> {
    let in_diff = subject.change.to_review().filter(|file| paths.contains(file.path())).map(|file| {
        (file.path(), file.lines().filter(|line| line.kind != LineKind::Removed).map(|line| line.new).collect())
    });
    let held_back = (max_bytes as f32 * (1.0 - ENCLOSING_SHARE)) as usize;
    let mut selection = Selection {
        subject,
        in_diff: in_diff.collect(),
        pages: Vec::new(),
        room: max_bytes - held_back,
        allowance: Allowance(PARSED_BYTES),
    };
    let changed = related.terms.changed.iter().filter(|file| paths.contains(file.path.as_str()));
    let enclosing = changed.flat_map(|file| file.definitions.iter().map(|definition| (&*file.path, definition)));
    let enclosing = enclosing.take(MAX_LEADS * 4).collect_vec();

    // Every definition gets its nearest lines before any gets more.
    for limit in [CALLER_LINES, ENCLOSING_LINES] {
        enclosing.iter().for_each(|(path, definition)| selection.add_enclosing(path, definition, limit));
    }
    selection.room += held_back;
    for lead in leads::best(related, &paths).iter().take(MAX_LEADS) {
        selection.follow(lead);
    }
    enclosing.iter().for_each(|(path, definition)| selection.add_enclosing(path, definition, ENCLOSING_LINES));
    selection.pages.into_iter().filter_map(Page::into_excerpt).collect()
}

struct Selection<'a> {
    subject: &'a Subject,
    /// The lines that the diff shows.
    in_diff: HashMap<&'a str, BTreeSet<u32>>,
    pages: Vec<Page<'a>>,
    room: usize,
    allowance: Allowance,
}

/// A file that was opened, and what was chosen from it.
struct Page<'a> {
    path: &'a str,
    text: String,
    line_bytes: Vec<usize>,
    is_prose: Vec<bool>,
    chosen: BTreeSet<u32>,
    reasons: Vec<String>,
}

impl<'a> Selection<'a> {
    fn add_enclosing(&mut self, path: &'a str, definition: &Definition, limit: u32) {
        let Some(shown) = self.in_diff.get(path) else { return };
        let shown = shown.range(definition.lines.clone()).copied().collect_vec();
        let hunks = shown.chunk_by(|line, next| line + 1 == *next);
        let edges = hunks.flat_map(|hunk| [hunk[0], hunk[hunk.len() - 1]]);
        let lines = edges.flat_map(|line| part_of(definition, line, limit)).collect();
        self.add(path, lines, "the rest of the changed definitions".into());
    }

    fn follow(&mut self, lead: &Lead<'a>) {
        let Some(index) = self.open(lead.path) else { return };
        let (page, in_diff) = (&self.pages[index], self.in_diff.get(lead.path));
        let mut outline = Outline::new(lead.path, &page.text);
        let defines = |line: &str| defined_name(outline.language, line) == Some(lead.term);
        let is_wanted = |line: &str| match lead.purpose {
            _ if !line.contains(lead.term) => false,
            Purpose::Callee => defines(line),
            Purpose::Twin => line.trim_ascii() == lead.term,
            Purpose::Leftover => has_word(line, lead.term),
            Purpose::Caller => names_in_code(line).contains(&lead.term) && !defines(line) && !is_import(line),
        };
        let is_new =
            |number: &u32| !page.chosen.contains(number) && in_diff.is_none_or(|lines| !lines.contains(number));
        let places = (1..)
            .zip(outline.lines())
            .filter(|(number, line)| is_wanted(line) && !page.is_prose[*number as usize - 1] && is_new(number));
        let places =
            places.map(|(number, _)| number).take(if lead.purpose == Purpose::Callee { 3 } else { 2 }).collect_vec();

        let limit = if lead.purpose == Purpose::Callee { CALLEE_LINES } else { CALLER_LINES };
        let around = |line: u32| match outline.definition_at(line, &mut self.allowance) {
            Some(definition) => part_of(&definition, line, limit).collect(),
            None => (line.saturating_sub(3)..=line + 3).collect(),
        };
        for lines in places.into_iter().map(around).collect_vec() {
            self.add(lead.path, lines, lead.reason());
        }
    }

    /// Takes all of the lines that are not shown yet, or none if they do not fit.
    fn add(&mut self, path: &'a str, mut lines: BTreeSet<u32>, reason: String) {
        let Some(index) = self.open(path) else { return };
        let page = &mut self.pages[index];
        lines.retain(|line| {
            let in_diff = self.in_diff.get(path).is_some_and(|shown| shown.contains(line));
            page.is_worth_showing(*line) && !in_diff && !page.chosen.contains(line)
        });
        let gaps = lines.iter().filter(|line| !lines.contains(&(**line - 1))).count();
        let reason = Some(reason).filter(|reason| page.reasons.len() < MAX_REASONS && !page.reasons.contains(reason));
        let cost = lines.iter().map(|line| page.line_bytes[*line as usize - 1]).sum::<usize>()
            + gaps * GAP.len()
            + reason.as_ref().map_or(0, |reason| reason.len() + 2)
            + if page.chosen.is_empty() { path.len() } else { 0 };
        if !lines.is_empty() && cost <= self.room {
            self.room -= cost;
            page.chosen.extend(lines);
            page.reasons.extend(reason);
        }
    }

    /// Nothing is opened once too little room is left to show any of it.
    fn open(&mut self, path: &'a str) -> Option<usize> {
        if self.room < MAX_LINE_BYTES {
            return None;
        }
        self.pages.iter().position(|page| page.path == path).or_else(|| {
            let text = self.subject.readable(&self.subject.head.read(path).ok()??)?;
            let numbered = |(number, line): (u32, &str)| number.ilog10() as usize + 4 + line.len().min(MAX_LINE_BYTES);
            let line_bytes = (1..).zip(text.lines()).map(numbered).collect();
            let is_prose = prose_lines(Language::of(path), &text);
            self.pages.push(Page { path, text, line_bytes, is_prose, chosen: BTreeSet::new(), reasons: Vec::new() });
            Some(self.pages.len() - 1)
        })
    }
}

impl Page<'_> {
    /// Of a long comment, the opening says enough.
    fn is_worth_showing(&self, line: u32) -> bool {
        let up_to_here = self.is_prose.get(..line as usize).filter(|_| line > 0);
        up_to_here
            .is_some_and(|lines| lines.iter().rev().take_while(|is_prose| **is_prose).nth(COMMENT_LINES).is_none())
    }

    fn into_excerpt(self) -> Option<Excerpt> {
        let text = numbered(&self.text, &self.chosen);
        (!text.is_empty()).then(|| Excerpt { path: self.path.to_owned(), reason: self.reasons.join("; "), text })
    }
}

pub fn numbered(text: &str, chosen: &BTreeSet<u32>) -> String {
    let mut shown = String::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(number, _)| chosen.contains(number)) {
        let gap = if chosen.contains(&(number - 1)) { "" } else { GAP };
        writeln!(shown, "{gap}{number}  {}", text::clip(line.trim_start_matches('\u{feff}'), MAX_LINE_BYTES))
            .expect("writing to a string");
    }
    shown
}

/// All of a definition or, if it has over `limit` lines, its heading and that many around `line`.
pub fn part_of(definition: &Definition, line: u32, limit: u32) -> impl Iterator<Item = u32> + use<> {
    let (first, last) = (*definition.lines.start(), *definition.lines.end());
    let start = line.saturating_sub(limit / 2).min((last + 1).saturating_sub(limit)).max(first);
    let window: RangeInclusive<u32> = start..=last.min(start + limit - 1);
    (definition.heading..start.min(definition.heading + HEADING_LINES)).chain(window)
}
