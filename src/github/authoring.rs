//! What an author does to a pull request, and reads before opening one.

use std::collections::BTreeSet;

use http::Method;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::Call;
use super::{GitHub, PullRequest, Result, segment};

const READY: &str =
    "mutation($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { pullRequest { id } } }";

/// What a branch asks of a pull request. Without administration rights, classic protection shows only its checks.
pub struct MergeRules {
    pub approvals: u64,
    pub code_owners: bool,
    pub signed_commits: bool,
    pub checks: BTreeSet<String>,
}

impl GitHub {
    pub async fn set_pull_body(&self, number: u64, body: &str) -> Result<()> {
        let call = Call::write(Method::PATCH, format!("/pulls/{number}"), json!({ "body": body }));
        self.send::<IgnoredAny>(call.to("edit the description", "pull-requests: write")).await.map(drop)
    }

    pub async fn mark_ready(&self, pull: &PullRequest) -> Result<()> {
        let purpose = ("mark the pull request ready", "pull-requests: write` and `contents: write");
        self.graphql::<IgnoredAny>(READY, json!({ "id": pull.node_id }), purpose).await.map(drop)
    }

    pub async fn merge_rules(&self, branch: &str) -> Result<MergeRules> {
        let read = |path: &str| {
            Call::get(format!("{path}/{}", segment(branch))).to("read the branch's rules", "contents: read")
        };
        let (rules, classic) =
            tokio::join!(self.list::<Value>(read("/rules/branches")), self.send::<Value>(read("/branches")));
        // Not every plan and server has rulesets.
        let rules = rules
            .or_else(|error| if error.is_status(403) || error.is_status(404) { Ok(Vec::new()) } else { Err(error) })?;
        let parameter = |name: &'static str| rules.iter().map(move |rule| &rule["parameters"][name]);
        let classic = classic?;
        let ruled = parameter("required_status_checks").filter_map(Value::as_array).flatten().map(|it| &it["context"]);
        let protected = classic["protection"]["required_status_checks"]["contexts"].as_array().into_iter().flatten();
        Ok(MergeRules {
            approvals: parameter("required_approving_review_count").filter_map(Value::as_u64).max().unwrap_or(0),
            code_owners: parameter("require_code_owner_review").any(|required| required == true),
            signed_commits: rules.iter().any(|rule| rule["type"] == "required_signatures"),
            checks: ruled.chain(protected).filter_map(Value::as_str).map(String::from).collect(),
        })
    }
}
