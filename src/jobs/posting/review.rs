//! Posts the review with its inline comments, and withdraws earlier ones that no longer hold.

use super::{Page, Posting, Selection};
use crate::change::commentable::Commentable;
use crate::consensus::signals::{FailOn, ReviewEvent};
use crate::consensus::verdict;
use crate::github::{self, InlineComment, NewReview, ReviewState};
use crate::render::comment;
use crate::report::{Finding, FindingId, Report, Status, marker};

/// The comparison that gave us GitHub's patches lists no more files than this.
const FILES_IN_A_COMPARISON: usize = 300;

/// A review that can be made more modest, step by step, until GitHub takes it.
struct Draft<'a> {
    event: ReviewEvent,
    inline: Vec<(&'a Finding, InlineComment)>,
    /// Findings that GitHub refused inline, and that go into the body.
    folded: Vec<&'a Finding>,
    notices: Vec<String>,
}

/// What a review put on the page.
#[derive(Default)]
pub struct Posted {
    pub inline: Vec<FindingId>,
    pub folded: Vec<FindingId>,
    /// For the summary.
    pub notices: Vec<String>,
}

impl Posting<'_> {
    pub(super) async fn post_review(
        &mut self,
        report: &Report,
        page: &Page,
        selection: &Selection,
        event: ReviewEvent,
    ) -> Posted {
        let chosen = match &selection.only {
            Some(ids) => report.findings.iter().filter(|finding| ids.contains(&finding.id)).collect(),
            // A result that is overridden or failed asks nothing new of the author.
            None if report.overridden.is_some() || !report.was_concluded() => Vec::new(),
            None => report.headline_findings(),
        };
        let new: Vec<&Finding> = chosen.into_iter().filter(|finding| !page.has_said(finding.id)).collect();
        self.fetch_missing_patches(&new).await;
        let inline =
            new.into_iter().filter_map(|finding| Some((finding, self.inline_comment(finding, report)?))).collect();

        let mut draft = Draft { event, inline, folded: Vec::new(), notices: Vec::new() };
        let sent = self.send(&mut draft, report, page).await;
        let arrived = self.note(sent).is_some();
        self.dismiss_outdated(report, page, draft.event).await;
        if !arrived {
            return Posted::default();
        }
        let inline = draft.inline.iter().map(|(finding, _)| finding.id).collect();
        Posted { inline, folded: draft.folded.iter().map(|finding| finding.id).collect(), notices: draft.notices }
    }

    async fn fetch_missing_patches(&mut self, findings: &[&Finding]) {
        let is_known = |finding: &&Finding| self.patches.iter().any(|file| file.filename == finding.path);
        let may_be_incomplete = self.patches.is_empty() || self.patches.len() >= FILES_IN_A_COMPARISON;
        if may_be_incomplete && !findings.iter().all(is_known) {
            let files = self.github.pull_files(self.number).await;
            self.patches = self.note(files).unwrap_or_default();
        }
    }

    /// `None` for a finding outside GitHub's diff, which the summary then shows in full.
    fn inline_comment(&self, finding: &Finding, report: &Report) -> Option<InlineComment> {
        let anchor = finding.anchor()?;
        let patch = self.patches.iter().find(|file| file.filename == finding.path)?.patch.as_ref()?;
        let lines = Commentable::from_patch(patch).narrow(&anchor)?;
        let body =
            format!("{}\n{}", marker::for_thread(finding), comment::inline(finding, report, lines == anchor.lines));
        Some(InlineComment { path: finding.path.clone(), side: anchor.side, lines, body })
    }

    async fn send(&self, draft: &mut Draft<'_>, report: &Report, page: &Page) -> github::Result<()> {
        let mut may_discard_pending = true;
        // Each turn of the loop gives something up, so it ends.
        while !(draft.inline.is_empty() && draft.folded.is_empty()) || self.changes_event(draft.event, page) {
            let body = comment::review_body(report, &draft.folded, &self.links);
            let comments: Vec<&InlineComment> = draft.inline.iter().map(|(_, comment)| comment).collect();
            let review = NewReview { commit: &self.head, event: draft.event, body: &body, comments: &comments };
            let error = match self.github.create_review(self.number, &review).await {
                Err(error) if error.is_status(422) => error,
                result => return result,
            };
            let has_event = draft.event != ReviewEvent::Comment;
            if has_event && error.mentions("your own pull request") {
                self.setup.output.tell("GitHub takes only comments on one's own pull request, so the review is one.");
                draft.event = ReviewEvent::Comment;
            } else if has_event && error.mentions("not permitted to approve") {
                draft.event = ReviewEvent::Comment;
                draft.notices.push("GitHub refused the approval. To allow it, turn on \"Allow GitHub Actions to create and approve pull requests\" in the repository's settings.".into());
            } else if error.mentions("pending review") {
                if !(std::mem::take(&mut may_discard_pending)
                    && self.github.discard_pending_review(self.number).await?)
                {
                    return Err(error);
                }
            } else if draft.inline.is_empty() {
                return Err(error);
            } else {
                // GitHub does not say which anchor it objects to.
                draft.folded = draft.inline.drain(..).map(|(finding, _)| finding).collect();
            }
        }
        Ok(())
    }

    fn changes_event(&self, event: ReviewEvent, page: &Page) -> bool {
        let standing = page.standing_review();
        match event {
            ReviewEvent::Comment => false,
            ReviewEvent::RequestChanges => standing.is_none_or(|review| review.state != ReviewState::ChangesRequested),
            ReviewEvent::Approve => standing.is_none_or(|review| {
                review.state != ReviewState::Approved || review.commit_id.as_ref() != Some(&self.head)
            }),
        }
    }

    /// An approval goes as soon as it is in doubt. A request for changes goes on the word of a person
    /// or of a full review.
    async fn dismiss_outdated(&mut self, report: &Report, page: &Page, event: ReviewEvent) {
        let cleared = report.status == Status::Complete
            || report.overridden.is_some()
            || has_no_cause_left(report, page)
            || self.fail_on == FailOn::Never;
        let requests =
            page.reviews_in(ReviewState::ChangesRequested).filter(|_| cleared && event != ReviewEvent::RequestChanges);
        let approvals = page.reviews_in(ReviewState::Approved).filter(|_| event == ReviewEvent::Comment);
        for review in requests.chain(approvals) {
            let message = format!(
                "Replaced by the result for {}: {}.",
                self.head.short(),
                crate::render::wording::headline(report)
            );
            let dismissed = self.github.dismiss_review(self.number, review, &message).await;
            self.note(dismissed);
        }
    }
}

/// Whether all that blocked is known to be gone, though the review has gaps elsewhere.
fn has_no_cause_left(report: &Report, page: &Page) -> bool {
    let blocked = page.threads.iter().filter(|thread| verdict::blocks(&thread.finding));
    let mut causes =
        blocked.map(|thread| report.findings.iter().find(|finding| finding.id == thread.finding.id)).peekable();
    report.status == Status::Partial
        && causes.peek().is_some()
        && causes.all(|finding| finding.is_some_and(|it| !it.stands()))
}
