//! Python: a name is public unless it starts with an underscore. Annotations bind no caller.

use tree_sitter::Node;

use super::{Reader, Scope, callable, child_of_kind, children, fields};
use crate::change::file_name;
use crate::contract::{Parameter, Passing, Shape, Signature};

pub(super) fn read<'a>(reader: &mut Reader<'a>, container: Node<'a>, scope: &Scope) {
    for statement in scope.members(container) {
        let node = statement.child_by_field_name("definition").unwrap_or(statement);
        let name = reader.field(node, "name");
        match node.kind() {
            "function_definition" if name == "__getattr__" => served_names(reader, node, scope),
            "function_definition" => {
                let shape = function(reader, statement, node, scope);
                let is_public = !name.starts_with('_') || matches!(name, "__init__" | "__call__");
                reader.declare(scope, reader.found(node, is_public, shape));
            }
            "class_definition" => {
                let shape = if reader.field(node, "superclasses").is_empty() { Shape::Opaque } else { Shape::Derived };
                let members = reader.declare(scope, reader.found(node, !name.starts_with('_'), shape));
                node.child_by_field_name("body").into_iter().for_each(|body| read(reader, body, &members));
            }
            "import_from_statement" => imports(reader, node, scope),
            "assignment" => {
                if let Some(target) = node.child_by_field_name("left") {
                    reader.alias(scope, reader.text(target), target, false);
                }
            }
            "if_statement" if reader.field(node, "condition").contains("__name__") => {}
            "expression_statement"
            | "if_statement"
            | "elif_clause"
            | "else_clause"
            | "try_statement"
            | "except_clause"
            | "with_statement"
            | "block" => read(reader, node, &scope.deeper()),
            _ => {}
        }
    }
}

/// A package offers what its `__init__.py` takes from its own modules; any module, what it imports `as` itself.
fn imports(reader: &mut Reader<'_>, statement: Node<'_>, scope: &Scope) {
    let is_own =
        file_name(reader.path).starts_with("__init__.") && reader.field(statement, "module_name").starts_with('.');
    for import in fields(statement, "name") {
        let alias = reader.field(import, "alias");
        let name = if alias.is_empty() { reader.text(import) } else { alias };
        let is_offered = is_own || (!alias.is_empty() && alias == reader.field(import, "name"));
        let shown = if statement.byte_range().len() < 100 { statement } else { import };
        reader.alias(scope, name, shown, is_offered && !name.starts_with('_'));
    }
}

/// `__getattr__` is how a deprecated name is kept alive.
fn served_names(reader: &mut Reader<'_>, function: Node<'_>, scope: &Scope) {
    let quoted = reader.text(function).split(['"', '\'']);
    for name in quoted.filter(|piece| !piece.is_empty() && piece.chars().all(|it| it.is_alphanumeric() || it == '_')) {
        reader.alias(scope, name, function, false);
    }
}

fn function(reader: &Reader<'_>, decorated: Node<'_>, node: Node<'_>, scope: &Scope) -> Shape {
    let decorators = &reader.source[decorated.start_byte()..node.start_byte()];
    // The signature of a property is none that a caller sees, and these decorators replace a function's own.
    let replacing =
        ["property", ".setter", ".deleter", ".command", ".route", ".fixture", "@click.", "@router.", "@app."];
    if replacing.iter().any(|decorator| decorators.contains(decorator)) {
        return Shape::Opaque;
    }
    let list = node.child_by_field_name("parameters");
    let mut parameters = list.map(|list| parameters(reader, list)).unwrap_or_default();
    let is_bound = !scope.owner.is_empty() && !decorators.contains("staticmethod");
    if is_bound
        && parameters.first().is_some_and(|first| matches!(first.passing, Passing::Either | Passing::ByPosition))
    {
        parameters.remove(0);
    }
    let name = reader.field(node, "name");
    // A class that loses its `__init__` has another: inherited, or written by a decorator.
    let overrides = name == "__init__"
        || decorators.contains("override")
        || (is_bound && reader.text(node).contains(&format!("super().{name}(")));
    let is_async = child_of_kind(node, "async").is_some();
    callable(list, Signature { parameters, is_async, overrides, ..Signature::default() })
}

fn parameters(reader: &Reader<'_>, list: Node<'_>) -> Vec<Parameter> {
    let written = children(list);
    let slash = written.iter().position(|node| node.kind() == "positional_separator").unwrap_or(0);
    let mut is_after_star = false;
    let mut parameters = Vec::new();
    for (index, node) in written.into_iter().enumerate() {
        let name = reader.text(node).split([':', '=']).next().unwrap_or_default().trim();
        let passing = match name {
            _ if name.starts_with("**") => Passing::NamedRest,
            _ if name.starts_with('*') => Passing::Rest,
            _ if is_after_star => Passing::ByName,
            _ if index < slash || name.starts_with('_') => Passing::ByPosition,
            _ => Passing::Either,
        };
        is_after_star |= passing == Passing::Rest;
        if !matches!(name, "*" | "/") {
            let is_optional = node.child_by_field_name("value").is_some();
            parameters.push(Parameter { name: name.to_owned(), kind: None, passing, is_optional });
        }
    }
    parameters
}
