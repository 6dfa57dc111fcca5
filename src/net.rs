//! What all of curiam's connections share: trusted certificates, time limits and the retry schedule.
//! Proxies come from the usual variables, which both HTTP libraries read for themselves.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use backon::ExponentialBuilder;
use http::HeaderMap;
use hyper_util::client::proxy::matcher::Matcher;
use reqwest::{Certificate, ClientBuilder};
use url::Url;

use crate::error::bad_input;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const GIT_STALL_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, Clone)]
pub struct Network {
    /// Certificates to trust besides the system's.
    pub ca_file: Option<PathBuf>,
    /// The longest wait for one answer. GitHub and git have shorter limits of their own.
    pub timeout: Duration,
}

impl Network {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

    /// How long a fetch or a push waits for a silent server.
    pub fn git_patience(&self) -> Duration {
        GIT_STALL_TIMEOUT.min(self.timeout)
    }

    /// A client for `origin` that gives up after `patience` without a byte.
    pub fn client(&self, origin: &Url, patience: Duration) -> Result<ClientBuilder> {
        let patience = patience.min(self.timeout);
        let client = reqwest::Client::builder()
            .user_agent(concat!("curiam/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT.min(patience))
            .read_timeout(patience);
        let extra = self.extra_certificates()?;
        // A plain-HTTP server, such as a local model, must work on a machine without certificates.
        Ok(if origin.scheme() == "http" { client.tls_certs_only(extra) } else { client.tls_certs_merge(extra) })
    }

    fn extra_certificates(&self) -> Result<Vec<Certificate>> {
        let Some(path) = &self.ca_file else { return Ok(Vec::new()) };
        let unusable = |why: &dyn std::fmt::Display| {
            bad_input!("cannot use the `ca-file` {}: {why}. Name a file of PEM certificates.", path.display())
        };
        let bundle = std::fs::read(path).map_err(|error| unusable(&error))?;
        let certificates = Certificate::from_pem_bundle(&bundle).map_err(|error| unusable(&error))?;
        if certificates.is_empty() { Err(unusable(&"it holds no certificate")) } else { Ok(certificates) }
    }
}

/// Whether the HTTP client would use a proxy. libgit2 alone would miss ranges and subdomains in `NO_PROXY`.
pub fn is_proxied(url: &Url) -> bool {
    url.as_str().parse().is_ok_and(|uri| Matcher::from_env().intercept(&uri).is_some())
}

/// Waits between attempts when the server names none: at most 7 s in all.
pub fn backoff() -> ExponentialBuilder {
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(3).with_jitter()
}

/// The wait that a server asked for.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |value: &str, scale: f64| Duration::try_from_secs_f64(value.trim().parse::<f64>().ok()? * scale).ok();
    header("retry-after-ms").and_then(|value| seconds(value, 0.001)).or_else(|| {
        let value = header("retry-after")?;
        seconds(value, 1.0).or_else(|| httpdate::parse_http_date(value).ok().map(time_until))
    })
}

pub fn time_until(moment: SystemTime) -> Duration {
    moment.duration_since(SystemTime::now()).unwrap_or_default()
}

/// Why a connection failed, with the remedy where there is a usual one.
pub fn describe_failure(error: &(dyn std::error::Error + 'static)) -> String {
    let cause = anyhow::Chain::new(error).last().map(ToString::to_string).unwrap_or_default();
    if cause.to_lowercase().contains("certificate") {
        format!("{cause}; to trust a private CA, name its certificate in `ca-file`")
    } else {
        cause
    }
}
