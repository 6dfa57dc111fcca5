//! The declarations of a protobuf file. Its imports are not read.

use std::collections::HashMap;

use anyhow::{Result, anyhow, ensure};
use prost_types::field_descriptor_proto::Label;
use prost_types::{DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, ServiceDescriptorProto};

use super::{Declaration, Shape, Surface};
use crate::text;

const MAX_BYTES: usize = 4 << 20;

// Where a declaration stands in the source is filed under the numbers of the descriptor's own fields.
const FILE_MESSAGES: i32 = 4;
const FILE_ENUMS: i32 = 5;
const FILE_SERVICES: i32 = 6;
/// The fields of a message, the values of an enum, and the methods of a service.
const MEMBERS: i32 = 2;
const NESTED_MESSAGES: i32 = 3;
const NESTED_ENUMS: i32 = 4;

pub fn surface(source: String) -> Result<Surface> {
    ensure!(source.len() <= MAX_BYTES, "too large");
    let file = protox_parse::parse("", &source).map_err(|error| {
        anyhow!("not proto2 or proto3, at line {}", text::line_at(&source, error.span().map_or(0, |span| span.start)))
    })?;
    let locations = file.source_code_info.iter().flat_map(|info| &info.location);
    let line_ends = memchr::memchr_iter(b'\n', source.as_bytes());
    let mut reader = Reader {
        source: &source,
        spans: locations.map(|location| (&location.path[..], &location.span[..])).collect(),
        line_starts: [0].into_iter().chain(line_ends.map(|end| end + 1)).collect(),
        declarations: Vec::new(),
    };
    for (path, message) in numbered(&[], FILE_MESSAGES, &file.message_type) {
        reader.message(file.package(), &path, message);
    }
    for (path, enumeration) in numbered(&[], FILE_ENUMS, &file.enum_type) {
        reader.enumeration(file.package(), &path, enumeration);
    }
    for (path, service) in numbered(&[], FILE_SERVICES, &file.service) {
        reader.service(file.package(), &path, service);
    }
    let declarations = reader.declarations;
    Ok(Surface { source, declarations, has_gaps: false })
}

fn numbered<'a, T>(parent: &'a [i32], field: i32, items: &'a [T]) -> impl Iterator<Item = (Vec<i32>, &'a T)> {
    items.iter().zip(0..).map(move |(item, index)| ([parent, &[field, index]].concat(), item))
}

struct Reader<'a> {
    source: &'a str,
    spans: HashMap<&'a [i32], &'a [i32]>,
    line_starts: Vec<usize>,
    declarations: Vec<Declaration>,
}

impl Reader<'_> {
    /// The parser refuses messages that nest deeply, which bounds this recursion.
    fn message(&mut self, owner: &str, path: &[i32], message: &DescriptorProto) {
        let retired = message.reserved_range.iter().map(|range| range.start()..=range.end().saturating_sub(1));
        let name = self.declare(owner, message.name(), path, Shape::Reserving(retired.collect()));
        // The parser writes a `map` as a list of entries, of a message that it makes up.
        let is_entry = |nested: &DescriptorProto| nested.options.as_ref().is_some_and(|options| options.map_entry());
        let maps: HashMap<&str, Vec<&str>> = (message.nested_type.iter().filter(|nested| is_entry(nested)))
            .map(|entry| (entry.name(), entry.field.iter().map(type_of).collect()))
            .collect();
        for (path, field) in numbered(path, MEMBERS, &message.field) {
            let kind = match maps.get(type_of(field)) {
                Some(key_and_value) => key_and_value.join(" to "),
                None if field.label() == Label::Repeated => format!("repeated {}", type_of(field)),
                None => type_of(field).to_owned(),
            };
            self.declare(&name, field.name(), &path, Shape::Numbered { number: field.number(), kind });
            if let Some(declared) = self.declarations.last_mut() {
                declared.is_required = field.label() == Label::Required;
            }
        }
        for (path, nested) in numbered(path, NESTED_MESSAGES, &message.nested_type).filter(|(_, it)| !is_entry(it)) {
            self.message(&name, &path, nested);
        }
        for (path, nested) in numbered(path, NESTED_ENUMS, &message.enum_type) {
            self.enumeration(&name, &path, nested);
        }
    }

    fn enumeration(&mut self, owner: &str, path: &[i32], enumeration: &EnumDescriptorProto) {
        let retired = enumeration.reserved_range.iter().map(|range| range.start()..=range.end());
        let name = self.declare(owner, enumeration.name(), path, Shape::Reserving(retired.collect()));
        for (path, value) in numbered(path, MEMBERS, &enumeration.value) {
            self.declare(&name, value.name(), &path, Shape::Numbered { number: value.number(), kind: String::new() });
        }
    }

    fn service(&mut self, owner: &str, path: &[i32], service: &ServiceDescriptorProto) {
        let name = self.declare(owner, service.name(), path, Shape::Opaque);
        for (path, method) in numbered(path, MEMBERS, &service.method) {
            let request = (method.client_streaming(), unqualified(method.input_type()));
            let response = (method.server_streaming(), unqualified(method.output_type()));
            self.declare(&name, method.name(), &path, Shape::Exact(format!("{request:?} {response:?}")));
        }
    }

    /// Returns the full name.
    fn declare(&mut self, owner: &str, name: &str, path: &[i32], shape: Shape) -> String {
        let (row, column) = match self.spans.get(path) {
            Some([row, column, ..]) => (*row as usize, *column as usize),
            _ => (0, 0),
        };
        let start = self.line_starts.get(row).map_or(0, |line_start| line_start + column);
        let length = self.source.get(start..).and_then(|rest| rest.find([';', '{'])).unwrap_or(0);
        let line = row as u32 + 1;
        let declaration = Declaration::new(owner, name, shape, start..start + length, line..=line);
        let full_name = declaration.full_name();
        self.declarations.push(declaration);
        full_name
    }
}

fn type_of(field: &FieldDescriptorProto) -> &str {
    field.type_name.as_deref().map_or_else(|| field.r#type().as_str_name(), unqualified)
}

fn unqualified(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn messages(old: &str, new: &str) -> Vec<String> {
        let read = |body: &str| surface(format!("syntax = \"proto3\";\npackage p;\n{body}")).unwrap();
        crate::contract::messages(&read(old), read(new))
    }

    #[test]
    fn what_breaks_a_client_is_named() {
        for (old, new, message) in [
            ("message A { int32 b = 1; }", "message A {}", "`p.A.b` was removed."),
            ("message A { int32 b = 1; }", "message A { int32 b = 2; }", "`p.A.b` has another number."),
            ("message A { int32 b = 1; }", "message A { repeated int32 b = 1; }", "`p.A.b` has another type."),
            ("message A { map<string, B> b = 1; }", "message A { map<string, C> b = 1; }", "`p.A.b` has another type."),
            ("message A { message B { int32 c = 1; } }", "message A {}", "`p.A.B` was removed."),
            ("enum A { B = 0; C = 1; }", "enum A { B = 0; }", "`p.A.C` was removed."),
            (
                "service A { rpc B(C) returns (D); }",
                "service A { rpc B(C) returns (stream D); }",
                "`p.A.B` has another type.",
            ),
        ] {
            assert_eq!(messages(old, new), [message]);
        }
    }

    #[test]
    fn additions_and_reserved_numbers_are_no_break() {
        for (old, new) in [
            ("message A { B b = 1; }", "message A { optional .p.B b = 1; string c = 2; }"),
            ("message A { map<string, B> b = 3; }", "message A { reserved 2 to 3; }"),
            ("enum A { B = 0; C = 1; }", "enum A { B = 0; reserved 1; }"),
        ] {
            assert_eq!(messages(old, new), [""; 0], "{new}");
        }
    }

    #[test]
    fn malformed_and_deeply_nested_text_is_refused() {
        assert!(surface("message A {".into()).is_err());
        assert!(surface("message A { ".repeat(100_000)).is_err());
        assert!(surface(format!("option a = {}", "{ b ".repeat(100_000))).is_err());
        assert!(surface(format!("message A {{ {}", "optional group B = 1 { ".repeat(100_000))).is_err());
    }
}
