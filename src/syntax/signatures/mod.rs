//! Reads the declarations of a source file that others can use. One file a language says what is
//! public there, and how its arguments are passed.

mod c;
mod go;
mod java;
mod javascript;
mod python;
mod ruby;
mod rust;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use tree_sitter::{Node, Tree};

use super::Language;
use crate::contract::{Declaration, Returns, Shape, Signature, Surface};
use crate::text::{self, regex};

/// Declarations that nest deeper are not read, which bounds every recursion here.
const MAX_DEPTH: usize = 24;
/// A function with more is known by its name alone.
const MAX_PARAMETERS: usize = 100;
const MAX_TYPE_BYTES: usize = 500;

pub fn surface(path: &str, language: Language, tree: &Tree, source: String) -> Surface {
    let mut reader = Reader { path, source: &source, declarations: Vec::new() };
    let read = match language {
        Language::C | Language::Cpp => c::read,
        Language::CSharp | Language::Java => java::read,
        Language::Go => go::read,
        Language::JavaScript | Language::Tsx | Language::TypeScript => javascript::read,
        Language::Python => python::read,
        Language::Ruby => ruby::read,
        Language::Rust => rust::read,
    };
    read(&mut reader, tree.root_node(), &Scope { owner: String::new(), is_public: true, depth: 0 });
    let declarations = reader.declarations;
    Surface { source, declarations, has_gaps: tree.root_node().has_error() }
}

struct Reader<'a> {
    path: &'a str,
    source: &'a str,
    declarations: Vec<Declaration>,
}

/// What a declaration stands in.
#[derive(Clone)]
struct Scope {
    owner: String,
    is_public: bool,
    depth: usize,
}

impl Scope {
    /// Inside a construct that has no name, such as a conditional.
    fn deeper(&self) -> Self {
        Self { depth: self.depth + 1, ..self.clone() }
    }

    fn of(&self, owner: &str) -> Self {
        Self { owner: text::clip(owner, MAX_TYPE_BYTES).into_owned(), ..self.deeper() }
    }

    fn members<'tree>(&self, container: Node<'tree>) -> Vec<Node<'tree>> {
        if self.depth < MAX_DEPTH { children(container) } else { Vec::new() }
    }
}

/// A declaration as a language's reader finds it.
struct Found<'a> {
    node: Node<'a>,
    name: &'a str,
    is_public: bool,
    shape: Shape,
    /// Where the header ends, if that is before the end of the node.
    body: Option<Node<'a>>,
}

impl<'a> Reader<'a> {
    fn text(&self, node: Node<'_>) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    /// Empty when the node has no such field.
    fn field(&self, node: Node<'_>, name: &str) -> &'a str {
        node.child_by_field_name(name).map_or("", |child| self.text(child))
    }

    /// A node with the usual fields: a `name`, and a `body` or a `value`.
    fn found(&self, node: Node<'a>, is_public: bool, shape: Shape) -> Found<'a> {
        let body = node.child_by_field_name("body").or_else(|| node.child_by_field_name("value"));
        Found { node, name: self.field(node, "name"), is_public, shape, body }
    }

    /// Returns the scope of its members.
    fn declare(&mut self, scope: &Scope, found: Found<'_>) -> Scope {
        let Found { node, name, is_public, shape, body } = found;
        // Comments between a header and its body belong to neither.
        let mut before_body =
            std::iter::successors(body.and_then(|it| it.prev_sibling()), Node::prev_sibling).take(100);
        let end = before_body.find(|it| !it.is_extra()).unwrap_or(node);
        let line = |point: tree_sitter::Point| point.row as u32 + 1;
        let lines = line(node.start_position())..=line(end.end_position());
        let declaration = Declaration {
            is_public: is_public && scope.is_public && !name.is_empty(),
            last_line: line(node.end_position()),
            ..Declaration::new(&scope.owner, name, shape, node.start_byte()..end.end_byte(), lines)
        };
        let members = Scope { is_public: declaration.is_public, ..scope.of(&declaration.full_name()) };
        self.declarations.push(declaration);
        members
    }

    /// A name that is bound to something defined elsewhere. `shown` is the node that stands for it.
    fn alias(&mut self, scope: &Scope, name: &str, shown: Node<'_>, is_public: bool) {
        self.declare(scope, Found { node: shown, name, is_public, shape: Shape::Alias, body: None });
    }
}

/// The named children, without comments.
fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

fn fields<'tree>(node: Node<'tree>, name: &str) -> Vec<Node<'tree>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

fn child_of_kind<'tree>(node: Node<'tree>, kind: &str) -> Option<Node<'tree>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

/// The shape of a function whose parameters are written in `list`.
fn callable(list: Option<Node<'_>>, signature: Signature) -> Shape {
    let is_understood = !list.is_some_and(|list| list.has_error()) && signature.parameters.len() <= MAX_PARAMETERS;
    if is_understood { Shape::Callable(signature) } else { Shape::Opaque }
}

/// The result of a function that states this comparable type.
fn returning(kind: Option<String>) -> Returns {
    match kind {
        Some(kind) if matches!(kind.as_str(), "void" | "()") => Returns::Nothing,
        Some(kind) => Returns::Type(kind),
        None => Returns::Unknown,
    }
}

/// A type without what can change while it stays the same type: spaces, the path to a name, lifetimes,
/// annotations. `None` for a generic or a catch-all type, which may well include the other version's.
fn comparable_type(written: &str) -> Option<String> {
    if written.len() > MAX_TYPE_BYTES {
        return None;
    }
    let bare = regex!(r"(?-u:\w+(?:::|\.\b)|'\w+,?|@\w+|\b(?:mut|const|final)\b)").replace_all(written, "");
    let is_open = regex!(r"(?-u:\b(?:[A-Z][0-9]?|T[A-Z][a-z]\w*|impl|any|auto|dynamic|[Oo]bject|func|interface)\b)");
    let compact = bare.split_whitespace().join("").replace("<>", "").replace(",>", ">").replace(",)", ")");
    (!compact.is_empty() && !is_open.is_match(&bare)).then_some(compact)
}
