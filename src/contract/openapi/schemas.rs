//! Compares the JSON schemas of two documents. Each pair is compared once, which ends cycles, and
//! names a break in a shared schema only at its first use.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::Value;

use super::document::Node;
use super::shown;
use crate::contract::Break;
use crate::text;

/// References let a small document pair its schemas in very many ways.
const MAX_STEPS: usize = 2_000_000;
const MAX_BREAKS: usize = 10_000;
const MAX_TRAIL_BYTES: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Direction {
    Request,
    Response,
}

#[derive(Default)]
pub struct Schemas {
    compared: HashSet<([*const Value; 2], Direction)>,
    steps: usize,
}

/// A schema with the parts of its `allOf` merged in.
#[derive(Default)]
struct Merged<'a> {
    types: BTreeSet<&'a str>,
    values: Option<&'a Vec<Value>>,
    properties: BTreeMap<&'a str, Node<'a>>,
    required: BTreeSet<&'a str>,
    items: Option<Node<'a>>,
    is_closed: bool,
}

/// What is wrong, with which property or else with the schema itself, and the two sides.
type Mismatch<'a> = (&'static str, Option<&'a str>, String, String);

impl Schemas {
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps + 1;
        ensure!(self.steps <= MAX_STEPS, "too many references to follow");
        Ok(())
    }

    pub fn compare(&mut self, place: &str, schemas: [Node<'_>; 2], direction: Direction) -> Result<Vec<Break>> {
        let mut breaks = Vec::new();
        let mut waiting = VecDeque::from([(String::new(), schemas)]);
        while let Some((trail, pair)) = waiting.pop_front() {
            if !self.compared.insert((pair.map(|node| std::ptr::from_ref(node.value)), direction)) {
                continue;
            }
            let (Some(old), Some(new)) = (self.merge(pair[0])?, self.merge(pair[1])?) else { continue };
            let below = |name: &str| {
                let dot = if trail.is_empty() || name == "[]" { "" } else { "." };
                text::clip(&format!("{trail}{dot}{}", text::clip(name, MAX_TRAIL_BYTES)), MAX_TRAIL_BYTES).into_owned()
            };
            for (what, property, before, after) in mismatches(&old, &new, direction) {
                self.spend(MAX_STEPS / MAX_BREAKS)?;
                let subject = match property.map_or(trail.clone(), below) {
                    path if path.is_empty() => "the value".to_owned(),
                    path => format!("`{path}`"),
                };
                breaks.push(Break { line: None, message: format!("In {place}, {subject} {what}."), before, after });
            }
            let kept =
                old.properties.iter().filter_map(|(name, old)| Some((*name, [*old, *new.properties.get(name)?])));
            let items = old.items.zip(new.items).map(|(old, new)| ("[]", [old, new]));
            waiting.extend(kept.chain(items).map(|(name, pair)| (below(name), pair)));
        }
        Ok(breaks)
    }

    /// `None` for a schema that offers alternatives or lies in another file: it could allow anything.
    fn merge<'a>(&mut self, schema: Node<'a>) -> Result<Option<Merged<'a>>> {
        let mut merged = Merged::default();
        let (mut parts, mut seen) = (vec![schema], HashSet::new());
        while let Some(part) = parts.pop() {
            if !seen.insert(std::ptr::from_ref(part.value)) {
                continue;
            }
            let has = |key: &str| !part.get(key).is_absent();
            if part.is_absent() || part.is_unresolved() || has("oneOf") || has("anyOf") {
                return Ok(None);
            }
            let kind = part.get("type");
            merged.types.extend(kind.items().chain([kind]).filter_map(|kind| kind.value.as_str()));
            merged.types.extend(part.is("nullable").then_some("null"));
            merged.values = merged.values.or(part.value["enum"].as_array());
            merged.properties.extend(part.get("properties").entries());
            merged.required.extend(part.get("required").items().map(Node::text));
            merged.items = merged.items.or(has("items").then(|| part.get("items")));
            merged.is_closed |= part.value["additionalProperties"] == false;
            parts.extend(part.get("allOf").items());
            let values = merged.values.map_or(0, Vec::len);
            self.spend(merged.properties.len() + merged.required.len() + merged.types.len() + values + parts.len())?;
        }
        Ok(Some(merged))
    }
}

fn mismatches<'a>(old: &Merged<'a>, new: &Merged<'a>, direction: Direction) -> Vec<Mismatch<'a>> {
    let (sent, accepted) = if direction == Direction::Request { (old, new) } else { (new, old) };
    let is_accepted =
        |kind: &&str| accepted.types.contains(kind) || (*kind == "integer" && accepted.types.contains("number"));
    let has_type = |schema: &Merged<'_>| schema.types.iter().any(|kind| *kind != "null");
    if has_type(old) && has_type(new) && !sent.types.iter().all(is_accepted) {
        return vec![("has another type", None, old.types.iter().join(" or "), new.types.iter().join(" or "))];
    }

    let mut found = Vec::new();
    // A property can be marked as travelling one way only.
    let one_way = if direction == Direction::Request { "readOnly" } else { "writeOnly" };
    let travels = |schema: &Merged<'_>, name: &str| !schema.properties.get(name).is_some_and(|it| it.is(one_way));
    let presence = |schema: &Merged<'_>, name: &str| match schema.properties.contains_key(name) {
        _ if schema.required.contains(name) => "required".to_owned(),
        true => "optional".to_owned(),
        false => String::new(),
    };
    let mut note = |what, name: &'a str| found.push((what, Some(name), presence(old, name), presence(new, name)));
    for name in old.properties.keys().filter(|name| !new.properties.contains_key(*name) && travels(old, name)) {
        if direction == Direction::Response || new.is_closed {
            note("was removed", name);
        }
    }
    for name in accepted.required.difference(&sent.required).filter(|name| travels(accepted, name)) {
        match direction {
            Direction::Request => note("is now required", name),
            Direction::Response if new.properties.contains_key(name) => note("may now be absent", name),
            Direction::Response => {}
        }
    }
    if let (Direction::Request, Some(before), Some(after)) = (direction, old.values, new.values) {
        let kept: HashSet<String> = after.iter().map(shown).collect();
        if before.iter().any(|value| !kept.contains(&shown(value))) {
            let list = |values: &[Value]| values.iter().map(shown).join(", ");
            found.push(("allows fewer values", None, list(before), list(after)));
        }
    }
    found
}
