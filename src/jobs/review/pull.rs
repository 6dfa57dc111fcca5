//! The review of a pull request. However it ends, nothing stays pending and nothing passes by mistake.

use anyhow::Result;

use super::Review;
use super::admission::{self, Trigger};
use super::session::Session;
use crate::consensus::signals::{Exit, Signals};
use crate::error::BadInput;
use crate::github::{GitHub, PullRequest};
use crate::jobs::account::Account;
use crate::jobs::output::Skip;
use crate::jobs::posting::{Page, Posting, Selection};
use crate::jobs::setup::first_look;
use crate::jobs::shutdown::{Cancelled, unless_cancelled};
use crate::jobs::{Setup, pin};
use crate::panel::{Budget, UnknownSeat};
use crate::render::Links;
use crate::report::{Report, Status, Usage};

/// The exit code, and what the review cost.
pub async fn review(job: &Review, setup: &Setup, number: u64, trigger: &Trigger) -> Result<(Exit, Usage)> {
    let github = setup.connect()?;
    // A look from the command line that posts nothing is a fresh one.
    let remembers = setup.publish || setup.output.runner.is_some();
    let account = async { Ok(if remembers { Account::read(&github, number).await } else { Ok(Account::default()) }) };
    let (pull, account) = unless_cancelled(async { tokio::try_join!(first_look(&github, number), account) }).await?;

    let posting = Posting::new(setup, &github, number, pull.head.sha.clone());
    let mut report = Report::new(pull.head.sha.clone());
    report.pull_request = Some(github.reference_to(number));
    let mut run = Run {
        job,
        setup,
        github: &github,
        pull: &pull,
        trigger,
        posting,
        account: Account::default(),
        session: None,
        report,
    };
    let result = async {
        run.account = account?;
        if job.keeps_fail_on && run.account.state.report.is_some() {
            run.posting.fail_on = run.account.state.fail_on;
        }
        unless_cancelled(run.prepare()).await?;
        run.posting.announce().await;
        unless_cancelled(run.review()).await
    };
    let result = result.await;
    // A mistyped `--reviewers` is the asker's slip, and must not cost the pull request the result that it has.
    match result {
        Err(error) if error.is::<UnknownSeat>() && !trigger.is_automatic() => Err(error),
        result => run.finish(result.err()).await,
    }
}

struct Run<'a> {
    job: &'a Review,
    setup: &'a Setup,
    github: &'a GitHub,
    pull: &'a PullRequest,
    trigger: &'a Trigger,
    posting: Posting<'a>,
    /// As it was when the run began.
    account: Account,
    session: Option<Session<'a>>,
    report: Report,
}

impl Run<'_> {
    async fn prepare(&mut self) -> Result<()> {
        let Self { job, setup, github, pull, trigger, .. } = *self;
        let skip_for = |reason: Option<String>| reason.map_or(Ok(()), |reason| Err(Skip(reason)));
        skip_for(admission::objection(setup, github, pull, trigger, &self.account.state).await?)?;
        let (mut pinned, patches) = pin::pull_request(setup, github, pull).await?;
        skip_for(admission::objection_by_settings(setup, github, pull, trigger, &pinned.settings).await?)?;
        pinned.skip = admission::skip_rule(pull, trigger, &pinned.settings);
        self.posting.know_patches(patches);

        self.report.base = Some(pinned.merge_base.clone());

        let max_cost = job.max_cost.unwrap_or(setup.max_cost);
        let remedy = "That is what is left of `max_cost_per_pr`; raise it, or comment `/curiam review`.";
        let budget = match trigger.is_automatic() {
            true => self.account.budget(&pinned.settings, max_cost, remedy),
            false => Budget::new(max_cost),
        };
        self.session = Some(Session::open(job, setup, pinned, budget)?);
        Ok(())
    }

    async fn review(&mut self) -> Result<()> {
        let Self { github, pull, .. } = *self;
        // When GitHub cannot say where the head is, the review goes on: it is asked again before posting.
        let head_is_still_ours = async || match github.pull_request(pull.number).await {
            Ok(now) if now.head.sha != pull.head.sha => Err(Skip(admission::superseded(&now.head.sha)).into()),
            _ => Ok(()),
        };
        self.report.carried_up_to = self.account.state.last_id;
        let session = self.session.as_ref().expect("opened by `prepare`");
        session.review(&mut self.report, self.account.state.report.as_ref(), head_is_still_ours).await
    }

    async fn finish(mut self, ended_by: Option<anyhow::Error>) -> Result<(Exit, Usage)> {
        let Self { setup, github, pull, .. } = self;
        let spent = self.session.as_ref().map_or(0.0, |session| session.close(&mut self.report));
        match ended_by.as_ref().map(|error| (error.downcast_ref::<Skip>(), error)) {
            Some((Some(Skip(reason)), _)) => self.report.skip(reason),
            Some((None, error)) => self.report.problems.push(setup.redactor.redact(&format!("{error:#}")).into_owned()),
            None => {}
        }
        let mut kept = setup.output.keep(&self.report);

        let cancelled = ended_by.as_ref().is_some_and(anyhow::Error::is::<Cancelled>);
        let has_news = setup.publish && self.report.status != Status::Skipped && !cancelled;
        let page = if has_news { Some(self.posting.read_page().await) } else { None };
        if let Some(Ok(page)) = &page {
            self.catch_up_with(page);
            kept = setup.output.keep(&self.report);
        }
        let shown = if self.job.quiet {
            self.report.problems.iter().for_each(|problem| setup.output.complain(problem));
            Ok(())
        } else {
            setup.output.show(&self.report, Some(&Links { repo_url: github.web_url() }))
        };

        self.posting.charge(if self.trigger.is_automatic() { spent } else { 0.0 });
        let exit = match page.filter(|_| self.report.status != Status::Skipped) {
            Some(page) => {
                let exit = self.posting.deliver(&self.report, page, &Selection::default()).await;
                if !self.job.quiet {
                    self.posting.confirm(&self.report);
                }
                exit
            }
            None => {
                self.posting.withdraw(&self.report, pull.is_from_fork()).await;
                Signals::of(&self.report, self.posting.fail_on).exit
            }
        };
        kept.and(shown)?;
        let usage = Usage { cost_usd: spent, ..self.report.usage };
        Ok((if ended_by.is_some_and(|error| error.is::<BadInput>()) { Exit::BadInput } else { exit }, usage))
    }

    /// Takes in what happened on the pull request while the panel sat.
    fn catch_up_with(&mut self, page: &Page) {
        let report = &mut self.report;
        let rival =
            page.state.report_on(&report.head).filter(|stored| Some(*stored) != self.account.state.report.as_ref());
        let (base, is_complete) = (report.base.clone(), report.status == Status::Complete);
        let is_better = |rival: &Report| rival.status == Status::Complete && !is_complete && rival.base == base;
        match rival {
            _ if page.head != report.head => report.skip(admission::superseded(&page.head)),
            _ if page.pull.base.name != self.pull.base.name => {
                report.skip("superseded, as the base branch was changed")
            }
            Some(rival) if is_better(rival) => {
                *report = Report { usage: report.usage, ..rival.clone() };
            }
            _ => page.reconcile(report),
        }
    }
}
