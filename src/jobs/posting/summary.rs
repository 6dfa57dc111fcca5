//! The summary comment, which shows the last result and stores the state.

use serde_json::json;

use super::{Page, Posting};
use crate::consensus::signals::FailOn;
use crate::github::Comment;
use crate::render::{MAX_BODY_BYTES, markdown, summary};
use crate::report::marker::{Marker, MarkerKind};
use crate::report::{FindingId, State};
use crate::templates;

impl Posting<'_> {
    /// Writes the page's state, and what it says.
    pub async fn post_summary(&mut self, page: &Page, in_threads: &[FindingId], notices: Vec<String>) {
        let marker = self.marker(page.state.clone());
        let text = self.text(&page.state, in_threads, notices, MAX_BODY_BYTES - marker.len());
        self.put(page.summaries.first(), &marker, &text).await;
        for duplicate in page.summaries.iter().skip(1) {
            self.github.delete_comment(duplicate.id).await.unwrap_or_else(|error| tracing::debug!("{error}"));
        }
    }

    /// Changes nothing that a reader sees.
    pub(super) async fn record_cost(&mut self, summary: Option<&Comment>, state: State) {
        let shown = summary.map(|comment| Marker::strip(&comment.body).to_owned());
        let text = shown.unwrap_or_else(|| self.text(&state, &[], Vec::new(), MAX_BODY_BYTES));
        self.put(summary, &self.marker(state), &text).await;
    }

    fn marker(&self, state: State) -> String {
        State { spent_usd: state.spent_usd + self.spent_usd, ..state }.marker()
    }

    fn text(&self, state: &State, in_threads: &[FindingId], mut notices: Vec<String>, max_bytes: usize) -> String {
        notices.extend(
            state.paused_by.iter().map(|person| {
                format!("Automatic reviews were paused by {person}. `/curiam resume` starts them again.")
            }),
        );
        let Some(mut report) = state.report.clone() else {
            let notices: Vec<String> = notices.iter().map(|notice| markdown::inline(notice)).collect();
            return templates::render("comments/no_result.md", json!({ "notices": notices }));
        };
        if state.fail_on == FailOn::Never {
            notices.push("Trial mode (`fail-on: never`): this result blocks nothing.".into());
        }
        report.notices.extend(notices);
        summary::render(&report, &summary::Layout { links: Some(&self.links), in_threads, max_bytes })
    }

    async fn put(&mut self, existing: Option<&Comment>, marker: &str, text: &str) {
        let posted =
            self.github.put_comment(self.number, MarkerKind::Summary, existing, &format!("{marker}\n{text}")).await;
        self.note(posted);
    }
}
