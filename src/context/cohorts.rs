//! Groups changed files that should be read together, and puts the riskiest group first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use crate::change::{FileChange, FileKind, LineKind, folder, stem, subject_of_test};

const SENSITIVE: [&str; 12] = [
    "auth",
    "secur",
    "crypt",
    "permission",
    "session",
    "token",
    "password",
    "payment",
    "billing",
    "migrat",
    "sql",
    "workflows",
];

/// A folder's files form a cohort, and a test joins the cohort of the file that it is named after.
pub fn group<'a>(files: impl IntoIterator<Item = &'a FileChange>) -> Vec<Vec<&'a FileChange>> {
    let files: Vec<&FileChange> = files.into_iter().collect();
    let sources = files.iter().map(|file| file.path()).filter(|path| FileKind::of(path) == FileKind::Source);
    let folder_of_source: HashMap<String, &str> =
        sources.filter(|path| subject_of_test(path).is_none()).map(|path| (stem(path), folder(path))).collect();

    let mut cohorts: BTreeMap<&str, Vec<&FileChange>> = BTreeMap::new();
    for file in files {
        let tested = subject_of_test(file.path()).and_then(|stem| folder_of_source.get(&stem).copied());
        cohorts.entry(tested.unwrap_or(folder(file.path()))).or_default().push(file);
    }
    let mut cohorts: Vec<Vec<&FileChange>> = cohorts.into_values().collect();
    for cohort in &mut cohorts {
        cohort.sort_by_cached_key(|file| risk(file));
    }
    cohorts.sort_by_cached_key(|cohort| risk(cohort[0]));
    cohorts
}

/// Sorts the riskiest first.
fn risk(file: &FileChange) -> impl Ord + use<> {
    let path = file.path().to_lowercase();
    let kind = if subject_of_test(file.path()).is_some() { FileKind::Other } else { FileKind::of(file.path()) };
    let sensitive = SENSITIVE.iter().any(|word| path.contains(word));
    let changed_lines = file.lines().filter(|line| line.kind != LineKind::Context).count();
    (kind, file.new.is_none(), !sensitive, Reverse(changed_lines))
}
