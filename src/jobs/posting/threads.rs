//! Closes the threads of findings that no longer stand. It is a courtesy, so a refusal fails nothing.

use super::{Page, Posting};
use crate::render::comment;
use crate::report::{Report, marker};

impl Posting<'_> {
    pub(super) async fn close_threads(&self, report: &Report, page: &Page) {
        let settled = page.threads.iter().filter(|thread| thread.finding.stands()).filter_map(|thread| {
            Some((
                &thread.comment,
                report.findings.iter().find(|finding| finding.id == thread.finding.id && !finding.stands())?,
            ))
        });
        let settled: Vec<_> = settled.collect();
        if settled.is_empty() {
            return;
        }
        let log = |error: crate::github::Error| tracing::debug!("{error}");
        let mut open = self.github.thread_states(self.number).await.map_err(log).unwrap_or_default();
        open.retain(|thread| !thread.resolved);
        for (opening, finding) in settled {
            // The note shows the outcome where the token may not resolve threads, and it notifies no one.
            let shown = marker::Marker::strip(&opening.body);
            let body = format!("{}\n{}\n\n{shown}", marker::for_thread(finding), comment::outcome(finding));
            self.github.edit_review_comment(opening.id, &body).await.unwrap_or_else(log);
            if let Some(thread) = open.iter().find(|thread| thread.first_comment == opening.id)
                && let Err(error) = self.github.resolve_thread(thread).await
            {
                log(error);
                open.clear();
            }
        }
    }
}
