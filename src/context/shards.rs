//! Writes the diff as the seats read it, and cuts it into shards that fit a model's window.
//! Nothing is dropped: a file that is too large for one shard continues in the next.

use std::fmt::Write;
use std::sync::Arc;

use itertools::Itertools;

use crate::change::set_aside::MAX_LINE_BYTES;
use crate::change::{FileChange, LineKind};
use crate::text;

/// An unchanged line only shows the way, so a very long one is cut.
const MAX_CONTEXT_LINE: usize = 400;
/// When a model refuses this little, the diff is not what makes the prompt too long.
const SMALLEST_SHARD: usize = 600;
const PART: &str = ", one part of a longer diff";

/// Numbered diff lines of one file.
#[derive(Debug, Clone)]
struct Section {
    path: Arc<str>,
    heading: Arc<str>,
    lines: Arc<str>,
}

impl Section {
    fn of(file: &FileChange) -> Self {
        let mut lines = String::new();
        for hunk in &file.hunks {
            lines.push_str("@@\n");
            for line in hunk.lines() {
                let shown = match line.kind {
                    LineKind::Added => line.text.into(),
                    LineKind::Removed => text::clip(line.text, MAX_LINE_BYTES),
                    LineKind::Context => text::clip(line.text, MAX_CONTEXT_LINE),
                };
                writeln!(lines, "{} {}{shown}", line.number(), line.kind.sign()).expect("writing to a string");
            }
        }
        let heading = format!("### {} ({})", text::printable_path(file.path()), file.status());
        Self { path: file.path().into(), heading: heading.into(), lines: lines.into() }
    }

    fn len(&self) -> usize {
        self.heading.len() + self.lines.len()
    }

    /// Parts of about `max_bytes`, cut between lines, and between hunks where one begins late in the part.
    fn cut(self, max_bytes: usize) -> Vec<Self> {
        if self.lines.len() <= max_bytes {
            return vec![self];
        }
        let mut parts = Vec::new();
        let mut rest = &*self.lines;
        while !rest.is_empty() {
            let fitting = &rest[..rest.floor_char_boundary(max_bytes)];
            let between_hunks = fitting.rfind("\n@@\n").filter(|at| *at > max_bytes / 2 && fitting.len() < rest.len());
            let last = between_hunks.or(fitting.rfind('\n')).or(rest.find('\n')).unwrap_or(rest.len() - 1);
            let heading = format!("{}{PART}", self.heading.trim_end_matches(PART));
            parts.push(Self { path: self.path.clone(), heading: heading.into(), lines: rest[..=last].into() });
            rest = &rest[last + 1..];
        }
        parts
    }
}

#[derive(Debug, Clone, Default)]
pub struct Shard {
    sections: Vec<Section>,
}

impl Shard {
    fn len(&self) -> usize {
        self.sections.iter().map(Section::len).sum()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.sections.iter().map(|section| &*section.path).dedup()
    }

    pub fn diff(&self) -> String {
        self.sections.iter().map(|section| format!("{}\n{}", section.heading, section.lines)).join("\n")
    }

    /// Smaller shards with the same content, unless this one cannot usefully be split.
    pub fn split(&self) -> Option<Vec<Self>> {
        let parts = pack(self.sections.iter().map(|section| vec![section.clone()]), self.len() * 3 / 5);
        (self.len() > SMALLEST_SHARD && parts.len() > 1).then_some(parts)
    }
}

/// Shards of at most `max_bytes`, in the order of the cohorts.
pub fn plan(cohorts: &[Vec<&FileChange>], max_bytes: usize) -> Vec<Shard> {
    pack(cohorts.iter().map(|cohort| cohort.iter().map(|file| Section::of(file)).collect()), max_bytes)
}

fn pack(groups: impl Iterator<Item = Vec<Section>>, max_bytes: usize) -> Vec<Shard> {
    let mut shards: Vec<Shard> = Vec::new();
    let mut room = 0;
    for group in groups {
        let size: usize = group.iter().map(Section::len).sum();
        // Keeping a cohort whole is worth a little empty room, and no more.
        if size > room && size <= max_bytes && room < max_bytes / 4 {
            room = 0;
        }
        for section in group.into_iter().flat_map(|section| section.cut(max_bytes.max(1))) {
            if section.len() > room {
                shards.push(Shard::default());
                room = max_bytes;
            }
            room = room.saturating_sub(section.len());
            shards.last_mut().expect("just pushed").sections.push(section);
        }
    }
    shards
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::change::{Hunk, Mode, Version};

    fn file(index: usize, lines: usize) -> FileChange {
        let mut hunk = Hunk::starting_at(1, 1);
        (0..lines).for_each(|line| hunk.push(LineKind::Added, &format!("é file {index} line {line};")));
        let new = Version { path: format!("f{index}"), id: "a".repeat(40).parse().unwrap(), mode: Mode::File };
        FileChange { new: Some(new), hunks: vec![hunk], ..FileChange::default() }
    }

    fn added_lines(shards: &[Shard]) -> Vec<String> {
        shards
            .iter()
            .flat_map(|shard| shard.diff().lines().filter(|line| line.ends_with(';')).map(String::from).collect_vec())
            .collect()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_line_is_in_exactly_one_shard_before_and_after_a_split(
            sizes in prop::collection::vec(0..80_usize, 1..8),
            max_bytes in 1..3_000_usize,
        ) {
            let files = sizes.iter().enumerate().map(|(index, lines)| file(index, *lines)).collect_vec();
            let shards = plan(&[files.iter().collect()], max_bytes);
            let whole = added_lines(&plan(&[files.iter().collect()], usize::MAX / 8));
            prop_assert_eq!(whole.len(), sizes.iter().sum::<usize>());
            prop_assert_eq!(&added_lines(&shards), &whole);
            prop_assert!(shards.iter().all(|shard| shard.len() <= max_bytes + 100));
            let smaller = shards.iter().flat_map(|shard| shard.split().unwrap_or(vec![shard.clone()])).collect_vec();
            prop_assert_eq!(added_lines(&smaller), whole);
        }
    }
}
