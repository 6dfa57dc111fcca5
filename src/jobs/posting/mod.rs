//! Puts a result on a pull request: one review, one summary, one check run and one commit status.
//! A part that fails does not stop the others, and keeps the status from passing.

mod grace;
mod page;
mod review;
mod signals;
mod summary;
mod threads;

use std::io::Write;

use itertools::Itertools;

use super::Setup;
use super::shutdown::Reprieve;
use crate::change::Sha;
use crate::consensus::signals::{Exit, FailOn, ReviewEvent, Signals};
use crate::github::{self, CheckRun, GitHub, NewCheck, PullFile};
use crate::render::{self, Links};
use crate::report::{FindingId, Report};
use crate::text;
use grace::Part;
pub use page::{Page, report_for_anyone, state_in, stored_state};
pub use signals::STATUS_CONTEXT;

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
    pub fail_on: FailOn,
    links: Links,
    /// GitHub's patches, as far as we have them.
    patches: Vec<PullFile>,
    new_check: NewCheck,
    /// Present from the announcement on.
    check: Option<github::Result<Option<CheckRun>>>,
    /// To be added to what the pull request has cost.
    spent_usd: f64,
    failures: Vec<github::Error>,
    /// Nothing that was begun may be left pending.
    _reprieve: Reprieve,
}

impl<'a> Posting<'a> {
    pub fn new(setup: &'a Setup, github: &'a GitHub, number: u64, head: Sha) -> Self {
        Self {
            setup,
            github,
            number,
            new_check: NewCheck::new(signals::CHECK_NAME, head.clone()),
            head,
            fail_on: setup.fail_on,
            links: Links { repo_url: github.web_url() },
            patches: Vec::new(),
            check: None,
            spent_usd: 0.0,
            failures: Vec::new(),
            _reprieve: Reprieve::take(),
        }
    }

    pub fn know_patches(&mut self, patches: Vec<PullFile>) {
        self.patches = patches;
    }

    pub fn charge(&mut self, dollars: f64) {
        self.spent_usd = dollars;
    }

    /// The page, read after any other run that is posting just now.
    pub async fn read_page(&self) -> github::Result<Page> {
        let read = async {
            match tokio::join!(Page::read(self.github, self.number), self.give_way()) {
                (_, true) => Page::read(self.github, self.number).await,
                (page, false) => page,
            }
        };
        Part::Page.in_time(read).await
    }

    pub async fn deliver(&mut self, report: &Report, page: github::Result<Page>, selection: &Selection) -> Exit {
        let written = Part::Page.in_time(self.write_page(report, page, selection)).await;
        self.note(written);
        let exit = self.signal(report).await;
        if !self.is_whole() {
            self.rescue(report);
        }
        exit
    }

    async fn write_page(
        &mut self,
        report: &Report,
        page: github::Result<Page>,
        selection: &Selection,
    ) -> github::Result<()> {
        let mut page = page?;
        let event = selection.event.unwrap_or(Signals::of(report, self.fail_on).event);
        let posted = self.post_review(report, &page, selection, event).await;
        posted.notices.iter().for_each(|notice| self.setup.output.tell(notice));
        let in_threads = [page.in_threads(), posted.inline.clone()].concat();
        page.state.said.extend(posted.inline.into_iter().chain(posted.folded));
        page.state.record(report.clone());
        page.state.fail_on = self.fail_on;
        self.post_summary(&page, &in_threads, posted.notices).await;
        self.close_threads(report, &page).await;
        Ok(())
    }

    /// Says where the result went, if all of it did.
    pub fn confirm(&self, report: &Report) {
        if self.is_whole() {
            let (url, headline) = (self.github.pull_url(self.number), render::wording::headline(report));
            self.setup.output.tell(&format!("Posted to {url}. {headline}."));
        }
    }

    /// Whether every part so far has arrived.
    fn is_whole(&self) -> bool {
        self.failures.is_empty()
    }

    /// The first part that did not arrive, as an error.
    pub fn outcome(self) -> github::Result<()> {
        self.failures.into_iter().next().map_or(Ok(()), Err)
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
        if self.check.is_some()
            && self.setup.output.runner.is_none()
            && let Ok(path) = save()
        {
            self.setup.output.tell(&format!("The report is saved. Post it with: curiam publish {}", path.display()));
        }
    }
}
