//! What a pull request's page holds of ours.

use itertools::Itertools;

use crate::change::Sha;
use crate::consensus::{reconcile, verdict};
use crate::github::{Comment, GitHub, PullRequest, Result, Review, ReviewComment, ReviewState};
use crate::report::marker::{self, MarkerKind};
use crate::report::{Finding, FindingId, Report, State, Status};

/// The comment that opens a thread, and its finding as the comment describes it.
pub struct OwnThread {
    pub comment: ReviewComment,
    pub finding: Finding,
}

pub struct Page {
    pub pull: PullRequest,
    pub head: Sha,
    /// Oldest first. There is more than one only after two runs posted in the same instant.
    pub summaries: Vec<Comment>,
    pub state: State,
    pub threads: Vec<OwnThread>,
    reviews: Vec<Review>,
}

pub async fn stored_state(github: &GitHub, number: u64) -> Result<State> {
    Ok(state_in(&github.own_comments(number, MarkerKind::Summary).await?, github, number))
}

/// The same, or else the Action's, which a person's own token does not count as ours. It only says
/// what to work on, and never decides a verdict.
pub async fn report_for_anyone(github: &GitHub, number: u64) -> Result<Option<Report>> {
    let mut summaries = github.comments(number).await?;
    summaries.retain(|it| marker::Marker::parse(&it.body).is_some_and(|marker| marker.kind == MarkerKind::Summary));
    for summary in summaries {
        let is_the_actions = summary.user.as_ref().is_some_and(|user| user.login == "github-actions[bot]");
        if is_the_actions || github.is_us(summary.user.as_ref()).await? {
            return Ok(state_in(&[summary], github, number).report);
        }
    }
    Ok(None)
}

pub fn state_in(summaries: &[Comment], github: &GitHub, number: u64) -> State {
    State::from_summary(summaries.first().map(|comment| comment.body.as_str()), github.reference_to(number))
}

impl Page {
    pub async fn read(github: &GitHub, number: u64) -> Result<Self> {
        let (pull, summaries, reviews) = tokio::try_join!(
            github.pull_request(number),
            github.own_comments(number, MarkerKind::Summary),
            github.own_reviews(number)
        )?;
        let comments = if reviews.is_empty() { Vec::new() } else { github.own_finding_comments(number).await? };
        let threads = comments
            .into_iter()
            .filter_map(|comment| Some(OwnThread { finding: marker::finding_in(&comment.body)?, comment }));
        let state = state_in(&summaries, github, number);
        Ok(Self { head: pull.head.sha.clone(), pull, summaries, state, threads: threads.collect(), reviews })
    }

    pub fn reviews_in(&self, state: ReviewState) -> impl Iterator<Item = &Review> {
        self.reviews.iter().filter(move |review| review.state == state)
    }

    /// The review that counts for or against a merge: a later comment replaces none.
    pub fn standing_review(&self) -> Option<&Review> {
        self.reviews
            .iter()
            .rfind(|review| matches!(review.state, ReviewState::Approved | ReviewState::ChangesRequested))
    }

    pub fn has_said(&self, id: FindingId) -> bool {
        self.state.said.contains(&id) || self.threads.iter().any(|thread| thread.finding.id == id)
    }

    /// The findings that a reader finds in a thread which does not call them settled.
    pub fn in_threads(&self) -> Vec<FindingId> {
        self.threads.iter().filter(|thread| thread.finding.stands()).map(|thread| thread.finding.id).collect()
    }

    /// Fits a new report to what is on the page already, of which its run may have known only part.
    pub fn reconcile(&self, report: &mut Report) {
        let before = report.findings.clone();
        if let Some(stored) = self
            .state
            .report
            .as_ref()
            .filter(|_| report.status == Status::Failed && report.memory.is_none() && before.is_empty())
        {
            report.inherit(stored);
        }
        let in_threads = self.threads.iter().map(|thread| &thread.finding);
        let posted =
            self.state.findings().iter().chain(in_threads).unique_by(|finding| finding.id).cloned().collect_vec();
        let last_id = posted.iter().map(|finding| finding.id).fold(self.state.last_id, FindingId::max);
        let is_unknown =
            |it: &Finding| it.id > report.carried_up_to || report.findings.iter().all(|ours| ours.id != it.id);
        if last_id > report.carried_up_to || posted.iter().any(is_unknown) {
            reconcile::renumber(&mut report.findings, &posted, report.carried_up_to, last_id);
        }
        reconcile::catch_up(report, &posted, self.state.report_on(&self.head));
        if report.findings != before {
            verdict::redecide(report);
        }
    }
}
