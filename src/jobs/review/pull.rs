//! The review of a pull request. However it ends, nothing stays pending and nothing passes by mistake.

use anyhow::Result;

use super::Review;
use super::admission::{self, Trigger};
use super::session::Session;
use crate::consensus::signals::{Exit, Signals};
use crate::error::BadInput;
use crate::github::{GitHub, PullRequest};
use crate::jobs::posting::{self, Page, Posting, Selection};
use crate::jobs::setup::first_look;
use crate::jobs::shutdown::{Cancelled, Shutdown};
use crate::jobs::{Setup, pin};
use crate::panel::{Budget, UnknownSeat};
use crate::render::Links;
use crate::report::{Report, State, Status};

/// Ends a review early without being a failure.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Skip(String);

/// The exit code, and what the review cost.
pub async fn review(job: &Review, setup: &Setup, number: u64, trigger: &Trigger) -> Result<(Exit, f64)> {
    let mut shutdown = Shutdown::listen()?;
    let github = setup.connect()?;
    // A look from the command line that posts nothing is a fresh one.
    let remembers = setup.publish || setup.output.runner.is_some();
    let state =
        async { Ok(if remembers { posting::stored_state(&github, number).await } else { Ok(State::default()) }) };
    let (pull, state) =
        shutdown.unless_cancelled(async { tokio::try_join!(first_look(&github, number), state) }).await?;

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
        state: State::default(),
        session: None,
        report,
    };
    let result = async {
        run.state = state?;
        if job.keeps_fail_on && run.state.report.is_some() {
            run.posting.fail_on = run.state.fail_on;
        }
        shutdown.unless_cancelled(run.prepare()).await?;
        // Not cancelled halfway, or we could not end a check run that we never heard of.
        run.posting.announce().await;
        shutdown.unless_cancelled(run.review()).await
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
    state: State,
    session: Option<Session<'a>>,
    report: Report,
}

impl Run<'_> {
    async fn prepare(&mut self) -> Result<()> {
        let Self { job, setup, github, pull, trigger, .. } = *self;
        let skip_for = |reason: Option<String>| reason.map_or(Ok(()), |reason| Err(Skip(reason)));
        skip_for(admission::objection(setup, github, pull, trigger, &self.state).await?)?;
        let (mut pinned, patches) = pin::pull_request(setup, github, pull).await?;
        skip_for(admission::objection_by_settings(setup, github, pull, trigger, &pinned.settings).await?)?;
        pinned.skip = admission::skip_rule(pull, trigger, &pinned.settings);
        self.posting.know_patches(patches);

        let for_this_run = job.max_cost.unwrap_or(setup.max_cost);
        let left_for_this_pull = (pinned.settings.max_cost_per_pr - self.state.spent_usd).max(0.0);
        let budget = if trigger.is_automatic() && left_for_this_pull < for_this_run {
            Budget::new(left_for_this_pull)
                .with_remedy("That is what is left of `max_cost_per_pr`; raise it, or comment `/curiam review`.")
        } else {
            Budget::new(for_this_run)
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
        self.report.carried_up_to = self.state.last_id;
        let session = self.session.as_ref().expect("opened by `prepare`");
        session.review(&mut self.report, self.state.report.as_ref(), head_is_still_ours).await
    }

    async fn finish(mut self, ended_by: Option<anyhow::Error>) -> Result<(Exit, f64)> {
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
            Some(page) => self.posting.deliver(&self.report, page, &Selection::default()).await,
            None => {
                self.posting.withdraw(&self.report, pull.is_from_fork()).await;
                Signals::of(&self.report, self.posting.fail_on).exit
            }
        };
        kept.and(shown)?;
        Ok((if ended_by.is_some_and(|error| error.is::<BadInput>()) { Exit::BadInput } else { exit }, spent))
    }

    /// Takes in what happened on the pull request while the panel sat.
    fn catch_up_with(&mut self, page: &Page) {
        let report = &mut self.report;
        let rival = page.state.report_on(&report.head).filter(|stored| Some(*stored) != self.state.report.as_ref());
        match rival {
            _ if page.head != report.head => report.skip(admission::superseded(&page.head)),
            Some(rival) if rival.status == Status::Complete && report.status != Status::Complete => {
                *report = Report { usage: report.usage, ..rival.clone() };
            }
            _ => page.reconcile(report),
        }
    }
}
