//! People have the last word: dismiss, override, pause and resume. None of it needs a model, a fetch or
//! the settings, so it works when those are what is broken.

use anyhow::{Result, bail};
use itertools::Itertools;

use super::Exchange;
use crate::consensus::verdict;
use crate::error::bad_input;
use crate::jobs::posting::{Page, Posting, Selection};
use crate::render::{markdown, wording};
use crate::report::{Finding, FindingId, Override, Report};
use crate::text;

const MAX_REASON_BYTES: usize = 500;

impl Exchange<'_> {
    pub(super) async fn dismiss(&self, id: Option<FindingId>, reason: Option<&str>) -> Result<String> {
        let author = &self.comment.author;
        let record = reason.map_or_else(
            || format!("Dismissed by {author}."),
            |reason| format!("Dismissed by {author}: {}", self.on_record(reason)),
        );
        let (finding, outcome) = self.settle(id, record).await?;
        let answer = format!("{} is dismissed. {outcome}", finding.id);
        let Some(reason) = reason else { return Ok(answer) };
        let rule = format!(
            "{}\n\nThis settled the finding \"{}\". Do not raise its like again.",
            reason.trim(),
            finding.title
        );
        // The dismissal stands whatever becomes of the proposal.
        let proposal = self.remember(&rule, Some(&finding.path)).await.unwrap_or_else(|error| {
            markdown::inline(&self.setup.redactor.redact(&format!("No rule was proposed: {error:#}")))
        });
        Ok(format!("{answer}\n\n{proposal}"))
    }

    /// Dismisses a finding, by default the thread's. Returns it, and a sentence on the verdict.
    pub(super) async fn settle(&self, id: Option<FindingId>, reason: String) -> Result<(Finding, String)> {
        let mut page = Page::read(self.github, self.comment.number).await?;
        let Some(report) = &mut page.state.report else {
            return Err(bad_input!(
                "no review is on record here. Comment `/curiam review`, or `/curiam override REASON` to pass this head."
            ));
        };
        let standing = report.standing().map(|finding| finding.id).collect_vec();
        let choices = if standing.is_empty() {
            "No finding stands.".to_owned()
        } else {
            format!("These stand: {}.", standing.iter().join(", "))
        };
        let id = id.or(self.finding.as_ref().map(|finding| finding.id));
        let id = id.ok_or_else(|| {
            bad_input!("name the finding, as in `/curiam dismiss F1 REASON`, or write in its thread. {choices}")
        })?;
        let finding = report
            .findings
            .iter_mut()
            .find(|finding| finding.id == id)
            .ok_or_else(|| bad_input!("there is no finding {id}. {choices}"))?;
        finding.dismiss(&self.comment.author, reason);
        let finding = finding.clone();
        verdict::redecide(report);
        let outcome = match report.head == page.head {
            true => markdown::inline(&format!("The result is now: {}.", wording::headline(report))),
            false => "The latest push has not been reviewed yet.".to_owned(),
        };
        self.repost(page).await?;
        Ok((finding, outcome))
    }

    pub(super) async fn pass_head(&self, reason: &str) -> Result<String> {
        let mut page = Page::read(self.github, self.comment.number).await?;
        // A comment does not say which head its writer saw, and a stranger can push in the seconds between.
        let pushed_at =
            page.pull.head.repo.as_ref().and_then(|fork| fork.pushed_at).filter(|_| page.pull.is_from_fork());
        if pushed_at.zip(self.comment.written_at).is_some_and(|(pushed, written)| pushed > written) {
            bail!("the fork was pushed to after your comment. Look at {}, and override again.", page.head.short());
        }
        let mut report = page.state.report_on(&page.head).cloned().unwrap_or_else(|| {
            let mut unreviewed = Report::new(page.head.clone());
            page.state.report.iter().for_each(|earlier| unreviewed.inherit(earlier));
            unreviewed
        });
        report.overridden = Some(Override { by: self.comment.author.clone(), reason: self.on_record(reason) });
        let answer = format!(
            "{} passes on the word of {}. The override ends with the next push.",
            page.head.short(),
            self.comment.author
        );
        page.state.report = Some(report);
        self.repost(page).await?;
        Ok(markdown::inline(&answer))
    }

    pub(super) async fn set_paused(&self, paused: bool) -> Result<String> {
        let mut page = Page::read(self.github, self.comment.number).await?;
        page.state.paused_by = paused.then(|| self.comment.author.clone());
        let mut posting = self.posting(&page);
        posting.post_summary(&page, &page.in_threads(), Vec::new()).await;
        posting.outcome()?;
        Ok(match (paused, page.state.report_on(&page.head)) {
            (true, _) => {
                "Automatic reviews are paused. `/curiam review` still works, and `/curiam resume` starts them again."
            }
            (false, Some(_)) => "Automatic reviews are on again.",
            (false, None) => {
                "Automatic reviews are on again, from the next push. `/curiam review` reviews the present head."
            }
        }
        .to_owned())
    }

    /// Posts the page's changed state. Only a result for the present head moves the status.
    async fn repost(&self, page: Page) -> Result<()> {
        let mut posting = self.posting(&page);
        match page.state.report_on(&page.head).cloned() {
            Some(report) => _ = posting.deliver(&report, Ok(page), &Selection::default()).await,
            None => posting.post_summary(&page, &page.in_threads(), Vec::new()).await,
        }
        Ok(posting.outcome()?)
    }

    fn posting(&self, page: &Page) -> Posting<'_> {
        let mut posting = Posting::new(self.setup, self.github, self.comment.number, page.head.clone());
        // The workflow for comments need not repeat the review's `fail-on`.
        posting.fail_on = page.state.fail_on;
        posting
    }

    fn on_record(&self, reason: &str) -> String {
        text::clip(&text::one_line(&self.setup.redactor.redact(reason)), MAX_REASON_BYTES).into_owned()
    }
}
