//! Weighs the signs that a file bears on the change, and says which one counted most.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::RelatedFile;
use super::history::{self, Commits, Habit};
use super::names::{module_name, name_parts};
use super::scan::{Hit, Scanned};
use super::terms::{Role, Term, Terms};
use crate::change::{FileKind, extension, stem, subject_of_test};
use crate::context::cohorts::folder;
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Sign {
    Callee,
    Caller,
    Leftover,
    SharedName,
    SharedWord,
    Importer,
    Imported,
    Twin,
    Echo,
    Namesake,
    SimilarName,
    ChangesTogether,
    Neighbour,
    Activity,
    Size,
    SameLanguage,
    Test,
    Source,
}

/// Fitted to real commits; `docs/related-code.md` has the method.
const WEIGHTS: [(Sign, f32); 18] = [
    (Sign::Callee, 1.0),
    (Sign::Caller, 1.5),
    (Sign::Leftover, 1.5),
    (Sign::SharedName, 2.0),
    (Sign::SharedWord, 2.0),
    (Sign::Importer, 0.5),
    (Sign::Imported, 0.5),
    (Sign::Twin, 2.0),
    (Sign::Echo, 0.5),
    (Sign::Namesake, 2.0),
    (Sign::SimilarName, 1.0),
    (Sign::ChangesTogether, 2.0),
    (Sign::Neighbour, 1.0),
    (Sign::Activity, 1.0),
    (Sign::Size, 0.0),
    (Sign::SameLanguage, 1.0),
    (Sign::Test, 0.0),
    (Sign::Source, 1.0),
];

/// The strength of each [`Sign`] in one file.
type Signs = [f32; WEIGHTS.len()];

/// Puts the changed files first and the others in order of rank, and returns the best of those.
pub fn sort(scanned: &mut Vec<Scanned>, terms: &Terms, commits: &Commits, limit: usize) -> Vec<RelatedFile> {
    let (changed, others): (Vec<_>, Vec<_>) = scanned.drain(..).partition(|file| file.is_changed);
    let judge = Judge::new(terms, commits, &others);
    let mut signs = others.iter().map(|file| judge.signs(file)).collect_vec();
    normalise(&mut signs);

    let score = |signs: &Signs| WEIGHTS.iter().map(|(sign, weight)| weight * signs[*sign as usize]).sum::<f32>();
    let mut ranked = others.into_iter().zip(signs).map(|(file, signs)| (score(&signs), file, signs)).collect_vec();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let explained = ranked.iter().filter_map(|(_, file, signs)| {
        Some(RelatedFile { path: file.path.clone(), reason: judge.reason(file, signs)? })
    });
    let best = explained.take(limit).collect();
    *scanned = changed.into_iter().chain(ranked.into_iter().map(|(_, file, _)| file)).collect();
    best
}

/// Makes each sign a share of its strongest case, so that one set of weights serves changes of any size.
/// A sign that is weak everywhere stays weak.
fn normalise(files: &mut [Signs]) {
    for sign in 0..WEIGHTS.len() {
        let strongest = files.iter().map(|signs| signs[sign]).fold(0.0, f32::max);
        files.iter_mut().for_each(|signs| signs[sign] = (signs[sign] / (strongest + 0.1)).sqrt());
    }
}

/// What it says that a file has this term.
fn term_signs(term: &Term, roles: &[bool; 7], hit: Hit) -> [(Sign, f32); 8] {
    let is = |role: Role| roles[role as usize];
    let weight = |applies: bool| if applies { term.rarity.powi(3) } else { 0.0 };
    let per_definition = 1.0 / term.definers.max(1) as f32;
    [
        (Sign::Callee, weight(is(Role::Used) && hit.defines) * per_definition),
        (Sign::Caller, weight(is(Role::Defined))),
        (Sign::Leftover, weight(is(Role::Dropped))),
        (Sign::SharedName, weight(is(Role::Used))),
        (Sign::SharedWord, weight(is(Role::Nearby))),
        (Sign::Importer, weight(is(Role::Module))),
        (Sign::Twin, weight(is(Role::RemovedLine))),
        (Sign::Echo, weight(is(Role::AddedLine))),
    ]
}

struct Judge<'a> {
    terms: &'a Terms,
    /// For each term, whether it has each [`Role`].
    roles: Vec<[bool; 7]>,
    habits: HashMap<&'a str, Habit<'a>>,
    /// The changed files, by [`subject_name`].
    namesakes: HashMap<String, &'a str>,
    /// The changed files' folders, and all the folders above them.
    folders: HashSet<&'a str>,
    extensions: HashSet<String>,
    /// For the parts of the changed files' names, how many other files have them.
    name_parts: HashMap<String, usize>,
    files_in_folder: HashMap<String, usize>,
    files_with_module_name: HashMap<String, usize>,
}

impl<'a> Judge<'a> {
    fn new(terms: &'a Terms, commits: &'a Commits, others: &[Scanned]) -> Self {
        let changed = || terms.changed.iter().map(|file| file.path.as_str());
        let code = || changed().filter(|path| FileKind::of(path) < FileKind::Data);
        let held = |term: &Term| {
            let mut roles = [false; 7];
            term.roles.iter().for_each(|(_, role)| roles[*role as usize] = true);
            roles
        };
        let mut judge = Self {
            terms,
            roles: terms.all.iter().map(held).collect(),
            habits: history::habits(commits, &changed().collect()),
            namesakes: code().map(|path| (subject_name(path), path)).collect(),
            folders: code().map(folder).collect(),
            extensions: code().map(extension).collect(),
            name_parts: code().flat_map(name_parts).map(|part| (part, 0)).collect(),
            files_in_folder: HashMap::default(),
            files_with_module_name: HashMap::default(),
        };
        for Scanned { path, .. } in others {
            for part in name_parts(path) {
                judge.name_parts.entry(part).and_modify(|count| *count += 1);
            }
            *judge.files_in_folder.entry(folder(path).to_owned()).or_default() += 1;
            *judge.files_with_module_name.entry(module_name(path).to_lowercase()).or_default() += 1;
        }
        judge
    }

    fn signs(&self, file: &Scanned) -> Signs {
        let mut signs = Signs::default();
        for (sign, strength) in file.hits.iter().flat_map(|hit| self.signs_of_hit(*hit)) {
            signs[sign as usize] += strength;
        }
        let path = file.path.as_str();
        let module = module_name(path).to_lowercase();
        let habit = self.habits.get(path);
        let one_if = |holds: bool| f32::from(u8::from(holds));
        let among = |count: usize| 1.0 / count.max(1) as f32;
        let shared_parts =
            name_parts(path).iter().filter_map(|part| self.name_parts.get(part)).map(|n| among(*n)).sum();
        for (sign, strength) in [
            (
                Sign::Imported,
                one_if(self.terms.imported.contains(&module)) * among(self.files_with_module_name[&module]),
            ),
            (Sign::Namesake, one_if(self.namesakes.contains_key(&subject_name(path)))),
            (Sign::SimilarName, shared_parts),
            (Sign::ChangesTogether, habit.map_or(0.0, |habit| habit.together * 10.0)),
            (
                Sign::Neighbour,
                one_if(self.folders.contains(folder(path))) * among(self.files_in_folder[folder(path)]).sqrt(),
            ),
            (Sign::Activity, habit.map_or(0.0, |habit| habit.activity)),
            (Sign::Size, (file.bytes as f32).sqrt()),
            (Sign::SameLanguage, one_if(self.extensions.contains(&extension(path)))),
            (Sign::Test, one_if(subject_of_test(path).is_some())),
            (Sign::Source, one_if(FileKind::of(path) == FileKind::Source)),
        ] {
            signs[sign as usize] = strength;
        }
        signs
    }

    fn signs_of_hit(&self, hit: Hit) -> [(Sign, f32); 8] {
        term_signs(&self.terms.all[hit.term as usize], &self.roles[hit.term as usize], hit)
    }

    /// The two strongest signs that can be put in words. A file that has none is not related.
    fn reason(&self, file: &Scanned, signs: &Signs) -> Option<String> {
        let weighted = WEIGHTS.iter().map(|(sign, weight)| (*sign, weight * signs[*sign as usize]));
        let strongest = weighted.filter(|(_, strength)| *strength > 0.0).sorted_by(|a, b| b.1.total_cmp(&a.1));
        let (specific, vague): (Vec<_>, Vec<_>) =
            strongest.map(|(sign, _)| sign).partition(|sign| !matches!(sign, Sign::SharedName | Sign::SharedWord));
        let reasons = specific.into_iter().filter_map(|sign| self.describe(sign, file)).take(2).join("; ");
        Some(reasons)
            .filter(|it| !it.is_empty())
            .or_else(|| vague.into_iter().find_map(|sign| self.describe(sign, file)))
    }

    fn describe(&self, sign: Sign, file: &Scanned) -> Option<String> {
        let strength = |hit: &Hit| self.signs_of_hit(*hit).iter().find(|it| it.0 == sign).map_or(0.0, |it| it.1);
        let hits =
            file.hits.iter().filter(|hit| strength(hit) > 0.0).sorted_by(|a, b| strength(b).total_cmp(&strength(a)));
        let names = hits.take(2).map(|hit| format!("`{}`", self.terms.all[hit.term as usize].text)).collect_vec();
        let names = text::and_list(&names);
        Some(match sign {
            Sign::Callee => format!("defines {names}, which the change uses"),
            Sign::Caller => format!("names {names}, which the change edits"),
            Sign::Leftover => format!("still has {names}, which the change drops"),
            Sign::SharedName | Sign::SharedWord => format!("shares {names} with the change"),
            Sign::Importer => format!("names the changed module {names}"),
            Sign::Imported => "is named in the imports of a changed file".into(),
            Sign::Twin => "has a line that the change removes elsewhere".into(),
            Sign::Namesake => {
                let namesake = self.namesakes[&subject_name(&file.path)];
                let relation = match (subject_of_test(&file.path), subject_of_test(namesake)) {
                    (Some(_), None) => "tests",
                    (None, Some(_)) => "is tested by",
                    _ => "is named like",
                };
                format!("{relation} {}", text::printable_path(namesake))
            }
            Sign::ChangesTogether => {
                let partners = &self.habits[file.path.as_str()].partners;
                let (partner, count) = partners.iter().min_by_key(|(_, count)| Reverse(*count))?;
                format!("changed with {} in {}", text::printable_path(partner), text::count(*count, "recent commit"))
            }
            _ => return None,
        })
    }
}

/// The same for a file, its header and its test.
fn subject_name(path: &str) -> String {
    let name = subject_of_test(path).unwrap_or_else(|| stem(path));
    match name.trim_start_matches("spec_") {
        "index" | "mod" | "__init__" | "main" | "lib" | "" => format!("{}/{name}", folder(path)),
        name => name.to_owned(),
    }
}
