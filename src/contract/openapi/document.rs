//! An OpenAPI document, read through its references.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, anyhow, ensure};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use serde_saphyr::DuplicateKeyPolicy;

use crate::change::extension;
use crate::text::{self, regex};

const MAX_BYTES: usize = 16 << 20;
const MAX_REFERENCE_HOPS: usize = 16;
/// Every message about an operation repeats its path.
const MAX_PATH_BYTES: usize = 300;
const METHODS: [&str; 9] = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

/// A quick test, which spares other JSON and YAML files from being loaded.
pub fn is_openapi(text: &str) -> bool {
    (text.contains("openapi") || text.contains("swagger"))
        && text.contains("paths")
        && regex!(r#"(?m)(?:^|["'])(?:openapi|swagger)["']?[ \t]*:[ \t]*["']?[23]\.[0-9]"#).is_match(text)
}

pub struct Document(Value);

impl Document {
    /// Both parsers limit nesting, and the YAML one limits what aliases expand to.
    pub fn parse(path: &str, text: &str) -> Result<Self> {
        ensure!(text.len() <= MAX_BYTES, "too large");
        let refusal = |line| anyhow!("malformed, or past a limit on nesting or aliases, at line {line}");
        if extension(path) == "json" {
            return serde_json::from_str(text).map(Self).map_err(|error| refusal(error.line() as u64));
        }
        let options = serde_saphyr::options! {
            budget: serde_saphyr::budget! { max_events: 3_000_000, max_nodes: 2_000_000 },
            duplicate_keys: DuplicateKeyPolicy::LastWins,
            strict_booleans: true,
            strict_indentation: false,
        };
        let parsed = serde_saphyr::from_str_with_options(text, options);
        parsed.map(Self).map_err(|error| refusal(error.location().map_or(1, |place| place.line())))
    }

    fn paths(&self) -> Node<'_> {
        Node { root: &self.0, value: &self.0 }.get("paths")
    }

    pub(super) fn operations(&self) -> impl Iterator<Item = Operation<'_>> {
        self.paths().entries().flat_map(|(path, item)| {
            let all = METHODS.into_iter().map(move |method| Operation { method, path, item, node: item.get(method) });
            all.filter(|operation| !operation.node.is_absent())
        })
    }

    pub(super) fn refers_elsewhere_for(&self, path: &str) -> bool {
        self.paths().is_unresolved() || self.paths().get(path).is_unresolved()
    }
}

/// A value of a document, with any `$ref` within the document followed. What is absent is null.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    root: &'a Value,
    pub value: &'a Value,
}

impl<'a> Node<'a> {
    fn at(self, mut value: &'a Value) -> Self {
        for _ in 0..MAX_REFERENCE_HOPS {
            let pointer = value["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'));
            match pointer.and_then(|pointer| self.root.pointer(&percent_decode_str(pointer).decode_utf8_lossy())) {
                Some(target) => value = target,
                None => break,
            }
        }
        Self { value, ..self }
    }

    pub fn get(self, key: &str) -> Self {
        self.at(&self.value[key])
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.value.as_object().into_iter().flatten().map(move |(key, value)| (key.as_str(), self.at(value)))
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.value.as_array().into_iter().flatten().map(move |value| self.at(value))
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_absent() { other } else { self }
    }

    pub fn text(self) -> &'a str {
        self.value.as_str().unwrap_or_default()
    }

    pub fn is(self, flag: &str) -> bool {
        self.value[flag] == true
    }

    pub fn is_absent(self) -> bool {
        self.value.is_null()
    }

    /// It refers to another file, to nothing, or to itself. Nothing is known about it.
    pub fn is_unresolved(self) -> bool {
        self.value["$ref"].is_string()
    }
}

pub(super) struct Operation<'a> {
    method: &'static str,
    pub path: &'a str,
    item: Node<'a>,
    pub node: Node<'a>,
}

impl<'a> Operation<'a> {
    /// What a client sends to reach it, which leaves out the names in its path.
    pub fn key(&self) -> String {
        format!("{} {}", self.method, regex!(r"\{[^}]*\}").replace_all(self.path, "{}"))
    }

    /// Its own parameters and those of its path, by what identifies each on the wire.
    pub fn parameters(&self) -> BTreeMap<String, Node<'a>> {
        let key = |parameter: Node<'a>| match (parameter.get("in").text(), parameter.get("name").text()) {
            ("body", _) => "body".to_owned(),
            ("path", name) => {
                let before = self.path.split(&format!("{{{name}}}")).next().unwrap_or_default();
                format!("path {}", before.matches('{').count())
            }
            ("header", name) => format!("header {}", name.to_lowercase()),
            (place, name) => format!("{place} {name}"),
        };
        let all = self.item.get("parameters").items().chain(self.node.get("parameters").items());
        all.map(|parameter| (key(parameter), parameter)).collect()
    }
}

impl fmt::Display for Operation<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.method.to_uppercase(), text::clip(self.path, MAX_PATH_BYTES))
    }
}
