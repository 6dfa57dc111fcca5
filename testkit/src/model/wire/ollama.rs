//! Ollama's `/api/chat`.

use serde_json::{Value, json};

use super::*;
use crate::merged;

pub struct Ollama;

const STOP: StopReasons =
    StopReasons { finished: "stop", called_tools: "stop", out_of_tokens: "length", refused: "stop" };

impl Wire for Ollama {
    /// A request has the shape of Chat Completions, without call ids.
    fn read(&self, body: &Value) -> Conversation {
        chat::Chat.read(body)
    }

    fn write(&self, answer: &Answer) -> Value {
        merged(chunk(answer, said(answer)), totals(answer))
    }

    fn stream(&self, answer: &Answer) -> Events {
        let line = |chunk: Value| vec![format!("{chunk}\n").into_bytes()];
        let silence = json!({ "role": "assistant", "content": "" });
        Events {
            content_type: "application/x-ndjson",
            content: line(chunk(answer, said(answer))),
            ending: line(merged(chunk(answer, silence), totals(answer))),
        }
    }

    fn error(&self, failure: &Failure, model: &str) -> (u16, Value) {
        let unknown = format!("model '{model}' not found");
        let (status, message) = match failure {
            Failure::WrongKey => (401, "unauthorized"),
            Failure::UnknownModel => (404, &*unknown),
            Failure::PromptTooLong => (400, "the input length exceeds the context length"),
            Failure::RateLimited => (429, "too many requests"),
            Failure::OutOfQuota => (402, "usage limit reached"),
            Failure::Overloaded => (503, "server busy, please try again"),
            Failure::Status(status, message) => (*status, &**message),
        };
        (status, json!({ "error": message }))
    }
}

fn said(answer: &Answer) -> Value {
    let mut message = json!({ "role": "assistant", "content": answer.text });
    if !answer.calls.is_empty() {
        let calls = answer.calls.iter();
        message["tool_calls"] =
            calls.map(|it| json!({ "function": { "name": it.name, "arguments": it.arguments } })).collect();
    }
    message
}

fn chunk(answer: &Answer, message: Value) -> Value {
    json!({
        "model": answer.request.model, "created_at": "2027-01-01T00:00:00Z",
        "message": message, "done": false,
    })
}

fn totals(answer: &Answer) -> Value {
    let Usage { input, cached, output } = answer.usage;
    json!({
        "done": true, "done_reason": answer.stop_reason(&STOP),
        "prompt_eval_count": input, "prompt_eval_cached_count": cached, "eval_count": output,
    })
}
