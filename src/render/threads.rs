//! Unresolved review threads, by file.

use console::style;
use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::markdown;
use super::plain::inert;
use super::terminal::{line, wrapped};
use crate::{templates, text};

/// A hunk ends on the line that the thread is about.
const LINES_OF_HUNK: usize = 4;

#[derive(Serialize)]
pub struct ThreadView {
    pub id: String,
    pub comment_id: u64,
    pub url: String,
    pub path: String,
    pub line: Option<u32>,
    pub outdated: bool,
    pub hunk: String,
    pub comments: Vec<Reply>,
}

#[derive(Serialize)]
pub struct Reply {
    pub author: String,
    pub body: String,
}

impl ThreadView {
    fn hunk_end(&self) -> String {
        self.hunk
            .lines()
            .filter(|line| !line.starts_with("@@"))
            .tail(LINES_OF_HUNK)
            .map(|line| text::clip(line, 200))
            .join("\n")
    }
}

fn total(threads: &[ThreadView]) -> String {
    if threads.is_empty() {
        "No thread is unresolved.".into()
    } else {
        format!("{}.", text::count(threads.len(), "unresolved thread"))
    }
}

pub fn text(threads: &[ThreadView]) -> String {
    let blocks = threads.iter().map(|thread| {
        let at = thread.line.map(|line| format!(":{line}")).unwrap_or_default();
        let outdated = if thread.outdated { ", outdated" } else { "" };
        let heading =
            line(&format!("{}{at}: thread {} (comment {}{outdated})", thread.path, thread.id, thread.comment_id));
        let hunk =
            thread.hunk_end().lines().map(|code| style(inert(&format!("  | {code}"))).dim().to_string()).collect_vec();
        let comments =
            thread.comments.iter().map(|comment| wrapped(&format!("{}: {}", comment.author, comment.body.trim())));
        [style(heading).bold().to_string()].into_iter().chain(hunk).chain(comments).join("\n")
    });
    blocks.chain([total(threads)]).join("\n\n")
}

pub fn markdown(threads: &[ThreadView], max_bytes: usize) -> String {
    let view = |thread: &ThreadView| {
        let gist = |reply: &Reply| {
            markdown::inline(&format!(
                "{}: {}",
                reply.author,
                text::clip(reply.body.trim().lines().next().unwrap_or_default(), 200)
            ))
        };
        json!({
            "path": markdown::code(&thread.path),
            "line": thread.line,
            "id": markdown::code(&thread.id),
            "url": thread.url,
            "hunk": markdown::fenced(&thread.hunk_end(), "diff"),
            "comments": thread.comments.iter().map(gist).collect_vec(),
        })
    };
    let render = |shown: usize| {
        let views = threads.iter().take(shown).map(view).collect_vec();
        templates::render(
            "comments/threads.md",
            json!({ "total": total(threads), "threads": views, "more": threads.len() - shown }),
        )
    };
    super::as_many_as_fit(threads.len(), max_bytes, render)
}
