//! Ollama's chat format. genai cannot set its window, and at the default one Ollama silently drops
//! most of a prompt: the model would pass a change that it never saw.

use genai::chat::{ChatMessage, ChatRole, StopReason};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Model, ModelError, Provider, Reply, Request, Tokens};

#[derive(Deserialize)]
struct Answer {
    message: Message,
    done_reason: Option<String>,
    #[serde(default)]
    prompt_eval_count: u64,
    #[serde(default)]
    eval_count: u64,
}

#[derive(Deserialize)]
struct Message {
    #[serde(default)]
    content: String,
    #[serde(default)]
    tool_calls: Vec<Value>,
}

impl Model {
    pub(super) async fn send_to_ollama(&self, request: &Request<'_>) -> Result<Reply, ModelError> {
        let mut post = self.http.post(format!("{}api/chat", self.base_url)).json(&self.ollama_body(request));
        for (name, value) in request.headers() {
            post = post.header(name, value);
        }
        if let Some(key) = &self.key {
            post = post.bearer_auth(key.expose_secret());
        }
        let response = post.send().await.map_err(|error| self.explain_transport(&error))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = response.text().await.map_err(|error| self.explain_transport(&error))?;
        if !status.is_success() {
            return Err(self.explain_status(status.as_u16(), &headers, &body));
        }
        let answer: Answer = serde_json::from_str(&body).map_err(|error| match error.is_eof() {
            true => ModelError::broke_off(),
            false => ModelError::Malformed(error.to_string()),
        })?;

        let calls = answer.message.tool_calls.iter().enumerate().map(|(index, call)| genai::chat::ToolCall {
            call_id: call["id"].as_str().map_or_else(|| format!("call_{index}"), str::to_owned),
            fn_name: call["function"]["name"].as_str().unwrap_or_default().to_owned(),
            fn_arguments: call["function"]["arguments"].clone(),
            thought_signatures: None,
        });
        let turn = (calls.len() > 0).then(|| ChatMessage::from(calls.collect::<Vec<_>>()));
        let tokens = Tokens { input: answer.prompt_eval_count, output: answer.eval_count, ..Tokens::default() };
        Ok(Reply::new(answer.message.content, turn, answer.done_reason.map(StopReason::from), Some(tokens)))
    }

    fn ollama_body(&self, request: &Request<'_>) -> Value {
        let transcript = request.transcript;
        let mut messages = vec![json!({ "role": "system", "content": &*transcript.rules })];
        messages.extend(transcript.messages(Provider::Ollama).iter().flat_map(ollama_messages));
        let tools = transcript.tools().iter().map(|tool| {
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
            vec![json!({ "role": "assistant", "content": text, "tool_calls": calls.collect::<Vec<_>>() })]
        }
        _ => vec![json!({ "role": "user", "content": text })],
    }
}
