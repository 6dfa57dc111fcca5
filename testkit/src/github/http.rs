//! The path of every request: the log, latency, faults, then its handler.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{AppendHeaders, IntoResponse, Response};
use futures::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::call::{Answer, Call, Handled};
use super::faults::Faults;
use super::traffic::Traffic;
use super::{Exchange, Fault, Origin, World, graphql, rest, smart_http};
use crate::server::cut_connection;

const TIME_TO_FLUSH: Duration = Duration::from_millis(20);

pub struct State {
    pub world: Mutex<World>,
    pub faults: Mutex<Faults>,
    pub latency: Mutex<Duration>,
    pub traffic: Mutex<Traffic>,
}

enum Served {
    Api(Answer),
    Raw(Response),
    Cut,
}

pub fn router(state: Arc<State>, origin: Origin) -> Router {
    Router::new().fallback(move |request| receive(state.clone(), origin, request))
}

async fn receive(state: Arc<State>, origin: Origin, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let enterprise = state.world.lock().urls.enterprise;
    let mut exchange = describe(origin, enterprise, &parts, &body);
    let place = state.traffic.lock().begin(&exchange);
    let fault = state.faults.lock().due(&exchange);
    let latency = *state.latency.lock();
    if !latency.is_zero() {
        sleep(latency).await;
    }

    exchange.injected = !matches!(fault, None | Some(Fault::Delay(_) | Fault::Before(_)));
    let (shared, request) = (state.clone(), exchange.clone());
    let handle = async || {
        let handled = spawn_blocking(move || dispatch(&shared, &request, &body)).await;
        handled.expect("the fake GitHub panicked")
    };
    let response = match serve(fault, handle).await {
        Served::Cut => None,
        Served::Raw(response) => Some(response),
        Served::Api(answer) => {
            exchange.response = answer.body.clone();
            Some(respond(answer))
        }
    };
    exchange.status = response.as_ref().map(|it| it.status().as_u16());
    state.traffic.lock().finish(place, exchange);
    response.unwrap_or_else(cut_connection)
}

async fn serve(fault: Option<Fault>, handle: impl AsyncFnOnce() -> Served) -> Served {
    match fault {
        None => handle().await,
        Some(Fault::Error { status, message, headers }) => {
            Served::Api(Answer { headers, ..Answer::error(status, &message) })
        }
        Some(Fault::Unprocessable(reason)) => Served::Api(Answer::unprocessable(&reason)),
        Some(Fault::InBand { message, headers }) => {
            Served::Api(Answer { status: 200, headers, body: json!({ "errors": [{ "message": message }] }) })
        }
        Some(Fault::LandsThen(status)) => {
            handle().await;
            Served::Api(Answer::error(status, "Server Error"))
        }
        Some(Fault::LandsThenCut) => {
            handle().await;
            Served::Cut
        }
        Some(Fault::Cut) => Served::Cut,
        Some(Fault::CutMidway) => first_half(handle().await, sleep(TIME_TO_FLUSH)).await,
        Some(Fault::StallsMidway) => first_half(handle().await, std::future::pending()).await,
        Some(Fault::Stall) => std::future::pending().await,
        Some(Fault::Delay(delay)) => {
            sleep(delay).await;
            handle().await
        }
        Some(Fault::Before(hook)) => {
            spawn_blocking(move || hook()).await.expect("a hook panicked");
            handle().await
        }
    }
}

/// Half of an answer, whose connection is dropped after `pause`.
async fn first_half(served: Served, pause: impl Future<Output = ()> + Send + 'static) -> Served {
    let (parts, body) = match served {
        Served::Api(answer) => respond(answer).into_parts(),
        Served::Raw(response) => response.into_parts(),
        Served::Cut => return served,
    };
    let body = to_bytes(body, usize::MAX).await.expect("a body in memory");
    let cut = stream::once(pause).map(|()| Err(std::io::Error::other("cut")));
    let half = stream::iter([Ok(body.slice(..body.len() / 2))]).chain(cut);
    Served::Raw(Response::from_parts(parts, Body::from_stream(half)))
}

fn describe(listener: Origin, enterprise: bool, parts: &Parts, body: &[u8]) -> Exchange {
    let path = parts.uri.path();
    let api_path = match path {
        "/api/graphql" => Some("/graphql"),
        "/api/v3/graphql" => None,
        _ => path.strip_prefix("/api/v3"),
    };
    let (origin, path) = match api_path {
        Some(path) if enterprise && listener == Origin::Git => (Origin::Api, path),
        _ => (listener, path),
    };
    let query = parts.uri.query().unwrap_or_default().as_bytes();
    Exchange {
        origin,
        method: parts.method.to_string(),
        path: path.to_owned(),
        query: url::form_urlencoded::parse(query).into_owned().collect(),
        headers: crate::server::header_map(&parts.headers),
        request: if path.ends_with("git-upload-pack") {
            String::from_utf8_lossy(body).into()
        } else {
            serde_json::from_slice(body).unwrap_or_default()
        },
        status: None,
        response: Value::Null,
        injected: false,
    }
}

fn dispatch(state: &State, request: &Exchange, body: &Bytes) -> Served {
    match request.origin {
        Origin::Git => Served::Raw(smart_http::serve(&state.world, request, body)),
        Origin::Storage => Served::Raw(rest::stored_log(&state.world.lock(), &request.path)),
        Origin::Api => {
            let (Ok(answer) | Err(answer)) = call_api(&mut state.world.lock(), request, body);
            Served::Api(answer)
        }
    }
}

fn call_api(world: &mut World, request: &Exchange, body: &[u8]) -> Handled {
    if !request.headers.contains_key("user-agent") {
        return Err(Answer::error(403, "Please make sure your request has a User-Agent header"));
    }
    if !body.is_empty() && request.request.is_null() {
        return Err(Answer::error(400, "Problems parsing JSON"));
    }
    let token = request.authorization().map(|header| {
        let secret = header.split_once(' ').map_or("", |(_scheme, secret)| secret);
        world.tokens.get(secret).cloned().ok_or_else(|| Answer::error(401, "Bad credentials"))
    });
    let call = Call {
        method: request.method.clone(),
        path: request.path.clone(),
        query: request.query.clone(),
        accept: request.headers.get("accept").cloned().unwrap_or_default(),
        body: request.request.clone(),
        token: token.transpose()?,
    };
    if call.method == "POST" && call.path == "/graphql" {
        graphql::answer(world, &call)
    } else {
        rest::route(world, &call)
    }
}

fn respond(Answer { status, headers, body }: Answer) -> Response {
    let head = (StatusCode::from_u16(status).expect("an HTTP status"), AppendHeaders(headers));
    match body {
        Value::Null => head.into_response(),
        Value::String(text) => (head.0, head.1, text).into_response(),
        json => (head.0, head.1, axum::Json(json)).into_response(),
    }
}
