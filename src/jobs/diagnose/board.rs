//! Keeps the one diagnosis comment up to date. GitHub has no way to edit a comment only if it is
//! unchanged, so when another workflow's diagnosis may be writing too, we look again after a moment.

use std::time::Duration;

use itertools::Itertools;

use super::runs::reference;
use super::scene::Scene;
use crate::github::{GitHub, Result};
use crate::render::Links;
use crate::render::diagnosis::page;
use crate::report::board::{Board, Entry};
use crate::report::marker::{Marker, MarkerKind};

/// Longer than a rival takes from reading the comment to writing it.
const SETTLING_TIME: Duration = Duration::from_secs(2);
const MAX_ROUNDS: usize = 4;

/// Returns the board as it then stands, and whether we changed it.
pub async fn record(github: &GitHub, number: u64, scene: &Scene, entries: &[Entry]) -> Result<(Board, bool)> {
    let (board, changed) = write(github, number, entries).await?;
    if !changed || !may_have_rival(github, scene, &board).await {
        return Ok((board, changed));
    }
    for _ in 1..MAX_ROUNDS {
        tokio::time::sleep(SETTLING_TIME).await;
        if let (board, false) = write(github, number, entries).await? {
            return Ok((board, true));
        }
    }
    Ok((board, true))
}

async fn write(github: &GitHub, number: u64, entries: &[Entry]) -> Result<(Board, bool)> {
    let comments = github.own_comments(number, MarkerKind::Diagnosis).await?;
    let mut boards = comments.iter().filter_map(|it| Marker::parse(&it.body)?.unpack::<Board>());
    let mut board = boards.next().unwrap_or_default();
    // Two first diagnoses can each have made a comment. The older one takes over the other's entries.
    let strays = boards.flat_map(|stray| stray.0).collect_vec();
    let news = strays.iter().chain(entries).filter(|entry| board.record((*entry).clone())).count();
    let body = page::comment(board.clone(), &Links { repo_url: github.web_url() });
    let changed = news > 0 && comments.first().is_none_or(|comment| comment.body != body);
    if changed {
        github.put_comment(number, MarkerKind::Diagnosis, comments.first(), &body).await?;
    }
    for stray in comments.iter().skip(1) {
        github.delete_comment(stray.id).await?;
    }
    Ok((board, changed))
}

/// Whether another workflow has a result on this commit that the board does not show yet. One that
/// was still running when we began may have finished since.
async fn may_have_rival(github: &GitHub, scene: &Scene, board: &Board) -> bool {
    let Some(ours) = scene.runs.first() else { return false };
    let runs = github.runs_at(&ours.head_sha).await.unwrap_or_default();
    let others = runs.iter().unique_by(|run| run.series()).filter(|run| run.id != ours.id);
    others.filter(|run| run.passed() || run.may_have_failures()).any(|run| {
        let is_diagnosed_from_within = run.conclusion.is_none() && ours.conclusion.is_none();
        (run.conclusion.is_some() || is_diagnosed_from_within) && !board.reflects(&reference(run))
    })
}
