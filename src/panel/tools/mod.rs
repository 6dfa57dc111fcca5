//! The reading tools. Each reads git objects at the pinned commits, and answers in bounded text.
//! The comments on their argument types are prompt text.

mod files;
mod history;
pub mod programs;
mod search;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::OnceCell;

use crate::context::Subject;
use crate::local::commands::Commands;
use crate::model::{ToolCall, ToolSpec};
use crate::text;

const MAX_RESULT_BYTES: usize = 30_000;

trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &'static str;

    fn run(self, subject: &Subject) -> Result<String>;
}

struct Entry {
    name: &'static str,
    spec: fn(&str) -> ToolSpec,
    run: fn(&Value, &Subject) -> Result<String>,
}

const fn entry<T: Tool>() -> Entry {
    Entry {
        name: T::NAME,
        spec: spec::<T>,
        run: |given, subject| arguments::<T>(given).map_err(anyhow::Error::msg)?.run(subject),
    }
}

const TOOLS: [Entry; 6] = [
    entry::<files::ReadFile>(),
    entry::<files::ListDir>(),
    entry::<search::Grep>(),
    entry::<search::FindSymbol>(),
    entry::<history::GitShow>(),
    entry::<history::GitLog>(),
];

pub fn specs() -> Vec<ToolSpec> {
    TOOLS.iter().map(|tool| (tool.spec)(tool.name)).collect()
}

/// Without references, null types or formats, which some providers and grammar engines reject.
pub fn spec<T: JsonSchema>(name: &str) -> ToolSpec {
    let simplify = schemars::transform::RecursiveTransform(|schema: &mut schemars::Schema| {
        for keyword in ["format", "default", "minimum"] {
            schema.remove(keyword);
        }
        if let Some(Value::Array(types)) = schema.get("type") {
            schema.insert("type".into(), types[0].clone());
        }
    });
    let settings =
        SchemaSettings::draft07().with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let mut schema = settings.with_transform(simplify).into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    let description =
        schema.remove("description").and_then(|text| text.as_str().map(text::one_line)).unwrap_or_default();
    ToolSpec { name: name.to_owned(), description, schema: schema.to_value() }
}

/// A call's arguments, or what is wrong with them in words that the model can act on.
pub fn arguments<T: DeserializeOwned>(given: &Value) -> Result<T, String> {
    let parsed = match given {
        // A streamed call whose JSON is broken arrives as its raw text.
        Value::String(raw) => serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(raw)),
        Value::Null => serde_path_to_error::deserialize(&serde_json::json!({})),
        given => serde_path_to_error::deserialize(given),
    };
    parsed.map_err(|error| text::clip(&error.to_string(), 300).into_owned())
}

/// A call in a few words, for a progress line.
pub fn describe(call: &ToolCall) -> String {
    let first_text = call.arguments.as_object().and_then(|arguments| arguments.values().find_map(Value::as_str));
    format!("{} {}", call.name, first_text.unwrap_or_default())
}

/// Answers calls, each distinct one once in a run.
pub struct Reader {
    subject: Arc<Subject>,
    pub commands: Option<Commands>,
    answers: Mutex<HashMap<String, Arc<OnceCell<String>>>>,
}

impl Reader {
    pub fn new(subject: Arc<Subject>) -> Self {
        Self { subject, commands: None, answers: Mutex::default() }
    }

    pub async fn answer(&self, call: &ToolCall) -> String {
        let key = format!("{} {}", call.name, call.arguments);
        let answer = self.answers.lock().expect("no panic under this lock").entry(key).or_default().clone();
        answer.get_or_init(|| self.run(call.clone())).await.clone()
    }

    async fn run(&self, call: ToolCall) -> String {
        tracing::debug!("running {}", describe(&call));
        let of_a_program = match &self.commands {
            Some(commands) => programs::run(&call, commands, &self.subject).await,
            None => None,
        };
        let result = match (of_a_program, TOOLS.iter().find(|tool| tool.name == call.name).map(|tool| tool.run)) {
            (Some(result), _) => result,
            (None, Some(read)) => self.subject.run(move |subject| read(&call.arguments, subject)).await,
            (None, None) => Err(anyhow::anyhow!("there is no tool `{}`", call.name)),
        };
        let answer = result.unwrap_or_else(|error| format!("Error: {error:#}"));
        text::clip(&self.subject.redactor.redact(&answer), MAX_RESULT_BYTES).into_owned()
    }
}
