//! The GraphQL API. This file walks the query, so that an answer holds exactly the fields that
//! were asked for; `fields` knows what they mean.

mod branches;
mod fields;
mod survey;

use graphql_parser::query::{self, Definition, OperationDefinition, Selection, TypeCondition};
use serde_json::{Map, Value, json};

use super::World;
use super::call::{Answer, Call, Handled};
use crate::text;

type Selections<'a> = query::SelectionSet<'a, &'a str>;

/// An entry of `errors`.
pub struct Error {
    kind: &'static str,
    message: String,
}

struct Execution<'a, 'q> {
    world: &'a mut World,
    call: &'a Call,
    definitions: &'a [Definition<'q, &'q str>],
    errors: Vec<Value>,
}

pub fn answer(world: &mut World, call: &Call) -> Handled {
    if call.token.is_none() {
        return Err(Answer::error(401, "This endpoint requires you to be authenticated."));
    }
    let refusal = |message: String| Answer::ok(json!({ "errors": [{ "message": message }] }));
    let document = query::parse_query::<&str>(text(&call.body["query"]));
    let definitions = &document.map_err(|error| refusal(error.to_string()))?.definitions;
    let operation = definitions.iter().find_map(|definition| match definition {
        Definition::Operation(OperationDefinition::SelectionSet(set)) => Some(("Query", set)),
        Definition::Operation(OperationDefinition::Query(it)) => Some(("Query", &it.selection_set)),
        Definition::Operation(OperationDefinition::Mutation(it)) => Some(("Mutation", &it.selection_set)),
        _ => None,
    });
    let (root, selections) = operation.ok_or_else(|| refusal("No operation was given".into()))?;

    let mut execution = Execution { world, call, definitions, errors: Vec::new() };
    let mut body = json!({ "data": execution.select(&json!({ "__typename": root }), selections) });
    if !execution.errors.is_empty() {
        body["errors"] = execution.errors.into();
    }
    Ok(Answer::ok(body))
}

impl<'q> Execution<'_, 'q> {
    fn select(&mut self, value: &Value, selections: &Selections<'q>) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|it| self.select(it, selections)).collect(),
            Value::Object(_) => {
                let mut selected = Map::new();
                self.collect(value, selections, &mut selected);
                selected.into()
            }
            scalar => scalar.clone(),
        }
    }

    fn collect(&mut self, object: &Value, selections: &Selections<'q>, into: &mut Map<String, Value>) {
        for selection in &selections.items {
            let (condition, inner) = match selection {
                Selection::Field(field) => {
                    let key = field.alias.unwrap_or(field.name);
                    into.insert(key.to_owned(), self.field(object, field));
                    continue;
                }
                Selection::InlineFragment(it) => (it.type_condition.as_ref(), &it.selection_set),
                Selection::FragmentSpread(spread) => {
                    let fragment = self.definitions.iter().find_map(|definition| match definition {
                        Definition::Fragment(it) if it.name == spread.fragment_name => Some(it),
                        _ => None,
                    });
                    let fragment = fragment.expect("a defined fragment");
                    (Some(&fragment.type_condition), &fragment.selection_set)
                }
            };
            if condition.is_none_or(|TypeCondition::On(name)| object["__typename"] == *name) {
                self.collect(object, inner, into);
            }
        }
    }

    fn field(&mut self, object: &Value, field: &query::Field<'q, &'q str>) -> Value {
        let arguments = field.arguments.iter().map(|(name, value)| (*name, self.literal(value)));
        let arguments = arguments.collect();
        match fields::resolve(self.world, self.call, object, field.name, &arguments) {
            Ok(value) => self.select(&value, &field.selection_set),
            Err(Error { kind, message }) => {
                self.errors.push(json!({ "type": kind, "path": [field.name], "message": message }));
                Value::Null
            }
        }
    }

    fn literal(&self, value: &query::Value<'q, &'q str>) -> Value {
        use query::Value::*;
        match value {
            Variable(name) => self.call.body["variables"][name].clone(),
            Int(number) => json!(number.as_i64()),
            Float(number) => json!(number),
            String(text) => json!(text),
            Boolean(flag) => json!(flag),
            Enum(name) => json!(name),
            Null => Value::Null,
            List(items) => items.iter().map(|item| self.literal(item)).collect(),
            Object(fields) => fields.iter().map(|(name, it)| (*name, self.literal(it))).collect(),
        }
    }
}
