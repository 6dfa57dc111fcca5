//! What a script answers, the same for every provider.

use std::time::Duration;

use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub(super) text: String,
    pub(super) calls: Vec<(String, Value)>,
    pub(super) stop: Stop,
    pub(super) failure: Option<Failure>,
    pub(super) delivery: Delivery,
    pub(super) headers: Vec<(String, String)>,
    pub(super) usage: Option<Usage>,
    pub(super) delay: Duration,
    pub(super) verbatim: Option<(u16, Value)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stop {
    #[default]
    Finished,
    Refused,
    OutOfTokens,
    /// In the provider's own word.
    Other(&'static str),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Delivery {
    #[default]
    Whole,
    Never,
    EndsEarly,
    StallsMidway,
    ConnectionCut,
}

/// Without it, usage is estimated at four bytes a token.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Includes the cached tokens.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

/// An HTTP error, which gets each provider's own status and body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    WrongKey,
    UnknownModel,
    PromptTooLong,
    RateLimited,
    /// Looks like a rate limit, but a retry cannot help.
    OutOfQuota,
    Overloaded,
    /// Any status and message.
    Status(u16, String),
}

impl Reply {
    /// Calls one tool.
    pub fn call(tool: &str, arguments: Value) -> Self {
        Self::default().and_call(tool, arguments)
    }

    /// Calls another tool in the same turn.
    pub fn and_call(mut self, tool: &str, arguments: Value) -> Self {
        self.calls.push((tool.to_owned(), arguments));
        self
    }

    /// Calls a tool with text that is not valid JSON. The formats that can only carry parsed
    /// arguments get it as a JSON string.
    pub fn malformed(tool: &str, arguments: &str) -> Self {
        Self::call(tool, arguments.into())
    }

    pub fn prose(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    pub fn refusal() -> Self {
        Self { stop: Stop::Refused, ..Self::prose("I cannot help with that.") }
    }

    pub fn failure(failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::default() }
    }

    pub fn status(status: u16, message: &str) -> Self {
        Self::failure(Failure::Status(status, message.to_owned()))
    }

    /// Answers with exactly this JSON. With status 200, a stream gets it as its only event.
    pub fn verbatim(status: u16, body: Value) -> Self {
        Self { verbatim: Some((status, body)), ..Self::default() }
    }

    /// Never answers.
    pub fn stall() -> Self {
        Self { delivery: Delivery::Never, ..Self::default() }
    }

    /// Drops the connection without an answer.
    pub fn cut_connection() -> Self {
        Self { delivery: Delivery::ConnectionCut, ..Self::default() }
    }

    /// Sends the content, but gives the token limit as the stop reason.
    pub fn truncated(mut self) -> Self {
        self.stop = Stop::OutOfTokens;
        self
    }

    /// Sends the content, but gives this stop reason.
    pub fn stopping_with(mut self, reason: &'static str) -> Self {
        self.stop = Stop::Other(reason);
        self
    }

    /// Writes this before the calls.
    pub fn saying(mut self, text: &str) -> Self {
        self.text = text.to_owned();
        self
    }

    /// Sends the content, then ends the stream cleanly without a stop reason. An unstreamed body
    /// loses its second half.
    pub fn cut_stream(mut self) -> Self {
        self.delivery = Delivery::EndsEarly;
        self
    }

    /// Like [`Self::cut_stream`], but the connection stays open.
    pub fn stalling_midway(mut self) -> Self {
        self.delivery = Delivery::StallsMidway;
        self
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn usage(mut self, usage: Usage) -> Self {
        self.usage = Some(usage);
        self
    }

    /// Waits this long before the first byte.
    pub fn after(mut self, delay: Duration) -> Self {
        self.delay = delay;
        self
    }
}
