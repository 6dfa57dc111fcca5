//! The check run and the commit status, from pending to their end.

use std::time::Duration;

use super::{Part, Posting, page};
use crate::consensus::signals::{CommitState, Conclusion, Exit, FailOn, Signals};
use crate::github;
use crate::render::check::{self, CheckOutput};
use crate::render::{markdown, wording};
use crate::report::marker::MarkerKind;
use crate::report::{Report, State};

pub const CHECK_NAME: &str = "curiam";
/// The status to require: a check run made with a workflow's token can leave a requirement unmet.
pub const STATUS_CONTEXT: &str = "curiam/verdict";

/// Posting takes a run a second or two. One that takes longer is still reviewing, or has died.
const PAUSES_FOR_ANOTHER_RUN: [Duration; 3] =
    [Duration::from_millis(500), Duration::from_secs(1), Duration::from_millis(1_500)];

impl Posting<'_> {
    /// Shows that a review is under way. A failure here counts only if it recurs with the result.
    pub async fn announce(&mut self) {
        if self.setup.publish {
            let (status, check) = tokio::join!(
                Part::Announcement.in_time(self.set_status(CommitState::Pending, "Reviewing")),
                Part::Announcement.in_time(self.github.start_check(&self.new_check))
            );
            status.unwrap_or_else(|error| tracing::debug!("{error}"));
            self.check = Some(check);
        }
    }

    /// Lets a run that began before ours on this head post first, and says whether there was one.
    pub(super) async fn give_way(&self) -> bool {
        let Some(Ok(Some(ours))) = &self.check else { return false };
        let mut waited = false;
        for pause in PAUSES_FOR_ANOTHER_RUN {
            let runs = self.github.check_runs_named(CHECK_NAME, &self.head).await.unwrap_or_default();
            // One that has just finished may have posted after our page was read.
            waited |= runs.iter().any(|run| run.id < ours.id);
            if !runs.iter().any(|run| run.id < ours.id && !run.is_completed()) {
                break;
            }
            tokio::time::sleep(pause).await;
        }
        waited
    }

    /// Ends the check run and the status with the report's result.
    pub async fn signal(&mut self, report: &Report) -> Exit {
        let signals = Signals::of(report, self.fail_on);
        let as_delivered =
            |posting: &Self| if posting.is_whole() { signals } else { signals.undelivered(posting.fail_on) };
        self.finish_check(as_delivered(self).conclusion, &check::output(report, &self.links)).await;
        let status = self.set_status(as_delivered(self).state, &self.status_description(report)).await;
        self.note(status);
        self.complain();
        as_delivered(self).exit
    }

    /// Ends what `announce` began, for a run that has no result to post. What a fork's run has cost is
    /// recorded even if that takes a first comment, or quick pushes could spend without end.
    pub async fn withdraw(&mut self, report: &Report, from_fork: bool) {
        if self.check.is_none() {
            return;
        }
        let summaries = Part::Page.in_time(self.github.own_comments(self.number, MarkerKind::Summary)).await.ok();
        let state = summaries
            .as_ref()
            .map_or_else(State::default, |summaries| page::state_in(summaries, self.github, self.number));
        // Against another base, the same head is another change.
        let still_holds = |stored: &&Report| stored.base.is_none() || stored.base == report.base;
        if let Some(stored) = state.report_on(&self.head).filter(still_holds) {
            self.signal(stored).await;
        } else {
            let reason = report.problems.first().cloned().unwrap_or_else(|| wording::explanation(report));
            let output = CheckOutput {
                title: "Not reviewed".into(),
                summary: markdown::inline(&reason),
                annotations: Vec::new(),
            };
            self.finish_check(Conclusion::Cancelled, &output).await;
            let status = self.set_status(CommitState::Error, &reason).await;
            self.note(status);
            self.complain();
        }
        if let Some(summaries) =
            summaries.filter(|summaries| self.spent_usd > 0.0 && (from_fork || !summaries.is_empty()))
        {
            self.record_cost(summaries.first(), state).await;
        }
    }

    async fn finish_check(&mut self, conclusion: Conclusion, output: &CheckOutput) {
        let Self { github, new_check, check, .. } = &*self;
        let finish = async {
            let known = match check {
                Some(Ok(run)) => run.clone(),
                // It may have arrived unheard of.
                Some(Err(_)) if let Ok(Some(run)) = github.find_check(new_check).await => Some(run),
                Some(Err(_)) | None => github.start_check(new_check).await?,
            };
            let Some(run) = known else { return Ok(()) };
            github.finish_check(&run, conclusion, output).await
        };
        let finished = Part::Check.in_time(finish).await;
        self.note(finished);
    }

    fn status_description(&self, report: &Report) -> String {
        let trial = if self.fail_on == FailOn::Never { "Trial mode. " } else { "" };
        let undelivered = self.failures.first().map(|error| format!("curiam could not {}", error.doing));
        let problem = report.problems.first().filter(|_| report.overridden.is_none()).cloned();
        format!(
            "{trial}{}. {}",
            wording::headline(report),
            undelivered.or(problem).unwrap_or_else(|| wording::explanation(report))
        )
    }

    async fn set_status(&self, state: CommitState, description: &str) -> github::Result<()> {
        let link = self.setup.run_url.clone().unwrap_or_else(|| self.github.pull_url(self.number));
        Part::Status.in_time(self.github.set_status(STATUS_CONTEXT, &self.head, state, description, &link)).await
    }
}
