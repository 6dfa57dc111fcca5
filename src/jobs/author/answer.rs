//! What a verb has to say when it is done.

use anyhow::Result;
use serde_json::{Value, json};

use super::landing::Landing;
use super::patch::Patch;
use super::show;
use crate::consensus::signals::Exit;
use crate::github::ReviewComment;
use crate::jobs::Setup;
use crate::local;
use crate::render::{self, Format, markdown, plain};
use crate::report::{Status, Usage, VERSION};
use crate::{templates, text};

pub struct Answer {
    /// Safe to post.
    pub markdown: String,
    /// For a terminal, where the Markdown will not do.
    pub(super) text: Option<String>,
    /// The fields of `--format json`.
    pub(super) data: Value,
    /// All that was asked for was done.
    pub(super) is_complete: bool,
    pub(super) usage: Usage,
    /// The pull request or issue that is to hear of it, when no comment asked.
    pub(super) concerns: Option<u64>,
    /// How a review that the verb started ended. That review has given its own report.
    pub(super) review: Option<Exit>,
}

impl Answer {
    pub(super) fn new(markdown: impl Into<String>, data: Value) -> Self {
        Self {
            markdown: markdown.into(),
            text: None,
            data,
            is_complete: true,
            usage: Usage::default(),
            concerns: None,
            review: None,
        }
    }

    pub(super) fn cancelled() -> Self {
        Self::new("Cancelled. Nothing was changed.", json!({ "cancelled": true }))
    }

    pub(super) fn no_change(reason: &str) -> Self {
        Self::new(
            format!("No change was made.\n\n{}", markdown::block(reason)),
            json!({ "applied": false, "summary": reason }),
        )
    }

    /// The writer's summary tells of a change as made, so it is given only for one that was.
    pub(super) fn of_patch(
        setup: &Setup,
        patch: &Patch,
        summary: &str,
        landing: &Landing,
        thread: Option<&ReviewComment>,
    ) -> Result<Self> {
        let mut data = landing.describe();
        let offer = matches!(landing, Landing::Offered(_)).then(|| show::offer(setup, patch, thread)).transpose()?;
        let files = text::count(patch.files.len(), "file");
        let values = json!({ "landing": data, "summary": markdown::block(summary), "offer": offer, "files": files });
        (data["summary"], data["diff"]) = (summary.into(), show::diff(setup, patch)?.into());
        Ok(Self::new(templates::render("comments/author/patched.md", values), data))
    }

    /// Shows it, and posts it where it belongs.
    pub(super) async fn deliver(mut self, setup: &Setup) -> Result<Exit> {
        let exit = self.show(setup);
        if let Some(number) = self.concerns.filter(|_| setup.publish) {
            setup.connect()?.answer(number, &uuid::Uuid::new_v4().to_string(), &signed(&self.markdown)).await?;
        }
        exit
    }

    /// Prints it, and gives it to the runner.
    pub fn show(&mut self, setup: &Setup) -> Result<Exit> {
        let status = if self.is_complete { Status::Complete } else { Status::Partial };
        for (field, value) in [("version", json!(VERSION)), ("status", json!(status)), ("usage", json!(self.usage))] {
            self.data[field] = value;
        }
        match (setup.output.format, &self.text) {
            (Format::Json, _) if self.review.is_some() => setup.output.tell(&self.markdown),
            (Format::Json, _) => local::print(&render::json(&self.data))?,
            (Format::Text, Some(text)) => local::print(&plain::inert(text))?,
            _ => local::print(&plain::inert(&self.markdown))?,
        }
        if self.review.is_none() {
            setup.output.ended_without_report(status)?;
        }
        if let Some(runner) = &setup.output.runner {
            runner.set_outputs(&[("cost", self.usage.known_cost())])?;
            runner.add_to_summary(&self.markdown)?;
        }
        Ok(self.review.unwrap_or(if self.is_complete { Exit::Done } else { Exit::Incomplete }))
    }
}

pub fn signed(markdown: &str) -> String {
    templates::render("comments/answer.md", json!({ "text": markdown }))
}
