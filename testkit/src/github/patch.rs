//! The hunks of git's patches: where a comment may go, and where its line went.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static HEADER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^@@ -([0-9]+)(?:,([0-9]+))? \+([0-9]+)(?:,([0-9]+))? @@").expect("a regex"));

pub struct Hunk<'a> {
    old: Range<u64>,
    new: Range<u64>,
    text: &'a str,
}

pub fn hunks(patch: &str) -> Vec<Hunk<'_>> {
    let headers = HEADER.captures_iter(patch);
    let hunks = headers.map(|header| {
        let number = |group| header.get(group).map_or(1, |it| it.as_str().parse().expect("digits"));
        let rest = &patch[header.get_match().start()..];
        Hunk {
            old: number(1)..number(1) + number(2),
            new: number(3)..number(3) + number(4),
            text: rest.split_once("\n@@").map_or(rest, |(text, _)| text),
        }
    });
    hunks.collect()
}

impl Hunk<'_> {
    pub fn holds(&self, side: &str, line: u64) -> bool {
        self.lines_on(side).contains(&line)
    }

    /// The hunk from its header down to this line, which is what GitHub shows above a comment.
    pub fn down_to(&self, side: &str, line: u64) -> String {
        let other_side = if side == "LEFT" { '+' } else { '-' };
        let mut next = self.lines_on(side).start;
        let shown = self.text.lines().take_while(|text| {
            let is_shown = next <= line;
            next += u64::from(!text.starts_with(['@', '\\', other_side]));
            is_shown
        });
        shown.collect::<Vec<_>>().join("\n")
    }

    fn lines_on(&self, side: &str) -> &Range<u64> {
        if side == "LEFT" { &self.old } else { &self.new }
    }
}

/// A line's number after a patch without context, or `None` if the patch changed it.
pub fn follow(patch: &str, line: u64) -> Option<u64> {
    let mut moved = line;
    for Hunk { old, new, .. } in hunks(patch) {
        if old.contains(&line) {
            return None;
        }
        if old.start < line {
            moved = moved + (new.end - new.start) - (old.end - old.start);
        }
    }
    Some(moved)
}
