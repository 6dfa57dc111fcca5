//! Posts a saved report, after a person has had the chance to choose from it.

use std::path::PathBuf;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::Setup;
use super::posting::{Page, Posting, Selection};
use crate::consensus::signals::{Exit, ReviewEvent, Signals};
use crate::error::bad_input;
use crate::github::{GitHub, PullFile, PullRequest};
use crate::local::{self, picker};
use crate::render::terminal;
use crate::report::{FindingId, Report, Status};
use crate::text;

const MAX_REPORT_BYTES: usize = 32 << 20;

pub struct Publish {
    pub report: PathBuf,
    pub pull_request: Option<u64>,
    pub only: Option<Vec<FindingId>>,
    pub event: Option<ReviewEvent>,
}

impl Publish {
    pub async fn run(self, setup: &Setup) -> Result<Exit> {
        let mut report = self.load(setup)?;
        if report.status == Status::Skipped {
            return setup.output.skipped("the report is of a run that was skipped").map(|()| Exit::Done);
        }
        let github = self.connect(setup, &report)?;
        let number = self.pull_request(&github, &report).await?;
        let Some(mut selection) = self.selection(setup, &report)? else {
            setup.output.tell("Nothing was posted.");
            return Ok(Exit::Done);
        };

        let page = Page::read(&github, number).await?;
        if page.head != report.head {
            bail!(
                "the report is of {}, and the pull request has moved on to {}. Review it again.",
                report.head.short(),
                page.head.short()
            );
        }
        let patches = patches_covered_by(&report, &github, &page.pull).await?;
        setup.output.keep(&report)?;
        if let Some(only) = &selection.only {
            leave_out_all_but(only, &mut report);
        }
        // The page may know the findings under other ids, and adds its own after them.
        let ours = report.findings.len();
        page.reconcile(&mut report);
        let picked = report.findings[..ours].iter().filter(|it| !it.withheld && it.settled_by.is_none());
        selection.only = selection.only.map(|_| picked.map(|it| it.id).collect());
        let mut posting = Posting::new(setup, &github, number, report.head.clone());
        posting.know_patches(patches);
        // The automatic run that made the report could not record its cost.
        posting.charge(if setup.output.runner.is_some() { report.usage.cost_usd } else { 0.0 });
        let exit = posting.deliver(&report, Ok(page), &selection).await;
        posting.confirm(&report);
        Ok(exit)
    }

    fn load(&self, setup: &Setup) -> Result<Report> {
        let file = local::read(&self.report, MAX_REPORT_BYTES)?;
        let report = Report::parse(setup.redactor.redact(&text::decode(&file)).as_bytes());
        let report = report.map_err(|problem| bad_input!("{} is {problem}", self.report.display()))?;
        if report.uncommitted {
            return Err(bad_input!(
                "the report covers uncommitted edits, which GitHub does not have. Push them, and review with `--pr N`."
            ));
        }
        Ok(report)
    }

    fn connect(&self, setup: &Setup, report: &Report) -> Result<GitHub> {
        match (&setup.repo, &report.pull_request) {
            (None, Some(saved)) => setup.connect_to(saved.repo.parse()?),
            _ => setup.connect(),
        }
    }

    async fn pull_request(&self, github: &GitHub, report: &Report) -> Result<u64> {
        if let Some(number) = self.pull_request.or(report.pull_request.as_ref().map(|saved| saved.number)) {
            return Ok(number);
        }
        let at_head = github.open_pull_requests().await?.into_iter().filter(|pull| pull.head.sha == report.head);
        let unclear =
            |_| bad_input!("no single open pull request has the head {}. Name one with `--pr N`.", report.head.short());
        Ok(at_head.exactly_one().map_err(unclear)?.number)
    }

    /// `None` when the user backs out.
    fn selection(&self, setup: &Setup, report: &Report) -> Result<Option<Selection>> {
        let ids = report.findings.iter().map(|finding| finding.id).collect_vec();
        if let Some(unknown) = self.only.iter().flatten().find(|id| !ids.contains(id)) {
            let known = if ids.is_empty() { "none".to_owned() } else { ids.iter().join(", ") };
            return Err(bad_input!("the report has no finding {unknown}; it has {known}"));
        }
        let may_approve = report.status == Status::Complete && report.not_reviewed.is_none();
        if self.event == Some(ReviewEvent::Approve) && !may_approve {
            return Err(bad_input!(
                "only a complete review by a model can approve. Use `--event comment`, or review again."
            ));
        }
        if self.only.is_some() || setup.output.runner.is_some() || !picker::someone_is_there() {
            return Ok(Some(Selection { only: self.only.clone(), event: self.event }));
        }

        let (standing, usual) = (report.standing().collect_vec(), report.headline_findings());
        let items =
            standing.iter().map(|finding| (terminal::one_liner(finding), usual.contains(finding))).collect_vec();
        let picked = if items.is_empty() {
            Some(Vec::new())
        } else {
            picker::pick_many("Findings to post (space ticks, enter goes on)", items)?
        };
        let Some(picked) = picked else { return Ok(None) };
        let events = ReviewEvent::ALL
            .iter()
            .copied()
            .filter(|event| may_approve || *event != ReviewEvent::Approve)
            .collect_vec();
        let event = picker::pick_one(
            "Post the review as",
            &events,
            self.event.unwrap_or(Signals::of(report, setup.fail_on).event),
        )?;
        Ok(event.map(|event| Selection {
            only: Some(picked.iter().map(|index| standing[*index].id).collect()),
            event: Some(event),
        }))
    }
}

/// The pull request's patches, unless the report began at a later commit and so has not seen them all.
async fn patches_covered_by(report: &Report, github: &GitHub, pull: &PullRequest) -> Result<Vec<PullFile>> {
    let change = github.compare(&pull.base.sha, &pull.head.sha).await?;
    if let Some(base) = report.base.as_ref().filter(|base| **base != change.merge_base)
        && github.compare(base, &change.merge_base).await?.merge_base != *base
    {
        return Err(bad_input!(
            "the report covers only the commits after {}, and the pull request begins at {}. Review it with `--pr {}`.",
            base.short(),
            change.merge_base.short(),
            pull.number
        ));
    }
    Ok(change.files)
}

/// The verdict stays: choosing what to say does not change what was found.
fn leave_out_all_but(only: &[FindingId], report: &mut Report) {
    let left_out = report.standing().filter(|finding| !only.contains(&finding.id)).count();
    report.findings.iter_mut().for_each(|finding| finding.withheld = !only.contains(&finding.id));
    if left_out > 0 {
        report
            .notices
            .push(format!("The person who posted this review left out {}.", text::count(left_out, "finding")));
    }
}
