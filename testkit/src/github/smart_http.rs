//! Fetches and pushes: a token check in front of `git http-backend`.

use std::io::{Seek, Write};
use std::path::Path;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;

use super::world::{NAME, OWNER};
use super::{Access, Exchange, Scope, Token, World};
use crate::git;

pub fn serve(world: &Mutex<World>, request: &Exchange, body: &[u8]) -> Response {
    let [_, owner, name, rest] = request.path.splitn(4, '/').collect::<Vec<_>>()[..] else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let service = request.query.get("service").map_or(rest, String::as_str);
    let is_push = service == "git-receive-pack";
    if name.trim_end_matches(".git") != NAME || !world.lock().stores.contains_key(owner) {
        return (StatusCode::NOT_FOUND, "Repository not found.").into_response();
    }
    if let Some(refusal) = refusal(&world.lock(), request, owner, is_push) {
        return refusal;
    }
    let root = world.lock().git_root().to_owned();
    let response = backend(&root, &format!("/{owner}/{NAME}.git/{rest}"), service, request, body);
    if is_push && request.method == "POST" {
        world.lock().follow_pushes();
    }
    response
}

fn refusal(world: &World, request: &Exchange, owner: &str, is_push: bool) -> Option<Response> {
    if !is_push && !world.private && request.authorization().is_none() {
        return None;
    }
    let Some(token) = token_of(world, request) else {
        let challenge = [("www-authenticate", "Basic realm=\"GitHub\"")];
        let message = "Invalid username or token.";
        return Some((StatusCode::UNAUTHORIZED, challenge, message).into_response());
    };
    let may = |access| token.allows(world.role(&token.login), Scope::Contents, access);
    let allowed = match (is_push, owner) {
        (false, _) => !world.private || may(Access::Read),
        (true, OWNER) => may(Access::Write),
        (true, fork_owner) => token.login == fork_owner,
    };
    let message = format!("Permission to {owner}/{NAME}.git denied to {}.", token.login);
    (!allowed).then(|| (StatusCode::FORBIDDEN, message).into_response())
}

fn token_of<'a>(world: &'a World, request: &Exchange) -> Option<&'a Token> {
    let (_scheme, encoded) = request.authorization()?.split_once(' ')?;
    let credentials = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()?;
    credentials.split(':').find_map(|part| world.tokens.get(part))
}

fn backend(root: &Path, path: &str, service: &str, request: &Exchange, body: &[u8]) -> Response {
    let mut input = tempfile::tempfile().expect("create a temporary file");
    input.write_all(body).and_then(|()| input.rewind()).expect("store the request");
    let header = |name| request.headers.get(name).map_or("", String::as_str);
    let output = git::command(root)
        .arg("http-backend")
        .env("GIT_PROJECT_ROOT", root)
        .env("GIT_HTTP_EXPORT_ALL", "1")
        .env("REMOTE_USER", "git")
        .env("REQUEST_METHOD", &request.method)
        .env("PATH_INFO", path)
        .env("QUERY_STRING", format!("service={service}"))
        .env("CONTENT_TYPE", header("content-type"))
        .env("HTTP_CONTENT_ENCODING", header("content-encoding"))
        .env("HTTP_GIT_PROTOCOL", header("git-protocol"))
        .stdin(input)
        .output()
        .expect("run git http-backend")
        .stdout;

    let mut headers = [httparse::EMPTY_HEADER; 16];
    let parsed = httparse::parse_headers(&output, &mut headers).expect("CGI headers");
    let (length, headers) = parsed.unwrap();
    let mut response = Response::builder();
    for header in headers {
        response = match header.name {
            "Status" => response.status(&header.value[..3]),
            name => response.header(name, header.value),
        };
    }
    response.body(output[length..].to_vec().into()).expect("a response")
}
