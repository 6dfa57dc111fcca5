//! Sends requests: retries what is safe to retry, obeys rate limits, and follows pages.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Duration;

use backon::Retryable;
use http::Method;
use octocrab::{FromResponse, Octocrab, Page};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use url::Url;

use super::{Access, Cause, Error, RepoName, Result};
use crate::net::{self, Network};
use crate::repo::Remote;
use crate::report::PullRequestRef;

/// GitHub ends any request that takes it more than ten seconds.
pub(super) const PATIENCE: Duration = Duration::from_secs(20);
/// All that one run waits for rate limits.
const RATE_LIMIT_ALLOWANCE: Duration = Duration::from_secs(180);
/// GitHub asks for a second between writes when there are many.
const UNPACED_WRITES: u32 = 20;
pub(super) const MAX_PAGES: usize = 100;

pub struct GitHub {
    rest: Octocrab,
    /// Octocrab appends `/graphql` to its base, and on Enterprise that is not the REST base.
    graphql: Octocrab,
    pub(super) access: Access,
    pub(super) network: Network,
    pub repo: RepoName,
    pub(super) viewer: OnceCell<String>,
    allowance: Mutex<Duration>,
    writes: AtomicU32,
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

    pub fn to(self, doing: &'static str, needs: &'static str) -> Self {
        Self { doing, needs, ..self }
    }

    fn failed(&self, cause: impl Into<Cause>) -> Error {
        Error { doing: self.doing, needs: self.needs, cause: cause.into() }
    }
}

impl GitHub {
    pub fn connect(access: Access, network: Network, repo: RepoName) -> anyhow::Result<Self> {
        let http = network.client(&access.api_url, PATIENCE)?.build()?;
        let client = |base: &str| {
            let builder = Octocrab::builder().base_uri(base.trim_end_matches('/'))?;
            match &access.token {
                Some(token) => builder.personal_token(token.clone()).build_with_reqwest(http.clone()),
                None => builder.build_with_reqwest(http.clone()),
            }
        };
        Ok(Self {
            rest: client(access.api_url.as_str())?,
            graphql: client(access.graphql_url.as_str().trim_end_matches("/graphql"))?,
            access,
            network,
            repo,
            viewer: OnceCell::new(),
            allowance: Mutex::new(RATE_LIMIT_ALLOWANCE),
            writes: AtomicU32::new(0),
        })
    }

    /// The repository's page.
    pub fn web_url(&self) -> String {
        format!("{}/{}", self.access.server_url.as_str().trim_end_matches('/'), self.repo)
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

    /// Deletes what `call` would read. What is gone already is no error.
    pub(super) async fn delete(&self, call: Call) -> Result<()> {
        let route = self.route(&call);
        let attempt = || async {
            self.pace_write().await;
            let response = async { octocrab::map_github_error(self.rest._delete(&route, None::<&()>).await?).await };
            response.await.map(drop).map_err(|error| call.failed(error))
        };
        self.with_retries(attempt).await.or_else(|error| if error.is_status(404) { Ok(()) } else { Err(error) })
    }

    /// The pull request as reports and stored state name it.
    pub fn reference_to(&self, number: u64) -> PullRequestRef {
        PullRequestRef { repo: self.repo.to_string(), number }
    }

    /// For a write that must happen once. After an unclear failure, `arrived` looks for its result.
    pub(super) async fn send_once<T: DeserializeOwned, F>(&self, call: Call, arrived: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<Option<T>>>,
    {
        let route = self.route(&call);
        let in_doubt = AtomicBool::new(false);
        let attempt = || async {
            if in_doubt.load(Ordering::Relaxed)
                && let Some(result) = arrived().await?
            {
                return Ok(result);
            }
            let result = self.attempt(&call, &route).await;
            in_doubt.fetch_or(matches!(result, Err(Error { cause: Cause::Unclear(_), .. })), Ordering::Relaxed);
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
        let attempt = || async {
            self.graphql.graphql(&payload).await.map_err(|error| Error { doing, needs, cause: error.into() })
        };
        self.with_retries(attempt).await
    }

    fn route(&self, call: &Call) -> String {
        format!("/repos/{}{}", self.repo, call.path)
    }

    async fn pace_write(&self) {
        if self.writes.fetch_add(1, Ordering::Relaxed) >= UNPACED_WRITES {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    async fn attempt<T: FromResponse>(&self, call: &Call, route: &str) -> Result<T> {
        if call.method != Method::GET {
            self.pace_write().await;
        }
        tracing::debug!("GitHub: {} {route}", call.method);
        let exchange = async {
            let request = http::Request::builder().method(&call.method).uri(route);
            let response = self.rest.execute(self.rest.build_request(request, call.body.as_ref())?).await?;
            T::from_response(octocrab::map_github_error(response).await?).await
        };
        exchange.await.map_err(|error| call.failed(error))
    }

    pub(super) async fn with_retries<T, F: Future<Output = Result<T>>>(&self, attempt: impl FnMut() -> F) -> Result<T> {
        let wait_for = |error: &Error, scheduled: Option<Duration>| match error.cause {
            Cause::Refused { .. } | Cause::Untrusted(_) => None,
            Cause::Unclear(_) => scheduled,
            Cause::RateLimited { wait } => {
                let mut allowance = self.allowance.lock().expect("no panic under this lock");
                *allowance = scheduled.and(allowance.checked_sub(wait))?;
                Some(wait)
            }
        };
        let log = |error: &Error, wait: Duration| tracing::debug!("trying to {} again in {wait:.1?}", error.doing);
        attempt.retry(net::backoff()).adjust(wait_for).notify(log).await
    }
}
