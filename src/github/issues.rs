//! An issue's own text.

use http::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::client::Call;
use super::{GitHub, Result};

impl GitHub {
    /// `None` if the number is that of a pull request.
    pub async fn issue_body(&self, number: u64) -> Result<Option<String>> {
        #[derive(Deserialize)]
        struct Answer {
            body: Option<String>,
            pull_request: Option<IgnoredAny>,
        }
        let issue: Answer =
            self.send(Call::get(format!("/issues/{number}")).to("read the issue", "issues: write")).await?;
        Ok(issue.pull_request.is_none().then(|| issue.body.unwrap_or_default()))
    }

    pub async fn set_issue_body(&self, number: u64, body: &str) -> Result<()> {
        let call = Call::write(Method::PATCH, format!("/issues/{number}"), json!({ "body": body }));
        self.send::<IgnoredAny>(call.to("edit the issue", "issues: write")).await.map(drop)
    }
}
