//! OpenAI Responses.

use serde_json::{Value, json};

use super::*;
use crate::merged;

pub struct Responses;

impl Wire for Responses {
    fn read(&self, body: &Value) -> Conversation {
        let mut system = text(&body["instructions"]).to_owned();
        let mut messages: Vec<Message> = Vec::new();
        for item in items(&body["input"]) {
            if matches!(text(&item["role"]), "system" | "developer") {
                system += &joined_text(&item["content"]);
                continue;
            }
            let mut next = message(&item["role"], &item["content"]);
            match text(&item["type"]) {
                "reasoning" => continue,
                "function_call" => {
                    next.speaker = Speaker::Assistant;
                    next.calls.push(tool_call(&item["call_id"], &item["name"], &item["arguments"]));
                }
                "function_call_output" => next.results.push(tool_result(&item["call_id"], &item["output"])),
                _ => {}
            }
            // One turn of the model is several items.
            match messages.last_mut() {
                Some(last) if last.is_assistant() && next.is_assistant() => {
                    last.text += &next.text;
                    last.calls.extend(next.calls);
                }
                _ => messages.push(next),
            }
        }
        let tools = items(&body["tools"]).iter().map(|it| tool(it, &it["parameters"])).collect();
        Conversation { system, tools, messages }
    }

    fn write(&self, answer: &Answer) -> Value {
        let Usage { input, cached, output } = answer.usage;
        let is_cut_short = answer.stop == Stop::OutOfTokens;
        json!({
            "id": "resp_1", "object": "response", "created_at": 1_800_000_000, "error": null,
            "status": if is_cut_short { "incomplete" } else { "completed" },
            "incomplete_details": is_cut_short.then(|| json!({ "reason": "max_output_tokens" })),
            "model": answer.request.model, "output": output_items(answer),
            "usage": {
                "input_tokens": input, "output_tokens": output, "total_tokens": input + output,
                "input_tokens_details": { "cached_tokens": cached, "cache_write_tokens": 0 },
                "output_tokens_details": { "reasoning_tokens": 0 },
            },
        })
    }

    fn stream(&self, answer: &Answer) -> Events {
        let response = self.write(answer);
        let started = json!({ "status": "in_progress", "incomplete_details": null, "output": [], "usage": null });
        let mut content = vec![json!({ "type": "response.created", "response": merged(response.clone(), started) })];
        for (index, item) in items(&response["output"]).iter().enumerate() {
            let part = &item["content"][0];
            let (emptied, kind, whole) = match (text(&item["type"]), text(&part["type"])) {
                ("function_call", _) => {
                    (json!({ "arguments": "" }), "function_call_arguments", item["arguments"].as_str())
                }
                (_, "refusal") => (json!({ "content": [] }), "refusal", part["refusal"].as_str()),
                (_, "output_text") => (json!({ "content": [] }), "output_text", part["text"].as_str()),
                _ => (json!({}), "", None),
            };
            let opening = merged(item.clone(), emptied);
            content.push(json!({ "type": "response.output_item.added", "output_index": index, "item": opening }));
            content.extend(whole.into_iter().flat_map(halves).map(|piece| {
                json!({
                    "type": format!("response.{kind}.delta"), "item_id": item["id"],
                    "output_index": index, "content_index": 0, "delta": piece,
                })
            }));
            content.push(json!({ "type": "response.output_item.done", "output_index": index, "item": item }));
        }
        let end = json!({ "type": format!("response.{}", text(&response["status"])), "response": response });
        Events::server_sent(content, vec![end])
    }

    fn error(&self, failure: &Failure, model: &str) -> (u16, Value) {
        chat::Chat.error(failure, model)
    }
}

fn output_items(answer: &Answer) -> Vec<Value> {
    let mut reasoning = json!({ "type": "reasoning", "id": "rs_1", "summary": [] });
    if items(&answer.request.body["include"]).contains(&json!("reasoning.encrypted_content")) {
        reasoning["encrypted_content"] = json!(format!("encrypted-{}", answer.request.turn));
    }
    let message = answer.text().map(|text| {
        let part = match answer.stop {
            Stop::Refused => json!({ "type": "refusal", "refusal": text }),
            _ => json!({ "type": "output_text", "text": text, "annotations": [] }),
        };
        json!({ "type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part] })
    });
    let calls = answer.calls.iter().map(|call| {
        json!({
            "type": "function_call", "id": format!("fc_{}", call.id), "call_id": call.id,
            "name": call.name, "arguments": argument_text(&call.arguments), "status": "completed",
        })
    });
    [reasoning].into_iter().chain(message).chain(calls).collect()
}
