//! One request's way through the rules and the script, and the delivery of its answer.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{AppendHeaders, IntoResponse, Response};
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::Value;

use super::reply::Delivery;
use super::wire::{self, Answer, Events};
use super::{Provider, Reply, Request, ToolCall, Usage, rules};
use crate::server::{cut_connection, header_map};

const BYTES_PER_TOKEN: usize = 4;

pub struct State {
    pub script: Box<dyn Fn(&Request) -> Reply + Send + Sync>,
    pub key: Mutex<Option<&'static str>>,
    pub requests: Mutex<Vec<Request>>,
    pub rejections: Mutex<Vec<String>>,
    pub panic: Mutex<Option<String>>,
}

pub fn router(state: Arc<State>) -> Router {
    Router::new().fallback(move |request| receive(state.clone(), request))
}

async fn receive(state: Arc<State>, request: axum::extract::Request) -> Response {
    let (parts, body) = request.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let request = match read(&parts, &body) {
        Ok(request) => Arc::new(request),
        Err((status, reason)) => {
            state.rejections.lock().push(reason.clone());
            return (status, reason).into_response();
        }
    };
    state.requests.lock().push(Request::clone(&request));
    let verdict = rules::check(&request, *state.key.lock());
    let reply = match verdict {
        Ok(()) => run_script(state, request.clone()).await,
        Err(failure) => {
            state.rejections.lock().push(format!("{failure:?}"));
            Reply::failure(failure)
        }
    };
    if !reply.delay.is_zero() {
        tokio::time::sleep(reply.delay).await;
    }
    match reply.delivery {
        Delivery::Never => std::future::pending().await,
        Delivery::ConnectionCut => cut_connection(),
        _ => (AppendHeaders(reply.headers.clone()), respond(&request, reply)).into_response(),
    }
}

fn read(parts: &Parts, body: &[u8]) -> Result<Request, (StatusCode, String)> {
    let path = percent_encoding::percent_decode_str(parts.uri.path()).decode_utf8_lossy();
    let body: Value = serde_json::from_slice(body)
        .map_err(|error| (StatusCode::BAD_REQUEST, format!("the body is not JSON: {error}")))?;
    let (provider, model, streamed) =
        endpoint(&path, &body).ok_or_else(|| (StatusCode::NOT_FOUND, format!("no such endpoint: {path}")))?;
    let conversation = wire::of(provider).read(&body);
    let headers = header_map(&parts.headers);
    let header = |name| headers.get(name).cloned().unwrap_or_default();
    Ok(Request {
        provider,
        model: model.to_owned(),
        task: header("x-curiam-task"),
        seat: header("x-curiam-seat"),
        turn: 1 + conversation.messages.iter().filter(|it| it.is_assistant()).count(),
        streamed,
        conversation,
        path: path.into_owned(),
        headers,
        body,
    })
}

/// The provider, the model, and whether to stream.
fn endpoint<'a>(path: &'a str, body: &'a Value) -> Option<(Provider, &'a str, bool)> {
    if let Some(rest) = path.strip_prefix("/v1beta/models/") {
        let (model, method) = rest.rsplit_once(':')?;
        return Some((Provider::Gemini, model, method == "streamGenerateContent"));
    }
    if let Some(rest) = path.strip_prefix("/model/") {
        let (model, method) = rest.rsplit_once('/')?;
        return Some((Provider::Bedrock, model, method == "converse-stream"));
    }
    let provider = match path {
        "/v1/chat/completions" => Provider::OpenAiCompatible,
        "/v1/responses" => Provider::OpenAi,
        "/v1/messages" => Provider::Anthropic,
        "/api/chat" => Provider::Ollama,
        _ => return None,
    };
    let streamed = body["stream"].as_bool().unwrap_or(provider == Provider::Ollama);
    Some((provider, crate::text(&body["model"]), streamed))
}

async fn run_script(state: Arc<State>, request: Arc<Request>) -> Reply {
    let shared = state.clone();
    let reply = tokio::task::spawn_blocking(move || (shared.script)(&request)).await;
    reply.unwrap_or_else(|panic| {
        *state.panic.lock() = Some(panic.to_string());
        Reply::status(400, "the script panicked")
    })
}

fn respond(request: &Request, reply: Reply) -> Response {
    let wire = wire::of(request.provider);
    if let Some(failure) = &reply.failure {
        let (status, body) = wire.error(failure, &request.model);
        return json_response(status, body);
    }
    match reply.verbatim {
        Some((200, event)) if request.streamed => {
            let events = Events::server_sent(vec![event], Vec::new());
            return ([("content-type", events.content_type)], events.content.concat()).into_response();
        }
        Some((status, body)) => return json_response(status, body),
        None => {}
    }
    let delivery = reply.delivery;
    let answer = answer(request, reply);
    let (content_type, mut chunks, ending) = if request.streamed {
        let events = wire.stream(&answer);
        (events.content_type, events.content, events.ending)
    } else {
        let mut first_half = wire.write(&answer).to_string().into_bytes();
        let second_half = first_half.split_off(first_half.len() / 2);
        ("application/json", vec![first_half], vec![second_half])
    };
    if delivery == Delivery::Whole {
        chunks.extend(ending);
    }
    let chunks = stream::iter(chunks).map(Ok::<_, Infallible>);
    let body = match delivery {
        Delivery::StallsMidway => Body::from_stream(chunks.chain(stream::pending())),
        _ => Body::from_stream(chunks),
    };
    ([("content-type", content_type)], body).into_response()
}

fn json_response(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).expect("an HTTP status"), axum::Json(body)).into_response()
}

fn answer(request: &Request, reply: Reply) -> Answer<'_> {
    let calls = reply.calls.into_iter().enumerate().map(|(place, (name, arguments))| ToolCall {
        id: format!("call_{}_{place}", request.turn),
        name,
        arguments,
    });
    let calls: Vec<_> = calls.collect();
    let usage = reply.usage.unwrap_or_else(|| {
        let arguments = calls.iter().map(|call| wire::argument_text(&call.arguments).len());
        let written = reply.text.len() + arguments.sum::<usize>();
        Usage {
            input: request.text().len().div_ceil(BYTES_PER_TOKEN) as u64,
            cached: 0,
            output: written.div_ceil(BYTES_PER_TOKEN) as u64,
        }
    });
    let conversation = &request.conversation;
    let signature =
        rules::signs_its_thinking(request).then(|| rules::signature(conversation, conversation.messages.len()));
    Answer { request, text: reply.text, calls, stop: reply.stop, usage, signature }
}
