//! Making chosen requests go wrong.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::{Exchange, Origin};

/// Chooses requests. Unless told otherwise, only the first match is hit.
#[derive(Clone)]
pub struct When {
    matches: Arc<dyn Fn(&Exchange) -> bool + Send + Sync>,
    /// Which matches are hit, counted from 1.
    hits: Range<usize>,
}

impl When {
    /// Requests with this method whose path holds the text. Git requests count too.
    pub fn request(method: &str, path: &str) -> Self {
        let (method, path) = (method.to_owned(), path.to_owned());
        Self::matching(move |request| request.is(&method, &path))
    }

    /// REST and GraphQL requests.
    pub fn any_api_request() -> Self {
        Self::matching(|request| request.origin == Origin::Api)
    }

    pub fn any_write() -> Self {
        Self::matching(Exchange::is_write)
    }

    pub fn matching(test: impl Fn(&Exchange) -> bool + Send + Sync + 'static) -> Self {
        Self { matches: Arc::new(test), hits: 1..2 }
    }

    /// Starts at the nth match, counted from 1.
    pub fn nth(mut self, n: usize) -> Self {
        self.hits = n..n.saturating_add(self.hits.len());
        self
    }

    pub fn times(mut self, count: usize) -> Self {
        self.hits.end = self.hits.start.saturating_add(count);
        self
    }

    pub fn always(self) -> Self {
        self.times(usize::MAX)
    }
}

#[derive(Clone)]
pub enum Fault {
    /// The request has no effect, and gets this error.
    Error {
        status: u16,
        message: String,
        headers: Vec<(String, String)>,
    },
    /// The request has no effect, and gets a 422 with this text in `errors`.
    Unprocessable(String),
    /// The request has no effect, and gets a 200 with this message in `errors`, as from GraphQL.
    InBand {
        message: String,
        headers: Vec<(String, String)>,
    },
    /// The request takes effect, but the answer is this status.
    LandsThen(u16),
    /// The request takes effect, but the connection is dropped.
    LandsThenCut,
    /// The request has no effect, and the connection is dropped.
    Cut,
    /// The request takes effect, and the connection is dropped after half of the answer.
    CutMidway,
    /// The request takes effect, and the second half of the answer never comes.
    StallsMidway,
    /// The request is never answered.
    Stall,
    Delay(Duration),
    /// Runs first, and may use the [`super::GitHub`] handle. Then the request is served as usual.
    Before(Arc<dyn Fn() + Send + Sync>),
}

impl Fault {
    pub fn status(status: u16) -> Self {
        let code = axum::http::StatusCode::from_u16(status).expect("an HTTP status");
        Self::error(status, code.canonical_reason().unwrap_or("Error"), &[])
    }

    pub fn error(status: u16, message: &str, headers: &[(&str, &str)]) -> Self {
        let headers = headers.iter().map(|&(name, value)| (name.into(), value.into()));
        Self::Error { status, message: message.to_owned(), headers: headers.collect() }
    }

    pub fn secondary_rate_limit(retry_after_seconds: u64) -> Self {
        let headers = [("retry-after", &*retry_after_seconds.to_string())];
        Self::error(403, "You have exceeded a secondary rate limit.", &headers)
    }

    pub fn primary_rate_limit(reset_in_seconds: i64) -> Self {
        let reset = (chrono::Utc::now().timestamp() + reset_in_seconds).to_string();
        let headers = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", &reset)];
        Self::error(403, "API rate limit exceeded for installation.", &headers)
    }

    /// The same error as GraphQL reports it.
    pub fn in_band(self) -> Self {
        match self {
            Self::Error { message, headers, .. } => Self::InBand { message, headers },
            other => other,
        }
    }

    pub fn before(hook: impl Fn() + Send + Sync + 'static) -> Self {
        Self::Before(Arc::new(hook))
    }
}

#[derive(Default)]
pub(super) struct Faults(Vec<Rule>);

struct Rule {
    when: When,
    fault: Fault,
    seen: usize,
}

impl Faults {
    pub fn add(&mut self, when: When, fault: Fault) {
        self.0.push(Rule { when, fault, seen: 0 });
    }

    /// Counts the request against every rule, and returns the first fault that is due.
    pub fn due(&mut self, request: &Exchange) -> Option<Fault> {
        let mut due = None;
        for rule in self.0.iter_mut().filter(|it| (it.when.matches)(request)) {
            rule.seen += 1;
            if due.is_none() && rule.when.hits.contains(&rule.seen) {
                due = Some(rule.fault.clone());
            }
        }
        due
    }
}
