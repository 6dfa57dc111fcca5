//! Sends requests: retries what is safe to retry, and follows redirects and pages.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use backon::Retryable;
use http::header::LOCATION;
use http::{Method, Response};
use octocrab::{FromResponse, OctoBody, Octocrab, Page};
use reqwest::redirect::Policy;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use url::{Position, Url};

use super::pace::Pace;
use super::{Access, Cause, Error, RepoName, Result};
use crate::net::{self, Network};
use crate::repo::Remote;
use crate::report::PullRequestRef;

/// GitHub ends any request that takes it more than ten seconds.
pub(super) const PATIENCE: Duration = Duration::from_secs(20);
/// For an answer that keeps trickling in.
const MAX_TIME_FOR_AN_ANSWER: Duration = Duration::from_secs(120);
const MAX_REDIRECTS: usize = 3;
pub(super) const MAX_PAGES: usize = 100;
const GRAPHQL: &str = "/graphql";

pub struct GitHub {
    rest: Octocrab,
    /// Octocrab appends `/graphql` to its base, and on Enterprise that is not the REST base.
    graphql: Octocrab,
    pub(super) access: Access,
    pub(super) network: Network,
    pub repo: RepoName,
    pub(super) viewer: OnceCell<String>,
    pace: Pace,
    /// The last request failed at every try. The next gets fewer, so that an outage is not waited out again and again.
    is_down: AtomicBool,
}

/// One request. A path is relative to the repository.
pub(super) struct Call {
    method: Method,
    path: String,
    body: Option<Value>,
    doing: &'static str,
    needs: &'static str,
}

impl Call {
    pub fn get(path: String) -> Self {
        Self { method: Method::GET, path, body: None, doing: "", needs: "" }
    }

    pub fn write(method: Method, path: String, body: Value) -> Self {
        Self { method, body: Some(body), ..Self::get(path) }
    }

    pub fn delete(path: String) -> Self {
        Self { method: Method::DELETE, ..Self::get(path) }
    }

    pub fn to(self, doing: &'static str, needs: &'static str) -> Self {
        Self { doing, needs, ..self }
    }

    fn is_write(&self) -> bool {
        match self.body.as_ref().and_then(|body| body["query"].as_str()) {
            Some(query) => query.starts_with("mutation"),
            None => self.method != Method::GET,
        }
    }

    fn failed(&self, cause: impl Into<Cause>) -> Error {
        Error { doing: self.doing, needs: self.needs, cause: cause.into() }
    }
}

impl GitHub {
    pub fn connect(access: Access, network: Network, repo: RepoName) -> anyhow::Result<Self> {
        // Reqwest would follow a write's redirect with a read, or not at all.
        let http = network.client(&access.api_url, PATIENCE)?.redirect(Policy::none());
        let http = http.timeout(MAX_TIME_FOR_AN_ANSWER).build()?;
        let client = |base: &str| {
            let builder = Octocrab::builder().base_uri(base.trim_end_matches('/'))?;
            match &access.token {
                Some(token) => builder.personal_token(token.clone()).build_with_reqwest(http.clone()),
                None => builder.build_with_reqwest(http.clone()),
            }
        };
        Ok(Self {
            rest: client(access.api_url.as_str())?,
            graphql: client(access.graphql_url.as_str().trim_end_matches(GRAPHQL))?,
            access,
            network,
            repo,
            viewer: OnceCell::new(),
            pace: Pace::new(),
            is_down: AtomicBool::new(false),
        })
    }

    /// The repository's page.
    pub fn web_url(&self) -> String {
        format!("{}/{}", self.access.server_url.as_str().trim_end_matches('/'), self.repo)
    }

    pub fn pull_url(&self, number: u64) -> String {
        format!("{}/pull/{number}", self.web_url())
    }

    /// The pull request as reports and stored state name it.
    pub fn reference_to(&self, number: u64) -> PullRequestRef {
        PullRequestRef { repo: self.repo.to_string(), number }
    }

    pub fn git_remote(&self) -> Remote {
        let url = Url::parse(&format!("{}.git", self.web_url())).expect("a URL and a checked name");
        Remote { url, token: self.access.token.clone(), network: self.network.clone() }
    }

    /// For a read, or a write that does no harm when it is made twice.
    pub(super) async fn send<T: DeserializeOwned>(&self, call: Call) -> Result<T> {
        let route = self.route(&call);
        self.with_retries(|| self.attempt(&call, &route)).await
    }

    /// What is gone already is no error.
    pub(super) async fn delete(&self, call: Call) -> Result<()> {
        let route = self.route(&call);
        match self.with_retries(|| self.exchange(&self.rest, &call, &route)).await {
            Err(error) if error.is_status(404) => Ok(()),
            result => result.map(drop),
        }
    }

    /// For a write that must happen once. After an unclear failure, `arrived` looks for its result.
    pub(super) async fn send_once<T: DeserializeOwned, F>(&self, call: Call, arrived: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<Option<T>>>,
    {
        let route = self.route(&call);
        let in_doubt = AtomicBool::new(false);
        let unverified = |look: Error| call.failed(Cause::Unverified(Box::new(look)));
        let attempt = || async {
            if in_doubt.load(Ordering::Relaxed)
                && let Some(result) = arrived().await.map_err(unverified)?
            {
                return Ok(result);
            }
            let result = self.attempt(&call, &route).await;
            in_doubt.fetch_or(is_unclear(&result), Ordering::Relaxed);
            result
        };
        self.with_retries(attempt).await
    }

    /// Every item of a list.
    pub(super) async fn list<T: DeserializeOwned>(&self, call: Call) -> Result<Vec<T>> {
        let separator = if call.path.contains('?') { '&' } else { '?' };
        let mut route = format!("{}{separator}per_page=100", self.route(&call));
        let mut items = Vec::new();
        for _ in 0..MAX_PAGES {
            let page: Page<T> = self.with_retries(|| self.attempt(&call, &route)).await?;
            items.extend(page.items);
            // Only the path is taken from the link, so the token stays with the configured host.
            match page.next.as_ref().and_then(|next| next.path_and_query()) {
                Some(next) => route = next.to_string(),
                None => return Ok(items),
            }
        }
        Err(call
            .failed(Cause::Refused { status: 413, message: format!("the list has over {} items", MAX_PAGES * 100) }))
    }

    /// For a query, or a mutation that does no harm when it is made twice.
    pub(super) async fn graphql<T: DeserializeOwned>(
        &self,
        query: &str,
        variables: Value,
        (doing, needs): (&'static str, &'static str),
    ) -> Result<T> {
        let payload = json!({ "query": query, "variables": variables });
        let call = Call::write(Method::POST, GRAPHQL.into(), payload).to(doing, needs);
        let unreadable = |error: serde_json::Error| call.failed(Cause::Unclear(error.to_string()));
        let attempt = || async {
            let response = self.exchange(&self.graphql, &call, GRAPHQL).await?;
            let answer: Value = serde_json::from_str(response.body()).map_err(unreadable)?;
            match answer["errors"][0] {
                Value::Null => T::deserialize(&answer["data"]).map_err(unreadable),
                _ => Err(call.failed(Cause::from_answer(&self.access, response))),
            }
        };
        self.with_retries(attempt).await
    }

    fn route(&self, call: &Call) -> String {
        format!("/repos/{}{}", self.repo, call.path)
    }

    async fn attempt<T: FromResponse>(&self, call: &Call, route: &str) -> Result<T> {
        let response = self.exchange(&self.rest, call, route).await?;
        T::from_response(response.map(OctoBody::from)).await.map_err(|error| call.failed(error))
    }

    /// One request, sent again as it is to where a renamed repository now lives.
    async fn exchange(&self, api: &Octocrab, call: &Call, route: &str) -> Result<Response<String>> {
        self.pace.turn(call.is_write()).await;
        let mut route = route.to_owned();
        for _ in 0..=MAX_REDIRECTS {
            tracing::debug!("GitHub: {} {route}", call.method);
            let response = transfer(api, call, &route).await.map_err(|error| call.failed(error))?;
            match self.redirection(&response) {
                Some(next) => route = next,
                None if response.status().is_success() => return Ok(response),
                None => return Err(call.failed(Cause::from_answer(&self.access, response))),
            }
        }
        Err(call.failed(Cause::Refused { status: 310, message: "too many redirects".into() }))
    }

    /// The route that a redirect leads to, unless that is on another server.
    fn redirection(&self, response: &Response<String>) -> Option<String> {
        let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection())?;
        let target = self.access.api_url.join(location.to_str().ok()?).ok()?;
        (target.origin() == self.access.api_url.origin()).then(|| target[Position::BeforePath..].to_owned())
    }

    pub(super) async fn with_retries<T, F: Future<Output = Result<T>>>(&self, attempt: impl FnMut() -> F) -> Result<T> {
        let wait_for = |error: &Error, scheduled: Option<Duration>| match error.cause {
            Cause::Refused { .. } | Cause::Untrusted(_) | Cause::Unverified(_) => None,
            Cause::Unclear(_) => scheduled,
            // By our clock, the limit can seem to have ended already.
            Cause::RateLimited { wait } => self.pace.pause(wait.max(scheduled?)),
        };
        let log = |error: &Error, wait: Duration| tracing::debug!("trying to {} again in {wait:.1?}", error.doing);
        let backoff =
            if self.is_down.load(Ordering::Relaxed) { net::backoff().with_max_times(1) } else { net::backoff() };
        let result = attempt.retry(backoff).adjust(wait_for).notify(log).await;
        self.is_down.store(is_unclear(&result), Ordering::Relaxed);
        result
    }
}

fn is_unclear<T>(result: &Result<T>) -> bool {
    matches!(result, Err(Error { cause: Cause::Unclear(_) | Cause::Unverified(_), .. }))
}

async fn transfer(api: &Octocrab, call: &Call, route: &str) -> octocrab::Result<Response<String>> {
    let request = http::Request::builder().method(&call.method).uri(route);
    let (head, body) = api.execute(api.build_request(request, call.body.as_ref())?).await?.into_parts();
    Ok(Response::from_parts(head, api.body_to_string(Response::new(body)).await?))
}
