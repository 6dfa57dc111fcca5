//! Rust: `pub` without a restriction is public, unless the documentation hides it.

use tree_sitter::Node;

use super::{Reader, Scope, callable, child_of_kind, children, comparable_type, returning};
use crate::contract::{Parameter, Returns, Shape, Signature};

pub(super) fn read<'a>(reader: &mut Reader<'a>, container: Node<'a>, scope: &Scope) {
    let shares_visibility = container.parent().is_some_and(|it| matches!(it.kind(), "trait_item" | "enum_item"));
    let mut is_hidden = false;
    for node in scope.members(container) {
        if node.kind() == "attribute_item" {
            is_hidden |= matches!(reader.text(node), "#[doc(hidden)]" | "#[cfg(test)]");
            continue;
        }
        let is_pub = child_of_kind(node, "visibility_modifier").is_some_and(|it| reader.text(it) == "pub");
        let is_shown = !std::mem::take(&mut is_hidden);
        let is_public = is_shown && (is_pub || shares_visibility);
        let body = node.child_by_field_name("body");
        let shape = match node.kind() {
            "function_item" | "function_signature_item" => function(reader, node, scope),
            "field_declaration" => kind(reader.field(node, "type"), scope).map_or(Shape::Opaque, Shape::Exact),
            "struct_item" | "enum_item" | "union_item" | "trait_item" | "mod_item" | "enum_variant" | "const_item"
            | "static_item" | "associated_type" => Shape::Opaque,
            "type_item" => Shape::Alias,
            "use_declaration" if is_pub => {
                re_exports(reader, node, scope, is_public);
                continue;
            }
            "impl_item" if is_shown && node.child_by_field_name("trait").is_none() => {
                let name = reader.field(node, "type").split('<').next().unwrap_or_default();
                let owner = if scope.owner.is_empty() { name.to_owned() } else { format!("{}.{name}", scope.owner) };
                body.into_iter().for_each(|body| read(reader, body, &scope.of(&owner)));
                continue;
            }
            _ => continue,
        };
        let members = reader.declare(scope, reader.found(node, is_public, shape));
        body.into_iter().filter(|body| body.kind() != "block").for_each(|body| read(reader, body, &members));
    }
}

fn re_exports(reader: &mut Reader<'_>, declaration: Node<'_>, scope: &Scope, is_public: bool) {
    let mut clauses = Vec::from_iter(declaration.child_by_field_name("argument"));
    while let Some(clause) = clauses.pop() {
        match clause.kind() {
            "use_list" => clauses.extend(children(clause)),
            "scoped_use_list" => clauses.extend(clause.child_by_field_name("list")),
            "use_as_clause" => reader.alias(scope, reader.field(clause, "alias"), clause, is_public),
            "scoped_identifier" => reader.alias(scope, reader.field(clause, "name"), clause, is_public),
            "identifier" => reader.alias(scope, reader.text(clause), clause, is_public),
            _ => {}
        }
    }
}

fn function(reader: &Reader<'_>, node: Node<'_>, scope: &Scope) -> Shape {
    let list = node.child_by_field_name("parameters");
    let parameter = |node: Node<'_>| match node.kind() {
        "self_parameter" => Some(Parameter { name: "self".into(), ..Parameter::default() }),
        "parameter" => Some(Parameter {
            name: reader.field(node, "pattern").to_owned(),
            kind: kind(reader.field(node, "type"), scope).map(coerced),
            ..Parameter::default()
        }),
        _ => None,
    };
    let result = reader.field(node, "return_type");
    let signature = Signature {
        parameters: list.map(children).unwrap_or_default().into_iter().filter_map(parameter).collect(),
        returns: if result.is_empty() { Returns::Nothing } else { returning(kind(result, scope)) },
        is_async: child_of_kind(node, "function_modifiers").is_some_and(|it| reader.text(it).contains("async"))
            || result.contains("Future<"),
        overrides: false,
    };
    callable(list, signature)
}

/// `Self` stands for the owner with any type arguments, so only a type that needs none is compared.
fn kind(written: &str, scope: &Scope) -> Option<String> {
    let owner = scope.owner.rsplit('.').next().unwrap_or_default();
    let kind = comparable_type(written)?.replace("Self", owner);
    (owner.is_empty() || !kind.contains(&format!("{owner}<"))).then_some(kind)
}

/// The reference that an argument of this type turns into by itself.
fn coerced(kind: String) -> String {
    match (kind.as_str(), kind.strip_prefix("&Vec<").and_then(|rest| rest.strip_suffix('>'))) {
        (_, Some(element)) => format!("&[{element}]"),
        ("&String", _) => "&str".into(),
        ("&PathBuf", _) => "&Path".into(),
        _ => kind,
    }
}
