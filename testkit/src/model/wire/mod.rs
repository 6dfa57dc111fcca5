//! The providers' wire formats, one file each.

mod anthropic;
mod bedrock;
mod chat;
mod gemini;
mod ollama;
mod responses;

use serde_json::Value;

use super::reply::Stop;
use super::{Conversation, Failure, Message, Provider, Request, Speaker, Tool, ToolCall, ToolResult, Usage};
use crate::{items, text};

pub trait Wire {
    fn read(&self, body: &Value) -> Conversation;
    fn write(&self, answer: &Answer) -> Value;
    fn stream(&self, answer: &Answer) -> Events;
    /// The status and the body.
    fn error(&self, failure: &Failure, model: &str) -> (u16, Value);
}

pub fn of(provider: Provider) -> &'static dyn Wire {
    match provider {
        Provider::Anthropic => &anthropic::Anthropic,
        Provider::OpenAi => &responses::Responses,
        Provider::Gemini => &gemini::Gemini,
        Provider::Bedrock => &bedrock::Bedrock,
        Provider::Ollama => &ollama::Ollama,
        Provider::OpenAiCompatible => &chat::Chat,
    }
}

/// A reply with its ids, usage and signature filled in.
pub struct Answer<'a> {
    pub request: &'a Request,
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub stop: Stop,
    pub usage: Usage,
    pub signature: Option<String>,
}

/// A format's names for why the model stopped.
struct StopReasons {
    finished: &'static str,
    called_tools: &'static str,
    out_of_tokens: &'static str,
    refused: &'static str,
}

impl Answer<'_> {
    fn stop_reason(&self, reasons: &StopReasons) -> &'static str {
        match self.stop {
            Stop::Finished if self.calls.is_empty() => reasons.finished,
            Stop::Finished => reasons.called_tools,
            Stop::OutOfTokens => reasons.out_of_tokens,
            Stop::Refused => reasons.refused,
            Stop::Other(reason) => reason,
        }
    }

    fn text(&self) -> Option<&str> {
        Some(self.text.as_str()).filter(|text| !text.is_empty())
    }
}

/// A streamed answer. A cut stream lacks the ending, which holds the stop reason.
pub struct Events {
    pub content_type: &'static str,
    pub content: Vec<Vec<u8>>,
    pub ending: Vec<Vec<u8>>,
}

impl Events {
    /// Server-sent events, named after their `type` field if they have one.
    pub fn server_sent(content: Vec<Value>, ending: Vec<Value>) -> Self {
        let encode = |event: Value| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n").into_bytes(),
            None => format!("data: {event}\n\n").into_bytes(),
        };
        Self {
            content_type: "text/event-stream",
            content: content.into_iter().map(encode).collect(),
            ending: ending.into_iter().map(encode).collect(),
        }
    }
}

/// What the model thought before it answered, where a format shows that.
const THINKING: &str = "Let me look at this.";

pub fn argument_text(arguments: &Value) -> String {
    match arguments {
        Value::String(malformed) => malformed.clone(),
        arguments => arguments.to_string(),
    }
}

/// Two deltas, so that a client has to join them.
fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}

/// Content that is either a string or a list of parts with `text`.
fn joined_text(content: &Value) -> String {
    let parts: Vec<_> = items(content).iter().filter_map(|part| part["text"].as_str()).collect();
    content.as_str().map_or_else(|| parts.join("\n"), Into::into)
}

/// A message with the text of `content`, for the caller to complete.
fn message(role: &Value, content: &Value) -> Message {
    let is_assistant = role == "assistant" || role == "model";
    Message {
        speaker: if is_assistant { Speaker::Assistant } else { Speaker::User },
        text: joined_text(content),
        ..Message::default()
    }
}

fn tool(definition: &Value, schema: &Value) -> Tool {
    Tool {
        name: text(&definition["name"]).to_owned(),
        description: text(&definition["description"]).to_owned(),
        schema: schema.clone(),
    }
}

/// The arguments may be JSON, or JSON in a string.
fn tool_call(id: &Value, name: &Value, arguments: &Value) -> ToolCall {
    ToolCall {
        id: text(id).to_owned(),
        name: text(name).to_owned(),
        arguments: serde_json::from_str(text(arguments)).unwrap_or_else(|_| arguments.clone()),
    }
}

fn tool_result(call_id: &Value, content: &Value) -> ToolResult {
    ToolResult { call_id: text(call_id).to_owned(), content: joined_text(content) }
}
