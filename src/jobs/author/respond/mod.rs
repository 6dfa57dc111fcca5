//! `respond`: for each open thread, a change or a reason, then one summary. Replies are posted after
//! the commit and worded from its result, so none can claim a change that did not land.

mod drafting;
mod summary;

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::answer::signed;
use super::desk::Desk;
use super::landing::{self, Landing};
use super::patch::Patch;
use super::{Answer, discussion, open_pull};
use crate::github::{GitHub, PullRequest, ReviewComment, Thread};
use crate::jobs::{Setup, posting};
use crate::report::Report;
use crate::report::marker::{self, Marker};
use crate::text;

const MAX_THREADS: usize = 40;
/// Starts the marker of each reply, so that a later run knows the thread is answered.
const OCCASION: &str = "respond-";

enum Outcome {
    Changed {
        summary: String,
        patch: Box<Patch>,
    },
    Explained {
        reason: String,
    },
    /// No reply, for this reason.
    Left(String),
    /// No reply, though one was due.
    Failed(String),
}

pub async fn run(setup: &Setup, number: Option<u64>) -> Result<Answer> {
    let github = setup.connect()?;
    let pull = open_pull(setup, &github, number).await?;
    let (threads, report) =
        tokio::try_join!(github.unresolved_threads(pull.number), posting::report_for_anyone(&github, pull.number))?;
    let threads = threads.into_iter().filter(|thread| awaits_an_answer(thread, report.as_ref())).collect_vec();
    if threads.is_empty() {
        return Ok(Answer::new("No open thread is waiting for an answer.", json!({ "threads": [] })));
    }
    let speakers = threads.iter().flat_map(|it| &it.comments).map(|it| &it.user);
    let (writers, pinned) =
        tokio::join!(discussion::writers(setup, &github, speakers), landing::pin(setup, &github, &pull));
    let (writers, pinned) = (writers?, pinned?);
    let desk = Desk::new(setup, &pinned);
    let Some((mut outcomes, patch)) = drafting::work_through(&desk, &threads, &writers).await? else {
        return Ok(Answer::cancelled());
    };

    let summaries = outcomes
        .iter()
        .filter_map(|it| if let Outcome::Changed { summary, .. } = it { Some(summary.as_str()) } else { None });
    let summaries = summaries.collect_vec();
    let message =
        landing::commit_message(&format!("Address {}", text::count(summaries.len(), "review thread")), &summaries);
    let landing = match patch.edits.is_empty() {
        true => None,
        false => Some(landing::on_pull_request(setup, &github, &pull, &patch, &message).await?),
    };
    if setup.publish {
        for (thread, outcome) in threads.iter().zip(&mut outcomes) {
            if let Err(error) = reply(setup, &github, &pull, thread, outcome, landing.as_ref()).await {
                *outcome = Outcome::Failed(format!("{error:#}"));
            }
        }
    }
    let answer = summary::answer(setup, &threads, &outcomes, &patch, landing.as_ref())?;
    Ok(Answer { usage: desk.usage(), concerns: Some(pull.number), ..answer })
}

fn awaits_an_answer(thread: &Thread, report: Option<&Report>) -> bool {
    let last = thread.comments.last().and_then(|comment| Marker::parse(&comment.body));
    let finding = marker::finding_in(&thread.comments[0].body);
    // A token that may not resolve threads leaves those of settled findings open.
    let is_settled = finding
        .zip(report)
        .is_some_and(|(finding, report)| report.findings.iter().any(|it| it.id == finding.id && !it.stands()));
    !is_settled && !last.is_some_and(|marker| marker.payload.starts_with(OCCASION))
}

async fn reply(
    setup: &Setup,
    github: &GitHub,
    pull: &PullRequest,
    thread: &Thread,
    outcome: &Outcome,
    landing: Option<&Landing>,
) -> Result<()> {
    let first = &thread.comments[0];
    let answer = match (outcome, landing) {
        (Outcome::Changed { summary, patch }, Some(landing)) => {
            // A suggestion counts lines as the head does, which an earlier change may have shifted.
            let head = patch.before.repo().snapshot(pull.head.sha.clone());
            match Patch::new(&head, &patch.edits) {
                Ok(alone) => Answer::of_patch(setup, &alone, summary, landing, Some(first))?,
                Err(_) => Answer::of_patch(setup, patch, summary, landing, None)?,
            }
        }
        (Outcome::Explained { reason }, _) => Answer::no_change(reason),
        _ => return Ok(()),
    };
    let occasion = format!("{OCCASION}{}", thread.comments.last().unwrap_or(first).id);
    Ok(github.reply_in_thread(pull.number, first.id, &occasion, &signed(&answer.markdown)).await?)
}

fn place(first: &ReviewComment) -> String {
    let path = text::printable_path(&first.path);
    first.line.map_or_else(|| path.to_string(), |line| format!("{path}:{line}"))
}
