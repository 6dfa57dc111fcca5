//! Gemini generateContent.

use serde_json::{Value, json};

use super::*;

pub struct Gemini;

const STOP: StopReasons =
    StopReasons { finished: "STOP", called_tools: "STOP", out_of_tokens: "MAX_TOKENS", refused: "SAFETY" };

impl Wire for Gemini {
    fn read(&self, body: &Value) -> Conversation {
        let functions = items(&body["tools"]).iter().flat_map(|it| items(&it["functionDeclarations"]));
        Conversation {
            system: joined_text(&body["systemInstruction"]["parts"]),
            tools: functions.map(|it| tool(it, &it["parametersJsonSchema"])).collect(),
            messages: items(&body["contents"]).iter().map(read_message).collect(),
        }
    }

    fn write(&self, answer: &Answer) -> Value {
        last_chunk(answer, parts(answer))
    }

    fn stream(&self, answer: &Answer) -> Events {
        let content = parts(answer).into_iter().map(|part| chunk(answer, vec![part]));
        let ending = last_chunk(answer, vec![json!({ "text": "" })]);
        Events::server_sent(content.collect(), vec![ending])
    }

    fn error(&self, failure: &Failure, model: &str) -> (u16, Value) {
        const INVALID: &str = "INVALID_ARGUMENT";
        const EXHAUSTED: &str = "RESOURCE_EXHAUSTED";
        let unknown = format!("models/{model} is not found for API version v1beta.");
        let (code, status, message) = match failure {
            Failure::WrongKey => (400, INVALID, "API key not valid. Please pass a valid API key."),
            Failure::UnknownModel => (404, "NOT_FOUND", &*unknown),
            Failure::PromptTooLong => (
                400,
                INVALID,
                "The input token count (1100000) exceeds the maximum number of tokens allowed (1048576).",
            ),
            Failure::RateLimited => (429, EXHAUSTED, "Resource has been exhausted."),
            Failure::OutOfQuota => (402, EXHAUSTED, "Your prepayment credits are depleted."),
            Failure::Overloaded => (503, "UNAVAILABLE", "The model is overloaded."),
            Failure::Status(code @ 500.., message) => (*code, "INTERNAL", &**message),
            Failure::Status(code, message) => (*code, INVALID, &**message),
        };
        (code, json!({ "error": { "code": code, "status": status, "message": message } }))
    }
}

fn read_message(raw: &Value) -> Message {
    let mut message = message(&raw["role"], &raw["parts"]);
    for part in items(&raw["parts"]) {
        if let Some(call) = part.get("functionCall") {
            // The signature must be on the first call.
            if message.calls.is_empty() {
                message.signature = part["thoughtSignature"].as_str().map(Into::into);
            }
            message.calls.push(tool_call(&call["id"], &call["name"], &call["args"]));
        } else if let Some(result) = part.get("functionResponse") {
            message.results.push(tool_result(&result["id"], &result["response"]["content"]));
        }
    }
    message
}

fn parts(answer: &Answer) -> Vec<Value> {
    let mut calls: Vec<_> = answer
        .calls
        .iter()
        .map(|call| json!({ "functionCall": { "id": call.id, "name": call.name, "args": call.arguments } }))
        .collect();
    if let Some(first) = calls.first_mut() {
        first["thoughtSignature"] = json!(answer.signature);
    }
    let prose = answer.text().map(|text| json!({ "text": text }));
    prose.into_iter().chain(calls).collect()
}

fn chunk(answer: &Answer, parts: Vec<Value>) -> Value {
    json!({
        "candidates": [{ "index": 0, "content": { "role": "model", "parts": parts } }],
        "modelVersion": answer.request.model, "responseId": "response-1",
    })
}

fn last_chunk(answer: &Answer, parts: Vec<Value>) -> Value {
    let Usage { input, cached, output } = answer.usage;
    let mut chunk = chunk(answer, parts);
    chunk["candidates"][0]["finishReason"] = json!(answer.stop_reason(&STOP));
    chunk["usageMetadata"] = json!({
        "promptTokenCount": input, "cachedContentTokenCount": cached,
        "candidatesTokenCount": output, "totalTokenCount": input + output,
    });
    chunk
}
