//! Ruby: a method is public until `private` or `protected` says otherwise.

use std::collections::HashSet;

use tree_sitter::Node;

use super::{Found, Reader, Scope, callable, children};
use crate::contract::{Parameter, Passing, Shape, Signature};
use crate::syntax::words::has_word;

pub(super) fn read<'a>(reader: &mut Reader<'a>, container: Node<'a>, scope: &Scope) {
    let statements = scope.members(container);
    let hiding = statements.iter().filter(|call| is_hiding(reader, **call));
    let hidden: HashSet<&str> = hiding.flat_map(|call| symbols(reader, *call)).collect();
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
            "if" | "unless" | "then" | "elsif" | "else" | "begin" | "rescue" => {
                read(reader, node, &Scope { is_public: scope.is_public && is_open, ..scope.deeper() });
            }
            "assignment" => reader.alias(scope, reader.field(node, "left"), node, false),
            "call" => {
                // `attr_reader`, `alias_method`, `delegate` and their like define the methods that they name.
                if !matches!(reader.field(node, "method"), "private" | "protected") {
                    symbols(reader, node).into_iter().for_each(|name| reader.alias(scope, name, node, false));
                }
                // A definition can be the argument, as in `private def` and `memoize def`.
                let is_open = reader.field(node, "method") == "public" || (is_open && !is_hiding(reader, node));
                let is_public = scope.is_public && is_open;
                if let Some(arguments) = node.child_by_field_name("arguments") {
                    read(reader, arguments, &Scope { is_public, ..scope.deeper() });
                }
            }
            _ => {}
        }
    }
}

fn is_hiding(reader: &Reader<'_>, call: Node<'_>) -> bool {
    matches!(reader.field(call, "method"), "private" | "protected" | "private_class_method")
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
    let overrides = reader.field(node, "name") == "initialize" || has_word(reader.field(node, "body"), "super");
    callable(list, Signature { parameters, overrides, ..Signature::default() })
}
