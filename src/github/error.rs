//! What a failed request means, and what the user can do about it.

use std::fmt;
use std::time::{Duration, SystemTime};

use http::{HeaderMap, Response};
use itertools::Itertools;
use secrecy::ExposeSecret;
use serde_json::Value;

use super::Access;
use crate::{net, text};

pub type Result<T> = std::result::Result<T, Error>;

/// GitHub's documented wait for a secondary limit that names none.
const SECONDARY_LIMIT_WAIT: Duration = Duration::from_secs(60);
const MAX_MESSAGE_BYTES: usize = 300;

#[derive(Debug, Clone, thiserror::Error)]
pub struct Error {
    /// Completes "cannot …".
    pub doing: &'static str,
    /// The workflow permission that the request needs.
    pub needs: &'static str,
    pub cause: Cause,
}

#[derive(Debug, Clone)]
pub enum Cause {
    /// GitHub did nothing, and would do nothing the next time.
    Refused {
        status: u16,
        message: String,
    },
    RateLimited {
        wait: Duration,
    },
    /// The server's certificate was refused, so nothing was sent.
    Untrusted(String),
    /// A write may or may not have taken place.
    Unclear(String),
    /// The same, and looking for its result failed in this way.
    Unverified(Box<Error>),
}

impl Error {
    pub fn is_status(&self, expected: u16) -> bool {
        matches!(self.cause, Cause::Refused { status, .. } if status == expected)
    }

    pub fn mentions(&self, words: &str) -> bool {
        matches!(&self.cause, Cause::Refused { message, .. } if message.to_lowercase().contains(words))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { doing, needs, cause } = self;
        write!(formatter, "cannot {doing}: ")?;
        match cause {
            Cause::Refused { status: 401, .. } => {
                write!(
                    formatter,
                    "GitHub did not accept the token. Check `github-token`, or GITHUB_TOKEN on the command line."
                )
            }
            Cause::Refused { status: 403, message } => write!(formatter, "{message}. The token needs `{needs}`."),
            Cause::Refused { status: 404, .. } => write!(
                formatter,
                "GitHub found no such thing. Check the repository and the number, and that GITHUB_TOKEN is set and has `{needs}`."
            ),
            Cause::Refused { status: 301..=308, .. } => {
                write!(formatter, "the server points to another address. Set GITHUB_API_URL to where GitHub is.")
            }
            Cause::Refused { status, message } => write!(formatter, "GitHub answered {status}: {message}"),
            Cause::RateLimited { wait } => {
                write!(formatter, "GitHub's rate limit was reached. Run again in {} s or more.", wait.as_secs())
            }
            Cause::Unverified(look) => write!(formatter, "it may have arrived, but curiam {look}"),
            Cause::Untrusted(why) => write!(formatter, "{why}."),
            Cause::Unclear(why) => write!(formatter, "{why}. Run again when GitHub can be reached."),
        }
    }
}

impl From<octocrab::Error> for Cause {
    fn from(error: octocrab::Error) -> Self {
        match net::describe_failure(&error) {
            why if why.contains("certificate") => Self::Untrusted(why),
            why => Self::Unclear(why),
        }
    }
}

impl Cause {
    /// For an answer with an error's status, or for GraphQL's, which has its errors and its limits in a 200.
    pub(super) fn from_answer(access: &Access, answer: Response<String>) -> Self {
        let mut message = message_in(&answer);
        // A proxy may quote the token, and no later redaction would know one that was cut short.
        if let Some(token) = &access.token {
            message = message.replace(token.expose_secret(), "***");
        }
        let mentions = |words: &str| message.to_lowercase().contains(words);
        let status = match answer.status().as_u16() {
            200 if mentions("rate limit") || mentions("too quickly") => 429,
            200 if mentions("not accessible") => 403,
            200 if mentions("something went wrong") => 500,
            200 => 422,
            status => status,
        };
        let says_limit = status == 429 || mentions("rate limit");
        match (status, wait_in(answer.headers()).or(says_limit.then_some(SECONDARY_LIMIT_WAIT))) {
            (403 | 429, Some(wait)) => Self::RateLimited { wait },
            (408 | 500.., _) => Self::Unclear(format!("GitHub answered {status}")),
            _ => {
                let message = text::one_line(&message);
                Self::Refused { status, message: text::clip(message.trim_end_matches('.'), MAX_MESSAGE_BYTES).into() }
            }
        }
    }
}

fn message_in(answer: &Response<String>) -> String {
    let body: Value = serde_json::from_str(answer.body()).unwrap_or_default();
    let words = |error: &Value| error.as_str().or(error["message"].as_str()).map_or(error.to_string(), str::to_owned);
    let details = body["errors"].as_array().into_iter().flatten().map(words);
    match body["message"].as_str().map(str::to_owned).into_iter().chain(details).unique().join(": ") {
        message if !message.is_empty() => message,
        _ => format!("{} {}", answer.status().canonical_reason().unwrap_or_default(), answer.body()),
    }
}

fn wait_in(headers: &HeaderMap) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<u32>().ok();
    let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
    let until_reset = reset.map(|reset| net::time_until(SystemTime::UNIX_EPOCH + Duration::from_secs(reset.into())));
    net::retry_after(headers).or(until_reset)
}
