//! Breaking changes between two OpenAPI 3 or Swagger 2 documents.

mod document;
mod schemas;

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::Break;
pub use document::{Document, is_openapi};
use document::{Node, Operation};
use schemas::{Direction, Schemas};

/// An operation that `new` lacks is looked for in `elsewhere`, the other documents of the change.
pub fn breaks(old: &Document, new: Option<&Document>, elsewhere: &[Document]) -> Result<Vec<Break>> {
    let documents = elsewhere.iter().chain(new);
    let successors: BTreeMap<String, Operation<'_>> =
        documents.flat_map(Document::operations).map(|operation| (operation.key(), operation)).collect();
    let mut comparison = Comparison::default();
    for operation in old.operations() {
        match successors.get(&operation.key()) {
            Some(successor) => comparison.operation(&operation, successor)?,
            None if new.is_some_and(|new| new.refers_elsewhere_for(operation.path)) => {}
            None => comparison.report(format!("`{operation}` was removed."), &operation.to_string(), ""),
        }
    }
    Ok(comparison.breaks)
}

#[derive(Default)]
struct Comparison {
    breaks: Vec<Break>,
    schemas: Schemas,
}

impl Comparison {
    fn report(&mut self, message: String, before: &str, after: &str) {
        self.breaks.push(Break { line: None, message, before: before.to_owned(), after: after.to_owned() });
    }

    fn operation<'a>(&mut self, old: &Operation<'a>, new: &Operation<'a>) -> Result<()> {
        self.parameters(old, new)?;

        let (old_body, new_body) = (old.node.get("requestBody"), new.node.get("requestBody"));
        let was_required = old_body.is("required") || old.parameters().contains_key("body");
        if new_body.is("required") && !was_required && !old_body.is_unresolved() {
            self.report(format!("`{old}` now requires a request body."), "optional", "required");
        }
        self.content(&format!("the request of `{old}`"), old_body, new_body, Direction::Request)?;

        // Clients must expect any failure, but they count on the way that an operation succeeds.
        let responses = new.node.get("responses");
        for (status, response) in old.node.get("responses").entries().filter(|(status, _)| status.starts_with('2')) {
            let successor = responses.get(status).or(responses.get("2XX"));
            if successor.is_absent() && status != "2XX" {
                self.report(format!("`{old}` no longer answers {status}."), status, "");
            } else {
                self.content(&format!("the {status} response of `{old}`"), response, successor, Direction::Response)?;
            }
        }
        Ok(())
    }

    fn parameters<'a>(&mut self, old: &Operation<'a>, new: &Operation<'a>) -> Result<()> {
        let (before, after) = (old.parameters(), new.parameters());
        self.schemas.spend(before.len() + after.len())?;
        if before.values().chain(after.values()).any(|parameter| parameter.is_unresolved()) {
            return Ok(());
        }
        let describe = |it: Node<'_>| format!("{} parameter `{}`", it.get("in").text(), it.get("name").text());
        let presence = |it: Node<'_>| if it.is("required") { "required" } else { "optional" };
        for (key, parameter) in &before {
            let Some(successor) = after.get(key) else {
                // What Swagger 2 calls a parameter in the body, OpenAPI 3 calls the request body.
                let was_in_body = matches!(parameter.get("in").text(), "body" | "formData");
                if !was_in_body || new.node.get("requestBody").is_absent() {
                    self.report(format!("`{old}` lost the {}.", describe(*parameter)), presence(*parameter), "");
                }
                continue;
            };
            // Swagger 2 writes a parameter's type on the parameter itself.
            let schemas = [parameter, successor].map(|it| it.get("schema").or(*it));
            let place = format!("the {} of `{old}`", describe(*parameter));
            self.breaks.extend(self.schemas.compare(&place, schemas, Direction::Request)?);
        }
        for (key, parameter) in after.iter().filter(|(_, it)| it.is("required") && it.get("in").text() != "path") {
            let was = before.get(key).map_or("", |earlier| presence(*earlier));
            if was != "required" {
                self.report(format!("`{old}` now requires the {}.", describe(*parameter)), was, "required");
            }
        }
        Ok(())
    }

    fn content(&mut self, place: &str, old: Node<'_>, new: Node<'_>, direction: Direction) -> Result<()> {
        // Swagger 2 has one schema for all media types.
        self.breaks.extend(self.schemas.compare(place, [old.get("schema"), new.get("schema")], direction)?);
        let offered = new.get("content");
        let essence = |media_type: &str| media_type.split(';').next().unwrap_or_default().trim().to_lowercase();
        for (media_type, media) in old.get("content").entries() {
            self.schemas.spend(offered.entries().count())?;
            let fits =
                |other: &str| essence(other) == essence(media_type) || other.contains('*') || media_type.contains('*');
            let alike = offered.entries().find(|(other, _)| fits(other)).map(|(_, media)| media);
            match Some(offered.get(media_type)).filter(|same| !same.is_absent()).or(alike) {
                Some(successor) => {
                    let schemas = [media.get("schema"), successor.get("schema")];
                    self.breaks.extend(self.schemas.compare(place, schemas, direction)?);
                }
                None if new.is_unresolved() => {}
                None => self.report(format!("A media type of {place} was removed."), media_type, ""),
            }
        }
        Ok(())
    }
}

/// A value as a table shows it.
fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn messages(old: &Value, new: &Value) -> Vec<String> {
        let [old, new] = [old, new].map(|document| Document::parse("a.json", &document.to_string()).unwrap());
        breaks(&old, Some(&new), &[]).unwrap().into_iter().map(|found| found.message).collect()
    }

    fn with_operation(path: &str, operation: Value) -> Value {
        json!({ "openapi": "3.1.0", "paths": { path: { "post": operation } } })
    }

    /// A document whose one operation takes, or else returns, the schema `A`.
    fn with_schema(direction: Direction, schema: &Value) -> Value {
        let body = json!({ "content": { "application/json": { "schema": { "$ref": "#/components/schemas/A" } } } });
        let operation = match direction {
            Direction::Request => json!({ "requestBody": body }),
            Direction::Response => json!({ "responses": { "200": body } }),
        };
        let mut document = with_operation("/a", operation);
        document["components"] = json!({ "schemas": { "A": schema } });
        document
    }

    #[test]
    fn operations_parameters_and_statuses_are_compared() {
        let taking = |parameter: Value| with_operation("/a", json!({ "parameters": [parameter] }));
        let bare = with_operation("/a", json!({}));
        let optional = taking(json!({ "in": "query", "name": "b" }));
        let required = taking(json!({ "in": "query", "name": "b", "required": true }));
        assert_eq!(messages(&bare, &with_operation("/b", json!({}))), ["`POST /a` was removed."]);
        assert_eq!(messages(&optional, &required), ["`POST /a` now requires the query parameter `b`."]);
        assert_eq!(messages(&optional, &bare), ["`POST /a` lost the query parameter `b`."]);
        assert_eq!(messages(&bare, &optional), [""; 0]);
        assert_eq!(messages(&optional, &taking(json!({ "$ref": "other.json#/b" }))), [""; 0]);
        assert_eq!(messages(&bare, &json!({ "paths": { "/a": { "$ref": "a.json" } } })), [""; 0]);

        let answering = |status: &str| with_operation("/a", json!({ "responses": { status: {} } }));
        assert_eq!(messages(&answering("200"), &answering("201")), ["`POST /a` no longer answers 200."]);
        assert_eq!(messages(&answering("404"), &answering("410")), [""; 0]);
    }

    #[test]
    fn the_name_of_a_path_parameter_is_no_part_of_the_contract() {
        let named = |name: &str| {
            let parameter = json!({ "in": "path", "name": name, "required": true });
            with_operation(&format!("/a/{{{name}}}"), json!({ "parameters": [parameter] }))
        };
        assert_eq!(messages(&named("id"), &named("petId")), [""; 0]);
    }

    #[test]
    fn a_change_to_a_schema_breaks_one_direction() {
        let b = json!({ "b": { "type": "string" } });
        for (old, new, breaks_requests, breaks_responses) in [
            (json!({ "properties": b }), json!({ "properties": {} }), false, true),
            (json!({ "properties": b }), json!({ "properties": b, "required": ["b"] }), true, false),
            (json!({ "properties": b, "required": ["b"] }), json!({ "properties": b }), false, true),
            (json!({ "type": "integer" }), json!({ "type": "number" }), false, true),
            (json!({ "type": "string" }), json!({ "type": "integer" }), true, true),
            (json!({ "type": "string", "nullable": true }), json!({ "type": ["string", "null"] }), false, false),
            (json!({ "items": { "enum": [1, 2] } }), json!({ "items": { "enum": [1, 3] } }), true, false),
            (json!({ "properties": b }), json!({ "allOf": [{ "properties": b }, {}] }), false, false),
            (json!({ "properties": b }), json!({ "oneOf": [{ "properties": b }] }), false, false),
            (json!({ "properties": b }), json!({ "allOf": [{ "$ref": "b.json" }] }), false, false),
            (json!({}), json!({ "properties": { "b": { "readOnly": true } }, "required": ["b"] }), false, false),
        ] {
            let breaks = |direction| !messages(&with_schema(direction, &old), &with_schema(direction, &new)).is_empty();
            assert_eq!(
                (breaks(Direction::Request), breaks(Direction::Response)),
                (breaks_requests, breaks_responses),
                "{new}"
            );
        }
    }

    #[test]
    fn a_cycle_of_references_ends_and_its_break_is_named_once() {
        let itself = json!({ "$ref": "#/components/schemas/A" });
        let node = |kind: &str| {
            let properties = json!({ "left": itself, "right": itself, "id": { "type": kind } });
            with_schema(Direction::Response, &json!({ "allOf": [itself], "properties": properties }))
        };
        assert_eq!(
            messages(&node("string"), &node("integer")),
            ["In the 200 response of `POST /a`, `id` has another type."]
        );
        assert_eq!(messages(&node("string"), &with_schema(Direction::Response, &itself)), [""; 0]);
    }
}
