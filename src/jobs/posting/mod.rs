//! Puts a result on a pull request: one review, one summary, one check run and one commit status.
//! A part that fails does not stop the others, and keeps the status from passing.

mod page;
mod review;

use std::io::Write;

use itertools::Itertools;

use super::Setup;
use crate::change::Sha;
use crate::consensus::signals::{CommitState, Conclusion, Exit, FailOn, ReviewEvent, Signals};
use crate::github::{self, CheckRun, GitHub, PullFile};
use crate::render::{self, Links, MAX_BODY_BYTES, check, summary, wording};
use crate::report::marker::{Marker, MarkerKind};
use crate::report::{FindingId, Report};
use crate::text;
pub use page::Page;

pub const CHECK_NAME: &str = "curiam";
/// The status to require: a check run made with a workflow's token can leave a requirement unmet.
pub const STATUS_CONTEXT: &str = "curiam/verdict";

/// A person's say over what is posted.
#[derive(Default)]
pub struct Selection {
    /// The findings to post inline, in place of the usual choice.
    pub only: Option<Vec<FindingId>>,
    pub event: Option<ReviewEvent>,
}

pub struct Posting<'a> {
    setup: &'a Setup,
    github: &'a GitHub,
    number: u64,
    head: Sha,
    links: Links,
    /// GitHub's patches, as far as we have them.
    patches: Vec<PullFile>,
    announced: bool,
    check: Option<github::Result<Option<CheckRun>>>,
    failures: Vec<github::Error>,
}

impl<'a> Posting<'a> {
    pub fn new(setup: &'a Setup, github: &'a GitHub, number: u64, head: Sha) -> Self {
        let links = Links { repo_url: github.web_url() };
        Self {
            setup,
            github,
            number,
            head,
            links,
            patches: Vec::new(),
            announced: false,
            check: None,
            failures: Vec::new(),
        }
    }

    pub fn know_patches(&mut self, patches: Vec<PullFile>) {
        self.patches = patches;
    }

    /// Shows that a review is under way. A failure here counts only if it recurs with the result.
    pub async fn announce(&mut self) {
        if self.setup.publish {
            self.announced = true;
            if let Err(error) = self.set_status(CommitState::Pending, "Reviewing").await {
                tracing::debug!("{error}");
            }
            self.check = Some(self.github.start_check(CHECK_NAME, &self.head).await);
        }
    }

    /// Ends what `announce` began, for a run that has no result to post.
    pub async fn withdraw(&mut self, report: &Report) {
        if self.announced {
            let reason = report.problems.first().cloned().unwrap_or_else(|| wording::explanation(report));
            let output = check::CheckOutput {
                title: "Not reviewed".into(),
                summary: render::markdown::inline(&reason),
                annotations: Vec::new(),
            };
            // The status goes first: a cancelled run has seconds left, and this is what blocks a merge.
            let status = self.set_status(CommitState::Error, &reason).await;
            self.note(status);
            self.finish_check(Conclusion::Cancelled, &output).await;
            self.complain();
        }
    }

    pub async fn deliver(&mut self, report: &Report, page: github::Result<Page>, selection: &Selection) -> Exit {
        let fail_on = self.setup.fail_on;
        let signals = Signals::of(report, fail_on);
        let mut report = report.clone();
        if fail_on == FailOn::Never {
            report.notices.push("Trial mode (`fail-on: never`): this result blocks nothing.".into());
        }
        if let Some(page) = self.note(page) {
            let in_threads =
                self.post_review(&mut report, &page, selection, selection.event.unwrap_or(signals.event)).await;
            self.post_summary(&report, &page, &in_threads).await;
        }

        let as_delivered = |posting: &Self| if posting.is_whole() { signals } else { signals.undelivered(fail_on) };
        self.finish_check(as_delivered(self).conclusion, &check::output(&report, &self.links)).await;
        let status = self.set_status(as_delivered(self).state, &self.status_description(&report)).await;
        self.note(status);

        self.complain();
        if !self.is_whole() {
            self.rescue(&report);
        }
        as_delivered(self).exit
    }

    /// Whether every part so far has arrived.
    pub fn is_whole(&self) -> bool {
        self.failures.is_empty()
    }

    async fn post_summary(&mut self, report: &Report, page: &Page, in_threads: &[FindingId]) {
        let layout = summary::Layout { links: Some(&self.links), in_threads, max_bytes: MAX_BODY_BYTES };
        let body = Marker::new(MarkerKind::Summary, self.head.as_str()).above(&summary::render(report, &layout));
        let posted = self.github.put_comment(self.number, MarkerKind::Summary, page.summary.as_ref(), &body).await;
        self.note(posted);
    }

    async fn finish_check(&mut self, conclusion: Conclusion, output: &check::CheckOutput) {
        let started = match self.check.take() {
            Some(Ok(run)) => Ok(run),
            Some(Err(_)) | None => self.github.start_check(CHECK_NAME, &self.head).await,
        };
        if let Some(run) = self.note(started).flatten() {
            let finished = self.github.finish_check(&run, conclusion, output).await;
            self.note(finished);
        }
    }

    fn status_description(&self, report: &Report) -> String {
        let trial = if self.setup.fail_on == FailOn::Never { "Trial mode. " } else { "" };
        let undelivered = self.failures.first().map(|error| format!("curiam could not {}", error.doing));
        let detail = undelivered.or(report.problems.first().cloned()).unwrap_or_else(|| wording::explanation(report));
        format!("{trial}{}. {detail}", wording::headline(report))
    }

    async fn set_status(&self, state: CommitState, description: &str) -> github::Result<()> {
        let link =
            self.setup.run_url.clone().unwrap_or_else(|| format!("{}/pull/{}", self.links.repo_url, self.number));
        self.github.set_status(STATUS_CONTEXT, &self.head, state, description, &link).await
    }

    fn note<T>(&mut self, result: github::Result<T>) -> Option<T> {
        result.map_err(|error| self.failures.push(error)).ok()
    }

    /// A read-only token fails every part, and that is one fault.
    fn complain(&self) {
        let (forbidden, others): (Vec<_>, Vec<_>) = self.failures.iter().partition(|error| error.is_status(403));
        if !forbidden.is_empty() {
            let needs = forbidden.iter().map(|error| format!("`{}`", error.needs)).unique().collect_vec();
            let doing = forbidden.iter().map(|error| error.doing).unique().collect_vec();
            self.setup.output.complain(&format!(
                "the token may not {}. Grant {} under `permissions`; in a fork's run the token is always read-only.",
                doing.join(", nor "),
                text::and_list(&needs),
            ));
        }
        others.iter().for_each(|error| self.setup.output.complain(&self.setup.redactor.redact(&error.to_string())));
    }

    /// On the command line, saves a paid result so that it can be posted later. The Action has saved it already.
    fn rescue(&self, report: &Report) {
        let save = || {
            let (mut file, path) =
                tempfile::Builder::new().prefix("curiam-report-").suffix(".json").tempfile()?.keep()?;
            file.write_all(render::json(report).as_bytes())?;
            anyhow::Ok(path)
        };
        if self.announced
            && self.setup.output.runner.is_none()
            && let Ok(path) = save()
        {
            self.setup.output.tell(&format!("The report is saved. Post it with: curiam publish {}", path.display()));
        }
    }
}
