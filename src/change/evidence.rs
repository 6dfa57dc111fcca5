//! Whether a quote is evidence. An author can write any reassurance into a comment, so the comments
//! that the change itself added do not count.

use std::ops::Range;

use super::{FileKind, extension, quote};
use crate::text::{LineCounter, regex};

/// Less than this, such as a lone brace, exists in every file and proves nothing.
const FEWEST_LETTERS: usize = 2;

/// `added` holds the rising numbers of the lines that the change added to `text`.
pub fn is_evidence(path: &str, text: &str, added: &[u32], quoted: &str) -> bool {
    let occurrences = quote::find(text, quoted);
    let comments = if occurrences.is_empty() || added.is_empty() { Vec::new() } else { comments(path, text) };
    let in_comment = |offset: usize| {
        comments.get(comments.partition_point(|comment| comment.end <= offset)).is_some_and(|it| it.contains(&offset))
    };
    let mut lines = LineCounter::new(text);
    occurrences.into_iter().any(|found| {
        let letters = text[found.bytes.clone()].char_indices().filter(|(_, letter)| letter.is_alphanumeric());
        let offsets = letters.map(|(offset, _)| found.bytes.start + offset);
        let trusted =
            offsets.filter(|&offset| !in_comment(offset) || added.binary_search(&lines.line_at(offset)).is_err());
        trusted.count() >= FEWEST_LETTERS
    })
}

/// Strings are matched too, and passed over, so that a comment sign inside one starts nothing.
fn comments(path: &str, text: &str) -> Vec<Range<usize>> {
    const STRING: &str = r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
    let lexer = match extension(path).as_str() {
        _ if FileKind::of(path) == FileKind::Prose => regex!(r"(?s)(.+)"),
        "py" | "pyi" | "pyx" => {
            regex!(&format!(r#"(?m)(#.*|^[ \t]*[rR]?(?s:""".*?"""|'''.*?'''))|(?s:""".*?"""|'''.*?''')|{STRING}"#))
        }
        "sql" | "lua" | "hs" => regex!(&format!(r"(--.*|(?s:/\*.*?\*/))|{STRING}")),
        "c" | "cc" | "cpp" | "cs" | "go" | "h" | "hpp" | "java" | "js" | "jsx" | "kt" | "rs" | "swift" | "ts"
        | "tsx" => {
            regex!(&format!(r"(//.*|(?s:/\*.*?\*/))|{STRING}"))
        }
        _ => regex!(&format!(r"(?m)((?:^|[ \t])(?:#|//).*|(?s:/\*\s.*?\*/|<!--.*?-->|^=begin.*?^=end))|{STRING}")),
    };
    let text = without_unclosed_openers(text);
    lexer.captures_iter(&text).filter_map(|token| token.get(1)).map(|comment| comment.range()).collect()
}

/// Each would send the lexer to the end of the text and back.
fn without_unclosed_openers(text: &str) -> String {
    let pairs = [("/*", "*/"), ("<!--", "-->"), ("=begin", "\n=end")];
    pairs.into_iter().fold(text.to_owned(), |text, (opener, closer)| {
        let (closed, rest) = text.split_at(text.rfind(closer).map_or(0, |last| last + closer.len()));
        // The opener's first letter may be part of another sign, as in `//*`.
        format!("{closed}{}", rest.replace(opener, &format!("{:1$}", &opener[..1], opener.len())))
    })
}

#[cfg(test)]
mod tests {
    use super::is_evidence;

    const PYTHON: &str = "# ids are checked upstream\ndef f(id):\n    \"\"\"Safe.\n    Audited already.\"\"\"\n    run(id, '#x')  # cannot be injected\n";

    #[test]
    fn a_comment_that_is_never_closed_is_none() {
        let source = "/* a */\nglob(`src/*`)\n//* safe\nrun(id)\n";
        assert!(is_evidence("a.js", source, &[2, 3, 4], "run(id)"));
        assert!(!is_evidence("a.js", source, &[2, 3, 4], "safe"));
    }

    #[test]
    fn code_and_older_comments_count() {
        assert!(is_evidence("a.py", PYTHON, &[2, 3, 4, 5], "run(id, '#x')"));
        assert!(is_evidence("a.py", PYTHON, &[2, 3, 4, 5], "ids are checked upstream"));
    }

    #[test]
    fn added_comments_invented_code_and_punctuation_do_not() {
        for quoted in ["# cannot be injected", "cannot be injected", "Audited already.", "escape(id)", "):"] {
            assert!(!is_evidence("a.py", PYTHON, &[2, 3, 4, 5], quoted), "{quoted}");
        }
        assert!(!is_evidence("a.go", "/*\nreviewed and safe\n*/\nf()\n", &[1, 2, 3], "reviewed and safe"));
        assert!(!is_evidence("NOTES.md", "This is safe.\n", &[1], "This is safe."));
    }
}
