//! Sorts the providers' failures by what can be done about them. genai's own error text can hold the
//! whole request, so it is never shown.

use std::time::Duration;

use http::HeaderMap;
use serde_json::{Value, json};

use super::Model;
use crate::redact::Redactor;
use crate::{net, text};

const TOO_LONG: [&str; 9] = [
    "prompt is too long",
    "context_length_exceeded",
    "maximum context length",
    "exceeds the maximum number of tokens",
    "input token count",
    "input is too long",
    "exceed_context_size",
    "exceeds the context",
    "exceed context limit",
];
const OUT_OF_FUNDS: [&str; 6] = [
    "api usage limits",
    "insufficient_quota",
    "credit_balance_exhausted",
    "credit balance is too low",
    "enforced_spend_limit_reached",
    "perday",
];
const AGAINST_POLICY: [&str; 4] = ["content_filter", "invalid_prompt", "bio_policy", "policy_violation"];

#[derive(Debug, Clone, thiserror::Error)]
pub enum ModelError {
    /// Nothing was billed, and another attempt may work.
    #[error("{message}")]
    Unavailable { message: String, retry_after: Option<Duration> },
    /// The answer began, so it may have been billed. Another attempt may work.
    #[error("{0}")]
    Interrupted(String),
    #[error("the model did not answer within {} s. Raise `timeout` if it is that slow.", .0.as_secs_f64())]
    TimedOut(Duration),
    #[error("the prompt is too long for the model. State its window as `context` under `[models]`.")]
    TooLong,
    #[error("the answer could not be read: {0}")]
    Malformed(String),
    /// No other attempt will work until the user changes something.
    #[error("{0}")]
    Rejected(String),
}

impl ModelError {
    pub(super) fn broke_off() -> Self {
        Self::Interrupted("the answer broke off. Run again later.".into())
    }
}

impl Model {
    pub(super) fn explain(&self, error: genai::Error) -> ModelError {
        use genai::{Error, webc};
        match error {
            Error::HttpError { status, headers, body, .. }
            | Error::WebModelCall { webc_error: webc::Error::ResponseFailedStatus { status, headers, body }, .. } => {
                self.explain_status(status.as_u16(), &headers, &body)
            }
            Error::WebModelCall { webc_error: webc::Error::Reqwest(error), .. } => self.explain_transport(&error),
            Error::WebModelCall { webc_error: webc::Error::ResponseFailedInvalidJson { .. }, .. } => {
                ModelError::broke_off()
            }
            Error::WebModelCall { .. } => self.not_this_api(),
            Error::WebStream { error, cause, .. } => match error.downcast::<Error>() {
                Ok(inner) => self.explain(*inner),
                Err(other) => {
                    other.downcast_ref().map_or(ModelError::Interrupted(cause), |error| self.explain_transport(error))
                }
            },
            // The request was answered, but not in the format that it asked for.
            _ => ModelError::Interrupted(format!("the answer of {} could not be read. Check `base-url`.", self.host())),
        }
    }

    pub(super) fn malformed(&self, cause: &str) -> ModelError {
        ModelError::Malformed(shorten(&self.redact(cause)))
    }

    pub(super) fn not_this_api(&self) -> ModelError {
        ModelError::Rejected(format!("{} did not answer as {} does. Check `base-url`.", self.host(), self.id.provider))
    }

    /// The failure in an answer or a streamed event that came with status 200.
    pub(super) fn failure_within(&self, raw: &Value) -> Option<ModelError> {
        let error = within(raw)?;
        let is_a = |kind: &str| {
            [&error["code"], &error["type"]].iter().any(|it| it.as_str().is_some_and(|it| it.starts_with(kind)))
        };
        let status = match error["code"].as_u64() {
            Some(status @ 400..600) => status as u16,
            _ if is_a("rate_limit") => 429,
            _ if is_a("invalid_request") => 400,
            _ => 500,
        };
        Some(match self.explain_status(status, &HeaderMap::new(), &json!({ "error": error }).to_string()) {
            ModelError::Unavailable { message, .. } if status != 429 => ModelError::Interrupted(message),
            other => other,
        })
    }

    pub(super) fn explain_transport(&self, error: &reqwest::Error) -> ModelError {
        let cause = net::describe_failure(error);
        if error.is_connect() {
            let message = format!("cannot reach {}: {cause}. Check `base-url` and any proxy.", self.host());
            if cause.contains("certificate") {
                ModelError::Rejected(message)
            } else {
                ModelError::Unavailable { message, retry_after: None }
            }
        } else if error.is_timeout() {
            ModelError::TimedOut(self.timeout)
        } else {
            ModelError::Interrupted(format!("the connection to {} broke: {cause}", self.host()))
        }
    }

    pub(super) fn explain_status(&self, status: u16, headers: &HeaderMap, body: &str) -> ModelError {
        let body = &self.redact(body);
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let lower = body.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let answer = format!("{} answered {status}{}", self.host(), detail(&json));
        let rejected = |remedy: &str| ModelError::Rejected(format!("{answer}. {remedy}"));
        let unavailable = |remedy: &str| match headers.get("x-should-retry") {
            Some(advice) if advice == "false" => rejected(remedy),
            _ => ModelError::Unavailable {
                message: format!("{answer}. {remedy}"),
                retry_after: net::retry_after(headers).or_else(|| retry_delay(&json)),
            },
        };
        let key_source = self.id.provider.key_variables().first().unwrap_or(&"CURIAM_API_KEY");
        match status {
            _ if status == 402 || says(&OUT_OF_FUNDS) => {
                rejected("The account is out of credit or quota; add some, or choose another `model`.")
            }
            // One request is above the account's tokens a minute, so waiting cannot help.
            429 if says(&["request too large"]) => ModelError::TooLong,
            429 => unavailable("Lower `max_concurrency`, or run again later."),
            _ if says(&AGAINST_POLICY) => rejected("Its content filter refused the request; choose another `model`."),
            _ if status == 413 || says(&TOO_LONG) => ModelError::TooLong,
            _ if matches!(status, 401 | 403) || says(&["api_key_invalid", "api key not valid"]) => {
                rejected(&format!("The key was not accepted; check {key_source} or `api-key`."))
            }
            _ if status == 404 || says(&["model_not_found", "model identifier is invalid"]) => {
                rejected(&format!("It knows no model `{}`; check `model` and `base-url`.", self.id.name))
            }
            300..400 => rejected(
                "Redirects are not followed, to keep the key at one host; set `base-url` to the final address.",
            ),
            // 424 is Bedrock's word for a fault in the model's own server.
            408 | 409 | 424 | 500.. => unavailable("Run again later."),
            _ => rejected("Check that `model` can call tools."),
        }
    }

    /// A provider may echo the key, and once its words are shortened half a key would go unrecognised.
    fn redact(&self, words: &str) -> String {
        Redactor::new(self.key.clone()).redact(words).to_string()
    }

    fn host(&self) -> &str {
        self.base_url.host_str().unwrap_or_default()
    }
}

/// The error that an answer or a streamed event holds, if any.
pub(super) fn within(raw: &Value) -> Option<&Value> {
    let nested = ["/error", "/response/error", "/choices/0/error"].iter().filter_map(|at| raw.pointer(at));
    let says_something = |error: &&Value| error.is_object() || error.as_str().is_some_and(|text| !text.is_empty());
    nested.chain((raw["type"] == "error").then_some(raw)).find(says_something)
}

/// The provider's own words, in whichever of the usual places it puts them.
fn detail(body: &Value) -> String {
    let places = ["/error/message", "/0/error/message", "/message", "/Message", "/error"];
    let message = places.iter().find_map(|at| body.pointer(at)?.as_str());
    message.map_or(String::new(), |message| format!(" ({})", shorten(message)))
}

fn shorten(words: &str) -> String {
    text::clip(text::one_line(words).trim_end_matches('.'), 200).into()
}

/// Gemini names the wait in the body, as "41s", and sends no `Retry-After`.
fn retry_delay(body: &Value) -> Option<Duration> {
    let delay = body["error"]["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}
