//! A position in a file, as a log printed it.

use memchr::{memchr, memchr3_iter};

use super::text::{leading_number, starts_with_any};
use crate::tree::{has_drive, is_absolute, is_dependency};

const MAX_PATH_BYTES: usize = 400;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    pub path: String,
    pub line: Option<u32>,
    pub column: Option<u32>,
    /// A JVM frame gives a bare file name and, here, its package with slashes.
    pub package: Option<String>,
}

impl Place {
    pub fn new(path: &str, line: Option<u32>, column: Option<u32>) -> Self {
        Self {
            path: path.strip_prefix("file://").unwrap_or(path).to_owned(),
            line: line.filter(|&line| line > 0),
            column: column.filter(|&column| column > 0),
            package: None,
        }
    }

    pub fn file(path: &str) -> Self {
        Self::new(path, None, None)
    }

    /// From a pattern with the group `path`, and perhaps `line` and `column`.
    pub fn captured(captures: &regex::Captures) -> Option<Self> {
        let number = |name| captures.name(name)?.as_str().parse().ok();
        let path = captures.name("path")?.as_str();
        is_path(path).then(|| Self::new(path, number("line"), number("column")))
    }

    /// True when the path alone shows that this is not the project's own code.
    pub fn is_dependency(&self) -> bool {
        match &self.package {
            Some(package) => starts_with_any(package, JVM_LIBRARIES),
            None => is_dependency(&self.path),
        }
    }
}

#[rustfmt::skip]
const JVM_LIBRARIES: &[&str] = &[
    "java/", "javax/", "jdk/", "sun/", "com/sun/proxy", "kotlin/", "kotlinx/", "scala/", "groovy/",
    "junit/", "org/junit/", "org/opentest4j/", "org/testng/", "org/hamcrest/", "org/assertj/",
    "org/mockito/", "org/gradle/", "org/apache/maven/", "org/codehaus/groovy/", "org/scalatest/",
    "org/spockframework/", "org/springframework/", "com/google/common/", "io/kotest/", "munit/",
];

/// Whether `text` could name a file, and not a host, a version or a time.
fn is_path(text: &str) -> bool {
    let text = text.strip_prefix("file://").unwrap_or(text);
    let after_drive = &text.as_bytes()[if has_drive(text) { 2 } else { 0 }..];
    let is_forbidden = |byte: &u8| matches!(byte, b':' | b'"' | b'\'' | b'<' | b'=' | b'|' | b'*' | b'`');
    if text.len() > MAX_PATH_BYTES || after_drive.iter().any(is_forbidden) {
        return false;
    }
    let Some(last_mark) = text.bytes().rposition(|byte| matches!(byte, b'.' | b'/' | b'\\')) else {
        return text.len() > 4 && text.ends_with("file") || text == "BUILD";
    };
    let ending = &text[last_mark + 1..];
    if !ending.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return false;
    }
    if text.as_bytes()[last_mark] != b'.' {
        return !ending.contains(' ');
    }
    // A long ending with capitals is a method's name.
    let in_extension =
        |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'+') || ending.len() <= 3 && byte.is_ascii_uppercase();
    let is_host = matches!(ending, "com" | "org" | "net" | "io" | "internal" | "localhost");
    ending.len() <= 12 && ending.bytes().all(in_extension) && !is_host
}

/// Whether a whole line is the name of a file.
pub fn is_lone_path(text: &str) -> bool {
    is_path(text) && (is_absolute(text) || !text.contains(' '))
}

fn has_extension(path: &str) -> bool {
    path.bytes().rfind(|byte| matches!(byte, b'.' | b'/')) != Some(b'/')
}

/// A line that starts with a place.
pub struct Located<'a> {
    pub path: &'a str,
    pub line: u32,
    pub column: Option<u32>,
    /// What follows the place.
    pub rest: &'a str,
}

impl<'a> Located<'a> {
    /// Reads `a.c:1`, `a.c:1:2`, `a.cs(1,2)`, `A.java:[1,2]` and `a.ts[1, 2]`. Most lines of a log
    /// pass through here, hence no regular expression.
    pub fn parse(text: &'a str) -> Option<Self> {
        let bytes = text.as_bytes();
        // Only an absolute path may hold spaces.
        let reach = match is_absolute(text) {
            true => bytes.len(),
            false => memchr(b' ', bytes).unwrap_or(bytes.len()),
        };
        memchr3_iter(b':', b'(', b'[', &bytes[..reach.min(MAX_PATH_BYTES)]).find_map(|at| {
            let (line, column, rest) = position(&text[at..])?;
            let path = &text[..at];
            // An image's tag, as in `library/node:20`, looks much like a line number.
            let is_file = is_path(path) && (rest.starts_with(':') || has_extension(path));
            is_file.then_some(Self { path, line, column, rest })
        })
    }

    pub fn place(&self) -> Place {
        Place::new(self.path, Some(self.line), self.column)
    }

    /// The rest without the punctuation that sets it off.
    pub fn message(&self) -> &'a str {
        let rest = self.rest.trim_start_matches([':', ' ', '\t']);
        rest.strip_prefix("- ").unwrap_or(rest)
    }
}

fn position(text: &str) -> Option<(u32, Option<u32>, &str)> {
    let after_colon = text.strip_prefix(':');
    if let Some(inside) = after_colon.unwrap_or(text).trim_ascii_start().strip_prefix(['(', '[']) {
        let (line, rest) = leading_number(inside)?;
        let column = rest.strip_prefix(',').and_then(|rest| leading_number(rest.trim_ascii_start()));
        let rest = rest.trim_start_matches(|c: char| matches!(c, '0'..='9' | ',' | ' ' | '-'));
        let rest = rest.strip_prefix([')', ']'])?;
        // Without any colon it is a call or an index in a line of source.
        let has_colon = after_colon.is_some() || rest.trim_ascii_start().starts_with(':');
        return has_colon.then_some((line, column.map(|(column, _)| column), rest));
    }
    let (line, rest) = leading_number(after_colon?)?;
    let (column, mut rest) = match rest.strip_prefix(':').and_then(leading_number) {
        Some((column, rest)) => (Some(column), rest),
        None => (None, rest),
    };
    // The end of a range.
    while let Some((_, after)) = rest.strip_prefix(['-', ':']).and_then(leading_number) {
        rest = after;
    }
    (rest.is_empty() || rest.starts_with([':', ' ', '\t', ']', ','])).then_some((line, column, rest))
}
