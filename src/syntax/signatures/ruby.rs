//! Ruby: a method is public until `private` or `protected` says otherwise.

use std::collections::HashSet;

use tree_sitter::Node;

use super::{Found, Reader, Scope, callable, children};
use crate::contract::{Parameter, Passing, Shape, Signature};

pub(super) fn read<'a>(reader: &mut Reader<'a>, container: Node<'a>, scope: &Scope) {
    let statements = scope.members(container);
    let is_hiding =
        |call: &&Node<'_>| matches!(reader.field(**call, "method"), "private" | "protected" | "private_class_method");
    let hidden: HashSet<&str> = statements.iter().filter(is_hiding).flat_map(|call| symbols(reader, *call)).collect();
    let mut is_open = true;
    for node in statements {
        let name = reader.field(node, "name");
        match node.kind() {
            "identifier" if matches!(reader.text(node), "public" | "private" | "protected") => {
                is_open = reader.text(node) == "public";
            }
            "method" | "singleton_method" => {
                let is_public = (is_open || node.kind() == "singleton_method" || name == "initialize")
                    && !hidden.contains(name)
                    && !name.starts_with('_');
                reader.declare(scope, reader.found(node, is_public, method(reader, node)));
            }
            "class" | "module" => {
                let found = reader.found(node, true, Shape::Reopenable);
                let members = reader.declare(scope, Found { name: &name.replace("::", "."), ..found });
                node.child_by_field_name("body").into_iter().for_each(|body| read(reader, body, &members));
            }
            "singleton_class" | "body_statement" => read(reader, node, &scope.deeper()),
            "alias" => reader.alias(scope, name.trim_start_matches(':'), node, false),
            "assignment" => reader.alias(scope, reader.field(node, "left"), node, false),
            // `attr_reader`, `alias_method`, `delegate` and their like define the methods that they name.
            "call" if !matches!(reader.field(node, "method"), "private" | "protected") => {
                symbols(reader, node).into_iter().for_each(|name| reader.alias(scope, name, node, false));
            }
            _ => {}
        }
    }
}

fn symbols<'a>(reader: &Reader<'a>, call: Node<'_>) -> Vec<&'a str> {
    let arguments = call.child_by_field_name("arguments").map(children).unwrap_or_default();
    arguments.into_iter().filter_map(|argument| reader.text(argument).strip_prefix(':')).collect()
}

fn method(reader: &Reader<'_>, node: Node<'_>) -> Shape {
    let list = node.child_by_field_name("parameters");
    let mut parameters = Vec::new();
    for node in list.map(children).unwrap_or_default() {
        let passing = match node.kind() {
            "block_parameter" => continue,
            "forward_parameter" => return Shape::Opaque,
            "splat_parameter" => Passing::Rest,
            "hash_splat_parameter" => Passing::NamedRest,
            "keyword_parameter" => Passing::ByName,
            _ => Passing::ByPosition,
        };
        let name = reader.text(node.child_by_field_name("name").unwrap_or(node)).to_owned();
        parameters.push(Parameter {
            name,
            kind: None,
            passing,
            is_optional: node.child_by_field_name("value").is_some(),
        });
    }
    let overrides = reader.field(node, "name") == "initialize" || reader.field(node, "body").contains("super");
    callable(list, Signature { parameters, overrides, ..Signature::default() })
}
