//! Reads all open pull requests, and the latest merged ones, in few requests.

mod shapes;

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::client::MAX_PAGES;
use super::{Cause, Error, GitHub, Result};
use crate::triage::{MergedPull, OpenPull};
use shapes::{InRepository, Mergeability, Merged, Nodes, Open, Page};

/// At most 35 × 282 nodes, of the 500,000 that GitHub allows. Its ten seconds are the tighter limit.
const PAGE_SIZE: usize = 35;
const SMALLEST_PAGE: usize = 8;
const IDS_PER_REQUEST: usize = 100;
const TIME_TO_TEST_MERGES: Duration = Duration::from_secs(3);

const OPEN: &str = include_str!("open.graphql");
const MERGED: &str = include_str!("merged.graphql");
const MERGEABLE: &str = "query($ids: [ID!]!) { nodes(ids: $ids) { ... on PullRequest { id mergeable } } }";
const READING: (&str, &str) =
    ("read the pull requests", "pull-requests: read`, `contents: read`, `checks: read` and `statuses: read");

impl GitHub {
    /// Oldest first. `verdict_context` names the commit status that a review leaves.
    pub async fn survey_open(&self, verdict_context: &str) -> Result<Vec<OpenPull>> {
        let mut pulls = self.open_pages(verdict_context).await?;
        self.settle_mergeability(&mut pulls).await?;
        Ok(pulls.into_iter().map(OpenPull::from).collect())
    }

    pub async fn survey_merged(&self) -> Result<Vec<MergedPull>> {
        let merged: Nodes<Merged> = self.pull_requests(MERGED, json!({})).await?;
        Ok(merged.into_iter().map(MergedPull::from).collect())
    }

    async fn open_pages(&self, verdict_context: &str) -> Result<Vec<Open>> {
        let mut pulls = BTreeMap::new();
        let (mut size, mut after) = (PAGE_SIZE, None);
        for _ in 0..MAX_PAGES {
            let variables = json!({ "size": size, "after": after, "verdict": verdict_context });
            let page: Page<Open> = match self.pull_requests(OPEN, variables).await {
                Err(error) if took_too_long(&error) && size > SMALLEST_PAGE => {
                    size /= 2;
                    continue;
                }
                page => page?,
            };
            pulls.extend(page.nodes.into_iter().flatten().map(|pull| (pull.number, pull)));
            if !page.page_info.has_next_page {
                return Ok(pulls.into_values().collect());
            }
            after = page.page_info.end_cursor;
        }
        let message = format!("triage reads at most {MAX_PAGES} pages, and more than {} are open", pulls.len());
        Err(Error { doing: READING.0, needs: READING.1, cause: Cause::Refused { status: 413, message } })
    }

    /// GitHub tests a merge only once it is asked about it, so the first answer is often "unknown".
    async fn settle_mergeability(&self, pulls: &mut [Open]) -> Result<()> {
        let mut unknown: Vec<_> =
            pulls.iter_mut().filter(|pull| pull.conflicts().is_none() && !pull.is_draft).collect();
        if !unknown.is_empty() {
            tokio::time::sleep(TIME_TO_TEST_MERGES).await;
        }
        for batch in unknown.chunks_mut(IDS_PER_REQUEST) {
            let ids: Vec<_> = batch.iter().map(|pull| &pull.id).collect();
            let answer: Nodes<Mergeability> = match self.graphql(MERGEABLE, json!({ "ids": ids }), READING).await {
                Err(error) if took_too_long(&error) => continue,
                answer => answer?,
            };
            let mut known: HashMap<_, _> = answer.into_iter().map(|it| (it.id, it.mergeable)).collect();
            batch.iter_mut().for_each(|pull| pull.mergeable = known.remove(&pull.id).unwrap_or_default());
        }
        Ok(())
    }

    async fn pull_requests<T: DeserializeOwned>(&self, query: &str, mut variables: Value) -> Result<T> {
        (variables["owner"], variables["name"]) = (json!(self.repo.owner), json!(self.repo.name));
        let answer: InRepository<T> = self.graphql(query, variables, READING).await?;
        Ok(answer.repository.pull_requests)
    }
}

/// GitHub ends a slow query with a 502 or 504, or with an error in a 200.
fn took_too_long(error: &Error) -> bool {
    matches!(error.cause, Cause::Unclear(_)) || error.mentions("timeout") || error.mentions("resource limits")
}
