//! `respond`: for each open thread, a change or a reason, then one summary. Replies are posted after
//! the commit and worded from its result, so none can claim a change that did not land.

use anyhow::Result;
use console::style;
use itertools::Itertools;
use serde_json::{Value, json};

use super::answer::{preview, signed};
use super::desk::Desk;
use super::discussion::{self, Writers};
use super::landing::{self, Landing};
use super::patch::Patch;
use super::workshop::Workshop;
use super::{Answer, open_pull};
use crate::github::{GitHub, PullRequest, ReviewComment, Thread};
use crate::jobs::{Setup, posting};
use crate::keyword::keywords;
use crate::local::picker;
use crate::panel::Draft;
use crate::render::{markdown, plain};
use crate::report::Report;
use crate::report::marker::{self, Marker};
use crate::{templates, text};

const MAX_THREADS: usize = 40;
/// Starts the marker of each reply, so that a later run knows the thread is answered.
const OCCASION: &str = "respond-";

keywords! {
    enum Choice { Accept = "Accept", EditReply = "Edit reply", Skip = "Skip" }
}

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
    let writers =
        discussion::writers(setup, &github, threads.iter().flat_map(|it| &it.comments).map(|it| &it.user)).await?;
    let pinned = landing::pin(setup, &github, &pull).await?;
    let desk = Desk::new(setup, &pinned);
    let Some((mut outcomes, patch)) = work_through(&desk, &threads, &writers).await? else {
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
    let answer = summary(setup, &threads, &outcomes, &patch, landing.as_ref())?;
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

/// Someone with write access spoke in it, or curiam started it.
fn is_vouched_for(thread: &Thread, writers: &Writers) -> bool {
    let first = &thread.comments[0];
    let is_finding = first.user.as_ref().is_some_and(|user| user.is_bot()) && marker::finding_in(&first.body).is_some();
    is_finding || thread.comments.iter().any(|comment| writers.include(&comment.user))
}

/// An outcome for each thread and all their changes as one patch, unless the user backs out.
/// Drafts are written side by side; one that clashes with an earlier one is written again on top of it.
async fn work_through(desk: &Desk<'_>, threads: &[Thread], writers: &Writers) -> Result<Option<(Vec<Outcome>, Patch)>> {
    let workshop = Workshop::new(desk)?;
    let mut whole = Patch::new(&workshop.head(), &[])?;
    let mut outcomes =
        threads.iter().map(|_| Outcome::Left("nobody with write access has spoken in it".into())).collect_vec();
    let mut pending = threads.iter().positions(|thread| is_vouched_for(thread, writers)).collect_vec();
    for index in pending.split_off(pending.len().min(MAX_THREADS)) {
        outcomes[index] = Outcome::Failed(format!("one run takes {MAX_THREADS} threads, so run this again"));
    }
    while !pending.is_empty() {
        let orders = pending.iter().map(|index| discussion::order(&threads[*index].comments, writers)).collect_vec();
        let written_on = whole.after.clone();
        let drafts = workshop.drafts(&written_on, &orders.iter().collect_vec()).await?;
        for (index, draft) in std::mem::take(&mut pending).into_iter().zip(drafts) {
            let outcome = match draft {
                Ok(Draft::Patch { summary, edits }) => {
                    // Two threads may ask for the same edit.
                    let new = edits.iter().filter(|edit| !whole.edits.contains(edit)).cloned().collect_vec();
                    let fitted = if new.is_empty() {
                        Patch::new(&whole.after, &[])
                    } else {
                        workshop.checked(&whole.after, &new).await.map(|it| it.0)
                    };
                    match fitted {
                        Ok(patch) => Outcome::Changed { summary, patch: patch.into() },
                        Err(error) if whole.after.commit() == written_on.commit() => {
                            Outcome::Failed(format!("{error:#}"))
                        }
                        Err(_) => {
                            pending.push(index);
                            continue;
                        }
                    }
                }
                Ok(Draft::NoChange { reason }) => Outcome::Explained { reason },
                Ok(Draft::Rejected { objection }) => Outcome::Failed(format!("no patch held up: {objection}")),
                Err(error) => Outcome::Failed(desk.hide(&format!("{error:#}"))),
            };
            let Some(outcome) = approved(desk.setup, &threads[index], outcome)? else { return Ok(None) };
            if let Outcome::Changed { patch, .. } = &outcome {
                whole.add(patch);
            }
            outcomes[index] = outcome;
        }
    }
    Ok(Some((outcomes, whole)))
}

/// Shows a reply and its change on the command line, and lets someone who is there decide.
fn approved(setup: &Setup, thread: &Thread, mut outcome: Outcome) -> Result<Option<Outcome>> {
    let (reply, diff) = match &mut outcome {
        _ if setup.output.runner.is_some() => return Ok(Some(outcome)),
        Outcome::Changed { summary, patch } => (summary, landing::coloured(setup, patch)?),
        Outcome::Explained { reason } => (reason, String::new()),
        Outcome::Left(_) | Outcome::Failed(_) => return Ok(Some(outcome)),
    };
    let said = thread.comments.last().and_then(|last| Marker::strip(&last.body).trim().lines().next());
    let said = plain::inert(&text::clip(&setup.redactor.redact(said.unwrap_or_default()), 300));
    let heading = style(plain::inert(&place(&thread.comments[0]))).bold();
    preview(setup, &format!("{heading}\n> {said}\n{}\n{diff}", plain::inert(reply)))?;
    while picker::someone_is_there() {
        match picker::pick_one("This reply", Choice::ALL, Choice::Accept)? {
            Some(Choice::Accept) => break,
            Some(Choice::EditReply) => *reply = picker::edit_line("Reply", &text::one_line(reply))?,
            Some(Choice::Skip) => return Ok(Some(Outcome::Left("skipped".into()))),
            None => return Ok(None),
        }
    }
    Ok(Some(outcome))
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

fn summary(
    setup: &Setup,
    threads: &[Thread],
    outcomes: &[Outcome],
    patch: &Patch,
    landing: Option<&Landing>,
) -> Result<Answer> {
    let is_offered = matches!(landing, Some(Landing::Offered(_)));
    let row = |(thread, outcome): (&Thread, &Outcome)| {
        let (result, detail) = match outcome {
            Outcome::Changed { .. } if is_offered => ("proposed", "a patch, which is not applied"),
            Outcome::Changed { summary, .. } => ("changed", summary.as_str()),
            Outcome::Explained { reason } => ("explained", reason.as_str()),
            Outcome::Left(reason) => ("left", reason.as_str()),
            Outcome::Failed(reason) => ("failed", reason.as_str()),
        };
        (thread.comments[0].id, place(&thread.comments[0]), result, detail.to_owned())
    };
    let rows = threads.iter().zip(outcomes).map(row).collect_vec();
    let lines = rows.iter().take(MAX_THREADS * 2).map(|(_, place, result, detail)| {
        json!({ "place": markdown::code(&text::clip(place, 200)), "result": result, "detail": markdown::inline(&text::clip(detail, 240)) })
    });
    let mut data = landing.map_or_else(|| json!({ "applied": false }), Landing::describe);
    let offer = (is_offered && !setup.publish).then(|| landing::offer(setup, patch, None)).transpose()?;
    let counts = rows
        .iter()
        .map(|row| row.2)
        .sorted()
        .dedup_with_count()
        .map(|(count, result)| format!("{count} {result}"))
        .join(", ");
    let values = json!({
        "landing": data, "total": text::count(rows.len(), "open thread"), "counts": counts,
        "threads": lines.collect::<Value>(), "posted": setup.publish, "offer": offer,
    });
    data["diff"] = landing::diff(setup, patch)?.into();
    data["threads"] = rows
        .iter()
        .map(|(id, place, result, detail)| json!({ "id": id, "place": place, "result": result, "reply": detail }))
        .collect();
    let is_complete = !outcomes.iter().any(|outcome| matches!(outcome, Outcome::Failed(_)));
    Ok(Answer { is_complete, ..Answer::new(templates::render("comments/author/responded.md", values), data) })
}
