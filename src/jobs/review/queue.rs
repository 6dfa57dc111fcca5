//! The pre-merge gate: runs the gates on a merge queue's commit, and carries over the verdicts of its
//! pull requests. A model reads only what no complete review has covered.

use anyhow::Result;
use futures::future::try_join_all;
use itertools::Itertools;

use super::Review;
use super::session::Session;
use crate::change::Sha;
use crate::consensus::signals::{Exit, Signals};
use crate::consensus::{reconcile, verdict};
use crate::error::BadInput;
use crate::github::GitHub;
use crate::jobs::posting::{self, Posting};
use crate::jobs::shutdown::unless_cancelled;
use crate::jobs::{Setup, pin};
use crate::panel::Budget;
use crate::render::{Links, wording};
use crate::repo::LogFilter;
use crate::report::{Finding, FindingId, GateResult, Report, Status};
use crate::text::regex;

const MAX_COMMITS_IN_A_GROUP: usize = 5_000;

#[derive(Debug, Clone)]
pub struct MergeGroup {
    pub base: Sha,
    pub head: Sha,
    /// The pull request that the group is named after.
    pub number: u64,
}

/// A pull request in the group, and the result for its present head if that settles anything.
struct Member {
    number: u64,
    result: Option<Report>,
    /// The findings that a person has dismissed or overridden.
    settled: Vec<Finding>,
}

pub async fn review(job: &Review, setup: &Setup, group: &MergeGroup) -> Result<Exit> {
    let github = setup.connect()?;
    let mut posting = Posting::new(setup, &github, group.number, group.head.clone());
    let mut report = Report::new(group.head.clone());
    posting.announce().await;
    let result = unless_cancelled(judge(job, setup, &github, group, &mut report)).await;
    report
        .problems
        .extend(result.as_ref().err().map(|error| setup.redactor.redact(&format!("{error:#}")).into_owned()));

    let links = Links { repo_url: github.web_url() };
    let shown = setup.output.keep(&report).and(setup.output.show(&report, Some(&links)));
    let exit = if setup.publish { posting.signal(&report).await } else { Signals::of(&report, setup.fail_on).exit };
    shown?;
    Ok(if result.is_err_and(|error| error.is::<BadInput>()) { Exit::BadInput } else { exit })
}

async fn judge(job: &Review, setup: &Setup, github: &GitHub, group: &MergeGroup, report: &mut Report) -> Result<()> {
    let mut pinned =
        pin::commits(setup, github, group.base.clone(), group.head.clone(), github.trusted_commit(None).await?).await?;
    let commits = pinned.repo.log(
        &group.head,
        &LogFilter { not_in: Some(&group.base), ..LogFilter::default() },
        MAX_COMMITS_IN_A_GROUP,
    )?;
    // The queue's own commits are those on the first-parent line.
    let on_the_line = std::iter::successors(commits.first(), |commit| {
        commits.iter().find(|it| Some(&it.id) == commit.parent.as_ref())
    });
    let merged = on_the_line
        .filter_map(|commit| regex!("^Merge pull request #([0-9]+)").captures(&commit.message)?[1].parse().ok());
    let members =
        try_join_all([group.number].into_iter().chain(merged).unique().map(|number| member(github, number))).await?;

    if members.iter().all(|member| member.result.is_some()) {
        pinned.skip = Some("its pull requests have their verdicts already".into());
    }
    let session = Session::open(job, setup, pinned, Budget::new(setup.max_cost))?;
    let reviewed = session.review(report, None, async || Ok(())).await;
    session.close(report);
    reviewed?;
    // Nobody can dismiss a finding in the queue, so what people have settled must not be raised anew here.
    let settled = members.iter().flat_map(|member| &member.settled).collect_vec();
    report.findings.retain(|finding| !settled.iter().any(|earlier| reconcile::is_same_fault(earlier, finding)));
    members.iter().for_each(|member| carry_over(member, report));
    verdict::redecide(report);
    Ok(())
}

async fn member(github: &GitHub, number: u64) -> Result<Member> {
    let (pull, state) = tokio::try_join!(github.pull_request(number), posting::stored_state(github, number))?;
    let result = state.report_on(&pull.head.sha).filter(|report| {
        report.status == Status::Complete
            || report.overridden.is_some()
            || report.verdict == Some(crate::report::Verdict::Block)
    });
    let is_overridden = result.is_some_and(|report| report.overridden.is_some());
    let settled = state.findings().iter().filter(|finding| is_overridden || finding.settled_by.is_some());
    Ok(Member { number, result: result.cloned(), settled: settled.cloned().collect() })
}

fn carry_over(member: &Member, report: &mut Report) {
    let Some(result) = &member.result else { return };
    report.notices.push(format!("Pull request {}: {}.", member.number, wording::headline(result)));
    report.coverage.share = report.coverage.share.max(result.coverage.share);
    if result.overridden.is_some() {
        report.gates.iter_mut().for_each(|gate| excuse_what_was_overridden(gate, result));
        return;
    }
    let mut last_id = report.findings.iter().map(|finding| finding.id.0).max().unwrap_or(0);
    for mut finding in result.standing().cloned() {
        last_id = finding.id.0.max(last_id + 1);
        finding.id = FindingId(last_id);
        report.findings.push(finding);
    }
    // A gate such as `linters` has inputs that the queue's run may lack.
    for failed in result.gates.iter().filter(|gate| gate.blocks()) {
        report.gates.retain(|gate| gate.name != failed.name);
        report.gates.push(failed.clone());
    }
}

/// An override covers what the person could see: a gate's objections to the same files.
fn excuse_what_was_overridden(gate: &mut GateResult, overridden: &Report) {
    let seen = overridden.gates.iter().find(|seen| seen.name == gate.name);
    let was_seen = |path: &str| seen.is_some_and(|seen| seen.items.iter().any(|item| item.path == path));
    if seen.is_some_and(|seen| seen.result == gate.result) && gate.items.iter().all(|item| was_seen(&item.path)) {
        gate.gated = false;
    }
}
