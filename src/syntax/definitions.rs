//! Finds the definition that holds a line. Only the top-level item around the line is parsed, and
//! where that is not possible, or costs too much, indentation decides.

use std::ops::{Range, RangeInclusive};

use tree_sitter::{Node, Point, Tree};

use super::words::{indentation, is_comment, is_word_byte, words};
use super::{Language, layout, parse};

/// Bounds the memory of a tree.
const MAX_ITEM_BYTES: usize = 64_000;
const MAX_PREAMBLE_LINES: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    /// Empty for a test that is an unnamed block.
    pub name: String,
    /// The line that has the name.
    pub heading: u32,
    /// With the comments and attributes above it.
    pub lines: RangeInclusive<u32>,
}

/// How many more bytes may be parsed. It is shared by all the files of one task.
pub struct Allowance(pub usize);

/// A file's lines, numbered from 1.
pub struct Outline<'a> {
    path: &'a str,
    pub language: Option<Language>,
    lines: Vec<&'a str>,
    /// The item that was last asked about, by the indices of its lines.
    item: Range<usize>,
    parsed: Option<(String, Tree)>,
}

impl<'a> Outline<'a> {
    pub fn new(path: &'a str, text: &'a str) -> Self {
        Self { path, language: Language::of(path), lines: text.lines().collect(), item: 0..0, parsed: None }
    }

    pub fn lines(&self) -> &[&'a str] {
        &self.lines
    }

    /// The innermost one. Asking in rising order parses each item once.
    pub fn definition_at(&mut self, line: u32, allowance: &mut Allowance) -> Option<Definition> {
        let index = (line as usize).checked_sub(1).filter(|index| *index < self.lines.len())?;
        if self.language.is_some() && !self.item.contains(&index) {
            self.parse_item_at(index, allowance);
        }
        let (name, heading, span) =
            self.in_tree(index).or_else(|| layout::definition_at(self.language, &self.lines, index))?;
        let above = self.lines[..span.start].iter().rev().take(MAX_PREAMBLE_LINES);
        let preamble = above.take_while(|line| is_comment(line) || is_attribute(line)).count();
        let lines = (span.start - preamble) as u32 + 1..=span.end as u32;
        Some(Definition { name: name.to_owned(), heading: heading as u32 + 1, lines })
    }

    fn parse_item_at(&mut self, index: usize, allowance: &mut Allowance) {
        self.item = layout::item_at(&self.lines, index);
        self.parsed = None;
        let lines = &self.lines[self.item.clone()];
        let size: usize = lines.iter().map(|line| line.len() + 1).sum();
        if size <= allowance.0.min(MAX_ITEM_BYTES) {
            allowance.0 -= size;
            let text = lines.join("\n") + "\n";
            self.parsed = parse(self.path, &text).map(|tree| (text, tree));
        }
    }

    fn in_tree(&self, index: usize) -> Option<(&str, usize, Range<usize>)> {
        let (text, tree) = self.parsed.as_ref()?;
        // A line's last word is inside what the line defines; its first may be a mere `export`.
        let line = self.lines[index];
        let column = words(line).last().map_or(indentation(line), |(start, _)| start);
        let point = Point::new(index - self.item.start, column);

        let mut cursor = tree.walk();
        let (mut innermost, mut in_function) = (None, false);
        while cursor.goto_first_child_for_point(point).is_some() && cursor.node().start_position() <= point {
            let node = cursor.node();
            if defines(node, in_function) {
                innermost = name_of(node).map(|name| (node, name)).or(innermost);
            }
            in_function |= is_function(node);
        }

        let (node, name) = innermost.filter(|(node, _)| !node.has_error())?;
        let (start, end) = (node.start_position(), node.end_position());
        let rows = self.item.start + start.row..self.item.start + end.row + usize::from(end.column > 0);
        let written = text[name.byte_range()].trim_end_matches(|letter| !is_word_byte(letter as u8));
        Some((words(written).last()?.1, self.item.start + name.start_position().row, rows))
    }
}

fn is_attribute(line: &str) -> bool {
    let line = line.trim_ascii();
    line.starts_with('@') || line.starts_with("#[") || (line.starts_with('[') && line.ends_with(']'))
}

/// The grammars give like things like names, so one table serves them all.
fn defines(node: Node<'_>, in_function: bool) -> bool {
    match node.kind() {
        "abstract_class_declaration"
        | "class"
        | "class_declaration"
        | "class_definition"
        | "const_item"
        | "decorated_definition"
        | "enum_declaration"
        | "enum_item"
        | "function_signature_item"
        | "interface_declaration"
        | "macro_definition"
        | "module"
        | "preproc_def"
        | "preproc_function_def"
        | "property_declaration"
        | "record_declaration"
        | "static_item"
        | "struct_declaration"
        | "struct_item"
        | "trait_item"
        | "type_alias_declaration"
        | "type_definition"
        | "type_item"
        | "type_spec" => true,
        "class_specifier" | "enum_specifier" | "struct_specifier" | "union_specifier" => {
            node.child_by_field_name("body").is_some()
        }
        "assignment"
        | "assignment_expression"
        | "const_spec"
        | "init_declarator"
        | "public_field_definition"
        | "var_spec"
        | "variable_declarator" => !in_function,
        _ => is_named_function(node),
    }
}

fn is_named_function(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "constructor_declaration"
            | "function_declaration"
            | "function_definition"
            | "function_item"
            | "generator_function_declaration"
            | "method"
            | "method_declaration"
            | "method_definition"
            | "singleton_method"
    )
}

fn is_function(node: Node<'_>) -> bool {
    is_named_function(node)
        || matches!(
            node.kind(),
            "accessor_list" | "arrow_function" | "do_block" | "func_literal" | "function_expression"
        )
}

fn name_of(definition: Node<'_>) -> Option<Node<'_>> {
    fn inner<'tree>(node: &Node<'tree>) -> Option<Node<'tree>> {
        let field = ["name", "declarator", "definition", "left"].iter().find_map(|name| node.child_by_field_name(name));
        field.or_else(|| node.named_child(0).filter(|_| node.kind() == "reference_declarator"))
    }
    std::iter::successors(inner(&definition), inner).last()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The definition around the line that holds `HERE`.
    fn around(path: &str, code: &str, allowance: usize) -> Option<(String, RangeInclusive<u32>)> {
        let line = crate::text::line_at(code, code.find("HERE").unwrap());
        let found = Outline::new(path, code).definition_at(line, &mut Allowance(allowance))?;
        Some((found.name, found.lines))
    }

    #[test]
    fn the_grammar_and_the_indentation_agree_on_ordinary_code() {
        for (path, code, lines) in [
            ("a.py", "class A:\n    @cached\n    def load(\n        a,\n    ):\n        HERE()\n\n    b = 1\n", 2..=6),
            ("a.js", "const a = 1;\n\nres.load = function () {\n  const b = HERE();\n};\nres.c = 2;\n", 3..=5),
            ("a.ts", "class A {\n  load(a: B): C {\n    if (a) {\n      HERE()\n    }\n  }\n}\n", 2..=6),
            ("a.tsx", "export const load = () => {\n  return <HERE />\n}\n", 1..=3),
            ("a.go", "package a\n\n// Loads.\nfunc (s *S) load() {\n\tHERE()\n}\n", 3..=6),
            ("a.rs", "impl A {\n    #[inline]\n    fn load() {\n        HERE();\n    }\n}\n", 2..=5),
            ("A.java", "class A {\n  void load() {\n    int b = HERE();\n  }\n}\n", 2..=4),
            ("a.c", "static int *\nload(void)\n{\n#if A\n\tHERE();\n#endif\n}\n", 1..=7),
            ("a.cc", "A& A::load() {\n  HERE();\n}\n", 1..=3),
            ("A.cs", "class A\r\n{\r\n    void load()\r\n    {\r\n        HERE();\r\n    }\r\n}\r\n", 3..=6),
            ("a.rb", "class A\n  def load\n    HERE\n  rescue B\n    1\n  end\nend\n", 2..=6),
        ] {
            let mut outline = Outline::new(path, code);
            let index = code.lines().position(|line| line.contains("HERE")).unwrap();
            outline.parse_item_at(index, &mut Allowance(usize::MAX));
            assert_eq!(outline.in_tree(index).map(|found| found.0), Some("load"), "{path}");
            assert_eq!(around(path, code, usize::MAX), Some(("load".into(), lines.clone())), "{path}");
            let (name, guessed) = around(path, code, 0).unwrap();
            assert_eq!((name.as_str(), guessed.end()), ("load", lines.end()), "{path}");
        }
    }

    #[test]
    fn the_grammar_sees_through_text_that_is_not_indented() {
        let code = "def load():\n    a = '''\ndef text():\n'''\n    HERE()\n";
        assert_eq!(around("a.py", code, usize::MAX), Some(("load".into(), 1..=5)));
    }

    #[test]
    fn an_unnamed_test_and_a_language_without_a_grammar_go_by_indentation() {
        let test = "describe('a', () => {\n  it('b', () => {\n    const c = HERE()\n  })\n})\n";
        assert_eq!(around("a.ts", test, usize::MAX), Some((String::new(), 2..=4)));
        assert_eq!(around("a.lua", "a = 1\nlocal function load()\n  HERE()\nend\n", 0), Some(("load".into(), 2..=4)));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_definition_holds_the_line_and_lies_in_the_file(
            code in r"(def f\(\):|class A|fn g\(\) \{|\}|end|x = |é|\(|\)|#define B|\n|\n\n|\n  |\r\n){0,20}",
            path in r"a\.(py|rs|rb|c|ts|lua)",
        ) {
            let mut outline = Outline::new(&path, &code);
            let count = code.lines().count() as u32;
            for line in 0..=count + 1 {
                if let Some(found) = outline.definition_at(line, &mut Allowance(usize::MAX)) {
                    prop_assert!(found.lines.contains(&line) && *found.lines.end() <= count, "{line} {found:?}");
                }
            }
        }
    }
}
