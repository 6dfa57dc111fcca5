//! `fix`: one patch for a thread, for findings or for a failed run.

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::desk::Desk;
use super::landing;
use super::workshop::{Order, Workshop};
use super::{Answer, discussion, open_pull, show};
use crate::error::{BadInput, bad_input};
use crate::github::{GitHub, PullRequest, ReviewComment};
use crate::jobs::diagnose::{self, Runs};
use crate::jobs::setup::wrong_name;
use crate::jobs::{Setup, pin, posting};
use crate::report::diagnosis::{Cause, Diagnosis};
use crate::report::{FindingId, FindingStatus, Report};
use crate::text;

const MAX_FAILURES: usize = 10;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fix {
    pub pull_request: Option<u64>,
    pub run: Option<u64>,
    pub findings: Vec<FindingId>,
    /// The first comment of the thread in which it was asked for.
    pub thread: Option<u64>,
}

/// Something to mend.
struct Fault {
    /// Completes "Fix …", in our own words.
    name: String,
    order: Order,
    thread: Option<ReviewComment>,
}

/// A fault, or why there is none.
type Search = std::result::Result<Fault, String>;

type Pull<'a> = Option<(&'a GitHub, &'a PullRequest)>;

impl Fix {
    pub(super) async fn run(&self, setup: &Setup) -> Result<Answer> {
        let may_do_without =
            landing::is_local(setup) && self.pull_request.or(self.run).is_none() && self.findings.is_empty();
        let github = match may_do_without {
            true => setup.connect().ok().filter(|_| setup.github.token.is_some()),
            false => Some(setup.connect()?),
        };
        let pull = match &github {
            Some(github) if may_do_without => setup
                .pull_request(github, None)
                .await
                .map(Some)
                .or_else(|error| if error.is::<BadInput>() { Ok(None) } else { Err(error) })?,
            Some(github) => self.pull(setup, github).await?,
            None => None,
        };
        let pull = github.as_ref().zip(pull.as_ref());
        let pinned = match pull {
            Some((github, pull)) => landing::pin(setup, github, pull).await?,
            None => pin::local(setup, None, None)?.0,
        };

        let desk = Desk::new(setup, &pinned);
        let search = match (self.run.zip(github.as_ref()), pull) {
            (Some((id, github)), _) => of_run(setup, github, id, pull).await?,
            (None, Some((github, pull))) => self.on_pull_request(&desk, github, pull).await?,
            (None, None) => confirmed(&desk.review().await?, &[])?,
        };
        let answer = match search {
            Ok(fault) => mend(&desk, pull, fault).await?,
            Err(reason) => {
                Answer::new(format!("Nothing to fix: {reason}."), json!({ "applied": false, "summary": reason }))
            }
        };
        let concerns = pull.map(|(_, pull)| pull.number).filter(|_| answer.data["cancelled"] != true);
        Ok(Answer { usage: desk.usage(), concerns, ..answer })
    }

    /// A run that has no pull request can still be fixed in a working tree.
    async fn pull(&self, setup: &Setup, github: &GitHub) -> Result<Option<PullRequest>> {
        let (None, Some(id)) = (self.pull_request, self.run) else {
            return open_pull(setup, github, self.pull_request).await.map(Some);
        };
        let run = github.workflow_run(id).await.map_err(|error| wrong_name(github, error))?;
        match github.pull_request_of(&run).await? {
            None if !landing::is_local(setup) => Err(bad_input!("run {id} has no open pull request to commit to.")),
            pull => Ok(pull),
        }
    }

    /// The thread, else the review's findings, else what fails on the head.
    async fn on_pull_request(&self, desk: &Desk<'_>, github: &GitHub, pull: &PullRequest) -> Result<Search> {
        if let Some(first) = self.thread.filter(|_| self.findings.is_empty()) {
            let comments = github.review_comments(pull.number).await?.into_iter();
            let comments = comments.filter(|it| it.in_reply_to_id.unwrap_or(it.id) == first).collect_vec();
            let Some(thread) = comments.first().cloned() else { return Ok(Err("the thread is gone".into())) };
            let writers = discussion::writers(desk.setup, github, comments.iter().map(|it| &it.user)).await?;
            let (name, order) = ("what a review thread raised".to_owned(), discussion::order(&comments, &writers));
            return Ok(Ok(Fault { name, order, thread: Some(thread) }));
        }
        let report = posting::report_for_anyone(github, pull.number).await?;
        match &report {
            None if !self.findings.is_empty() => return Err(bad_input!("#{} has no review by curiam.", pull.number)),
            Some(report) if let Ok(fault) = confirmed(report, &self.findings)? => return Ok(Ok(fault)),
            _ => {}
        }
        let diagnosis = diagnose::failures_of(desk.setup, github, &Runs::OfPullRequest(pull.number)).await;
        let failing = diagnosis.and_then(|diagnosis| failed(&diagnosis));
        Ok(match (failing, report) {
            (Ok(Ok(fault)), _) => Ok(fault),
            (_, None) => confirmed(&desk.review().await?, &[])?,
            (Ok(Err(reason)), Some(_)) => Err(format!("the review has no confirmed finding, and {reason}")),
            (Err(error), Some(_)) => {
                return Err(error.context("the review has no confirmed finding, and CI could not be read"));
            }
        })
    }
}

/// The findings that are `wanted` or, if none is named, all that are confirmed.
fn confirmed(report: &Report, wanted: &[FindingId]) -> Result<Search> {
    if let Some(id) = wanted.iter().find(|id| report.standing().all(|finding| finding.id != **id)) {
        return Err(bad_input!("{id} is not a standing finding of the review. Its summary lists those that are."));
    }
    let is_meant =
        |id, status| if wanted.is_empty() { status == FindingStatus::ConsensusReady } else { wanted.contains(id) };
    let findings = report.standing().filter(|it| is_meant(&it.id, it.status)).collect_vec();
    if findings.is_empty() {
        return Ok(Err("the review has no confirmed finding".into()));
    }
    let name = match &findings.iter().map(|finding| finding.id.to_string()).collect_vec()[..] {
        [only] => format!("review finding {only}"),
        ids if ids.len() <= 6 => format!("review findings {}", text::and_list(ids)),
        ids => text::count(ids.len(), "review finding"),
    };
    Ok(Ok(Fault { name, order: Order::new("findings", json!({ "findings": findings })), thread: None }))
}

async fn of_run(setup: &Setup, github: &GitHub, id: u64, pull: Pull<'_>) -> Result<Search> {
    let diagnosis = diagnose::failures_of(setup, github, &Runs::Id(id)).await?;
    match (diagnosis.runs.first(), pull) {
        (Some(run), _) if landing::is_local(setup) => {
            landing::require_checkout_of(setup, &run.head, "the run's commit")?
        }
        (Some(run), Some((_, pull))) if run.head != pull.head.sha => {
            let (then, now) = (run.head.short(), pull.head.sha.short());
            return Err(bad_input!("run {id} was on {then}, and the head has moved to {now}. Name a run on that."));
        }
        _ => {}
    }
    failed(&diagnosis)
}

fn failed(diagnosis: &Diagnosis) -> Result<Search> {
    let Diagnosis { failures, problems, digest, .. } = diagnosis;
    let in_code = failures.iter().filter(|it| !matches!(it.cause, Cause::Infrastructure | Cause::Flaky));
    let in_code = in_code.take(MAX_FAILURES).collect_vec();
    if in_code.is_empty() {
        anyhow::ensure!(problems.is_empty(), "{}", problems.join(" "));
        let reason = if failures.is_empty() {
            "CI shows no failure"
        } else {
            "CI failed by chance or through an outage, so run it again"
        };
        return Ok(Err(reason.into()));
    }
    let order = Order::new("failure", json!({ "failures": in_code, "digest": digest }));
    Ok(Ok(Fault { name: "the CI failure".into(), order, thread: None }))
}

async fn mend(desk: &Desk<'_>, pull: Pull<'_>, Fault { name, order, thread }: Fault) -> Result<Answer> {
    let setup = desk.setup;
    let (summary, patch) = Workshop::new(desk)?.fill(&order).await?;
    let Some(patch) = patch else { return Ok(Answer::no_change(&summary)) };
    if !show::is_approved(setup, &patch)? {
        return Ok(Answer::cancelled());
    }
    let message = landing::commit_message(&format!("Fix {name}"), &[&summary]);
    let landing = match pull {
        Some((github, pull)) => landing::on_pull_request(setup, github, pull, &patch, &message).await?,
        None => landing::in_working_tree(setup, &patch)?,
    };
    Answer::of_patch(setup, &patch, &summary, &landing, thread.as_ref())
}
