//! The declarations of a GraphQL schema. A file of queries has none.

use anyhow::{Result, ensure};
use apollo_parser::{Parser, SyntaxKind as Kind, SyntaxNode, cst::CstNode};

use super::{Declaration, Shape, Surface};
use crate::text;

const MAX_BYTES: usize = 4 << 20;
const MAX_NESTING: usize = 100;

pub fn surface(source: String) -> Result<Surface> {
    ensure!(source.len() <= MAX_BYTES, "too large");
    let tree = Parser::new(&source).recursion_limit(MAX_NESTING).parse();
    let is_blank = source.lines().all(|line| line.trim().is_empty() || line.trim().starts_with('#'));
    if let Some(error) = tree.errors().next().filter(|_| !is_blank) {
        ensure!(!error.is_limit(), "too deeply nested");
        anyhow::bail!("not GraphQL, at line {}", text::line_at(&source, error.index()));
    }
    let line_ends = memchr::memchr_iter(b'\n', source.as_bytes()).collect();
    let mut reader = Reader { line_ends, declarations: Vec::new() };
    reader.members(tree.document().syntax(), "");
    Ok(Surface { source, declarations: reader.declarations, has_gaps: false })
}

/// Whether every value of one type is a value of the other: they differ only in marks for "not null".
pub(super) fn is_within(narrow: &str, wide: &str) -> bool {
    let mut wide = wide.chars().peekable();
    narrow.chars().all(|letter| wide.next_if_eq(&letter).is_some() || letter == '!') && wide.next().is_none()
}

struct Reader {
    line_ends: Vec<usize>,
    declarations: Vec<Declaration>,
}

impl Reader {
    /// The grammar bounds this recursion: a type has fields, and a field has arguments.
    fn members(&mut self, parent: &SyntaxNode, owner: &str) {
        for node in parent.children() {
            let exact = |kind: &str| Shape::Exact(kind.to_owned());
            let shape = match node.kind() {
                Kind::OBJECT_TYPE_DEFINITION => exact("type"),
                Kind::INTERFACE_TYPE_DEFINITION => exact("interface"),
                Kind::INPUT_OBJECT_TYPE_DEFINITION => exact("input"),
                Kind::ENUM_TYPE_DEFINITION => exact("enum"),
                Kind::UNION_TYPE_DEFINITION => exact("union"),
                Kind::SCALAR_TYPE_DEFINITION => exact("scalar"),
                Kind::FIELD_DEFINITION => Shape::Output(type_of(&node)),
                Kind::INPUT_VALUE_DEFINITION => Shape::Input(type_of(&node)),
                // A named type here is a member of a union, or an interface that a type implements.
                Kind::NAMED_TYPE if matches!(parent.kind(), Kind::UNION_MEMBER_TYPES | Kind::IMPLEMENTS_INTERFACES) => {
                    Shape::Opaque
                }
                Kind::DIRECTIVE_DEFINITION | Kind::ENUM_VALUE => Shape::Opaque,
                Kind::FIELDS_DEFINITION
                | Kind::INPUT_FIELDS_DEFINITION
                | Kind::ARGUMENTS_DEFINITION
                | Kind::ENUM_VALUES_DEFINITION
                | Kind::ENUM_VALUE_DEFINITION
                | Kind::UNION_MEMBER_TYPES
                | Kind::IMPLEMENTS_INTERFACES => {
                    self.members(&node, owner);
                    continue;
                }
                Kind::OBJECT_TYPE_EXTENSION
                | Kind::INTERFACE_TYPE_EXTENSION
                | Kind::INPUT_OBJECT_TYPE_EXTENSION
                | Kind::ENUM_TYPE_EXTENSION
                | Kind::UNION_TYPE_EXTENSION => {
                    self.members(&node, &name_of(&node));
                    continue;
                }
                _ => continue,
            };
            self.declare(&node, owner, shape);
        }
    }

    fn declare(&mut self, node: &SyntaxNode, owner: &str, shape: Shape) {
        let is_body = |kind| {
            matches!(kind, Kind::FIELDS_DEFINITION | Kind::INPUT_FIELDS_DEFINITION | Kind::ENUM_VALUES_DEFINITION)
        };
        let start = child(node, Kind::DESCRIPTION).map_or(node.text_range().start(), |it| it.text_range().end());
        let end =
            node.children().find(|it| is_body(it.kind())).map_or(node.text_range().end(), |it| it.text_range().start());
        let line_at = |offset: usize| self.line_ends.partition_point(|end| *end < offset) as u32 + 1;
        let line = line_at(child(node, Kind::NAME).map_or(start, |name| name.text_range().start()).into());

        let has_default = child(node, Kind::DEFAULT_VALUE).is_some();
        let is_required = matches!(&shape, Shape::Input(kind) if kind.ends_with('!') && !has_default);
        let declaration = Declaration::new(owner, &name_of(node), shape, start.into()..end.into(), line..=line);
        let full_name = declaration.full_name();
        self.declarations.push(Declaration { is_required, ..declaration });
        self.members(node, &full_name);
    }
}

fn child(node: &SyntaxNode, kind: Kind) -> Option<SyntaxNode> {
    node.children().find(|child| child.kind() == kind)
}

fn name_of(node: &SyntaxNode) -> String {
    child(node, Kind::NAME).map(|name| compact(&name)).unwrap_or_default()
}

fn type_of(node: &SyntaxNode) -> String {
    let is_type = |it: &SyntaxNode| matches!(it.kind(), Kind::NAMED_TYPE | Kind::LIST_TYPE | Kind::NON_NULL_TYPE);
    node.children().find(is_type).map(|kind| compact(&kind)).unwrap_or_default()
}

fn compact(node: &SyntaxNode) -> String {
    let tokens = node.descendants_with_tokens().filter_map(|element| element.into_token());
    let meaningful = tokens.filter(|token| !matches!(token.kind(), Kind::WHITESPACE | Kind::COMMENT | Kind::COMMA));
    meaningful.map(|token| token.text().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages(old: &str, new: &str) -> Vec<String> {
        crate::contract::messages(&surface(old.into()).unwrap(), surface(new.into()).unwrap())
    }

    #[test]
    fn what_breaks_a_client_is_named() {
        for (old, new, message) in [
            ("type A { b: Int c: Int }", "type A { b: Int }", "`A.c` was removed."),
            ("type A { b: Int } type C { d(e: Int): Int }", "type A { b: Int }", "`C` was removed."),
            ("type A { b: [Int!] }", "type A { b: [Int] }", "`A.b` has another type."),
            ("type A { b: Int }", "type A { b(c: ID!): Int }", "`A.b.c` is new and required."),
            ("input A { b: Int }", "input A { b: Int! }", "`A.b` is now required."),
            ("input A { b: Int! = 1 }", "input A { b: Int! }", "`A.b` is now required."),
            ("enum A { B C }", "enum A { B }", "`A.C` was removed."),
            ("union A = B | C", "union A = B", "`A.C` was removed."),
            ("type A implements B { c: ID }", "type A { c: ID }", "`A.B` was removed."),
            ("extend type A { b: ID c: ID }", "extend type A { b: ID }", "`A.c` was removed."),
        ] {
            assert_eq!(messages(old, new), [message]);
        }
    }

    #[test]
    fn what_no_client_notices_is_no_break() {
        for (old, new) in [
            ("type A { b: Int }", "type A {\n \"Doc\" b(c: ID, d: ID! = 1): Int! # why\n e(f: ID!): ID }"),
            ("input A { b: [Int!]! }", "input A { b: [ Int ], c: ID }"),
            ("type A { b: ID c: ID }", "type A { b: ID } extend type A { c: ID @deprecated }"),
            ("query A { b c }", "# nothing"),
        ] {
            assert_eq!(messages(old, new), [""; 0], "{new}");
        }
    }

    #[test]
    fn malformed_and_deeply_nested_text_is_refused() {
        assert!(surface("type A {".into()).is_err());
        assert!(surface(format!("type A {{ b: {} }}", "[".repeat(100_000))).is_err());
        assert!(surface("{ a ".repeat(100_000)).is_err());
    }
}
