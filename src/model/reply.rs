//! What a model answered, the same for every provider.

use genai::chat::{ChatMessage, ContentPart, StopReason};
use serde_json::json;

use super::ToolCall;

#[derive(Debug, Clone, Copy, Default)]
pub struct Tokens {
    /// Cache reads and writes included.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// Reasoning included.
    pub output: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// Cut off at the output limit, so even a call that parses may be incomplete.
    Truncated,
    /// The provider could not read the model's output, so calls may be missing or wrong.
    Garbled,
    Refused,
}

impl From<StopReason> for Ending {
    fn from(stop: StopReason) -> Self {
        match stop {
            StopReason::MaxTokens(_) => Self::Truncated,
            StopReason::ContentFilter(_) => Self::Refused,
            StopReason::Other(why) => match why.to_lowercase().as_str() {
                "guardrail_intervened" | "content_filtered" | "escalation" => Self::Refused,
                "schema_enforcement_failed" | "unexpected_tool_call" | "other" | "error" | "abort" => Self::Garbled,
                why if why.starts_with("malformed_") => Self::Garbled,
                // Compatible servers have many words for an ordinary end.
                _ => Self::Finished,
            },
            _ => Self::Finished,
        }
    }
}

pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub ending: Ending,
    /// Absent when the server reported none.
    pub tokens: Option<Tokens>,
    /// The reply as it must be sent back, with any signatures.
    pub(super) turn: ChatMessage,
}

impl Reply {
    pub(super) fn new(parts: Vec<ContentPart>, stop: Option<StopReason>, tokens: Tokens) -> Self {
        let calls = parts.iter().filter_map(ContentPart::as_tool_call).map(|call| ToolCall {
            id: call.call_id.clone(),
            name: call.fn_name.clone(),
            arguments: call.fn_arguments.clone(),
        });
        Self {
            text: parts.iter().filter_map(ContentPart::as_text).collect::<Vec<_>>().join("\n"),
            calls: calls.collect(),
            ending: stop.map_or(Ending::Finished, Ending::from),
            tokens: (tokens.input > 0).then_some(tokens),
            turn: ChatMessage::assistant(parts.into_iter().filter_map(fit_to_send_back).collect::<Vec<_>>()),
        }
    }
}

/// Providers reject two things that their own models write: blank text, and arguments that are no object.
fn fit_to_send_back(mut part: ContentPart) -> Option<ContentPart> {
    match &mut part {
        ContentPart::Text(text) if text.trim().is_empty() => return None,
        ContentPart::ToolCall(call) if !call.fn_arguments.is_object() => call.fn_arguments = json!({}),
        _ => {}
    }
    Some(part)
}
