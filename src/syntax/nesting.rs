//! Keeps text from a grammar that cannot take it. The scanners of Python and Ruby save what is open in
//! a buffer of 1,024 bytes, and abort the process when that overflows.

use std::collections::VecDeque;

use super::Language;

/// Of brackets, and in Python also of columns of indentation.
const MAX_NESTING: usize = 350;
/// Ruby's scanner saves the length of a here-document's name in one byte.
const MAX_NAME_BYTES: usize = 255;
const MAX_STATE_BYTES: usize = 900;
const STATE_OF_A_STRING: usize = 5;
const STATE_OF_A_HERE_DOCUMENT: usize = 4;

pub fn is_too_deep(language: Language, text: &str) -> bool {
    deepest_bracket(text) > MAX_NESTING
        || match language {
            Language::Python => widest_indentation(text) > MAX_NESTING,
            Language::Ruby => overflows_ruby_scanner(text),
            _ => false,
        }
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
fn widest_indentation(text: &str) -> usize {
    let (mut widest, mut carried) = (0, 0);
    for line in text.lines() {
        let code = line.trim_ascii_start();
        let blanks = line[..line.len() - code.len()].bytes();
        let width = carried + blanks.map(|blank| if blank == b'\t' { 8 } else { 1 }).sum::<usize>();
        widest = widest.max(width);
        carried = if code == "\\" { width } else { 0 };
    }
    widest
}

/// An estimate, since only the parser knows which `<<` opens a here-document.
fn overflows_ruby_scanner(text: &str) -> bool {
    let mut open: VecDeque<&str> = VecDeque::new();
    let (mut strings, mut offset) = (0_usize, 0);
    for line in text.split_inclusive('\n') {
        if let Some(closed) = open.iter().position(|name| *name == line.trim()) {
            open.remove(closed);
        }
        for (at, byte) in line.bytes().enumerate() {
            match byte {
                b'#' if line[at..].starts_with("#{") => strings += 1,
                // A brace just behind a quote may be the start of another string's text.
                b'}' if !line[at + 1..].starts_with("#{") || !line[..at].ends_with(['"', '`']) => {
                    strings = strings.saturating_sub(1);
                }
                b'<' => open.extend(here_document(text, offset + at)),
                _ => continue,
            }
            let names: usize = open.iter().map(|name| STATE_OF_A_HERE_DOCUMENT + name.len()).sum();
            let is_too_long = open.back().is_some_and(|name| name.len() > MAX_NAME_BYTES);
            if is_too_long || names > 0 && names + STATE_OF_A_STRING * strings > MAX_STATE_BYTES {
                return true;
            }
        }
        offset += line.len();
    }
    false
}

/// The name of the here-document that may open at `offset`. One in quotes may span lines.
fn here_document(text: &str, offset: usize) -> Option<&str> {
    let rest = text[offset..].strip_prefix("<<")?;
    let rest = rest.strip_prefix(['-', '~']).unwrap_or(rest);
    let name = match rest.chars().next()? {
        // The string `"<<"`.
        quote @ ('\'' | '"' | '`') if text[..offset].ends_with(quote) => return None,
        quote @ ('\'' | '"' | '`') => rest[1..].split(quote).next()?,
        _ => rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?,
    };
    Some(name).filter(|name| !name.is_empty())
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
        for (path, source) in [
            ("a.py", continued),
            ("a.py", tabbed),
            ("a.rb", format!("a = <<'{}'\n", "A\n".repeat(150))),
            ("a.rb", format!("a = {}<<ABCD\n", "\"#{".repeat(203))),
            ("a.rb", format!("a = {}<<ABCD\n", "\"}#{".repeat(203))),
            ("a.rb", format!("a = {}", "<<A\n#{".repeat(300))),
        ] {
            assert!(parse(path, &source).is_none(), "{source}");
        }
    }

    #[test]
    fn many_here_documents_and_strings_in_a_row_are_parsed() {
        let example = "check(<<~RUBY, \"#{a}#{b[\"c\"]}\")\n  d #{e}\nRUBY\nf << \"<<\"\n";
        assert!(!parse("a.rb", &example.repeat(500)).unwrap().root_node().has_error());
    }
}
