//! A world to test curiam in: real git repositories, a fake GitHub that remembers what it was told
//! and rejects what the real one rejects, a scripted model, and a runner for the binary.
//!
//! Everything is synchronous, listens on loopback, and stops when it is dropped.
//!
//! ```no_run
//! use curiam_testkit::{Curiam, Finding, GitHub, Model, Panel, Repo};
//!
//! # let binary = "curiam";
//! // let binary = env!("CARGO_BIN_EXE_curiam");
//! let repo = Repo::with(&[("app.py", "def mean(xs):\n    return sum(xs) / len(xs)\n")]);
//! repo.branch("faster");
//! repo.commit("Speed up", &[("app.py", "def mean(xs):\n    return sum(xs) // len(xs)\n")]);
//! let github = GitHub::start(&repo);
//! let pr = github.open_pull("faster");
//!
//! let rounds_down = Finding::new("app.py", 2, "return sum(xs) // len(xs)", "The mean rounds down");
//! let model = Model::panel(Panel::default().raises("engineer", rounds_down.priority("P0")));
//!
//! let event = github.pull_request_event(pr, "opened");
//! let run = Curiam::action(binary, &github, &event).model(&model).run().exits(1);
//!
//! assert_eq!(run.output("verdict"), "block");
//! assert_eq!(github.reviews(pr)[0].state, "CHANGES_REQUESTED");
//! assert_eq!(github.review_comments(pr)[0].line, Some(2));
//! assert_eq!(github.status(&github.head(pr), "curiam/verdict").unwrap().state, "failure");
//!
//! // The same change from the command line.
//! let args = ["review", "--base", "main", "--format", "json"];
//! let run = Curiam::cli(binary, &args).in_repo(&repo).model(&model).run().exits(1);
//! assert_eq!(run.report()["counts"]["P0"], 1);
//! ```
//!
//! Things go wrong on request. A script is any closure, and may block or change the world:
//!
//! ```no_run
//! # use curiam_testkit::*;
//! # let repo = Repo::empty();
//! # let github = GitHub::start(&repo);
//! github.fail(When::request("POST", "/reviews"), Fault::LandsThen(502));
//! let read_only = github.issue_token(Token::workflow().read_only());
//!
//! let (hub, panel) = (github.clone(), Panel::default());
//! let model = Model::start(move |request| match (request.seat.as_str(), request.turn) {
//!     ("qa", 1) => Reply::call("read_file", json!({ "path": "app.py" })),
//!     ("qa", 2) => {
//!         repo.commit("Push during the review", &[("new.py", "")]);
//!         hub.push(&repo, "faster");
//!         panel.reply(request)
//!     }
//!     ("architect", _) => Reply::failure(Failure::RateLimited).header("retry-after", "1"),
//!     _ => panel.reply(request),
//! });
//! ```
//!
//! | to | see |
//! |---|---|
//! | build history | [`Repo`] |
//! | act on GitHub as a person, and read what was posted | [`GitHub`], [`NewPull`], [`World`] |
//! | change who may do what | [`Token`], [`Role`], [`World`] |
//! | break the network | [`When`], [`Fault`], [`Failure`], [`Proxy`], [`Tls`] |
//! | script the model | [`Model`], [`Request`], [`Reply`], [`Panel`], [`Provider`] |
//! | run the binary | [`Curiam`], [`Outcome`] |

mod git;
mod github;
mod model;
mod outcome;
mod proxy;
mod repo;
mod runner;
mod server;
mod tls;

pub use github::*;
pub use model::*;
pub use outcome::Outcome;
pub use proxy::{Proxied, Proxy};
pub use repo::Repo;
pub use runner::{Container, Curiam, Running};
pub use serde_json::{Value, json};
pub use server::block_on;
pub use tls::Tls;

/// The text of a JSON string, or nothing.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a JSON array, or none.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Two JSON objects as one; the second wins.
fn merged(mut object: Value, more: Value) -> Value {
    if let (Some(object), Value::Object(more)) = (object.as_object_mut(), more) {
        object.extend(more);
    }
    object
}
