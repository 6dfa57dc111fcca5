//! Chooses a file's grammar, and parses within bounds of size, nesting and time.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::{here_documents, nesting};
use crate::change::{extension, file_name};

/// A tree takes many times the memory of its text.
pub const MAX_SOURCE_BYTES: usize = 2 << 20;
/// Recovery from errors can take time that is quadratic in the text.
const MAX_PARSE_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Language {
    C,
    Cpp,
    CSharp,
    Go,
    Java,
    JavaScript,
    Python,
    Ruby,
    Rust,
    Tsx,
    TypeScript,
}

impl Language {
    /// A `.h` file counts as C++, whose grammar reads nearly all C too.
    pub fn of(path: &str) -> Option<Self> {
        Some(match extension(path).as_str() {
            "c" => Self::C,
            "cc" | "cpp" | "cxx" | "h" | "hh" | "hpp" | "hxx" => Self::Cpp,
            "cs" => Self::CSharp,
            "go" => Self::Go,
            "java" => Self::Java,
            "cjs" | "js" | "jsx" | "mjs" => Self::JavaScript,
            "py" | "pyi" => Self::Python,
            "gemspec" | "rake" | "rb" => Self::Ruby,
            "rs" => Self::Rust,
            "tsx" => Self::Tsx,
            "cts" | "mts" | "ts" => Self::TypeScript,
            _ if matches!(file_name(path), "Gemfile" | "Rakefile") => Self::Ruby,
            _ => return None,
        })
    }

    fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::CSharp => tree_sitter_c_sharp::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Ruby => tree_sitter_ruby::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        }
        .into()
    }
}

/// The tree of `text`, with error nodes where it is malformed. There is none for a language without a
/// grammar, or for text that is too large, too deeply nested or too slow to parse.
///
/// A chain such as `a + a + …` still makes a tree as deep as it is long: walk with a cursor, never by recursion.
pub fn parse(path: &str, text: &str) -> Option<Tree> {
    let language = Language::of(path)?;
    if text.len() > MAX_SOURCE_BYTES || nesting::is_too_deep(language, text) {
        return None;
    }
    let hidden = (language == Language::Ruby && text.contains("<<")).then(|| here_documents::hidden(text));
    let text = hidden.as_deref().unwrap_or(text);
    let mut parser = Parser::new();
    parser.set_language(&language.grammar()).expect("a grammar of a supported version");
    let started = Instant::now();
    let mut watch_the_clock = |_: &ParseState| match started.elapsed() < MAX_PARSE_TIME {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let options = ParseOptions::new().progress_callback(&mut watch_the_clock);
    parser.parse_with_options(&mut |offset, _| text.as_bytes().get(offset..).unwrap_or_default(), None, Some(options))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_parses_its_own_code() {
        for (path, code) in [
            ("a.c", "int f(void) { int new = 1; return new; }"),
            ("a.H", "template <class T> T f(T t) { return t; }"),
            ("a.cs", "class A { int B => 1; }"),
            ("a.go", "package a\nfunc F() {}\n"),
            ("A.java", "class A { void f() throws E {} }"),
            ("a.jsx", "const a = <b>c</b>;"),
            ("a.py", "\u{feff}def f():\r\n    pass\r\n"),
            ("Rakefile", "task :a do\n  puts <<~TEXT\n    b\n  TEXT\nend\n"),
            ("a.rs", "fn f() -> impl Sized {}"),
            ("a.tsx", "const a: B = <b>c</b>;"),
            ("a.ts", "const a = <B>c;"),
        ] {
            assert!(!parse(path, code).unwrap().root_node().has_error(), "{path}");
        }
        assert!(parse("a.py", "def f(:").unwrap().root_node().has_error());
        assert!(parse("a.lua", "return 1").is_none());
    }

    #[test]
    fn text_past_a_limit_has_no_tree() {
        let staircase: String = (0..600).map(|depth| format!("{}if 'a':\n", " ".repeat(depth))).collect();
        assert!(parse("a.py", &staircase).is_none());
        assert!(parse("a.js", &"[".repeat(100_000)).is_none());
        assert!(parse("a.js", &"a;\n".repeat(MAX_SOURCE_BYTES)).is_none());
    }
}
