//! Streams a job's log. Octocrab would hold it in memory whole, and take an error page for it.

use backon::Retryable;
use http::StatusCode;
use http::header::LOCATION;
use reqwest::redirect::Policy;
use reqwest::{Client, Response};
use secrecy::ExposeSecret;

use super::actions::READ;
use super::client::PATIENCE;
use super::{Cause, Error, GitHub, Result};
use crate::change::Sha;
use crate::logs::{Extractor, MAX_LOG_BYTES};
use crate::net;
use crate::text::regex;

/// The checkout step comes early in a job.
const START_BYTES: usize = 256 << 10;

pub struct JobLog {
    /// It has been fed the whole log.
    pub extractor: Extractor,
    /// The merge of a pull request with its base, if that is what the job checked out.
    pub tested_merge: Option<Sha>,
}

pub struct JobLogs<'a> {
    github: &'a GitHub,
    http: Client,
}

impl GitHub {
    pub fn job_logs(&self) -> anyhow::Result<JobLogs<'_>> {
        // A renamed repository's new address is followed. The link to storage is not: it gets no token.
        let renames = Policy::custom(|hop| match hop.status() {
            StatusCode::MOVED_PERMANENTLY if hop.previous().len() < 3 => hop.follow(),
            _ => hop.stop(),
        });
        let http = self.network.client(&self.access.api_url, PATIENCE)?.redirect(renames).build()?;
        Ok(JobLogs { github: self, http })
    }
}

impl JobLogs<'_> {
    /// The status 410 means that the log has expired, and 404 that there is none.
    pub async fn read(&self, job: u64) -> Result<JobLog> {
        let attempt = || async {
            self.download(job).await.map_err(|cause| Error { doing: "download the log", needs: READ, cause })
        };
        // A log reaches storage a moment after its job has ended.
        let patiently = || self.github.with_retries(attempt);
        patiently.retry(net::backoff().with_max_times(2)).when(|error| error.is_status(404)).await
    }

    async fn download(&self, job: u64) -> std::result::Result<JobLog, Cause> {
        let mut response = self.open(job).await?;
        let mut extractor = Extractor::new();
        let (mut size, mut start) = (0, Vec::new());
        while extractor.refusal().is_none()
            && let Some(chunk) = response.chunk().await.map_err(unclear)?
        {
            size += chunk.len() as u64;
            if size > MAX_LOG_BYTES {
                let message = format!("the log is larger than the limit of {} GiB", MAX_LOG_BYTES >> 30);
                return Err(Cause::Refused { status: 413, message });
            }
            start.extend(&chunk[..chunk.len().min(START_BYTES - start.len())]);
            extractor.feed(&chunk);
        }
        let start = String::from_utf8_lossy(&start);
        let refspec = regex!(r" \+([0-9a-f]{40,64}):refs/remotes/pull/[0-9]+/merge").captures(&start);
        Ok(JobLog { extractor, tested_merge: refspec.and_then(|refspec| refspec[1].parse().ok()) })
    }

    async fn open(&self, job: u64) -> std::result::Result<Response, Cause> {
        let GitHub { access, repo, .. } = self.github;
        let api = access.api_url.as_str().trim_end_matches('/');
        let mut request = self.http.get(format!("{api}/repos/{repo}/actions/jobs/{job}/logs"));
        if let Some(token) = &access.token {
            request = request.bearer_auth(token.expose_secret());
        }
        tracing::debug!("GitHub: GET the log of job {job}");
        let response = request.send().await.map_err(unclear)?;
        let link = response.headers().get(LOCATION).and_then(|link| response.url().join(link.to_str().ok()?).ok());
        match (response.status(), link) {
            (StatusCode::OK, _) => Ok(response),
            (status, Some(link)) if status.is_redirection() => {
                let stored = self.http.get(link).send().await.map_err(unclear)?;
                match stored.status() {
                    StatusCode::OK => Ok(stored),
                    StatusCode::NOT_FOUND | StatusCode::GONE => Err(self.refusal(stored).await),
                    // The link lasts a minute, and the next attempt gets a new one.
                    status => Err(Cause::Unclear(format!("the log's storage answered {}", status.as_u16()))),
                }
            }
            _ => Err(self.refusal(response).await),
        }
    }

    async fn refusal(&self, mut response: Response) -> Cause {
        let start = response.chunk().await.ok().flatten().unwrap_or_default();
        let answer = http::Response::from(response).map(|_| String::from_utf8_lossy(&start).into_owned());
        Cause::from_answer(&self.github.access, answer)
    }
}

/// The address is left out, as a link to storage is itself a credential.
fn unclear(error: reqwest::Error) -> Cause {
    Cause::Unclear(net::describe_failure(&error.without_url()))
}
