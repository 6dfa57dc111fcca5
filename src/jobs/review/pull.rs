//! The review of a pull request. However it ends, nothing stays pending and nothing passes by mistake.

use anyhow::Result;

use super::Review;
use super::admission::{self, Trigger};
use super::session::Session;
use crate::consensus::signals::{Exit, Signals};
use crate::error::BadInput;
use crate::github::{GitHub, PullRequest};
use crate::jobs::posting::{Page, Posting, Selection};
use crate::jobs::setup::first_look;
use crate::jobs::shutdown::{Cancelled, unless_cancelled};
use crate::jobs::{Setup, pin};
use crate::render::Links;
use crate::report::{PullRequestRef, Report, Status};

/// Ends a review early without being a failure.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Skip(String);

pub async fn review(job: &Review, setup: &Setup, number: u64, trigger: &Trigger) -> Result<Exit> {
    let github = setup.connect()?;
    let pull = first_look(&github, number).await?;
    let mut run = Run {
        job,
        setup,
        github: &github,
        pull: &pull,
        trigger,
        posting: Posting::new(setup, &github, number, pull.head.sha.clone()),
        session: None,
        report: Report::new(pull.head.sha.clone()),
    };
    run.report.pull_request = Some(PullRequestRef { repo: github.repo.to_string(), number });
    let result = unless_cancelled(run.review()).await;
    run.finish(result).await
}

struct Run<'a> {
    job: &'a Review,
    setup: &'a Setup,
    github: &'a GitHub,
    pull: &'a PullRequest,
    trigger: &'a Trigger,
    posting: Posting<'a>,
    session: Option<Session<'a>>,
    report: Report,
}

impl Run<'_> {
    async fn review(&mut self) -> Result<()> {
        let Self { job, setup, github, pull, trigger, .. } = *self;
        let skip_for = |reason: Option<String>| reason.map_or(Ok(()), |reason| Err(Skip(reason)));
        skip_for(admission::objection(setup, github, pull, trigger).await?)?;
        let (mut pinned, patches) = pin::pull_request(setup, github, pull).await?;
        skip_for(admission::objection_by_settings(setup, github, pull, trigger, &pinned.settings).await?)?;
        pinned.skip = admission::skip_rule(pull, trigger, &pinned.settings);
        self.posting.know_patches(patches);

        let session = self.session.insert(Session::open(job, setup, pinned, setup.max_cost)?);
        self.posting.announce().await;
        // When GitHub cannot say where the head is, the review goes on: it is asked again before posting.
        let head_is_still_ours = async || match github.pull_request(pull.number).await {
            Ok(now) if now.head.sha != pull.head.sha => Err(Skip(admission::superseded(&now.head.sha)).into()),
            _ => Ok(()),
        };
        session.review(&mut self.report, head_is_still_ours).await
    }

    async fn finish(mut self, result: Result<()>) -> Result<Exit> {
        let Self { setup, github, pull, .. } = self;
        let report = &mut self.report;
        self.session.iter().for_each(|session| session.close(report));
        let ended_by = result.err();
        match ended_by.as_ref().map(|error| (error.downcast_ref::<Skip>(), error)) {
            Some((Some(Skip(reason)), _)) => report.skip(reason),
            Some((None, error)) => report.problems.push(setup.redactor.redact(&format!("{error:#}")).into_owned()),
            None => {}
        }
        let cancelled = ended_by.as_ref().is_some_and(anyhow::Error::is::<Cancelled>);
        let mut kept = setup.output.keep(report);

        let has_news = setup.publish && report.status != Status::Skipped && !cancelled;
        let page = if has_news { Some(Page::read(github, pull.number).await) } else { None };
        if let Some(Ok(page)) = &page
            && page.head != pull.head.sha
        {
            report.skip(admission::superseded(&page.head));
            kept = setup.output.keep(report);
        }
        let shown = setup.output.show(report, Some(&Links { repo_url: github.web_url() }));

        let exit = match page.filter(|_| report.status != Status::Skipped) {
            Some(page) => self.posting.deliver(report, page, &Selection::default()).await,
            None => {
                self.posting.withdraw(report).await;
                Signals::of(report, setup.fail_on).exit
            }
        };
        kept.and(shown)?;
        Ok(if ended_by.is_some_and(|error| error.is::<BadInput>()) { Exit::BadInput } else { exit })
    }
}
