//! The stand-ins, tested with real clients: git, reqwest and genai.

mod git;
mod graphql;
mod model;
mod network;
mod relay;
mod rest;
mod reviews;
mod runner;
mod stand_ins;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use curiam_testkit::{GitHub, Repo, Value, block_on};
use reqwest::header::HeaderMap;

/// Forty numbered lines, with some of them edited.
fn numbered(edited: &[u32]) -> String {
    let line = |n| format!("line {n}{}\n", if edited.contains(&n) { " edited" } else { "" });
    (1..=40).map(line).collect()
}

/// Pull request 1, whose hunks in `a.txt` cover lines 2 to 8 and 27 to 33.
fn pull_request() -> (Repo, GitHub) {
    let repo = Repo::with(&[("a.txt", &numbered(&[]))]);
    repo.branch("change").commit("Edit", &[("a.txt", &numbered(&[5, 30]))]);
    let github = GitHub::start(&repo);
    github.open_pull("change");
    (repo, github)
}

struct Response {
    status: u16,
    headers: HeaderMap,
    text: String,
    json: Value,
}

fn client() -> reqwest::ClientBuilder {
    reqwest::Client::builder().no_proxy().user_agent("testkit")
}

fn send(request: reqwest::RequestBuilder) -> reqwest::Result<Response> {
    block_on(async {
        let response = request.send().await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().await?;
        let json = serde_json::from_str(&text).unwrap_or_default();
        Ok(Response { status, headers, text, json })
    })
}

/// A REST client for the repository.
struct Api {
    client: reqwest::Client,
    root: String,
    token: String,
}

impl Api {
    fn new(github: &GitHub) -> Self {
        Self::with_token(github, GitHub::TOKEN)
    }

    fn with_token(github: &GitHub, token: &str) -> Self {
        Self {
            client: client().build().unwrap(),
            root: format!("{}/repos/{}", github.api_url(), GitHub::REPOSITORY),
            token: token.to_owned(),
        }
    }

    fn request(&self, method: &str, path: &str) -> reqwest::RequestBuilder {
        let url = format!("{}{path}", self.root);
        self.client.request(method.parse().unwrap(), url).bearer_auth(&self.token)
    }

    fn get(&self, path: &str) -> Response {
        send(self.request("GET", path)).unwrap()
    }

    fn write(&self, method: &str, path: &str, body: Value) -> Response {
        send(self.request(method, path).json(&body)).unwrap()
    }

    fn post(&self, path: &str, body: Value) -> Response {
        self.write("POST", path, body)
    }
}

impl Response {
    #[track_caller]
    fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.json
    }

    #[track_caller]
    fn is_refusal(&self, status: u16, reason: &str) {
        assert!(self.status == status && self.text.contains(reason), "{} {}", self.status, self.text);
    }
}

/// One of the kit's server binaries, and the line that it printed when it was ready.
struct Daemon {
    child: Child,
    ready: String,
}

impl Daemon {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { child, ready: lines.next().unwrap().unwrap() }
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let terminate = format!("kill {}", self.child.id());
        Command::new("sh").args(["-c", &terminate]).status().unwrap();
        self.child.wait().unwrap();
    }
}

/// Posts to a Chat Completions endpoint as the engineer, and returns the answer's message.
fn chat(base_url: &str, body: &Value) -> Value {
    let request = client().build().unwrap().post(format!("{base_url}/chat/completions"));
    let request = request.header("x-curiam-task", "findings").header("x-curiam-seat", "engineer");
    send(request.json(body)).unwrap().is(200)["choices"][0]["message"].take()
}
