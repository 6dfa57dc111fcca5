//! Every check on a commit.

use serde::Deserialize;
use serde_json::Value;

use super::client::{Call, MAX_PAGES};
use super::{GitHub, Result};
use crate::change::Sha;
use crate::report::checks::{Check, CheckState};

#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    total_count: usize,
    #[serde(alias = "check_runs", alias = "statuses")]
    items: Vec<Item>,
}

/// A check run or a commit status.
#[derive(Deserialize)]
struct Item {
    #[serde(alias = "context")]
    name: String,
    #[serde(alias = "state")]
    conclusion: Option<String>,
    #[serde(alias = "target_url")]
    html_url: Option<String>,
    description: Option<String>,
    #[serde(default)]
    output: Value,
}

impl From<Item> for Check {
    fn from(item: Item) -> Self {
        let state = match item.conclusion.as_deref() {
            None | Some("pending") => CheckState::Pending,
            Some("success") => CheckState::Passed,
            Some("neutral") => CheckState::Neutral,
            Some("skipped") => CheckState::Skipped,
            Some("cancelled") => CheckState::Cancelled,
            Some(_) => CheckState::Failed,
        };
        let detail = item.description.or(item.output["title"].as_str().map(String::from));
        Self { name: item.name, state, required: false, detail, url: item.html_url }
    }
}

impl GitHub {
    /// The latest check runs and commit statuses, none of them marked as required.
    pub async fn checks_on(&self, commit: &Sha) -> Result<Vec<Check>> {
        let (runs, statuses) = tokio::try_join!(
            self.counted(format!("/commits/{commit}/check-runs"), "checks: read"),
            self.counted(format!("/commits/{commit}/status"), "statuses: read"),
        )?;
        Ok(runs.into_iter().chain(statuses).map(Check::from).collect())
    }

    /// Octocrab's pages know neither of these two lists.
    async fn counted(&self, path: String, needs: &'static str) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for number in 1..=MAX_PAGES {
            let call = Call::get(format!("{path}?per_page=100&page={number}")).to("read the checks", needs);
            let page: Page = self.send(call).await?;
            let is_past_the_end = page.items.is_empty();
            items.extend(page.items);
            if is_past_the_end || items.len() >= page.total_count {
                break;
            }
        }
        Ok(items)
    }
}
