//! Sorts the providers' failures by what can be done about them. genai's own error text can hold the
//! whole request, so it is never shown.

use std::time::Duration;

use http::HeaderMap;
use serde_json::Value;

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
const OUT_OF_FUNDS: [&str; 5] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "credit balance is too low",
    "enforced_spend_limit_reached",
    "perday",
];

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
            Error::WebModelCall { .. } => {
                ModelError::Rejected(format!("{} did not answer in JSON. Check `base-url`.", self.host()))
            }
            Error::WebStream { error, cause, .. } => match error.downcast::<Error>() {
                Ok(inner) => self.explain(*inner),
                Err(other) => {
                    other.downcast_ref().map_or(ModelError::Interrupted(cause), |error| self.explain_transport(error))
                }
            },
            // An error event inside a stream that began with 200.
            Error::ChatResponse { body, .. } => match self.explain_status(500, &HeaderMap::new(), &body.to_string()) {
                ModelError::Unavailable { message, .. } => ModelError::Interrupted(message),
                other => other,
            },
            Error::ChatResponseGeneration { cause, .. } => {
                ModelError::Malformed(text::clip(&text::one_line(&cause), 200).into())
            }
            other => ModelError::Malformed(text::clip(&text::one_line(&other.to_string()), 200).into()),
        }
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
        // A provider may echo the key, and once its words are shortened half a key would go unrecognised.
        let body = &Redactor::new(self.key.clone()).redact(body);
        let lower = body.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let answer = format!("{} answered {status}{}", self.host(), detail(body));
        let rejected = |remedy: &str| ModelError::Rejected(format!("{answer}. {remedy}"));
        let key_source = self.id.provider.key_variables().first().unwrap_or(&"CURIAM_API_KEY");
        match status {
            _ if status == 402 || says(&OUT_OF_FUNDS) => {
                rejected("The account is out of credit or quota; add some, or choose another `model`.")
            }
            429 => ModelError::Unavailable {
                message: format!("{answer}. Lower `max_concurrency`, or run again later."),
                retry_after: net::retry_after(headers),
            },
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
            408 | 409 | 500.. => ModelError::Unavailable {
                message: format!("{answer}. Run again later."),
                retry_after: net::retry_after(headers),
            },
            _ => rejected("Check that `model` can call tools."),
        }
    }

    fn host(&self) -> &str {
        self.base_url.host_str().unwrap_or_default()
    }
}

/// The provider's own words, in whichever of the usual places it puts them.
fn detail(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let message =
        ["/error/message", "/0/error/message", "/message", "/error"].iter().find_map(|at| json.pointer(at)?.as_str());
    message.map_or(String::new(), |message| {
        format!(" ({})", text::clip(text::one_line(message).trim_end_matches('.'), 200))
    })
}
