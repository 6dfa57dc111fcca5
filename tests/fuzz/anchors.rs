//! An anchor lies on the quoted code, and a suggestion changes nothing beside it.

use curiam::change::anchor::{Anchor, Side, Versions, locate};
use curiam::change::evidence::is_evidence;
use curiam::change::{FileChange, Hunk, LineKind, suggestion};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::mutate::{files, mutated, span};

const WORDS: &[&str] = &["}", "}\n}\n", "aa", "\n1 + ", "\n-", "\n+", "12: ", "|", "//", "/*", "*/", "#"];

fn source() -> impl Strategy<Value = String> {
    let excerpts =
        files("src/change", "rs").into_iter().map(|file| file.lines().take(40).collect::<Vec<_>>().join("\n"));
    mutated(excerpts.collect(), WORDS)
}

fn squeezed(text: &str) -> String {
    text.split_ascii_whitespace().collect()
}

fn lines_at<'a>(text: &'a str, anchor: &Anchor) -> Vec<&'a str> {
    text.lines().collect::<Vec<_>>()[*anchor.lines.start() as usize - 1..*anchor.lines.end() as usize].to_vec()
}

/// A change that removes every line and adds every line.
fn rewrite(old: &str, new: &str) -> FileChange {
    let mut hunk = Hunk::starting_at(1, 1);
    old.lines().for_each(|line| hunk.push(LineKind::Removed, line));
    new.lines().for_each(|line| hunk.push(LineKind::Added, line));
    FileChange { hunks: vec![hunk], ..FileChange::default() }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_quote_from_either_side_is_anchored_on_its_lines(
        old in source(), new in source(), from_old: bool, start: Index, length in 1..120usize, hint: Option<u32>,
    ) {
        let text = if from_old { &old } else { &new };
        let quoted = text[span(text, start, length)].replace("    ", "\t").replace('\n', "\r\n");
        let anchor = locate(&quoted, hint, Versions { old: &old, new: &new, diff: Some(&rewrite(&old, &new)) });
        prop_assert_eq!(anchor.is_some(), !squeezed(&quoted).is_empty());
        if let Some(anchor) = anchor {
            let lines = lines_at(if anchor.side == Side::Left { &old } else { &new }, &anchor);
            let holds_it = |lines: &[&str]| squeezed(&lines.concat()).contains(&squeezed(&quoted));
            prop_assert!(holds_it(&lines), "{:?} on {:?}", quoted, lines);
        }
    }

    #[test]
    fn a_quote_with_its_true_line_is_anchored_there(text in source(), start: Index, count in 1..4usize) {
        let rows: Vec<&str> = text.lines().collect();
        let first = start.index(rows.len().max(1));
        let rows: Vec<&str> = rows.into_iter().skip(first).take(count).collect();
        if rows.first().is_some_and(|row| !squeezed(row).is_empty()) {
            let (quoted, line) = (rows.join("\n"), first as u32 + 1);
            let anchor = locate(&quoted, Some(line), Versions { old: &text, new: &text, diff: None }).unwrap();
            prop_assert!(anchor.lines.contains(&line), "{:?} of line {} is on {:?}", quoted, line, anchor);
            prop_assert!(!is_evidence("a.rs", &text, &[line], &quoted) || is_evidence("a.rs", &text, &[], &quoted));
        }
    }

    #[test]
    fn a_suggestion_replaces_the_quote_and_nothing_else(text in source(), start: Index, length in 1..120usize) {
        let quoted = &text[span(&text, start, length)];
        let Some(anchor) = locate(quoted, None, Versions { old: &text, new: &text, diff: None }) else { return Ok(()) };
        let original = lines_at(&text, &anchor);
        if let Some(replaced) = suggestion::replacement(&original, quoted, "§") {
            let visible = |text: &str| text.replace(char::is_whitespace, "");
            prop_assert_eq!(visible(&replaced.replace('§', quoted)), visible(&original.concat()));
        }
    }
}
