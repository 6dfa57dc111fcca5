//! Java and C#, whose grammars are much alike: `public` and `protected` are public, as an interface's members are.

use tree_sitter::Node;

use super::{Found, Reader, Scope, callable, child_of_kind, children, comparable_type, returning};
use crate::contract::{Parameter, Passing, Shape, Signature};

const BASES: [&str; 4] = ["superclass", "super_interfaces", "extends_interfaces", "base_list"];

pub(super) fn read<'a>(reader: &mut Reader<'a>, container: Node<'a>, scope: &Scope) {
    let in_interface = container.parent().is_some_and(|parent| parent.kind() == "interface_declaration");
    for node in scope.members(container) {
        let modifiers = modifiers(reader, node);
        let has = |word: &str| modifiers.contains(&word);
        let is_public = !has("private") && (has("public") || has("protected") || in_interface);
        match node.kind() {
            "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "struct_declaration"
            | "annotation_type_declaration" => {
                let is_derived = BASES.iter().any(|kind| child_of_kind(node, kind).is_some());
                let found = reader.found(node, is_public, if is_derived { Shape::Derived } else { Shape::Opaque });
                let members = reader.declare(scope, found);
                node.child_by_field_name("body").into_iter().for_each(|body| read(reader, body, &members));
            }
            "method_declaration" | "constructor_declaration" => {
                let shape = function(reader, node, has("override") || has("@Override"));
                reader.declare(scope, reader.found(node, is_public, shape));
            }
            "property_declaration" if !has("override") => {
                let found = reader.found(node, is_public, typed(reader, node));
                reader.declare(scope, Found { body: node.child_by_field_name("accessors").or(found.body), ..found });
            }
            "field_declaration" | "constant_declaration" => {
                let holder = child_of_kind(node, "variable_declaration").unwrap_or(node);
                let shape = typed(reader, holder);
                for variable in children(holder).into_iter().filter(|it| it.kind() == "variable_declarator") {
                    let body = child_of_kind(variable, "=");
                    reader.declare(scope, Found { node, body, ..reader.found(variable, is_public, shape.clone()) });
                }
            }
            "enum_constant" | "enum_member_declaration" => {
                reader.declare(scope, reader.found(node, true, Shape::Opaque));
            }
            "namespace_declaration"
            | "file_scoped_namespace_declaration"
            | "declaration_list"
            | "enum_body_declarations"
            | "preproc_if"
            | "preproc_elif"
            | "preproc_else" => read(reader, node, &scope.deeper()),
            _ => {}
        }
    }
}

fn modifiers<'a>(reader: &Reader<'a>, node: Node<'_>) -> Vec<&'a str> {
    let written = children(node).into_iter().filter(|child| matches!(child.kind(), "modifiers" | "modifier"));
    written.flat_map(|modifier| reader.text(modifier).split_whitespace()).collect()
}

/// C#'s mark for a reference that may be null binds no caller.
fn kind(written: &str) -> Option<String> {
    comparable_type(written).map(|kind| kind.replace('?', ""))
}

fn typed(reader: &Reader<'_>, node: Node<'_>) -> Shape {
    kind(reader.field(node, "type")).map_or(Shape::Opaque, Shape::Exact)
}

fn function(reader: &Reader<'_>, node: Node<'_>, overrides: bool) -> Shape {
    let list = node.child_by_field_name("parameters");
    let parameter = |node: Node<'_>| {
        // C#'s `params` has no node of its own: its name stands in the list.
        let is_rest = matches!(node.kind(), "spread_parameter" | "identifier");
        (is_rest || matches!(node.kind(), "formal_parameter" | "parameter")).then(|| Parameter {
            name: if is_rest { reader.text(node) } else { reader.field(node, "name") }.to_owned(),
            kind: kind(reader.field(node, "type")),
            passing: if is_rest { Passing::Rest } else { Passing::ByPosition },
            is_optional: child_of_kind(node, "=").is_some(),
        })
    };
    let result = ["returns", "type"].map(|field| reader.field(node, field)).concat();
    let signature = Signature {
        parameters: list.map(children).unwrap_or_default().into_iter().filter_map(parameter).collect(),
        returns: returning(kind(&result)),
        is_async: false,
        overrides,
    };
    callable(list, signature)
}
