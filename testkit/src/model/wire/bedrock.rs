//! Bedrock Converse.

use serde_json::{Value, json};

use super::*;

pub struct Bedrock;

const STOP: StopReasons = StopReasons {
    finished: "end_turn",
    called_tools: "tool_use",
    out_of_tokens: "max_tokens",
    refused: "content_filtered",
};

impl Wire for Bedrock {
    fn read(&self, body: &Value) -> Conversation {
        let specs = items(&body["toolConfig"]["tools"]).iter().filter_map(|it| it.get("toolSpec"));
        Conversation {
            system: joined_text(&body["system"]),
            tools: specs.map(|it| tool(it, &it["inputSchema"]["json"])).collect(),
            messages: items(&body["messages"]).iter().map(read_message).collect(),
        }
    }

    fn write(&self, answer: &Answer) -> Value {
        json!({
            "output": { "message": { "role": "assistant", "content": blocks(answer) } },
            "stopReason": answer.stop_reason(&STOP), "usage": usage(answer), "metrics": { "latencyMs": 1 },
        })
    }

    fn stream(&self, answer: &Answer) -> Events {
        let mut content = vec![frame("messageStart", &json!({ "role": "assistant" }))];
        for (index, block) in blocks(answer).iter().enumerate() {
            let deltas = if let Some(call) = block.get("toolUse") {
                let start = json!({ "toolUse": { "toolUseId": call["toolUseId"], "name": call["name"] } });
                content.push(frame("contentBlockStart", &json!({ "contentBlockIndex": index, "start": start })));
                halves(&argument_text(&call["input"])).map(|piece| json!({ "toolUse": { "input": piece } }))
            } else if let Some(thinking) = block.pointer("/reasoningContent/reasoningText") {
                ["text", "signature"].map(|field| json!({ "reasoningContent": { field: thinking[field] } }))
            } else {
                halves(text(&block["text"])).map(|piece| json!({ "text": piece }))
            };
            for delta in deltas {
                content.push(frame("contentBlockDelta", &json!({ "contentBlockIndex": index, "delta": delta })));
            }
            content.push(frame("contentBlockStop", &json!({ "contentBlockIndex": index })));
        }
        let ending = vec![
            frame("messageStop", &json!({ "stopReason": answer.stop_reason(&STOP) })),
            frame("metadata", &json!({ "usage": usage(answer), "metrics": { "latencyMs": 1 } })),
        ];
        Events { content_type: "application/vnd.amazon.eventstream", content, ending }
    }

    fn error(&self, failure: &Failure, _model: &str) -> (u16, Value) {
        let (status, message) = match failure {
            Failure::WrongKey => (403, "Authentication failed: Please make sure your API Key is valid."),
            Failure::UnknownModel => (400, "The provided model identifier is invalid."),
            Failure::PromptTooLong => (400, "Input is too long for requested model."),
            Failure::RateLimited => (429, "Too many requests, please wait before trying again."),
            Failure::OutOfQuota => (400, "Your request exceeds the service quota for your account."),
            Failure::Overloaded => (503, "Bedrock is unable to process your request."),
            Failure::Status(status, message) => (*status, &**message),
        };
        (status, json!({ "message": message }))
    }
}

fn read_message(raw: &Value) -> Message {
    let mut message = message(&raw["role"], &raw["content"]);
    for block in items(&raw["content"]) {
        if let Some(call) = block.get("toolUse") {
            message.calls.push(tool_call(&call["toolUseId"], &call["name"], &call["input"]));
        } else if let Some(result) = block.get("toolResult") {
            message.results.push(tool_result(&result["toolUseId"], &result["content"]));
        } else if let Some(signature) = block.pointer("/reasoningContent/reasoningText/signature") {
            message.signature = Some(text(signature).to_owned());
        }
    }
    message
}

fn blocks(answer: &Answer) -> Vec<Value> {
    let thinking = answer.signature.iter().map(
        |signature| json!({ "reasoningContent": { "reasoningText": { "text": THINKING, "signature": signature } } }),
    );
    let prose = answer.text().map(|text| json!({ "text": text }));
    let calls = answer
        .calls
        .iter()
        .map(|call| json!({ "toolUse": { "toolUseId": call.id, "name": call.name, "input": call.arguments } }));
    thinking.chain(prose).chain(calls).collect()
}

fn usage(answer: &Answer) -> Value {
    let Usage { input, cached, output } = answer.usage;
    json!({
        "inputTokens": input - cached, "cacheReadInputTokens": cached,
        "outputTokens": output, "totalTokens": input + output,
    })
}

/// One message of AWS's event stream: two lengths, a checksum, headers, the payload, a checksum.
fn frame(event: &str, payload: &Value) -> Vec<u8> {
    const STRING_VALUE: u8 = 7;
    const OVERHEAD: usize = 16;
    let mut headers = Vec::new();
    for (name, value) in [(":event-type", event), (":content-type", "application/json"), (":message-type", "event")] {
        headers.push(name.len() as u8);
        headers.extend(name.bytes());
        headers.push(STRING_VALUE);
        headers.extend((value.len() as u16).to_be_bytes());
        headers.extend(value.bytes());
    }
    let payload = payload.to_string();
    let mut frame = Vec::new();
    frame.extend(((OVERHEAD + headers.len() + payload.len()) as u32).to_be_bytes());
    frame.extend((headers.len() as u32).to_be_bytes());
    frame.extend(crc32fast::hash(&frame).to_be_bytes());
    frame.extend(headers);
    frame.extend(payload.bytes());
    frame.extend(crc32fast::hash(&frame).to_be_bytes());
    frame
}
