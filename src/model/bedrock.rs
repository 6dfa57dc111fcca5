//! Bedrock's Converse format. genai cannot send its cache marks, and without them every turn of every
//! seat pays for the whole prompt.

use genai::chat::{ChatMessage, ChatRole, ContentPart, ToolCall};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Model, ModelError, Reply, Request, Tokens};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    output: Value,
    stop_reason: String,
    #[serde(default)]
    usage: Usage,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Usage {
    /// Cache reads and writes excluded.
    input_tokens: u32,
    cache_read_input_tokens: Option<u32>,
    cache_write_input_tokens: Option<u32>,
    output_tokens: u32,
}

impl Model {
    pub(super) async fn send_to_bedrock(&self, request: &Request<'_>) -> Result<Reply, ModelError> {
        let Answer { output, stop_reason, usage } =
            self.post(&["model", &self.id.name, "converse"], request, &self.converse_body(request)).await?;
        let parts = output["message"]["content"].as_array().into_iter().flatten().map(part);
        let [cache_read, cache_write] =
            [usage.cache_read_input_tokens, usage.cache_write_input_tokens].map(|count| count.unwrap_or(0).into());
        let input = u64::from(usage.input_tokens) + cache_read + cache_write;
        let tokens = Tokens { input, cache_read, cache_write, output: usage.output_tokens.into() };
        Ok(Reply::new(parts.collect(), Some(stop_reason.into()), tokens))
    }

    fn converse_body(&self, request: &Request<'_>) -> Value {
        let transcript = request.transcript;
        let messages = transcript.messages(self.id.is_marked_for_cache());
        // Converse wants the roles to alternate.
        let is_assistant = |message: &ChatMessage| message.role == ChatRole::Assistant;
        let turns = messages.chunk_by(|first, second| is_assistant(first) == is_assistant(second)).map(|turn| {
            let role = if is_assistant(&turn[0]) { "assistant" } else { "user" };
            json!({ "role": role, "content": turn.iter().flat_map(blocks).collect::<Value>() })
        });
        let tools = transcript.tools.iter().map(|tool| {
            let schema = json!({ "json": tool.schema });
            json!({ "toolSpec": { "name": tool.name, "description": tool.description, "inputSchema": schema } })
        });
        json!({
            "system": [{ "text": &*transcript.rules }],
            "toolConfig": { "tools": tools.collect::<Value>() },
            "messages": turns.collect::<Value>(),
            "inferenceConfig": { "maxTokens": request.max_output_tokens },
        })
    }
}

fn part(block: &Value) -> ContentPart {
    if let Some(call) = block.get("toolUse") {
        let text = |field: &str| call[field].as_str().unwrap_or_default().to_owned();
        ContentPart::ToolCall(ToolCall {
            call_id: text("toolUseId"),
            fn_name: text("name"),
            fn_arguments: call["input"].clone(),
            thought_signatures: None,
        })
    } else {
        // Anything but text, such as signed reasoning, goes back as it came.
        block["text"].as_str().map_or_else(|| ContentPart::from_custom(block.clone(), None), ContentPart::from_text)
    }
}

fn blocks(message: &ChatMessage) -> impl Iterator<Item = Value> {
    let content = message.content.iter().filter_map(|part| match part {
        ContentPart::Text(text) => Some(json!({ "text": text })),
        ContentPart::ToolCall(call) => {
            Some(json!({ "toolUse": { "toolUseId": call.call_id, "name": call.fn_name, "input": call.fn_arguments } }))
        }
        ContentPart::ToolResponse(result) => {
            Some(json!({ "toolResult": { "toolUseId": result.call_id, "content": [{ "text": result.content }] } }))
        }
        ContentPart::Custom(block) => Some(block.data.clone()),
        _ => None,
    });
    let mark = message.options.as_ref().and_then(|options| options.cache_control.as_ref());
    content.chain(mark.map(|_| json!({ "cachePoint": { "type": "default" } })))
}
