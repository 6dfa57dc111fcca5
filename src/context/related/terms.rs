//! Boils a change down to the names and lines that are worth looking for elsewhere.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::names::{is_compound, is_keyword, module_name};
use super::scan::Scanned;
use crate::change::{FileChange, FileKind, Line, LineKind, Mode, Version};
use crate::context::{Subject, cohorts};
use crate::syntax::words::{defined_name, prose_lines, words};
use crate::syntax::{Allowance, Definition, Language, MAX_SOURCE_BYTES, Outline};
use crate::text;

/// For all changed files together, riskiest first. Past it, indentation finds the definitions.
const PARSED_BYTES: usize = 96_000;
const MAX_DEFINITIONS_IN_FILE: usize = 200;
const MAX_LINES_IN_FILE: usize = 3_000;
const MAX_TERMS: usize = 200_000;
/// A shorter line is the same as another by chance.
pub const TELLING_LINE_BYTES: std::ops::RangeInclusive<usize> = 20..=200;

/// What a term is to the change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its definition changed.
    Defined,
    /// A file had it, and no longer does.
    Dropped,
    /// Code on a changed line names it.
    Used,
    /// Any word in a hunk.
    Nearby,
    /// The name of a changed file.
    Module,
    /// A changed file defines it, anywhere.
    Offered,
    RemovedLine,
    AddedLine,
}

pub const ROLES: usize = Role::AddedLine as usize + 1;

pub struct Term {
    pub text: Box<str>,
    /// With the index of the changed file, rising.
    pub roles: Vec<(u32, Role)>,
    /// In how many files it occurs, and how many of those define it.
    pub files: u32,
    pub definers: u32,
    /// From 1 for a term that one file has, to 0 for one that all have.
    pub rarity: f32,
}

impl Term {
    pub fn is(&self, role: Role) -> bool {
        self.roles.iter().any(|(_, held)| *held == role)
    }
}

pub struct ChangedFile {
    pub path: String,
    /// Around its changed lines, rising.
    pub definitions: Vec<Definition>,
}

#[derive(Default)]
pub struct Terms {
    pub all: Vec<Term>,
    ids: HashMap<Box<str>, u32>,
    /// Riskiest first.
    pub changed: Vec<ChangedFile>,
    too_large: Vec<String>,
}

impl Terms {
    pub fn of(subject: &Subject) -> Self {
        let mut terms = Self::default();
        let mut allowance = Allowance(PARSED_BYTES);
        for file in cohorts::group(subject.change.to_review()).into_iter().flatten() {
            let definitions = if FileKind::of(file.path()) < FileKind::Data {
                terms.add_code(subject, file, &mut allowance)
            } else {
                let changed = file.lines().take(MAX_LINES_IN_FILE).filter(|line| line.kind != LineKind::Context);
                let names = changed.flat_map(|line| words(line.text)).filter(|(_, word)| is_compound(word));
                names.for_each(|(_, name)| terms.add_word(name, Role::Nearby));
                Vec::new()
            };
            terms.changed.push(ChangedFile { path: file.path().to_owned(), definitions });
        }
        terms
    }

    pub fn id(&self, text: &str) -> Option<u32> {
        self.ids.get(text).copied()
    }

    pub fn count(&mut self, scanned: &[Scanned]) {
        for hit in scanned.iter().flat_map(|file| &file.hits) {
            let term = &mut self.all[hit.term as usize];
            term.files += 1;
            term.definers += u32::from(hit.defines);
        }
        // In a repository of a few files, a term that is in all of them still tells something.
        let total = scanned.len().max(20) as f32;
        for term in &mut self.all {
            term.rarity = (total / term.files.max(1) as f32).ln() / total.ln();
        }
    }

    pub fn notice(&self) -> Option<String> {
        let paths =
            text::clip(&self.too_large.iter().map(|path| text::printable_path(path)).join(", "), 300).into_owned();
        (!paths.is_empty()).then(|| format!("Too large to show the code around the changed lines: {paths}."))
    }

    /// Returns the definitions around the changed lines.
    fn add_code(&mut self, subject: &Subject, file: &FileChange, allowance: &mut Allowance) -> Vec<Definition> {
        let language = Language::of(file.path());
        let old_prose = prose_lines(language, &read(subject, file, file.old.as_ref()).unwrap_or_default());
        let text = read(subject, file, file.new.as_ref()).unwrap_or_else(|| {
            self.too_large.push(file.path().to_owned());
            String::new()
        });
        let new_prose = prose_lines(language, &text);
        let is_changed_code = |line: &Line<'_>| {
            let prose = if line.kind == LineKind::Removed { &old_prose } else { &new_prose };
            line.kind != LineKind::Context && prose.get(line.number() as usize - 1) != Some(&true)
        };

        let mut removed = BTreeSet::new();
        for line in file.lines().take(MAX_LINES_IN_FILE) {
            words(line.text).for_each(|(_, word)| self.add_word(word, Role::Nearby));
            if is_changed_code(&line) {
                self.add_changed_line(language, line);
                if line.kind == LineKind::Removed {
                    removed.extend(names_in_code(line.text).chain(defined_name(language, line.text)));
                }
            }
        }
        if file.new.is_none() || !text.is_empty() {
            let mut kept = HashSet::default();
            kept.extend(words(&text).map(|(_, word)| word).filter(|word| removed.contains(word)));
            removed.iter().filter(|name| !kept.contains(*name)).for_each(|name| self.add_word(name, Role::Dropped));
        }
        for version in file.old.iter().chain(&file.new) {
            self.add_word(module_name(&version.path), Role::Module);
        }
        let code = text.lines().zip(&new_prose).filter(|(_, is_prose)| !**is_prose);
        let offered = code.filter_map(|(line, _)| defined_name(language, line));
        offered.take(MAX_LINES_IN_FILE).for_each(|name| self.add_word(name, Role::Offered));

        let definitions = changed_definitions(file, &text, is_changed_code, allowance);
        definitions.iter().for_each(|definition| self.add_word(&definition.name, Role::Defined));
        definitions
    }

    fn add_changed_line(&mut self, language: Option<Language>, line: Line<'_>) {
        names_in_code(line.text).for_each(|name| self.add_word(name, Role::Used));
        if let Some(name) = defined_name(language, line.text) {
            self.add_word(name, Role::Defined);
        }
        let whole = line.text.trim_ascii();
        if TELLING_LINE_BYTES.contains(&whole.len()) {
            self.add(whole, if line.kind == LineKind::Added { Role::AddedLine } else { Role::RemovedLine });
        }
    }

    fn add_word(&mut self, word: &str, role: Role) {
        if (3..=80).contains(&word.len()) && !word.as_bytes()[0].is_ascii_digit() && !is_keyword(word) {
            self.add(word, role);
        }
    }

    /// For the file that is next to join `changed`.
    fn add(&mut self, text: &str, role: Role) {
        let entry = (self.changed.len() as u32, role);
        if let Some(id) = self.id(text) {
            let roles = &mut self.all[id as usize].roles;
            if !roles.iter().rev().take_while(|(file, _)| *file == entry.0).contains(&entry) {
                roles.push(entry);
            }
        } else if self.all.len() < MAX_TERMS {
            self.ids.insert(text.into(), self.all.len() as u32);
            self.all.push(Term { text: text.into(), roles: vec![entry], files: 0, definers: 0, rarity: 0.0 });
        }
    }
}

/// One version of a changed file, with credentials hidden, unless it is too large.
fn read(subject: &Subject, file: &FileChange, version: Option<&Version>) -> Option<String> {
    let Some(version) = version.filter(|it| !file.hunks.is_empty() && it.mode != Mode::Submodule) else {
        return Some(String::new());
    };
    let bytes = subject.head.repo().blob_within(&version.id, MAX_SOURCE_BYTES).ok()??;
    if file.has_credentials { subject.readable(&bytes) } else { Some(text::decode(&bytes).into_owned()) }
}

/// The words that look like a function, a member, a type or a constant, and not like a local variable.
pub fn names_in_code(line: &str) -> impl Iterator<Item = &str> {
    let is_name = move |(start, word): &(usize, &str)| {
        let (before, after) = (&line[..*start], &line[start + word.len()..]);
        let is_member = before.ends_with(['.', '>', ':']);
        let is_type = word.starts_with(char::is_uppercase) && !before.ends_with(['"', '\'']);
        is_member || is_type || after.starts_with(['(', '!', '.']) || is_compound(word)
    };
    words(line).filter(is_name).map(|(_, word)| word)
}

/// Those around the first and the last line of each run of changed code. Any in between is all in the diff.
fn changed_definitions(
    file: &FileChange,
    text: &str,
    is_changed_code: impl Fn(&Line<'_>) -> bool,
    allowance: &mut Allowance,
) -> Vec<Definition> {
    if file.old.is_none() || FileKind::of(file.path()) == FileKind::Configuration {
        return Vec::new();
    }
    // A removal leaves a gap, and the line above the gap is the one that belongs with what was there.
    let place = |line: &Line<'_>| if line.kind == LineKind::Added { line.new } else { line.new - 1 };
    let runs = file.lines().filter(|line| !line.text.trim_ascii().is_empty()).chunk_by(is_changed_code);
    let places = runs.into_iter().filter(|(changed, _)| *changed).flat_map(|(_, run)| {
        let run = run.collect_vec();
        let first = run.iter().find(|line| line.kind == LineKind::Added).unwrap_or(&run[0]);
        [place(first), place(&run[run.len() - 1])]
    });
    let mut outline = Outline::new(file.path(), text);
    let places = places.dedup().take(2 * MAX_DEFINITIONS_IN_FILE);
    places.filter_map(|line| outline.definition_at(line, allowance)).unique_by(|found| found.heading).collect()
}
