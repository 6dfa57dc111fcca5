//! C and C++: the functions that a header declares, and the public methods of its classes.

use tree_sitter::Node;

use super::{Found, Reader, Scope, callable, child_of_kind, children, comparable_type, returning};
use crate::contract::{Parameter, Passing, Shape, Signature};

pub(super) fn read<'a>(reader: &mut Reader<'a>, container: Node<'a>, scope: &Scope) {
    let mut scope = scope.clone();
    let is_reachable = scope.is_public;
    scope.is_public &= container.parent().is_none_or(|parent| parent.kind() != "class_specifier");
    for node in scope.members(container) {
        match node.kind() {
            "access_specifier" => scope.is_public = is_reachable && reader.text(node) != "private",
            "declaration" | "field_declaration" | "function_definition" => function(reader, node, &scope),
            "class_specifier" | "struct_specifier" => {
                let Some(body) = node.child_by_field_name("body") else { continue };
                let shape =
                    if child_of_kind(node, "base_class_clause").is_some() { Shape::Derived } else { Shape::Opaque };
                let members = reader.declare(&scope, reader.found(node, true, shape));
                read(reader, body, &members);
            }
            "preproc_def" | "preproc_function_def" | "alias_declaration" => {
                reader.alias(&scope, reader.field(node, "name"), node, false);
            }
            "namespace_definition" if matches!(reader.field(node, "name"), "" | "detail" | "details" | "internal") => {}
            "namespace_definition"
            | "linkage_specification"
            | "declaration_list"
            | "template_declaration"
            | "preproc_if"
            | "preproc_ifdef"
            | "preproc_elif"
            | "preproc_else" => read(reader, node, &scope.deeper()),
            _ => {}
        }
    }
}

/// A declarator and those inside it, down to the name.
fn declarators(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let inner = |node: &Node<'_>| node.kind() == "reference_declarator";
    let next =
        move |node: &_| if inner(node) { Node::named_child(node, 0) } else { node.child_by_field_name("declarator") };
    std::iter::successors(Some(node), next).skip(1)
}

fn function<'a>(reader: &mut Reader<'a>, node: Node<'a>, scope: &Scope) {
    let Some(declarator) = declarators(node).find(|it| it.kind() == "function_declarator") else { return };
    let name = reader.field(declarator, "declarator");
    let list = declarator.child_by_field_name("parameters");
    let written = list.map(children).unwrap_or_default().into_iter().filter(|it| reader.text(*it) != "void");
    let signature = Signature {
        parameters: written.map(|it| parameter(reader, it)).collect(),
        returns: returning(kind(reader, node)),
        is_async: false,
        overrides: child_of_kind(declarator, "virtual_specifier").is_some(),
    };
    // A macro can look like a declaration, or hide a part of one.
    let is_plain = !node.has_error() && name.contains(char::is_lowercase) && !name.starts_with(['_', '~', '(']);
    let shape = if is_plain { callable(list, signature) } else { Shape::Alias };
    reader.declare(scope, Found { name, ..reader.found(node, is_plain, shape) });
}

/// Of a parameter, or of a function's result. Passing by value, by reference or as a constant is all the
/// same to a caller, so pointers alone count.
fn kind(reader: &Reader<'_>, node: Node<'_>) -> Option<String> {
    let pointers = declarators(node).filter(|it| it.kind().contains("pointer") || it.kind().contains("array")).count();
    comparable_type(reader.field(node, "type")).map(|kind| kind + &"*".repeat(pointers))
}

fn parameter(reader: &Reader<'_>, node: Node<'_>) -> Parameter {
    let name = declarators(node).find(|it| it.kind() == "identifier").unwrap_or(node);
    Parameter {
        name: reader.text(name).to_owned(),
        kind: kind(reader, node),
        passing: if node.kind().starts_with("variadic") { Passing::Rest } else { Passing::ByPosition },
        is_optional: node.child_by_field_name("default_value").is_some(),
    }
}
