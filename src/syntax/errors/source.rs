//! Syntax errors in source code. A grammar lags behind its language and expands no macro, so not
//! every error node is the author's fault.

use tree_sitter::{Node, Tree};

use super::{SyntaxError, gaps};
use crate::syntax::Language;

const BRACKETS: [(&str, &str); 3] = [("(", ")"), ("[", "]"), ("{", "}")];

pub fn in_source(language: Language, tree: &Tree, source: &str) -> Option<SyntaxError> {
    let error = first_error(tree.root_node())?;
    let line = error.start_position().row as u32 + 1;
    // Where the grammar may be at fault, only brackets are judged. Each branch of an `#if` may open the same one.
    if gaps::may_explain(language, source, error.start_position().row..=error.end_position().row) {
        let has_branches = source.contains("#else") || source.contains("#elif");
        return unpaired_bracket(tree, source).filter(|_| !has_branches).map(|message| SyntaxError { line, message });
    }
    let message = match error.is_missing() {
        true if error.is_named() => "something is missing".to_owned(),
        true => format!("`{}` is missing", error.kind()),
        false => unpaired_bracket(tree, source).unwrap_or_else(|| "invalid syntax".to_owned()),
    };
    Some(SyntaxError { line, message })
}

/// The innermost, since recovery can wrap a whole file in one error node.
fn first_error(root: Node<'_>) -> Option<Node<'_>> {
    let mut node = Some(root).filter(Node::has_error)?;
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
        node = child;
    }
    Some(node)
}

/// The tokens and the bare text must agree: recovery can misread the first, and strings mislead the second.
fn unpaired_bracket(tree: &Tree, source: &str) -> Option<String> {
    let mut open = [0_i64; BRACKETS.len()];
    for token in tokens(tree).filter(|token| !token.is_missing() && !token.is_named()) {
        for (count, pair) in open.iter_mut().zip(BRACKETS) {
            // Some tokens end in a bracket, as `${` and `#[` do.
            *count += surplus(token.kind(), pair);
        }
    }
    let mut counts = open.into_iter().zip(BRACKETS);
    let (count, (opener, closer)) = counts.find(|(count, pair)| count * surplus(source, *pair) > 0)?;
    Some(if count > 0 { format!("a `{opener}` is never closed") } else { format!("a `{closer}` closes nothing") })
}

fn surplus(text: &str, (opener, closer): (&str, &str)) -> i64 {
    text.matches(opener).count() as i64 - text.matches(closer).count() as i64
}

fn tokens(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = tree.walk();
    let mut is_done = false;
    std::iter::from_fn(move || {
        if is_done {
            return None;
        }
        while cursor.goto_first_child() {}
        let token = cursor.node();
        while !is_done && !cursor.goto_next_sibling() {
            is_done = !cursor.goto_parent();
        }
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message(path: &str, source: &str) -> Option<String> {
        let tree = crate::syntax::parse(path, source).unwrap();
        in_source(Language::of(path).unwrap(), &tree, source).map(|error| error.message)
    }

    #[test]
    fn a_slip_is_found_in_each_language() {
        for (path, source) in [
            ("a.cpp", "int f() { g(1; }"),
            ("a.cs", "class A { int b = ; }"),
            ("a.go", "package a\nfunc f() { a := }\n"),
            ("A.java", "class A { int b = 1 }"),
            ("a.js", "const a = [1, 2;"),
            ("a.py", "if a\n    pass\n"),
            ("a.rb", "def a\n  if b\nend\n"),
            ("a.rs", "fn f() { let a = 1 let b = 2; }"),
            ("a.ts", "export type * from 'a'\nfunction f() {\n"),
            ("a.tsx", "const a: = <b />;"),
        ] {
            assert!(message(path, source).is_some(), "{source}");
        }
    }

    #[test]
    fn valid_code_that_a_grammar_rejects_is_no_error() {
        for (path, source) in [
            ("a.c", "#if A\nint f(int a) {\n#else\nint f() {\n#endif\n}\n"),
            ("a.go", "package a\nvar a = new(1 + 2)\n"),
            ("A.java", "class A { A() { check(); super(); } }"),
            ("a.js", "// @flow\nconst a: B = 1"),
            ("a.py", "type A[T = int] = list[T]\n"),
            ("a.rs", "unsafe extern \"C\" { pub safe fn f(); }"),
            ("a.ts", "export type * from 'a'"),
            ("a.ts", "interface A {\n  <B>(b: B): B\n  <C>(c: C): C\n}"),
            ("a.tsx", "const a = <a href=\"?b=1&c=2\">this & that</a>"),
        ] {
            assert_eq!(message(path, source), None, "{source}");
        }
    }
}
