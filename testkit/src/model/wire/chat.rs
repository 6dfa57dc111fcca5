//! OpenAI Chat Completions.

use serde_json::{Value, json};

use super::*;

pub struct Chat;

const STOP: StopReasons =
    StopReasons { finished: "stop", called_tools: "tool_calls", out_of_tokens: "length", refused: "content_filter" };

impl Wire for Chat {
    fn read(&self, body: &Value) -> Conversation {
        let functions = items(&body["tools"]).iter().map(|it| &it["function"]);
        let mut conversation = Conversation {
            tools: functions.map(|it| tool(it, &it["parameters"])).collect(),
            ..Conversation::default()
        };
        for raw in items(&body["messages"]) {
            match text(&raw["role"]) {
                "system" | "developer" => conversation.system += &joined_text(&raw["content"]),
                "tool" => conversation.messages.push(Message {
                    results: vec![tool_result(&raw["tool_call_id"], &raw["content"])],
                    ..Message::default()
                }),
                _ => {
                    let calls = items(&raw["tool_calls"])
                        .iter()
                        .map(|call| tool_call(&call["id"], &call["function"]["name"], &call["function"]["arguments"]));
                    let said = message(&raw["role"], &raw["content"]);
                    conversation.messages.push(Message { calls: calls.collect(), ..said });
                }
            }
        }
        conversation
    }

    fn write(&self, answer: &Answer) -> Value {
        let mut message = json!({ "role": "assistant", "content": answer.text() });
        if !answer.calls.is_empty() {
            let calls = answer.calls.iter();
            message["tool_calls"] = calls.map(|call| function_call(call, &argument_text(&call.arguments))).collect();
        }
        let choice = json!({ "index": 0, "message": message, "finish_reason": answer.stop_reason(&STOP) });
        envelope(answer, "chat.completion", json!([choice]), usage(answer))
    }

    fn stream(&self, answer: &Answer) -> Events {
        let chunk = |choices, usage| envelope(answer, "chat.completion.chunk", choices, usage);
        let delta = |delta: Value, reason: Option<&str>| {
            chunk(json!([{ "index": 0, "delta": delta, "finish_reason": reason }]), Value::Null)
        };
        let mut content = vec![delta(json!({ "role": "assistant", "content": "" }), None)];
        let pieces = answer.text().into_iter().flat_map(halves);
        content.extend(pieces.map(|piece| delta(json!({ "content": piece }), None)));
        for (index, call) in answer.calls.iter().enumerate() {
            let opening = crate::merged(json!({ "index": index }), function_call(call, ""));
            content.push(delta(json!({ "tool_calls": [opening] }), None));
            for piece in halves(&argument_text(&call.arguments)) {
                let part = json!({ "index": index, "function": { "arguments": piece } });
                content.push(delta(json!({ "tool_calls": [part] }), None));
            }
        }
        let mut ending = vec![delta(json!({}), Some(answer.stop_reason(&STOP)))];
        if answer.request.body["stream_options"]["include_usage"] == true {
            ending.push(chunk(json!([]), usage(answer)));
        }
        let mut events = Events::server_sent(content, ending);
        events.ending.push(b"data: [DONE]\n\n".to_vec());
        events
    }

    fn error(&self, failure: &Failure, model: &str) -> (u16, Value) {
        const INVALID: &str = "invalid_request_error";
        let unknown = format!("The model `{model}` does not exist or you do not have access to it.");
        let (status, kind, code, message) = match failure {
            Failure::WrongKey => (401, INVALID, Some("invalid_api_key"), "Incorrect API key provided."),
            Failure::UnknownModel => (404, INVALID, Some("model_not_found"), &*unknown),
            Failure::PromptTooLong => {
                (400, INVALID, Some("context_length_exceeded"), "Your input exceeds the context window.")
            }
            Failure::RateLimited => (429, "requests", Some("rate_limit_exceeded"), "Rate limit reached."),
            Failure::OutOfQuota => {
                (429, "insufficient_quota", Some("insufficient_quota"), "You exceeded your current quota.")
            }
            Failure::Overloaded => (503, "server_error", None, "The engine is currently overloaded."),
            Failure::Status(status @ 500.., message) => (*status, "server_error", None, &**message),
            Failure::Status(status, message) => (*status, INVALID, None, &**message),
        };
        (status, json!({ "error": { "type": kind, "code": code, "param": null, "message": message } }))
    }
}

fn envelope(answer: &Answer, object: &str, choices: Value, usage: Value) -> Value {
    json!({
        "id": "chatcmpl-1", "object": object, "created": 1_800_000_000,
        "model": answer.request.model, "choices": choices, "usage": usage,
    })
}

fn function_call(call: &ToolCall, arguments: &str) -> Value {
    json!({ "id": call.id, "type": "function", "function": { "name": call.name, "arguments": arguments } })
}

fn usage(answer: &Answer) -> Value {
    let Usage { input, cached, output } = answer.usage;
    json!({
        "prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output,
        "prompt_tokens_details": { "cached_tokens": cached },
    })
}
