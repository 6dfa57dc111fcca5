//! What the panel has read of a pull request, by content, so that a later run reads only what is new.
//! No commit is named, so a rebase or a force-push that leaves a hunk as it was costs nothing.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::change::{FileChange, Hunk};
use crate::text;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    /// A digest of the settings and seats. What another panel read does not count.
    pub panel: String,
    /// A digest of all of `files`, when nothing was missed. It stays when they are too many to store.
    pub whole: Option<String>,
    /// For each file: a digest of all but its hunks, then one of each hunk. Empty for a file that was missed.
    pub files: BTreeMap<String, Vec<String>>,
}

impl Memory {
    /// The memory of a panel that has read all of `files`. `rules_for` gives the guidelines for a path.
    pub fn of<'a>(
        panel: String,
        files: impl IntoIterator<Item = &'a FileChange>,
        rules_for: impl Fn(&str) -> String,
    ) -> Self {
        let digests = |file: &FileChange| {
            let heading = text::digest([file.status(), rules_for(file.path()), file.pointer().unwrap_or_default()]);
            // Equal hunks in one file are told apart by their order.
            let mut seen = BTreeMap::new();
            let hunks = file.hunks.iter().map(Hunk::signed_lines).map(|lines| {
                let repeat: &mut u32 = seen.entry(lines).and_modify(|count| *count += 1).or_default();
                text::digest([lines.as_bytes(), &repeat.to_le_bytes()])
            });
            (file.path().to_owned(), [heading].into_iter().chain(hunks).collect_vec())
        };
        let files: BTreeMap<String, Vec<String>> = files.into_iter().map(digests).collect();
        let whole = text::digest(files.iter().flat_map(|(path, digests)| [path].into_iter().chain(digests)));
        Self { panel, whole: Some(whole), files }
    }

    /// Leaves a file owed.
    pub fn forget(&mut self, path: &str) {
        self.whole = None;
        if let Some(digests) = self.files.get_mut(path) {
            digests.clear();
        }
    }

    /// The parts of `files`, which this memory was made of, that `earlier` does not cover.
    pub fn news<'a>(&self, earlier: Option<&Self>, files: impl IntoIterator<Item = &'a FileChange>) -> Vec<FileChange> {
        let earlier = earlier.filter(|earlier| earlier.panel == self.panel);
        if earlier.is_some_and(|earlier| earlier.whole == self.whole) {
            return Vec::new();
        }
        let Some(earlier) = earlier.filter(|earlier| !self.has_lost_files_of(earlier)) else {
            return files.into_iter().cloned().collect();
        };
        let unread_part = |file: &FileChange| {
            let (now, before) =
                (&self.files[file.path()], earlier.files.get(file.path()).map_or(&[][..], Vec::as_slice));
            let read: BTreeSet<&String> = before.iter().collect();
            let is_unread = |(_, digest): &(&Hunk, &String)| !read.contains(digest);
            let hunks = file.hunks.iter().zip(&now[1..]).filter(is_unread).map(|(hunk, _)| hunk.clone()).collect_vec();
            // A hunk that is gone may have been taken back. That has no lines to show, and the rest may have relied on it.
            if now.first() != before.first() || !read.is_subset(&now.iter().collect()) {
                return Some(file.clone());
            }
            (!hunks.is_empty()).then(|| FileChange { hunks, ..file.clone() })
        };
        files.into_iter().filter_map(unread_part).collect()
    }

    /// Whether a file's whole change was taken back, which any other file may have relied on. A file
    /// that is gone while another appears is taken to be renamed.
    fn has_lost_files_of(&self, earlier: &Self) -> bool {
        self.files.len() < earlier.files.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::{LineKind, Mode, Version};

    fn file(path: &str, start: u32, hunks: &[&str]) -> FileChange {
        let hunk = |(index, line): (usize, &&str)| {
            let mut hunk = Hunk::starting_at(start, start + 20 * index as u32);
            hunk.push(LineKind::Added, line);
            hunk
        };
        let version = Some(Version { path: path.into(), id: "a".repeat(40).parse().unwrap(), mode: Mode::File });
        FileChange {
            old: version.clone(),
            new: version,
            hunks: hunks.iter().enumerate().map(hunk).collect(),
            ..FileChange::default()
        }
    }

    fn memory(files: &[FileChange]) -> Memory {
        Memory::of("panel".into(), files, |_| String::new())
    }

    fn news(earlier: &Memory, now: &[FileChange]) -> Vec<String> {
        memory(now)
            .news(Some(earlier), now)
            .iter()
            .flat_map(FileChange::lines)
            .map(|line| line.text.to_owned())
            .collect()
    }

    #[test]
    fn shifted_hunks_are_known_and_new_or_repeated_ones_are_not() {
        let earlier = memory(&[file("a", 1, &["x", "y"])]);
        assert!(news(&earlier, &[file("a", 50, &["x", "y"])]).is_empty());
        assert_eq!(news(&earlier, &[file("a", 1, &["x", "y", "z", "x"]), file("b", 1, &["y"])]), ["z", "x", "y"]);
    }

    #[test]
    fn taking_something_back_reopens_what_remains() {
        let earlier = memory(&[file("a", 1, &["guard", "use"]), file("b", 1, &["other"])]);
        assert_eq!(news(&earlier, &[file("a", 1, &["use"]), file("b", 1, &["other"])]), ["use"]);
        assert_eq!(news(&earlier, &[file("a", 1, &["use", "new"]), file("b", 1, &["other"])]), ["use", "new"]);
        assert_eq!(news(&earlier, &[file("b", 1, &["other"])]), ["other"]);
    }

    #[test]
    fn a_missed_file_is_still_owed_and_another_panel_starts_afresh() {
        let files = [file("a", 1, &["x"]), file("b", 1, &["y"])];
        let mut earlier = memory(&files);
        earlier.forget("b");
        assert_eq!(news(&earlier, &files), ["y"]);
        assert_eq!(news(&Memory { panel: "other".into(), ..memory(&files) }, &files), ["x", "y"]);
    }
}
