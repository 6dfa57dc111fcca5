//! What a failed request means, and what the user can do about it.

use std::fmt;
use std::time::{Duration, SystemTime};

use http::HeaderMap;
use itertools::Itertools;

use crate::{net, text};

pub type Result<T> = std::result::Result<T, Error>;

/// GitHub's documented wait for a secondary limit that names none.
const SECONDARY_LIMIT_WAIT: Duration = Duration::from_secs(60);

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
            Cause::Refused { status, message } => write!(formatter, "GitHub answered {status}: {message}"),
            Cause::RateLimited { wait } => {
                write!(formatter, "GitHub's rate limit was reached. Run again in {} s or more.", wait.as_secs())
            }
            Cause::Untrusted(why) => write!(formatter, "{why}."),
            Cause::Unclear(why) => write!(formatter, "{why}. Run again when GitHub can be reached."),
        }
    }
}

impl From<octocrab::Error> for Cause {
    fn from(error: octocrab::Error) -> Self {
        match error {
            octocrab::Error::GitHub { source, .. } => {
                let details = source
                    .errors
                    .iter()
                    .flatten()
                    .map(|it| it.as_str().or(it["message"].as_str()).map_or_else(|| it.to_string(), str::to_owned));
                let message = std::iter::once(source.message.clone()).chain(details).join(": ");
                Self::from_answer(source.status_code.as_u16(), &source.headers.unwrap_or_default(), &message)
            }
            octocrab::Error::Graphql { source, .. } => {
                let message = source.to_string();
                let status = if message.contains("not accessible") { 403 } else { 422 };
                Self::Refused { status, message: text::one_line(&message) }
            }
            other => match net::describe_failure(&other) {
                why if why.contains("certificate") => Self::Untrusted(why),
                why => Self::Unclear(why),
            },
        }
    }
}

impl Cause {
    pub(super) fn from_answer(status: u16, headers: &HeaderMap, message: &str) -> Self {
        let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<u64>().ok();
        let until_reset = (number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0)))
            .map(|reset| net::time_until(SystemTime::UNIX_EPOCH + Duration::from_secs(reset.min(u32::MAX.into()))));
        let says_limit = status == 429 || message.to_lowercase().contains("rate limit");
        let wait = net::retry_after(headers).or(until_reset).or(says_limit.then_some(SECONDARY_LIMIT_WAIT));
        match (status, wait) {
            (403 | 429, Some(wait)) => Self::RateLimited { wait },
            (500.., _) => Self::Unclear(format!("GitHub answered {status}")),
            _ => Self::Refused {
                status,
                message: text::clip(text::one_line(message).trim_end_matches('.'), 300).into_owned(),
            },
        }
    }
}
