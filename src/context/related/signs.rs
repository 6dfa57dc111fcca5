//! The signs that a file bears on the change: how strong each is in a file, and how it reads in words.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::history::{self, Commits, Habit};
use super::names::{is_compound, name_parts, subject_name};
use super::scan::{Hit, Scanned};
use super::terms::{ROLES, Role, Term, Terms};
use crate::change::{FileKind, folder, subject_of_test};
use crate::text::{self, printable_path};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// It defines what the change uses.
    Callee,
    /// It names what the change edits.
    Caller,
    /// It names anything else that a changed file defines.
    Dependent,
    /// It names a changed file.
    Importer,
    Leftover,
    Twin,
    SharedName,
    SharedWord,
    /// Shared words, for its size.
    Density,
    /// It is the test, the subject or the header of a changed file.
    Namesake,
    SimilarName,
    /// The changed code has the parts of its name.
    Mentioned,
    ChangesTogether,
    Neighbour,
    Size,
    Test,
    Source,
}

/// The strength of each [`Sign`] in one file.
pub type Signs = [f32; Sign::Source as usize + 1];

pub struct Judge<'a> {
    terms: &'a Terms,
    /// For each term, whether it has each [`Role`].
    roles: Vec<[bool; ROLES]>,
    habits: HashMap<&'a str, Habit<'a>>,
    /// The changed files, by [`subject_name`].
    namesakes: HashMap<String, &'a str>,
    /// The parts of the changed files' names, and of the names in the changed code.
    parts_of_files: HashSet<String>,
    parts_of_code: HashSet<String>,
    files_with_part: HashMap<String, usize>,
    /// For the changed files' folders, how many other files they hold.
    neighbours: HashMap<&'a str, usize>,
}

impl<'a> Judge<'a> {
    pub fn new(terms: &'a Terms, commits: &'a Commits, others: &[Scanned]) -> Self {
        let paths = terms.changed.iter().map(|file| file.path.as_str());
        let changed = paths.filter(|path| FileKind::of(path) < FileKind::Data).collect_vec();
        let names = terms.all.iter().filter(|term| term.is(Role::Used) || term.is(Role::Defined));
        let roles_of = |term: &Term| {
            let mut roles = [false; ROLES];
            term.roles.iter().for_each(|(_, role)| roles[*role as usize] = true);
            roles
        };
        let mut judge = Self {
            terms,
            roles: terms.all.iter().map(roles_of).collect(),
            habits: history::habits(commits, &changed.iter().copied().collect()),
            namesakes: changed.iter().map(|path| (subject_name(path), *path)).collect(),
            parts_of_files: changed.iter().flat_map(|path| name_parts(path)).collect(),
            parts_of_code: names.flat_map(|term| name_parts(&term.text)).collect(),
            files_with_part: HashMap::default(),
            neighbours: changed.iter().map(|path| (folder(path), 0)).collect(),
        };
        for Scanned { path, .. } in others {
            name_parts(path).into_iter().for_each(|part| *judge.files_with_part.entry(part).or_default() += 1);
            if let Some(count) = judge.neighbours.get_mut(folder(path)) {
                *count += 1;
            }
        }
        judge
    }

    pub fn signs(&self, file: &Scanned) -> Signs {
        let mut signs = Signs::default();
        for (sign, strength) in file.hits.iter().flat_map(|hit| self.signs_of_hit(*hit)) {
            signs[sign as usize] += strength;
        }
        let (path, parts) = (file.path.as_str(), name_parts(&file.path));
        let one_if = |holds: bool| f32::from(u8::from(holds));
        let one_in = |count: usize| 1.0 / count.max(1) as f32;
        let rarities = |known: &'_ HashSet<String>| {
            parts
                .iter()
                .filter(|part| known.contains(*part))
                .map(|part| one_in(self.files_with_part[part]))
                .collect_vec()
        };
        let mentions: f32 = rarities(&self.parts_of_code).into_iter().map(f32::sqrt).sum();
        for (sign, strength) in [
            (Sign::Density, signs[Sign::SharedWord as usize] * 100.0 / (file.bytes as f32 + 2_000.0).sqrt()),
            (Sign::Namesake, one_if(self.namesakes.contains_key(&subject_name(path)))),
            (Sign::SimilarName, rarities(&self.parts_of_files).into_iter().sum()),
            (Sign::Mentioned, mentions * one_in(parts.len())),
            (Sign::ChangesTogether, self.habits.get(path).map_or(0.0, |habit| habit.together * 10.0)),
            (Sign::Neighbour, self.neighbours.get(folder(path)).map_or(0.0, |count| one_in(*count).sqrt())),
            (Sign::Size, (file.bytes as f32).sqrt()),
            (Sign::Test, one_if(subject_of_test(path).is_some())),
            (Sign::Source, one_if(FileKind::of(path) == FileKind::Source)),
        ] {
            signs[sign as usize] = strength;
        }
        signs
    }

    /// What it says that a file has this term.
    fn signs_of_hit(&self, hit: Hit) -> [(Sign, f32); 8] {
        let term = &self.terms.all[hit.term as usize];
        let weight = |role: Role| if self.roles[hit.term as usize][role as usize] { term.rarity.powi(3) } else { 0.0 };
        let certainty = 1.0 / term.definers.max(1) as f32;
        let (as_definer, as_user) = if hit.defines { (certainty, 0.0) } else { (0.0, certainty) };
        [
            (Sign::Callee, weight(Role::Used) * as_definer),
            (Sign::Caller, weight(Role::Defined)),
            (Sign::Dependent, weight(Role::Offered) * as_user),
            (Sign::Importer, weight(Role::Module)),
            (Sign::Leftover, weight(Role::Dropped)),
            (Sign::Twin, weight(Role::RemovedLine)),
            (Sign::SharedName, weight(Role::Used)),
            (Sign::SharedWord, weight(Role::Nearby)),
        ]
    }

    /// A sign that `file` shows, in words. Some, such as its size, are no reason on their own.
    pub fn describe(&self, sign: Sign, file: &Scanned) -> Option<String> {
        let names = || self.best_names(sign, file);
        Some(match sign {
            Sign::Callee => format!("defines {}, which the change uses", names()),
            Sign::Caller => format!("names {}, which the change edits", names()),
            Sign::Dependent => format!("names {} from a changed file", names()),
            Sign::Importer => format!("names the changed module {}", names()),
            Sign::Leftover => format!("still has {}, which the change drops", names()),
            Sign::Twin => "has a line that the change removes elsewhere".into(),
            Sign::SharedName | Sign::SharedWord => format!("shares {} with the change", names()),
            Sign::Namesake => {
                let namesake = self.namesakes[&subject_name(&file.path)];
                let relation = match (subject_of_test(&file.path), subject_of_test(namesake)) {
                    (Some(_), None) => "tests",
                    (None, Some(_)) => "is tested by",
                    _ => "is named like",
                };
                format!("{relation} {}", printable_path(namesake))
            }
            Sign::ChangesTogether => {
                let (partner, count) = self.habits[file.path.as_str()].partners.iter().max_by_key(|it| it.1)?;
                format!("changed with {} in {}", printable_path(partner), text::count(*count, "recent commit"))
            }
            _ => return None,
        })
    }

    fn best_names(&self, sign: Sign, file: &Scanned) -> String {
        let telling = file.hits.iter().filter_map(|hit| {
            let (_, strength) = self.signs_of_hit(*hit).into_iter().find(|it| it.0 == sign && it.1 > 0.0)?;
            let name = &*self.terms.all[hit.term as usize].text;
            Some((if is_compound(name) { 3.0 * strength } else { strength }, name))
        });
        let best = telling.sorted_by(|a, b| b.0.total_cmp(&a.0)).take(2);
        text::and_list(&best.map(|(_, name)| format!("`{name}`")).collect_vec())
    }
}
