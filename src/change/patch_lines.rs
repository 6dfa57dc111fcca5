//! Follows a line backwards through one of GitHub's patches.

use crate::text::regex;

/// Where the line that is `line` after the patch stood before it. `None` if the patch added it.
pub fn line_before(patch: &str, line: u32) -> Option<u32> {
    // The next line's number on each side.
    let (mut old, mut new) = (1_u32, 1_u32);
    for row in patch.lines() {
        if let Some(header) = regex!(r"^@@ -([0-9]+)(,0)?\S* \+([0-9]+)(,0)?").captures(row) {
            // An empty side is numbered by the line before it.
            let start =
                |group: usize| header[group].parse::<u32>().ok()?.checked_add(header.get(group + 1).is_some().into());
            if start(3)? > line {
                break;
            }
            (old, new) = (start(1)?, start(3)?);
            continue;
        }
        match row.as_bytes().first() {
            Some(b'\\') => {}
            Some(b'-') => old += 1,
            Some(b'+') if new == line => return None,
            Some(b'+') => new += 1,
            _ if new == line => break,
            _ => (old, new) = (old + 1, new + 1),
        }
    }
    old.checked_add(line.checked_sub(new)?)
}

#[cfg(test)]
mod tests {
    use super::line_before;

    #[test]
    fn lines_shift_by_what_was_added_and_removed_above_them() {
        let patch = "@@ -2,2 +2,4 @@ fn a\n b\n+x\n+y\n c\n@@ -9,3 +11,1 @@\n-i\n-j\n k\n\\ No newline at end of file";
        let before = [1, 2, 3, 4, 5, 10, 11, 12].map(|line| line_before(patch, line));
        assert_eq!(before, [Some(1), Some(2), None, None, Some(3), Some(8), Some(11), Some(12)]);
    }

    #[test]
    fn a_hunk_without_context_is_placed_after_the_line_that_it_names() {
        assert_eq!([2, 3, 4].map(|line| line_before("@@ -2,0 +3 @@\n+x", line)), [Some(2), None, Some(3)]);
        assert_eq!([2, 3].map(|line| line_before("@@ -3 +2,0 @@\n-x", line)), [Some(2), Some(4)]);
    }
}
