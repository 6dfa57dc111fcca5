//! Decides which names are worth following into which files, for one part of a change.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::Related;
use super::scan::Scanned;
use super::terms::{Role, Term};
use crate::change::{FileKind, subject_of_test};
use crate::syntax::Language;
use crate::syntax::words::{is_comment, is_import};

/// A name that more files define could mean any of them.
const MAX_DEFINERS: u32 = 3;
/// A line that more files have is an idiom, and no sign of a twin.
const MAX_TWINS: u32 = 4;
const MAX_FILES_FOLLOWED: usize = 500;
const MAX_ROLES: usize = 8;
const MAX_FILES_FOR_TERM: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// A use of something whose definition was removed or renamed.
    Leftover,
    Caller,
    Callee,
    /// The same line as one that the change removed.
    Twin,
}

pub struct Lead<'a> {
    pub path: &'a str,
    pub term: &'a str,
    pub purpose: Purpose,
    worth: f32,
}

impl Lead<'_> {
    pub fn reason(&self) -> String {
        let term = self.term;
        match self.purpose {
            Purpose::Leftover => format!("still names `{term}`, whose definition the change removes"),
            Purpose::Caller if subject_of_test(self.path).is_some() => format!("tests `{term}`"),
            Purpose::Caller => format!("uses `{term}`"),
            Purpose::Callee => format!("defines `{term}`"),
            Purpose::Twin => "has a line that the change removes elsewhere".into(),
        }
    }
}

/// The most promising first.
pub fn best<'a>(related: &'a Related, paths: &HashSet<&str>) -> Vec<Lead<'a>> {
    let changed = &related.terms.changed;
    let in_part = changed.iter().map(|file| paths.contains(file.path.as_str())).collect_vec();
    let mut followed: HashMap<(u32, Purpose), usize> = HashMap::default();
    let mut leads = Vec::new();
    let is_code = |file: &&Scanned| FileKind::of(&file.path) != FileKind::Configuration;
    let files = related
        .scanned
        .iter()
        .filter(|file| file.is_changed)
        .chain(related.scanned.iter().filter(|file| !file.is_changed).take(MAX_FILES_FOLLOWED));
    let mut rank = 0.0_f32;
    for file in files.filter(is_code) {
        rank += f32::from(u8::from(!file.is_changed));
        for hit in &file.hits {
            let term = &related.terms.all[hit.term as usize];
            let roles = term.roles.iter().filter(|(index, role)| {
                matches!(role, Role::Defined | Role::Dropped | Role::Used | Role::RemovedLine)
                    && in_part[*index as usize]
            });
            for (index, role) in roles.take(MAX_ROLES) {
                let origin = changed[*index as usize].path.as_str();
                let Some((purpose, weight)) = purpose(term, *role, hit.defines, origin, &file.path) else { continue };
                let earlier = followed.entry((hit.term, purpose)).or_default();
                let is_repeat = leads.iter().rev().take(3).any(|lead: &Lead<'_>| {
                    lead.purpose == purpose && lead.term == &*term.text && lead.path == file.path
                });
                if *earlier < MAX_FILES_FOR_TERM && !is_repeat {
                    *earlier += 1;
                    let from_test = if subject_of_test(origin).is_some() { 0.5 } else { 1.0 };
                    let worth =
                        weight * from_test * (0.2 + term.rarity) / (*earlier as f32).sqrt() / (1.0 + rank / 20.0);
                    leads.push(Lead { path: &file.path, term: &term.text, purpose, worth });
                }
            }
        }
    }
    leads.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    leads
}

/// Why, and how much, a term from the changed file `origin` is worth following into `path`.
fn purpose(term: &Term, role: Role, defines: bool, origin: &str, path: &str) -> Option<(Purpose, f32)> {
    let is_test = subject_of_test(path).is_some();
    let is_clear = origin == path || term.definers <= MAX_DEFINERS;
    match role {
        Role::Dropped if term.definers == 0 && term.is(Role::Defined) => Some((Purpose::Leftover, 2.0)),
        _ if family(origin) != family(path) => None,
        // Only tests use what a test defines, and they hide its names with their own.
        _ if is_test && subject_of_test(origin).is_none() && role != Role::Defined => None,
        Role::Defined if subject_of_test(origin).is_some() && !is_test => None,
        Role::Defined if is_clear && term.definers > 0 && (origin == path || !defines) => {
            Some((Purpose::Caller, if is_test { 0.7 } else { 1.1 }))
        }
        Role::Used if is_clear && defines => Some((Purpose::Callee, 1.0)),
        Role::RemovedLine if term.files <= MAX_TWINS && !term.is(Role::AddedLine) && is_statement(&term.text) => {
            Some((Purpose::Twin, 0.8))
        }
        _ => None,
    }
}

fn is_statement(line: &str) -> bool {
    !is_comment(line) && !is_import(line) && line.contains(['(', '='])
}

/// Languages that call each other directly count as one.
fn family(path: &str) -> Option<Language> {
    Language::of(path).map(|language| match language {
        Language::C => Language::Cpp,
        Language::JavaScript | Language::Tsx => Language::TypeScript,
        other => other,
    })
}
