//! Ollama's chat format. genai cannot set its window, and at the default one Ollama silently drops
//! most of a prompt: the model would pass a change that it never saw.

use genai::chat::{ChatMessage, ChatRole, ContentPart, StopReason, ToolCall};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Model, ModelError, Reply, Request, Tokens};

#[derive(Deserialize)]
struct Answer {
    message: Message,
    done_reason: Option<String>,
    #[serde(default)]
    prompt_eval_count: u32,
    #[serde(default)]
    prompt_eval_cached_count: u32,
    #[serde(default)]
    eval_count: u32,
}

#[derive(Deserialize)]
struct Message {
    #[serde(default)]
    content: String,
    thinking: Option<String>,
    #[serde(default)]
    tool_calls: Vec<Value>,
}

impl Model {
    pub(super) async fn send_to_ollama(&self, request: &Request<'_>) -> Result<Reply, ModelError> {
        let answer: Answer = self.post(&["api", "chat"], request, &self.ollama_body(request)).await?;
        let calls = answer.message.tool_calls.iter().enumerate().map(|(index, call)| ToolCall {
            call_id: call["id"].as_str().map_or_else(|| format!("call_{index}"), str::to_owned),
            fn_name: call["function"]["name"].as_str().unwrap_or_default().to_owned(),
            fn_arguments: call["function"]["arguments"].clone(),
            thought_signatures: None,
        });
        let mut parts = vec![ContentPart::Text(answer.message.content)];
        parts.extend(answer.message.thinking.map(ContentPart::ReasoningContent));
        parts.extend(calls.map(ContentPart::ToolCall));
        let tokens = Tokens {
            input: answer.prompt_eval_count.into(),
            cache_read: answer.prompt_eval_cached_count.into(),
            cache_write: 0,
            output: answer.eval_count.into(),
        };
        Ok(Reply::new(parts, answer.done_reason.map(StopReason::from), tokens))
    }

    fn ollama_body(&self, request: &Request<'_>) -> Value {
        let transcript = request.transcript;
        let mut messages = vec![json!({ "role": "system", "content": &*transcript.rules })];
        messages.extend(transcript.messages(false).iter().flat_map(ollama_messages));
        let tools = transcript.tools.iter().map(|tool| {
            json!({ "type": "function", "function": { "name": tool.name, "description": tool.description, "parameters": tool.schema } })
        });
        json!({
            "model": self.id.name,
            "stream": false,
            "truncate": false,
            "options": { "num_ctx": self.spec.context, "num_predict": request.max_output_tokens },
            "tools": tools.collect::<Vec<_>>(),
            "messages": messages,
        })
    }
}

fn ollama_messages(message: &ChatMessage) -> Vec<Value> {
    let text = message.content.texts().join("\n");
    match message.role {
        ChatRole::Tool => (message.content.tool_responses().iter())
            .map(|result| json!({ "role": "tool", "tool_name": result.fn_name, "tool_call_id": result.call_id, "content": result.content }))
            .collect(),
        ChatRole::Assistant => {
            let calls = (message.content.tool_calls().into_iter())
                .map(|call| json!({ "id": call.call_id, "function": { "name": call.fn_name, "arguments": call.fn_arguments } }));
            let thinking = message.content.reasoning_contents().concat();
            vec![json!({ "role": "assistant", "content": text, "thinking": thinking, "tool_calls": calls.collect::<Value>() })]
        }
        _ => vec![json!({ "role": "user", "content": text })],
    }
}
