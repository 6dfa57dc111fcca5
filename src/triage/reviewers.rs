//! Who might review a pull request: the owners of its files, and those who lately worked near them.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use codeowners_rs::RuleSet;
use itertools::Itertools;
use serde::Serialize;

use super::{MergedPull, OpenPull};
use crate::keyword::keywords;

/// GitHub uses the first that exists.
pub const CODEOWNERS_PATHS: [&str; 3] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

const MAX_SUGGESTED: usize = 3;
/// Leaves a place for a person when the owners are teams.
const MAX_OWNERS: usize = 2;

keywords! {
    pub enum Source { Codeowners = "codeowners", History = "history" }
}

#[derive(Debug, Serialize)]
pub struct Reviewer {
    /// A login, `org/team`, or an owner's email address.
    pub name: String,
    pub source: Source,
}

pub struct Reviewers {
    owners: RuleSet,
    /// Who worked on each file, and in each folder.
    familiar: HashMap<String, BTreeSet<String>>,
}

impl Reviewers {
    pub fn new(codeowners: &str, history: &[MergedPull]) -> Self {
        // Line by line, because GitHub skips a faulty line where the parser would stop at it.
        let lines = codeowners.lines().map(codeowners_rs::parse).filter(|line| line.errors.is_empty());
        let owners = RuleSet::new(lines.flat_map(|line| line.rules).map(Into::into).collect());
        let mut familiar: HashMap<String, BTreeSet<String>> = HashMap::new();
        for merged in history {
            for place in merged.paths.iter().flat_map(|path| places(path)).unique() {
                familiar.entry(place.to_owned()).or_default().extend(merged.people.iter().cloned());
            }
        }
        Self { owners, familiar }
    }

    pub fn suggest(&self, pull: &OpenPull) -> Vec<Reviewer> {
        let paths = || pull.files.iter().map(|file| file.path.as_str());
        let owners = paths().flat_map(|path| self.owners_of(path));
        let familiar = paths().flat_map(places).filter_map(|place| self.familiar.get(place)).flatten();
        let owners = ranked(owners, &pull.author, Source::Codeowners).take(MAX_OWNERS);
        let familiar = ranked(familiar.map(String::as_str), &pull.author, Source::History);
        owners.chain(familiar).unique_by(|reviewer| reviewer.name.to_lowercase()).take(MAX_SUGGESTED).collect()
    }

    fn owners_of(&self, path: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.owners.owners(path).unwrap_or_default().iter().map(|owner| owner.value.trim_start_matches('@'))
    }
}

/// A file, and its folder unless that is the root. Someone who knows the file itself thus counts twice.
fn places(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(path.rsplit_once('/').map(|(folder, _)| folder))
}

/// Each name but the author's once, the most frequent first.
fn ranked<'a>(names: impl Iterator<Item = &'a str>, author: &str, source: Source) -> impl Iterator<Item = Reviewer> {
    let counts = names.filter(|name| !name.eq_ignore_ascii_case(author)).counts();
    let ranked = counts.into_iter().sorted_by_key(|(name, count)| (Reverse(*count), *name));
    ranked.map(move |(name, _)| Reviewer { name: name.to_owned(), source })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn owners(codeowners: &str, path: &str) -> String {
        Reviewers::new(codeowners, &[]).owners_of(path).join(" ")
    }

    #[test]
    fn owners_are_found_by_githubs_rules() {
        let file = "# All\r\n* @all\r\n*.js @js @org/web # inline\r\n\r\nbroken owner @x\r\n/docs/* a@example.com\r\n\
                    apps/ @apps\r\n/apps/free\r\nmy\\ notes/ @notes\r\n/app/[id]/ @routes\r\n";
        for (path, expected) in [
            ("a/b.py", "all"),
            ("a/b.js", "js org/web"),
            ("broken", "all"),
            ("docs/a.md", "a@example.com"),
            ("docs/deep/a.md", "all"),
            ("Docs/a.md", "all"),
            ("x/apps/y/z.js", "apps"),
            ("apps/free/z.js", ""),
            ("my notes/a", "notes"),
            ("app/[id]/page.tsx", "routes"),
        ] {
            assert_eq!(owners(file, path), expected, "{path}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_line_hides_a_later_rule(line in r"[a/*?!#@\\\[\](){é. ]{0,12}") {
            prop_assert_eq!(owners(&format!("{line}\n/a/a.rs @last"), "a/a.rs"), "last");
        }
    }
}
