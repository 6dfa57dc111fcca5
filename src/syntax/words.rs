//! What one line of code shows without a grammar. This is far quicker than parsing, so
//! it can be asked of every file in a repository, in any language.

use super::Language;

/// The word after one of these is being defined.
const DEFINING: [&str; 17] = [
    "class",
    "def",
    "define",
    "defmodule",
    "defp",
    "fn",
    "fun",
    "func",
    "function",
    "interface",
    "macro_rules",
    "message",
    "module",
    "record",
    "sub",
    "trait",
    "type",
];

pub fn is_word_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0_u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// The identifiers and numbers of `line`, each with its offset.
pub fn words(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = line.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|byte| is_word_byte(*byte))?;
        end = bytes[start..].iter().position(|byte| !is_word_byte(*byte)).map_or(bytes.len(), |length| start + length);
        Some((start, &line[start..end]))
    })
}

pub fn has_word(line: &str, word: &str) -> bool {
    line.contains(word) && words(line).any(|(_, found)| found == word)
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

pub fn is_comment(line: &str) -> bool {
    let line = line.trim_ascii();
    ["//", "/*", "* ", "*/", "# ", "#: ", "-- "].iter().any(|mark| line.starts_with(mark)) || matches!(line, "*" | "#")
}

/// For each line, whether it is a comment or part of a docstring.
pub fn prose_lines(language: Option<Language>, text: &str) -> Vec<bool> {
    const QUOTES: &str = r#"""""#;
    let (mut in_string, mut is_docstring) = (false, false);
    let is_prose = |line: &str| {
        if language != Some(Language::Python) {
            return is_comment(line);
        }
        if !in_string {
            is_docstring = line.trim_ascii_start().trim_start_matches('r').starts_with(QUOTES);
        }
        in_string ^= line.contains('"') && line.matches(QUOTES).count() % 2 == 1;
        is_docstring || is_comment(line)
    };
    text.lines().map(is_prose).collect()
}

pub fn is_import(line: &str) -> bool {
    let first = words(line).map(|(_, word)| word).find(|word| *word != "pub");
    let imports =
        matches!(first, Some("import" | "from" | "use" | "using" | "mod" | "include" | "require" | "require_relative"));
    imports || [" from '", " from \"", "require("].iter().any(|sign| line.contains(sign))
}

/// The function, type or constant whose definition seems to begin on this line.
pub fn defined_name(language: Option<Language>, line: &str) -> Option<&str> {
    let code = line.trim_ascii().trim_start_matches('\u{feff}');
    if code.is_empty() || is_comment(code) {
        return None;
    }
    if let Some(receiver) = code.strip_prefix("func (") {
        return words(receiver.split_once(')')?.1).next().map(|(_, name)| name);
    }
    let is_outermost = indentation(line) == 0;
    after_keyword(code, is_outermost)
        .or_else(|| assigned(code, is_outermost))
        .or_else(|| before_parameters(language, code, is_outermost))
}

fn after_keyword(code: &str, is_outermost: bool) -> Option<&str> {
    let mut rest = words(code).filter(|(_, word)| !is_modifier(word));
    let (start, keyword) = rest.next()?;
    let between = code[start + keyword.len()..].trim_start_matches(['!', '*']);
    let (at, name) = words(between).find(|(_, word)| *word != "self")?;
    if code.starts_with(['"', '\'', '`', '.']) || !matches!(&between[..at], " " | "\t" | " *" | " self.") {
        return None;
    }
    let after = between[at + name.len()..].trim_ascii_start();
    let defines = match keyword {
        // In C these also name the type of a variable.
        "struct" | "enum" | "union" => after.is_empty() || after.starts_with(['{', '<', '(', ':']),
        "let" | "var" | "val" => is_outermost,
        "type" => !after.is_empty() && !after.starts_with(','),
        _ => DEFINING.contains(&keyword),
    };
    defines.then_some(name)
}

fn is_modifier(word: &str) -> bool {
    matches!(word, "pub" | "crate" | "super" | "public" | "private" | "protected" | "internal" | "export" | "default")
        || matches!(word, "async" | "unsafe" | "const" | "static" | "final" | "abstract" | "sealed" | "partial")
        || matches!(word, "declare" | "typedef" | "local" | "override" | "data" | "open" | "readonly" | "suspend")
}

/// A constant, a variable of the module, or a function that is given a name.
fn assigned(code: &str, is_outermost: bool) -> Option<&str> {
    let (target, value) = code.split_once(" = ")?;
    let target = target.split(": ").next()?;
    let (_, name) = words(target).last().filter(|(_, name)| target.ends_with(name) && !target.contains(['(', '"']))?;
    let is_constant = name.bytes().all(|byte| !byte.is_ascii_lowercase());
    let is_function = value.starts_with("function") || (value.starts_with(['(', 'a']) && value.ends_with("=> {"));
    (is_outermost || is_constant || is_function).then_some(name)
}

/// A function in a language that has no keyword for one.
fn before_parameters(language: Option<Language>, code: &str, is_outermost: bool) -> Option<&str> {
    use Language::{C, Cpp, Go, JavaScript, Python, Ruby, Rust, Tsx, TypeScript};
    if matches!(language, Some(Go | Python | Ruby | Rust)) || code.ends_with(';') && !code.contains(") => ") {
        return None;
    }
    let (head, parameters) = code.split_once('(')?;
    let (at, name) = words(head).last().filter(|(_, name)| head.ends_with(name))?;
    let (_, first) = words(head).next()?;
    let is_statement = matches!(first, "if" | "else" | "for" | "while" | "switch" | "catch" | "case" | "function")
        || matches!(first, "return" | "new" | "throw" | "await" | "yield" | "assert" | "typeof");
    if is_statement || head.contains(['=', '.', '"', '\'', '!', '|', '+', '}', ')', '@']) || head.contains("&&") {
        return None;
    }
    let opens_body = code.ends_with('{') && !parameters.contains("=> {") && !parameters.contains("function");
    let has_type = head[..at].contains(' ') && !head.contains(": ") && is_word_byte(head.as_bytes()[0]);
    let defines = match language {
        Some(JavaScript | TypeScript | Tsx) => (opens_body && parameters.contains(')')) || is_modifier(first),
        Some(C | Cpp) => is_outermost || (has_type && opens_body),
        _ => has_type || (opens_body && parameters.contains(')')),
    };
    defines.then_some(name)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn definitions_are_told_from_uses() {
        for (path, line, expected) in [
            ("a.py", "    async def load(self):", Some("load")),
            ("a.py", "LIMIT: int = 3", Some("LIMIT")),
            ("a.py", "    total = load(path)", None),
            ("a.py", "# def load():", None),
            ("a.rb", "  def self.load(path)", Some("load")),
            ("a.go", "func (s *Store) Load(key string) error {", Some("Load")),
            ("a.rs", "    pub(crate) const fn load() {", Some("load")),
            ("a.rs", "    let store = Store::new();", None),
            ("a.ts", "export const load = async (path: string) => {", Some("load")),
            ("a.ts", "  load(path: string): void {", Some("load")),
            ("a.ts", "  it('loads', () => {", None),
            ("a.ts", "import type Store from './store'", None),
            ("a.js", "res.load = function (path) {", Some("load")),
            ("A.java", "  public Map<K, V> load(Path path) throws IOException {", Some("load")),
            ("A.java", "    return load(path,", None),
            ("A.cs", "    public int Load(string path) => 1;", Some("Load")),
            ("a.c", "load(struct store *store)", Some("load")),
            ("a.c", "struct store *current;", None),
            ("a.c", "#define LOAD(x) x", Some("LOAD")),
            ("a.cc", "bool Store::Load(const string& path) {", Some("Load")),
            ("a.kt", "private fun load(path: String) {", Some("load")),
        ] {
            assert_eq!(defined_name(Language::of(path), line), expected, "{line}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_defined_name_is_a_word_of_its_line(line in r"(def|func|struct|é|a|B| |\(|\)|\{| = |: |\*|self\.){0,9}") {
            for language in [None, Some(Language::C), Some(Language::TypeScript)] {
                prop_assert!(defined_name(language, &line).is_none_or(|name| has_word(&line, name)));
            }
        }
    }
}
