//! Anthropic Messages.

use serde_json::{Value, json};

use super::*;
use crate::merged;

pub struct Anthropic;

const STOP: StopReasons =
    StopReasons { finished: "end_turn", called_tools: "tool_use", out_of_tokens: "max_tokens", refused: "refusal" };

impl Wire for Anthropic {
    fn read(&self, body: &Value) -> Conversation {
        Conversation {
            system: joined_text(&body["system"]),
            tools: items(&body["tools"]).iter().map(|it| tool(it, &it["input_schema"])).collect(),
            messages: items(&body["messages"]).iter().map(read_message).collect(),
        }
    }

    fn write(&self, answer: &Answer) -> Value {
        let thinking = answer
            .signature
            .iter()
            .map(|signature| json!({ "type": "thinking", "thinking": THINKING, "signature": signature }));
        let prose = answer.text().map(|text| json!({ "type": "text", "text": text }));
        let calls = answer
            .calls
            .iter()
            .map(|call| json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments }));
        let Usage { input, cached, output } = answer.usage;
        json!({
            "id": "msg_1", "type": "message", "role": "assistant", "model": answer.request.model,
            "content": thinking.chain(prose).chain(calls).collect::<Value>(),
            "stop_reason": answer.stop_reason(&STOP), "stop_sequence": null,
            "usage": {
                "input_tokens": input - cached, "output_tokens": output,
                "cache_read_input_tokens": cached, "cache_creation_input_tokens": 0,
            },
        })
    }

    fn stream(&self, answer: &Answer) -> Events {
        let whole = self.write(answer);
        let mut start = merged(whole.clone(), json!({ "content": [], "stop_reason": null }));
        start["usage"]["output_tokens"] = json!(1);
        let mut content = vec![json!({ "type": "message_start", "message": start }), json!({ "type": "ping" })];
        for (index, block) in items(&whole["content"]).iter().enumerate() {
            let (emptied, deltas) = split_block(block);
            let opening = merged(block.clone(), emptied);
            content.push(json!({ "type": "content_block_start", "index": index, "content_block": opening }));
            content.extend(deltas.map(|it| json!({ "type": "content_block_delta", "index": index, "delta": it })));
            content.push(json!({ "type": "content_block_stop", "index": index }));
        }
        let stop = json!({ "stop_reason": whole["stop_reason"], "stop_sequence": null });
        let ending = vec![
            json!({ "type": "message_delta", "delta": stop, "usage": whole["usage"] }),
            json!({ "type": "message_stop" }),
        ];
        Events::server_sent(content, ending)
    }

    fn error(&self, failure: &Failure, model: &str) -> (u16, Value) {
        const INVALID: &str = "invalid_request_error";
        let unknown = format!("model: {model}");
        let (status, kind, message) = match failure {
            Failure::WrongKey => (401, "authentication_error", "invalid x-api-key"),
            Failure::UnknownModel => (404, "not_found_error", &*unknown),
            Failure::PromptTooLong => (400, INVALID, "prompt is too long: 1100000 tokens > 1000000 maximum"),
            Failure::RateLimited => (429, "rate_limit_error", "This request would exceed your rate limit."),
            Failure::OutOfQuota => (429, "rate_limit_error", "enforced_spend_limit_reached"),
            Failure::Overloaded => (529, "overloaded_error", "Overloaded"),
            Failure::Status(status @ 500.., message) => (*status, "api_error", &**message),
            Failure::Status(status, message) => (*status, INVALID, &**message),
        };
        let error = json!({ "type": kind, "message": message });
        (status, json!({ "type": "error", "error": error, "request_id": "req_1" }))
    }
}

fn read_message(raw: &Value) -> Message {
    let mut message = message(&raw["role"], &raw["content"]);
    for block in items(&raw["content"]) {
        match text(&block["type"]) {
            "tool_use" => message.calls.push(tool_call(&block["id"], &block["name"], &block["input"])),
            "tool_result" => message.results.push(tool_result(&block["tool_use_id"], &block["content"])),
            "thinking" if block["thinking"] == THINKING => {
                message.signature = Some(text(&block["signature"]).to_owned());
            }
            _ => {}
        }
    }
    message
}

/// The fields that a block starts empty with, and the deltas that fill them.
fn split_block(block: &Value) -> (Value, [Value; 2]) {
    match text(&block["type"]) {
        "thinking" => (
            json!({ "thinking": "", "signature": "" }),
            [
                json!({ "type": "thinking_delta", "thinking": block["thinking"] }),
                json!({ "type": "signature_delta", "signature": block["signature"] }),
            ],
        ),
        "text" => (
            json!({ "text": "" }),
            halves(text(&block["text"])).map(|piece| json!({ "type": "text_delta", "text": piece })),
        ),
        _ => (
            json!({ "input": {} }),
            halves(&argument_text(&block["input"]))
                .map(|piece| json!({ "type": "input_json_delta", "partial_json": piece })),
        ),
    }
}
