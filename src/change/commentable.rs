//! Which lines GitHub lets a review comment on. One bad anchor makes it reject the whole review.

use std::ops::{Range, RangeInclusive};

use super::anchor::{Anchor, Side};
use crate::text::regex;

/// The hunks of GitHub's own patch for one file, which may be split differently from ours.
#[derive(Debug, Clone, Default)]
pub struct Commentable {
    left: Vec<Range<u32>>,
    right: Vec<Range<u32>>,
}

impl Commentable {
    pub fn from_patch(patch: &str) -> Self {
        let mut hunks = Self::default();
        for header in regex!(r"(?m)^@@ -([0-9]+)(?:,([0-9]+))? \+([0-9]+)(?:,([0-9]+))? @@").captures_iter(patch) {
            let number = |group: usize| header.get(group).map_or(1, |digits| digits.as_str().parse().unwrap_or(0_u32));
            hunks.left.push(number(1)..number(1).saturating_add(number(2)));
            hunks.right.push(number(3)..number(3).saturating_add(number(4)));
        }
        hunks
    }

    /// The anchor's lines, narrowed to the one hunk that holds most of them.
    pub fn narrow(&self, anchor: &Anchor) -> Option<RangeInclusive<u32>> {
        let hunks = if anchor.side == Side::Left { &self.left } else { &self.right };
        (hunks.iter().rev())
            .filter(|hunk| !hunk.is_empty())
            .map(|hunk| hunk.start.max(*anchor.lines.start())..=(hunk.end - 1).min(*anchor.lines.end()))
            .filter(|shared| !shared.is_empty())
            .max_by_key(|shared| shared.end() - shared.start())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_kept_narrowed_or_refused() {
        let hunks = Commentable::from_patch("@@ -10,6 +10,7 @@ fn a\n+@@ -1 +1 @@\n@@ -30 +31,5 @@\n x");
        let narrow = |side, lines| hunks.narrow(&Anchor { side, lines });
        assert_eq!(narrow(Side::Right, 11..=12), Some(11..=12));
        assert_eq!(narrow(Side::Right, 16..=33), Some(31..=33));
        assert_eq!(narrow(Side::Right, 108..=108), None);
        assert_eq!(narrow(Side::Right, 1..=1), None);
        assert_eq!(narrow(Side::Left, 30..=31), Some(30..=30));
    }
}
