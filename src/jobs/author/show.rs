//! What is shown before it is done: on a terminal, or as an offer in a comment.

use anyhow::Result;
use console::style;
use itertools::Itertools;

use super::patch::Patch;
use crate::github::ReviewComment;
use crate::jobs::Setup;
use crate::local::{self, picker};
use crate::render::{Format, markdown, plain};

/// The rest of a comment is for what is said about the patch.
const MAX_OFFERED_BYTES: usize = 50_000;

/// Shows what is about to be done. `text` may be coloured, so the caller has made it inert.
pub fn preview(setup: &Setup, text: &str) -> Result<()> {
    match setup.output.format {
        Format::Json if picker::someone_is_there() => eprintln!("{text}"),
        Format::Json => {}
        _ => {
            local::print(text)?;
            local::print("")?;
        }
    }
    Ok(())
}

/// Shows a patch on the command line, and asks if someone is there.
pub fn is_approved(setup: &Setup, patch: &Patch) -> Result<bool> {
    if setup.output.runner.is_some() {
        return Ok(true);
    }
    preview(setup, &coloured(setup, patch)?)?;
    Ok(!picker::someone_is_there() || picker::pick_one("Apply it?", &["Apply", "Cancel"], "Apply")? == Some("Apply"))
}

pub fn diff(setup: &Setup, patch: &Patch) -> Result<String> {
    Ok(setup.redactor.redact(&patch.diff()?).into_owned())
}

pub fn coloured(setup: &Setup, patch: &Patch) -> Result<String> {
    let paint = |line: &str| match line {
        _ if line.starts_with("+++ ") || line.starts_with("--- ") => style(line).bold().to_string(),
        _ if line.starts_with('+') => style(line).green().to_string(),
        _ if line.starts_with('-') => style(line).red().to_string(),
        _ if line.starts_with('@') => style(line).cyan().to_string(),
        _ => line.to_owned(),
    };
    Ok(plain::inert(&diff(setup, patch)?).lines().map(paint).join("\n"))
}

/// The patch for a comment: a suggestion if it stays on the lines of the thread that it is offered in.
pub fn offer(setup: &Setup, patch: &Patch, thread: Option<&ReviewComment>) -> Result<String> {
    let replacement = thread.and_then(|first| patch.replacement(&first.path, first.new_lines()?));
    // Accepting a suggestion writes it into the file, so it must hold neither a credential nor its mask.
    if let Some(lines) =
        replacement.filter(|lines| setup.redactor.redact(lines) == *lines && lines.len() <= MAX_OFFERED_BYTES)
    {
        return Ok(markdown::fenced(lines, "suggestion"));
    }
    Ok(match diff(setup, patch)? {
        diff if diff.len() > MAX_OFFERED_BYTES => {
            "The patch is too long for a comment. Run the same command in a checkout.".into()
        }
        diff => markdown::fenced(&diff, "diff"),
    })
}

/// Puts a patch that was paid for, and then failed to land, where its asker can still find it.
pub fn rescue(setup: &Setup, patch: &Patch) {
    let kept = offer(setup, patch, None).and_then(|offer| match &setup.output.runner {
        Some(runner) => runner.add_to_summary(&format!("This patch was written before the run failed.\n\n{offer}")),
        None => {
            // In any other format it has been shown already.
            if setup.output.format == Format::Json {
                setup.output.tell(&offer);
            }
            Ok(())
        }
    });
    kept.unwrap_or_else(|error| tracing::warn!("the patch is lost: {error:#}"));
}
