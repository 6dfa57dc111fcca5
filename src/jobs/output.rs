//! Where a job's result goes besides GitHub's API: the terminal, or the runner's files.

use anyhow::Result;

use crate::local;
use crate::render::{self, Format, Links, plain, summary};
use crate::report::{Report, Status};
use crate::runner::{self, Runner};

const REPORT_FILE: &str = "curiam-report.json";

/// Ends a job early without being a failure.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Skip(pub String);

pub struct Output {
    pub format: Format,
    /// Present when curiam is the Action.
    pub runner: Option<Runner>,
}

impl Output {
    /// Puts a report where it outlasts the run. Called before anything is posted.
    pub fn keep(&self, report: &Report) -> Result<()> {
        let Some(runner) = &self.runner else { return Ok(()) };
        runner.set_outputs(&[
            ("status", report.status.to_string()),
            ("verdict", report.verdict.map(|verdict| verdict.to_string()).unwrap_or_default()),
            ("findings", report.standing().count().to_string()),
            ("cost", report.usage.known_cost()),
        ])?;
        runner.set_outputs(&[("report", runner.save(REPORT_FILE, &render::json(report))?)])
    }

    pub fn show(&self, report: &Report, links: Option<&Links>) -> Result<()> {
        local::print(&render::review(report, self.format, links))?;
        report.problems.iter().for_each(|problem| self.complain(problem));
        let layout = summary::Layout::standalone(links, runner::MAX_SUMMARY_BYTES);
        self.runner.iter().try_for_each(|runner| runner.add_to_summary(&summary::render(report, &layout)))
    }

    /// Tells of a fault. `message` has no credentials in it.
    pub fn complain(&self, message: &str) {
        match self.runner {
            Some(_) => eprintln!("{}", runner::error_command(message)),
            None => tracing::error!("{message}"),
        }
    }

    /// Prints one line about what was done, where it cannot mix with a result.
    pub fn tell(&self, message: &str) {
        tracing::info!("{message}");
    }

    pub fn skipped(&self, reason: &str) -> Result<()> {
        local::print(&plain::inert(&format!("Skipped: {reason}.")))?;
        self.ended_without_report(Status::Skipped)
    }

    pub fn ended_without_report(&self, status: Status) -> Result<()> {
        let outputs = [("status", status.to_string()), ("findings", "0".into()), ("cost", "0".into())];
        self.runner.iter().try_for_each(|runner| runner.set_outputs(&outputs))
    }
}
