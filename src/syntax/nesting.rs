//! Keeps deeply nested text from the grammars. Python's scanner saves the open indentations in a small
//! buffer, and aborts the process when that overflows.

use super::Language;

/// Of brackets, and in Python also of columns of indentation.
const MAX_NESTING: usize = 350;

pub fn is_too_deep(language: Language, text: &str) -> bool {
    deepest_bracket(text) > MAX_NESTING || language == Language::Python && widest_indentation(text) > MAX_NESTING
}

fn deepest_bracket(text: &str) -> usize {
    let depths = text.bytes().scan(0_usize, |depth, byte| {
        match byte {
            b'(' | b'[' | b'{' => *depth += 1,
            b')' | b']' | b'}' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// As Python's scanner counts it: a tab is eight columns, and a backslash carries it on to the next line.
/// A NUL ends a comment as a line feed does.
fn widest_indentation(text: &str) -> usize {
    let (mut widest, mut carried) = (0, 0);
    for line in text.lines().flat_map(|line| line.split('\0')) {
        let code = line.trim_ascii_start();
        let blanks = line[..line.len() - code.len()].bytes();
        let width = carried + blanks.map(|blank| if blank == b'\t' { 8 } else { 1 }).sum::<usize>();
        widest = widest.max(width);
        carried = if code == "\\" { width } else { 0 };
    }
    widest
}

#[cfg(test)]
mod tests {
    use crate::syntax::parse;

    #[test]
    fn what_would_abort_a_scanner_has_no_tree() {
        let staircase = |step: &dyn Fn(usize) -> String| -> String {
            (0..600).map(|depth| format!("{}if 'a':\n", step(depth))).collect()
        };
        let continued = staircase(&|depth| format!("{:100}\\\n", "").repeat(depth / 100) + &" ".repeat(depth % 100));
        let tabbed = staircase(&|depth| "\t".repeat(depth / 8) + &" ".repeat(depth % 8));
        let behind_comments = staircase(&|depth| format!("#\0{}", " ".repeat(depth)));
        assert!([continued, tabbed, behind_comments].iter().all(|source| parse("a.py", source).is_none()));
    }
}
