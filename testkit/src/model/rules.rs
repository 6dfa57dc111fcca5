//! What the providers reject.

use serde_json::Value;

use super::{Conversation, Failure, Message, Provider, Request};

const MAX_CACHE_BREAKPOINTS: usize = 4;

/// Where the formats keep sampling parameters.
const SAMPLING: [&str; 4] = ["/temperature", "/top_p", "/inferenceConfig/temperature", "/inferenceConfig/topP"];

pub fn check(request: &Request, key: Option<&str>) -> Result<(), Failure> {
    if key.is_some_and(|key| !has_key(request, key)) {
        return Err(Failure::WrongKey);
    }
    check_parameters(request)
        .and_then(|()| check_tool_results(&request.conversation.messages))
        .and_then(|()| check_signatures(request))
        .map_err(|reason| Failure::Status(400, reason.to_owned()))
}

fn ensure(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(otherwise)
}

fn has_key(request: &Request, key: &str) -> bool {
    let (header, value) = match request.provider {
        Provider::Ollama => return true,
        Provider::Anthropic => ("x-api-key", key.to_owned()),
        Provider::Gemini => ("x-goog-api-key", key.to_owned()),
        _ => ("authorization", format!("Bearer {key}")),
    };
    request.headers.get(header) == Some(&value)
}

fn is_claude(request: &Request) -> bool {
    request.provider == Provider::Anthropic
        || (request.provider == Provider::Bedrock && request.model.contains("claude"))
}

/// Whether answers carry a thinking signature, which must come back unchanged.
pub fn signs_its_thinking(request: &Request) -> bool {
    is_claude(request) || request.provider == Provider::Gemini
}

fn check_parameters(request: &Request) -> Result<(), &'static str> {
    let has = |pointer: &str| request.body.pointer(pointer).is_some();
    let messages = &request.conversation.messages;
    ensure(!messages.is_empty(), "at least one message is required")?;
    if is_claude(request) || request.model.starts_with("gpt-6") {
        ensure(!SAMPLING.into_iter().any(has), "`temperature` and `top_p` are not supported for this model")?;
    }
    if request.provider == Provider::Anthropic {
        ensure(request.headers.contains_key("anthropic-version"), "anthropic-version: header is required")?;
        ensure(has("/max_tokens"), "max_tokens: Field required")?;
    }
    if is_claude(request) {
        let is_forced = matches!(request.body["tool_choice"]["type"].as_str(), Some("any" | "tool"))
            || has("/toolConfig/toolChoice/any")
            || has("/toolConfig/toolChoice/tool");
        ensure(!is_forced, "a forced tool_choice is not supported for this model")?;
        ensure(
            cache_breakpoints(&request.body) <= MAX_CACHE_BREAKPOINTS,
            "A maximum of 4 blocks with cache_control may be provided.",
        )?;
        let is_empty = |it: &Message| it.text.trim().is_empty() && it.calls.is_empty() && it.results.is_empty();
        ensure(!messages.iter().any(is_empty), "all messages must have non-empty content")?;
        let is_blank = |it: &Message| !it.text.is_empty() && it.text.trim().is_empty();
        ensure(!messages.iter().any(is_blank), "text content blocks must contain non-whitespace text")?;
    }
    if !matches!(request.provider, Provider::OpenAi | Provider::OpenAiCompatible) {
        let mut calls = messages.iter().flat_map(|message| &message.calls);
        ensure(calls.all(|call| call.arguments.is_object()), "a tool call's input must be an object")?;
    }
    if request.provider == Provider::Bedrock {
        let alternate = messages.windows(2).all(|pair| pair[0].is_assistant() != pair[1].is_assistant());
        ensure(alternate, "a conversation must alternate between user and assistant roles")?;
        ensure(is_claude(request) || cache_breakpoints(&request.body) == 0, "this model does not allow caching")?;
    }
    Ok(())
}

fn cache_breakpoints(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(cache_breakpoints).sum(),
        Value::Object(fields) => {
            let is_marked = fields.contains_key("cache_control") || fields.contains_key("cachePoint");
            usize::from(is_marked) + fields.values().map(cache_breakpoints).sum::<usize>()
        }
        _ => 0,
    }
}

/// Every call needs exactly one result, before anything else is said.
fn check_tool_results(messages: &[Message]) -> Result<(), &'static str> {
    const UNANSWERED: &str = "tool calls were found without tool results immediately after";
    let mut open: Vec<&str> = Vec::new();
    for message in messages {
        for result in &message.results {
            let call = open.iter().position(|id| *id == result.call_id);
            open.remove(call.ok_or("a tool result answers no call of the previous message")?);
        }
        let moves_on = message.is_assistant() || !message.text.is_empty();
        ensure(open.is_empty() || !moves_on, UNANSWERED)?;
        open.extend(message.calls.iter().map(|call| call.id.as_str()));
    }
    ensure(open.is_empty(), UNANSWERED)
}

/// The signature of an answer to the first `count` messages.
pub fn signature(conversation: &Conversation, count: usize) -> String {
    format!("sig0{}", conversation.fingerprint(count))
}

fn check_signatures(request: &Request) -> Result<(), &'static str> {
    let conversation = &request.conversation;
    for (place, message) in conversation.messages.iter().enumerate() {
        match &message.signature {
            None => ensure(
                message.calls.is_empty() || !signs_its_thinking(request),
                "a tool call was replayed without its thinking block or thought_signature",
            )?,
            Some(given) if is_claude(request) => ensure(
                *given == signature(conversation, place),
                "Invalid `signature` in `thinking` block: it is bound to a different conversation",
            )?,
            Some(_) => {}
        }
    }
    Ok(())
}
