//! An issue's own text.

use http::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::client::Call;
use super::{GitHub, Result};

#[derive(Deserialize)]
pub struct Issue {
    pub state: String,
    pub title: String,
    pub body: Option<String>,
    /// Present when the number is that of a pull request.
    pub pull_request: Option<IgnoredAny>,
}

impl GitHub {
    pub async fn issue(&self, number: u64) -> Result<Issue> {
        self.send(Call::get(format!("/issues/{number}")).to("read the issue", "issues: read")).await
    }

    pub async fn set_issue_body(&self, number: u64, body: &str) -> Result<()> {
        let call = Call::write(Method::PATCH, format!("/issues/{number}"), json!({ "body": body }));
        self.send::<IgnoredAny>(call.to("edit the issue", "issues: write")).await.map(drop)
    }
}
