//! The one answer that tells of all threads.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::{MAX_THREADS, Outcome, place};
use crate::github::Thread;
use crate::jobs::Setup;
use crate::jobs::author::landing::{self, Landing};
use crate::jobs::author::patch::Patch;
use crate::jobs::author::{Answer, show};
use crate::render::markdown;
use crate::{templates, text};

#[derive(Serialize)]
struct Row<'a> {
    id: u64,
    place: String,
    result: &'static str,
    reply: &'a str,
}

impl<'a> Row<'a> {
    fn new(thread: &Thread, outcome: &'a Outcome, is_offered: bool) -> Self {
        let (result, reply) = match outcome {
            Outcome::Changed { .. } if is_offered => ("proposed", "a patch, which is not applied"),
            Outcome::Changed { summary, .. } => ("changed", summary.as_str()),
            Outcome::Explained { reason } => ("explained", reason.as_str()),
            Outcome::Left(reason) => ("left", reason.as_str()),
            Outcome::Failed(reason) => ("failed", reason.as_str()),
        };
        Self { id: thread.comments[0].id, place: place(&thread.comments[0]), result, reply }
    }
}

pub fn answer(
    setup: &Setup,
    threads: &[Thread],
    outcomes: &[Outcome],
    patch: &Patch,
    landing: Option<&Landing>,
) -> Result<Answer> {
    let is_offered = matches!(landing, Some(Landing::Offered(_)));
    let rows = threads.iter().zip(outcomes).map(|(thread, it)| Row::new(thread, it, is_offered)).collect_vec();
    // A terminal has shown each reply already.
    let is_shown = landing::is_local(setup);
    let news = rows.iter().filter(|row| !is_shown || matches!(row.result, "left" | "failed"));
    let lines = news.take(MAX_THREADS * 2).map(|row| {
        let (place, detail) = (text::clip(&row.place, 200), text::clip(row.reply, 240));
        json!({ "place": markdown::code(&place), "result": row.result, "detail": markdown::inline(&detail) })
    });
    let counts = rows.iter().map(|row| row.result).sorted().dedup_with_count();
    let mut data = landing.map_or_else(|| json!({ "applied": false }), Landing::describe);
    let values = json!({
        "landing": data,
        "total": text::count(rows.len(), "open thread"),
        "counts": counts.map(|(count, result)| format!("{count} {result}")).join(", "),
        "threads": lines.collect_vec(),
        "posted": setup.publish,
        "offer": (is_offered && !setup.publish).then(|| show::offer(setup, patch, None)).transpose()?,
    });
    (data["diff"], data["threads"]) = (show::diff(setup, patch)?.into(), json!(rows));
    let is_complete = !outcomes.iter().any(|outcome| matches!(outcome, Outcome::Failed(_)));
    Ok(Answer { is_complete, ..Answer::new(templates::render("comments/author/responded.md", values), data) })
}
