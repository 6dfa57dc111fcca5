//! Go: a name that starts with a capital is public.

use itertools::Itertools;
use tree_sitter::Node;

use super::{Found, Reader, Scope, callable, child_of_kind, children, comparable_type, fields, returning};
use crate::contract::{Parameter, Passing, Returns, Shape, Signature};

pub(super) fn read<'a>(reader: &mut Reader<'a>, container: Node<'a>, scope: &Scope) {
    for node in scope.members(container) {
        let is_public = is_exported(reader.field(node, "name"));
        match node.kind() {
            "function_declaration" | "method_elem" => {
                reader.declare(scope, reader.found(node, is_public, function(reader, node)));
            }
            "method_declaration" => {
                let receiver = node.child_by_field_name("receiver").and_then(|list| list.named_child(0));
                let written = receiver.map_or("", |receiver| reader.field(receiver, "type"));
                let owner = written.trim_start_matches('*').split('[').next().unwrap_or_default();
                let found = reader.found(node, is_public && is_exported(owner), function(reader, node));
                reader.declare(&scope.of(owner), found);
            }
            "type_spec" => named_type(reader, node, scope),
            "type_alias" => reader.alias(scope, reader.field(node, "name"), node, is_public),
            "const_spec" | "var_spec" | "field_declaration" => {
                let kind = comparable_type(reader.field(node, "type")).filter(|_| node.kind() == "field_declaration");
                for name in fields(node, "name").into_iter().map(|name| reader.text(name)).collect_vec() {
                    let shape = kind.clone().map_or(Shape::Opaque, Shape::Exact);
                    reader.declare(scope, Found { name, ..reader.found(node, is_exported(name), shape) });
                }
            }
            "type_declaration" | "const_declaration" | "var_declaration" | "var_spec_list" => {
                read(reader, node, &scope.deeper());
            }
            _ => {}
        }
    }
}

fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

fn named_type<'a>(reader: &mut Reader<'a>, node: Node<'a>, scope: &Scope) {
    let definition = node.child_by_field_name("type");
    let list = definition.and_then(|it| match it.kind() {
        "interface_type" => Some(it),
        _ => child_of_kind(it, "field_declaration_list"),
    });
    let embeds = list.is_some_and(|list| children(list).iter().any(|it| it.child_by_field_name("name").is_none()));
    let found = reader.found(
        node,
        is_exported(reader.field(node, "name")),
        if embeds { Shape::Derived } else { Shape::Opaque },
    );
    let members =
        reader.declare(scope, Found { body: list.and_then(|list| child_of_kind(list, "{")).and(list), ..found });
    list.into_iter().for_each(|list| read(reader, list, &members));
}

fn function(reader: &Reader<'_>, node: Node<'_>) -> Shape {
    let list = node.child_by_field_name("parameters");
    let returns = match node.child_by_field_name("result") {
        Some(results) if results.kind() == "parameter_list" => {
            let kinds: Option<Vec<String>> = parameters(reader, results).into_iter().map(|it| it.kind).collect();
            returning(kinds.map(|kinds| kinds.join(",")))
        }
        Some(result) => returning(comparable_type(reader.text(result))),
        None => Returns::Nothing,
    };
    let parameters = list.map(|list| parameters(reader, list)).unwrap_or_default();
    callable(list, Signature { parameters, returns, ..Signature::default() })
}

/// One for each name of `a, b int`.
fn parameters(reader: &Reader<'_>, list: Node<'_>) -> Vec<Parameter> {
    let group = |node: Node<'_>| {
        let kind = comparable_type(reader.field(node, "type"));
        let passing = if node.kind() == "variadic_parameter_declaration" { Passing::Rest } else { Passing::ByPosition };
        let names = fields(node, "name").into_iter().map(|name| reader.text(name)).pad_using(1, |_| reader.text(node));
        names
            .map(|name| Parameter { name: name.to_owned(), kind: kind.clone(), passing, is_optional: false })
            .collect_vec()
    };
    children(list).into_iter().flat_map(group).collect()
}
