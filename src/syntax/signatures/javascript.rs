//! JavaScript and TypeScript: what a module exports is public.

use std::collections::HashSet;

use tree_sitter::Node;

use super::{Found, Reader, Scope, callable, child_of_kind, children, returning};
use crate::contract::{Parameter, Passing, Shape, Signature};

/// Whether one structural type includes another takes a compiler to say. These are told apart by name.
const PRIMITIVES: [&str; 6] = ["string", "number", "boolean", "bigint", "symbol", "void"];

pub(super) fn read<'a>(reader: &mut Reader<'a>, container: Node<'a>, scope: &Scope) {
    let statements = scope.members(container);
    let first = reader.declarations.len();
    let mut listed = Vec::new();
    for statement in statements {
        match (statement.kind(), statement.child_by_field_name("declaration")) {
            ("export_statement", declaration) if child_of_kind(statement, "default").is_some() => {
                let value = declaration.or(statement.child_by_field_name("value")).unwrap_or(statement);
                value_named(reader, statement, "default", value, scope, true);
            }
            ("export_statement", Some(declared)) => declaration(reader, declared, scope, true),
            ("export_statement", None) => listed.extend(export_list(reader, statement)),
            ("expression_statement", _) => listed.extend(common_js(reader, statement, scope)),
            _ => declaration(reader, statement, scope, false),
        }
    }

    // A list of exports makes what is declared here public, and passes on what is not.
    let names: HashSet<&str> = listed.iter().map(|(name, _)| *name).collect();
    let mut declared = HashSet::new();
    for local in reader.declarations[first..].iter_mut().filter(|it| it.owner == scope.owner) {
        if let Some(name) = names.get(local.name.as_str()) {
            local.is_public = true;
            declared.insert(*name);
        }
    }
    for (name, shown) in listed.into_iter().filter(|(name, _)| !declared.contains(name)) {
        reader.alias(scope, name, shown, true);
    }
}

fn export_list<'a>(reader: &Reader<'a>, statement: Node<'a>) -> Vec<(&'a str, Node<'a>)> {
    let specifiers = child_of_kind(statement, "export_clause").map(children).unwrap_or_default();
    let name = |specifier: Node<'a>| match reader.field(specifier, "alias") {
        "" => reader.field(specifier, "name"),
        alias => alias,
    };
    specifiers.into_iter().map(|specifier| (name(specifier), specifier)).collect()
}

/// Declares `exports.a = …`, and returns the names in `module.exports = { a, b }`.
fn common_js<'a>(reader: &mut Reader<'a>, statement: Node<'a>, scope: &Scope) -> Vec<(&'a str, Node<'a>)> {
    let Some(assignment) = child_of_kind(statement, "assignment_expression") else { return Vec::new() };
    let Some(value) = assignment.child_by_field_name("right") else { return Vec::new() };
    let target = reader.field(assignment, "left");
    match target.strip_prefix("module.").unwrap_or(target).split_once('.') {
        Some(("exports", name)) => value_named(reader, assignment, name, value, scope, true),
        None if target == "module.exports" && value.kind() == "object" => {
            let name = |entry: Node<'a>| entry.child_by_field_name("key").or(entry.child_by_field_name("name"));
            let entries = children(value).into_iter().filter(|entry| entry.kind() != "spread_element");
            return entries.map(|entry| name(entry).unwrap_or(entry)).map(|it| (reader.text(it), it)).collect();
        }
        _ => {}
    }
    Vec::new()
}

fn declaration<'a>(reader: &mut Reader<'a>, node: Node<'a>, scope: &Scope, is_exported: bool) {
    match node.kind() {
        "lexical_declaration" | "variable_declaration" | "ambient_declaration" => {
            scope.members(node).into_iter().for_each(|part| declaration(reader, part, &scope.deeper(), is_exported));
        }
        "variable_declarator" => match node.child_by_field_name("name") {
            Some(pattern) if pattern.kind() != "identifier" => {
                for part in children(pattern) {
                    let bound = part.child_by_field_name("value").unwrap_or(part);
                    reader.alias(scope, reader.text(bound), bound, is_exported);
                }
            }
            // With a type of its own, a variable is not called as its value is written.
            _ if node.child_by_field_name("type").is_some() => {
                reader.declare(scope, reader.found(node, is_exported, Shape::Alias));
            }
            _ => {
                let value = node.child_by_field_name("value").unwrap_or(node);
                value_named(reader, node, reader.field(node, "name"), value, scope, is_exported);
            }
        },
        _ if node.child_by_field_name("name").is_some() => {
            value_named(reader, node, reader.field(node, "name"), node, scope, is_exported);
        }
        _ => {}
    }
}

/// Declares `name` as `value`, which `node` holds or is.
fn value_named<'a>(
    reader: &mut Reader<'a>,
    node: Node<'a>,
    name: &'a str,
    value: Node<'a>,
    scope: &Scope,
    is_public: bool,
) {
    let is_type = matches!(
        value.kind(),
        "class" | "class_declaration" | "abstract_class_declaration" | "interface_declaration" | "enum_declaration"
    );
    let has_base = || ["class_heritage", "extends_type_clause"].iter().any(|kind| child_of_kind(value, kind).is_some());
    let shape = match value.child_by_field_name("parameters").or(value.child_by_field_name("parameter")) {
        Some(list) => function(reader, value, list),
        None if is_type && has_base() => Shape::Derived,
        None if is_type => Shape::Opaque,
        None => Shape::Alias,
    };
    let body = value.child_by_field_name("body").or(node.child_by_field_name("value"));
    let members = reader.declare(scope, Found { node, name, is_public, shape, body });
    // A list of exports may yet make the type public, and members count only while it is.
    let members = Scope { is_public: true, ..members };
    for node in body.filter(|_| is_type).map(|body| members.members(body)).unwrap_or_default() {
        member(reader, node, &members);
    }
}

fn member<'a>(reader: &mut Reader<'a>, node: Node<'a>, scope: &Scope) {
    let name = node.child_by_field_name("name").or(node.child_by_field_name("property"));
    let Some(name) = name.or((node.kind() == "property_identifier").then_some(node)) else { return };
    let name = reader.text(name).trim_matches(['"', '\'']);
    let is_private = child_of_kind(node, "accessibility_modifier").is_some_and(|it| reader.text(it) == "private");
    let is_public = !is_private && !name.starts_with(['#', '_', '[']) && node.kind() != "index_signature";
    if ["get", "set"].iter().any(|accessor| child_of_kind(node, accessor).is_some()) {
        reader.declare(scope, reader.found(node, is_public, Shape::Opaque));
        return;
    }
    let value = node.child_by_field_name("value").filter(|_| node.child_by_field_name("type").is_none());
    value_named(reader, node, name, value.unwrap_or(node), scope, is_public);
    // `constructor(public a)` declares a property too.
    let parameters = node.child_by_field_name("parameters").filter(|_| name == "constructor");
    for parameter in parameters.map(children).unwrap_or_default() {
        if ["accessibility_modifier", "readonly"].iter().any(|kind| child_of_kind(parameter, kind).is_some()) {
            reader.alias(scope, reader.field(parameter, "pattern"), parameter, false);
        }
    }
}

fn function(reader: &Reader<'_>, node: Node<'_>, list: Node<'_>) -> Shape {
    let primitive = |node: Node<'_>, field: &str| {
        let annotation = reader.field(node, field).trim_start_matches(':').trim();
        PRIMITIVES.contains(&annotation).then(|| annotation.to_owned())
    };
    let parameter = |node: Node<'_>| {
        let name =
            reader.text(node.child_by_field_name("pattern").or(node.child_by_field_name("left")).unwrap_or(node));
        Parameter {
            name: name.to_owned(),
            kind: primitive(node, "type"),
            passing: if name.starts_with("...") { Passing::Rest } else { Passing::ByPosition },
            // Only TypeScript can require an argument.
            is_optional: node.kind() != "required_parameter" || node.child_by_field_name("value").is_some(),
        }
    };
    let written = if list.kind() == "identifier" { vec![list] } else { children(list) };
    let name = reader.field(node, "name");
    let signature = Signature {
        parameters: written.into_iter().map(parameter).filter(|parameter| parameter.name != "this").collect(),
        returns: returning(primitive(node, "return_type")),
        is_async: false,
        overrides: name == "constructor"
            || child_of_kind(node, "override_modifier").is_some()
            || reader.text(node).contains(&format!("super.{name}(")),
    };
    callable(Some(list), signature)
}
