//! Decides which lines a finding is about. The quote decides; the model's number only breaks ties.

use std::ops::RangeInclusive;

use super::quote::{self, Occurrence};
use super::{FileChange, LineKind};
use crate::keyword::keywords;

keywords! {
    /// GitHub's names for the base and the head of a diff.
    #[derive(Default)]
    pub enum Side {
        #[default]
        Right = "RIGHT",
        Left = "LEFT",
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Anchor {
    pub side: Side,
    pub lines: RangeInclusive<u32>,
}

/// One file at both ends of the change. `diff` is absent when the change leaves the file alone.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub diff: Option<&'a FileChange>,
}

pub fn locate(quoted: &str, hint: Option<u32>, file: Versions<'_>) -> Option<Anchor> {
    quote::spellings(quoted).find_map(|spelling| best_place(&spelling, hint, file))
}

fn best_place(quoted: &str, hint: Option<u32>, file: Versions<'_>) -> Option<Anchor> {
    let numbers = |kind| file.diff.map(|diff| diff.numbers(kind)).unwrap_or_default();
    let (added, removed) = (numbers(LineKind::Added), numbers(LineKind::Removed));

    let mut candidates: Vec<(Side, Occurrence)> =
        quote::occurrences(file.new, quoted).into_iter().map(|found| (Side::Right, found)).collect();
    if !removed.is_empty() && !candidates.iter().any(|(_, found)| touches(&added, &found.lines)) {
        let in_old = quote::occurrences(file.old, quoted).into_iter();
        candidates.extend(in_old.filter(|found| touches(&removed, &found.lines)).map(|found| (Side::Left, found)));
    }

    let best = candidates.into_iter().min_by_key(|(side, found)| {
        let (first, last) = (*found.lines.start(), *found.lines.end());
        let distance = hint.map_or(u32::MAX, |hint| hint.abs_diff(hint.clamp(first, last)));
        let unchanged = *side == Side::Right && !touches(&added, &found.lines);
        (distance > 0, !found.whole_lines, distance, unchanged)
    });
    best.map(|(side, found)| Anchor { side, lines: found.lines })
}

/// Whether any of the rising `numbers` lies in `lines`.
pub fn touches(numbers: &[u32], lines: &RangeInclusive<u32>) -> bool {
    numbers.get(numbers.partition_point(|number| number < lines.start())).is_some_and(|next| next <= lines.end())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::change::Hunk;

    fn in_unchanged(text: &str, quoted: &str, hint: u32) -> Option<RangeInclusive<u32>> {
        locate(quoted, Some(hint), Versions { old: text, new: text, diff: None }).map(|anchor| anchor.lines)
    }

    #[test]
    fn the_quote_beats_the_number_and_the_number_breaks_ties() {
        let text = "a()\nb()\nc()\nd()\nb()\n";
        assert_eq!(in_unchanged(text, "c()", 99), Some(3..=3));
        assert_eq!(in_unchanged(text, "b()", 4), Some(5..=5));
        assert_eq!(in_unchanged(text, "e()", 1), None);
        assert_eq!(in_unchanged(text, " \n", 1), None);
    }

    #[test]
    fn line_endings_indentation_and_gutters_do_not_matter() {
        let text = "if x:\r\n\tcall(a,\r\n\t\tb)\r\n";
        assert_eq!(in_unchanged(text, "    call(a, b)", 1), Some(2..=3));
        assert_eq!(in_unchanged(text, "1  if x:\n2 -\told()\n2 +\tcall(a,", 1), Some(1..=2));
    }

    #[test]
    fn a_removed_line_anchors_on_the_left_though_its_twin_remains() {
        let mut hunk = Hunk::starting_at(1, 1);
        hunk.push(LineKind::Context, "a()");
        hunk.push(LineKind::Removed, "check()");
        let diff = FileChange { hunks: vec![hunk], ..FileChange::default() };
        let file =
            Versions { old: "a()\ncheck()\nb()\nc()\ncheck()\n", new: "a()\nb()\nc()\ncheck()\n", diff: Some(&diff) };
        assert_eq!(locate("check()", Some(2), file), Some(Anchor { side: Side::Left, lines: 2..=2 }));
    }

    #[test]
    fn a_removed_line_as_written_beats_a_line_that_matches_without_its_sign() {
        let mut hunk = Hunk::starting_at(1, 1);
        hunk.push(LineKind::Removed, "-offset");
        hunk.push(LineKind::Added, "offset");
        let diff = FileChange { hunks: vec![hunk], ..FileChange::default() };
        let file = Versions { old: "-offset\n", new: "offset\n", diff: Some(&diff) };
        assert_eq!(locate("-offset", Some(1), file), Some(Anchor { side: Side::Left, lines: 1..=1 }));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn lines_quoted_from_a_file_are_found_where_they_stand(
            rows in prop::collection::vec("[a-zé(){}=]{1,8}", 1..30),
            pick in any::<(prop::sample::Index, prop::sample::Index)>(),
            ending in "\n|\r\n",
        ) {
            let rows: Vec<String> = rows.iter().enumerate().map(|(at, row)| format!("\t{row} <{at}>")).collect();
            let (a, b) = (pick.0.index(rows.len()), pick.1.index(rows.len()));
            let (first, last) = (a.min(b), a.max(b));
            let quoted = rows[first..=last].join("\n").replace('\t', "  ");
            prop_assert_eq!(in_unchanged(&rows.join(&ending), &quoted, 0), Some(first as u32 + 1..=last as u32 + 1));
        }

        #[test]
        fn an_anchor_always_lies_inside_the_file(text in "[ab é\n\r+1-]{0,60}", quoted in "[ab é\n+1-]{0,6}", hint: u32) {
            if let Some(lines) = in_unchanged(&text, &quoted, hint) {
                prop_assert!(*lines.start() >= 1 && *lines.end() as usize <= text.lines().count());
            }
        }
    }
}
