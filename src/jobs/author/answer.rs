//! What a verb has to say when it is done, and what it shows on the way.

use anyhow::Result;
use serde_json::{Value, json};

use crate::consensus::signals::Exit;
use crate::jobs::Setup;
use crate::local::{self, picker};
use crate::render::{self, Format, plain};
use crate::report::{Status, Usage};

pub struct Answer {
    /// Safe to post.
    pub markdown: String,
    /// For a terminal, where the Markdown will not do.
    pub(super) text: Option<String>,
    /// The fields of `--format json`.
    pub(super) data: Value,
    /// All that was asked for was done.
    pub is_complete: bool,
    pub(super) usage: Usage,
    /// The pull request or issue that is to hear of it, when no comment asked.
    pub(super) concerns: Option<u64>,
}

impl Answer {
    pub(super) fn new(markdown: impl Into<String>, data: Value) -> Self {
        Self { markdown: markdown.into(), text: None, data, is_complete: true, usage: Usage::default(), concerns: None }
    }

    pub(super) async fn deliver(mut self, setup: &Setup) -> Result<Exit> {
        let status = if self.is_complete { Status::Complete } else { Status::Partial };
        for (field, value) in [("version", json!(1)), ("status", json!(status)), ("usage", json!(self.usage))] {
            self.data[field] = value;
        }
        local::print(&match (setup.output.format, &self.text) {
            (Format::Json, _) => render::json(&self.data),
            (Format::Text, Some(text)) => plain::inert(text),
            _ => plain::inert(&self.markdown),
        })?;
        if let Some(runner) = &setup.output.runner {
            runner.set_outputs(&[
                ("status", status.to_string()),
                ("findings", "0".into()),
                ("cost", format!("{:.4}", self.usage.cost_usd)),
            ])?;
            runner.add_to_summary(&self.markdown)?;
        }
        if let Some(number) = self.concerns.filter(|_| setup.publish) {
            setup.connect()?.answer(number, &uuid::Uuid::new_v4().to_string(), &self.markdown).await?;
        }
        Ok(if self.is_complete { Exit::Done } else { Exit::Incomplete })
    }
}

/// Shows what is about to be done. `text` may be coloured, so the caller has made it inert.
pub fn preview(setup: &Setup, text: &str) -> Result<()> {
    match setup.output.format {
        Format::Json if picker::someone_is_there() => eprintln!("{text}"),
        Format::Json => {}
        _ => local::print(text)?,
    }
    Ok(())
}
