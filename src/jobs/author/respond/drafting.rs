//! Decides what becomes of each thread.

use anyhow::Result;
use console::style;
use itertools::Itertools;

use super::{MAX_THREADS, Outcome, place};
use crate::github::Thread;
use crate::jobs::Setup;
use crate::jobs::author::desk::Desk;
use crate::jobs::author::discussion::{self, Writers};
use crate::jobs::author::patch::Patch;
use crate::jobs::author::show;
use crate::jobs::author::workshop::Workshop;
use crate::local::picker;
use crate::panel::Draft;
use crate::render::plain;
use crate::report::marker::{self, Marker};
use crate::text;

/// Someone with write access spoke in it, or curiam started it.
fn is_vouched_for(thread: &Thread, writers: &Writers) -> bool {
    let first = &thread.comments[0];
    let is_finding = first.user.as_ref().is_some_and(|user| user.is_bot()) && marker::finding_in(&first.body).is_some();
    is_finding || thread.comments.iter().any(|comment| writers.include(&comment.user))
}

/// An outcome for each thread and all their changes as one patch, unless the user backs out.
/// Drafts are written side by side; one that clashes with an earlier one is written again on top of it.
pub async fn work_through(
    desk: &Desk<'_>,
    threads: &[Thread],
    writers: &Writers,
) -> Result<Option<(Vec<Outcome>, Patch)>> {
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
        Outcome::Changed { summary, patch } => (summary, show::coloured(setup, patch)?),
        Outcome::Explained { reason } => (reason, String::new()),
        Outcome::Left(_) | Outcome::Failed(_) => return Ok(Some(outcome)),
    };
    let said = thread.comments.last().and_then(|last| Marker::strip(&last.body).trim().lines().next());
    let said = plain::inert(&text::clip(&setup.redactor.redact(said.unwrap_or_default()), 300));
    let heading = style(plain::inert(&place(&thread.comments[0]))).bold();
    show::preview(setup, &format!("{heading}\n> {said}\n{}\n{diff}", plain::inert(reply)))?;
    let accepted = picker::confirm_line("This reply", ["Accept", "Edit reply", "Skip"], reply)?;
    Ok(accepted.map(|accepted| if accepted { outcome } else { Outcome::Left("skipped".into()) }))
}
