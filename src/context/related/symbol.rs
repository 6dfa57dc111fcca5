//! Where a name is defined and where it is used, at the head.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use anyhow::Result;
use itertools::Itertools;

use super::excerpts::{Excerpt, numbered, part_of};
use super::scan::is_minified;
use crate::change::{FileKind, subject_of_test};
use crate::context::Subject;
use crate::syntax::words::{defined_name, has_word};
use crate::syntax::{Allowance, Language, MAX_SOURCE_BYTES, Outline};
use crate::text;

const MAX_FILES: usize = 60;
const MAX_DEFINITIONS: usize = 8;
const DEFINITION_LINES: u32 = 60;
const MAX_USES: usize = 80;
const MAX_USES_IN_FILE: usize = 10;
const MAX_LINES_IN_FILE: usize = 200;
const PARSED_BYTES: usize = 400_000;

#[derive(Default)]
pub struct Occurrences {
    pub definitions: Vec<Excerpt>,
    /// Each as `path:line (in function): code`, those in source before those in tests and prose.
    pub uses: Vec<String>,
    /// Whether there are more than these.
    pub is_cut: bool,
}

pub fn find_symbol(subject: &Subject, name: &str) -> Result<Occurrences> {
    let paths = files_with(subject, name)?;
    let mut found = Occurrences { is_cut: paths.len() > MAX_FILES, ..Occurrences::default() };
    let mut allowance = Allowance(PARSED_BYTES);
    for path in paths.iter().take(MAX_FILES) {
        if let Some(text) = subject.head.read(path)?.and_then(|bytes| subject.readable(&bytes)) {
            found.add_file(path, &text, name, &mut allowance);
        }
    }
    Ok(found)
}

/// Those that seem to define it come first.
fn files_with(subject: &Subject, name: &str) -> Result<Vec<String>> {
    let finder = memchr::memmem::Finder::new(name);
    let mut files = Vec::new();
    let visit = |path: &str, bytes: &[u8]| {
        // Searched after redaction, or the answer would tell what a credential holds.
        let is_candidate = bytes.len() <= MAX_SOURCE_BYTES && finder.find(bytes).is_some();
        let text = is_candidate.then(|| subject.readable(bytes)).flatten().unwrap_or_default();
        let mut lines = text.lines().filter(|line| has_word(line, name)).peekable();
        if lines.peek().is_some() && !is_minified(&text) {
            let (kind, language) = (FileKind::of(path), Language::of(path));
            let defines = kind < FileKind::Data && lines.any(|line| defined_name(language, line) == Some(name));
            files.push((!defines, kind, subject_of_test(path).is_some(), path.to_owned()));
        }
        ControlFlow::Continue(())
    };
    subject.head.scan(|_| true, visit)?;
    Ok(files.into_iter().sorted().map(|(.., path)| path).collect())
}

impl Occurrences {
    fn add_file(&mut self, path: &str, text: &str, name: &str, allowance: &mut Allowance) {
        let mut outline = Outline::new(path, text);
        let is_code = FileKind::of(path) < FileKind::Data;
        let mut uses = 0;
        let lines = (1..).zip(text.lines()).filter(|(_, line)| has_word(line, name));
        for (seen, (number, line)) in lines.enumerate() {
            let has_room = uses < MAX_USES_IN_FILE && self.uses.len() < MAX_USES;
            let is_worth_a_look =
                (has_room && seen < MAX_LINES_IN_FILE) || defined_name(outline.language, line) == Some(name);
            let has_room_for_body = self.definitions.len() < MAX_DEFINITIONS;
            if !is_worth_a_look || !(has_room || has_room_for_body) {
                self.is_cut = true;
                continue;
            }
            match is_code.then(|| outline.definition_at(number, allowance)).flatten() {
                Some(definition) if definition.name == name && definition.heading == number && has_room_for_body => {
                    let shown: BTreeSet<u32> = part_of(&definition, number, DEFINITION_LINES).collect();
                    let reason = format!("lines {} to {}", definition.lines.start(), definition.lines.end());
                    self.definitions.push(Excerpt { path: path.to_owned(), reason, text: numbered(text, &shown) });
                }
                around => {
                    let within = around.filter(|it| !it.name.is_empty()).map(|it| format!(" (in {})", it.name));
                    let (path, code) = (text::printable_path(path), text::clip(line.trim(), 240));
                    self.uses.push(format!("{path}:{number}{}: {code}", within.unwrap_or_default()));
                    uses += 1;
                }
            }
        }
    }
}
