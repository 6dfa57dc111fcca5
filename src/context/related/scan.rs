//! One pass over the files at the head, which notes the terms that each one has.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use foldhash::HashSet;

use super::terms::{TELLING_LINE_BYTES, Terms};
use crate::change::set_aside::{MAX_LINE_BYTES, Rules};
use crate::change::{FileChange, FileKind, Mode, Treatment, Version, extension};
use crate::context::{Subject, prepare};
use crate::globs::Globs;
use crate::syntax::Language;
use crate::syntax::words::{defined_name, words};
use crate::text;

/// Hardly any larger file is written by hand.
const MAX_FILE_BYTES: usize = 1 << 20;
/// In a larger repository, the files nearest to the change come first.
const MAX_FILES: usize = 200_000;
const MAX_MEAN_LINE_BYTES: usize = 500;

#[derive(Clone, Copy)]
pub struct Hit {
    pub term: u32,
    pub defines: bool,
}

pub struct Scanned {
    pub path: String,
    pub is_changed: bool,
    pub bytes: usize,
    /// One for each term that it has.
    pub hits: Vec<Hit>,
}

pub struct Scan<'a> {
    subject: &'a Subject,
    rules: Rules,
    reviewed: HashSet<&'a str>,
    files: Vec<&'a Version>,
    next: AtomicUsize,
    unread: AtomicUsize,
}

impl<'a> Scan<'a> {
    pub fn plan(subject: &'a Subject, ignore: &Globs) -> Result<Self> {
        let all = subject.head.files()?;
        let attribute_files = all.iter().map(|file| &*file.path).filter(|path| path.ends_with(".gitattributes"));
        let rules = prepare::rules_at(&subject.base, attribute_files, ignore.clone())?;
        let reviewed: HashSet<&str> = subject.change.to_review().map(FileChange::path).collect();
        let changed: HashSet<&str> = subject.change.files.iter().map(FileChange::path).collect();
        let extensions: HashSet<String> = reviewed.iter().map(|path| extension(path)).collect();

        let is_code = |path: &str| match FileKind::of(path) {
            FileKind::Source | FileKind::Configuration => true,
            FileKind::Other => Language::of(path).is_some() || extensions.contains(&extension(path)),
            FileKind::Data | FileKind::Prose => false,
        };
        let is_wanted = |file: &&Version| match changed.contains(&*file.path) {
            true => reviewed.contains(&*file.path),
            false => !is_set_aside(&rules, file, ""),
        };
        let regular = all.iter().filter(|file| matches!(file.mode, Mode::File | Mode::Executable));
        let mut files: Vec<&Version> = regular.filter(|file| is_code(&file.path)).filter(is_wanted).collect();

        let excess = files.len().saturating_sub(MAX_FILES);
        let middle = files.iter().position(|file| reviewed.contains(&*file.path)).unwrap_or(0);
        files.drain(..middle.saturating_sub(MAX_FILES / 2).min(excess));
        files.truncate(MAX_FILES);
        Ok(Self { subject, rules, reviewed, files, next: AtomicUsize::new(0), unread: AtomicUsize::new(excess) })
    }

    /// Searches files until none is left. Several threads may share the work.
    pub fn take_share(&self, terms: &Terms) -> Vec<Scanned> {
        let mut places = vec![0; terms.all.len()];
        let files = std::iter::from_fn(|| self.files.get(self.next.fetch_add(1, Relaxed)));
        files.filter_map(|file| self.search(file, terms, &mut places)).collect()
    }

    pub fn notice(&self) -> Option<String> {
        let unread = self.unread.load(Relaxed);
        (unread > 0).then(|| format!("The search for related code could not read {}.", text::count(unread, "file")))
    }

    fn search(&self, file: &Version, terms: &Terms, places: &mut [usize]) -> Option<Scanned> {
        let read = self.subject.head.repo().blob_within(&file.id, MAX_FILE_BYTES);
        let bytes = read.inspect_err(|_| _ = self.unread.fetch_add(1, Relaxed)).ok()??;
        let is_changed = self.reviewed.contains(&*file.path);
        let text = text::decode(&bytes);
        if prepare::is_binary(&bytes) || is_minified(&text) || (!is_changed && is_set_aside(&self.rules, file, &text)) {
            return None;
        }
        let hits = hits(Language::of(&file.path), &text, terms, places);
        Some(Scanned { path: file.path.clone(), is_changed, bytes: bytes.len(), hits })
    }
}

/// Whether a change to this file would go unreviewed.
fn is_set_aside(rules: &Rules, file: &Version, text: &str) -> bool {
    let touched = FileChange { old: Some(file.clone()), new: Some(file.clone()), ..FileChange::default() };
    rules.treatment(&touched, text, b"") != Treatment::Review
}

pub fn is_minified(text: &str) -> bool {
    let lines = text::line_at(text, text.len()) as usize;
    // A line that is too long fills one of these blocks, and they are far quicker to check than every line.
    let may_have_long_line = text.as_bytes().chunks_exact(MAX_LINE_BYTES / 2).any(|block| !block.contains(&b'\n'));
    text.len() > lines * MAX_MEAN_LINE_BYTES
        || (may_have_long_line && text.lines().any(|line| line.len() > MAX_LINE_BYTES))
}

/// `places` has for each term where its hit would be. A stale entry points at another term's hit, or at none.
fn hits(language: Option<Language>, text: &str, terms: &Terms, places: &mut [usize]) -> Vec<Hit> {
    let mut hits: Vec<Hit> = Vec::new();
    let mut note = |found: &str, defines: bool| {
        let Some(term) = terms.id(found) else { return false };
        let place = &mut places[term as usize];
        match hits.get_mut(*place).filter(|hit| hit.term == term) {
            Some(hit) => hit.defines |= defines,
            None => {
                *place = hits.len();
                hits.push(Hit { term, defines });
            }
        }
        true
    };
    for line in text.lines() {
        let matches = words(line).filter(|(_, word)| word.len() > 2 && note(word, false)).count();
        if matches > 0 {
            if let Some(name) = defined_name(language, line) {
                note(name, true);
            }
            if TELLING_LINE_BYTES.contains(&line.trim_ascii().len()) {
                note(line.trim_ascii(), false);
            }
        }
    }
    hits.shrink_to_fit();
    hits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_line_past_the_limit_marks_a_file_wherever_it_starts() {
        for lines_before in [0, 1, MAX_LINE_BYTES / 2 - 1, MAX_LINE_BYTES / 2, MAX_LINE_BYTES / 2 + 1] {
            let file = |bytes| ["\n".repeat(lines_before), "x".repeat(bytes), "\n".repeat(100)].concat();
            assert!(is_minified(&file(MAX_LINE_BYTES + 1)));
            assert!(!is_minified(&file(MAX_LINE_BYTES)));
        }
    }
}
