//! Where a diagnosis goes besides GitHub's API.

use anyhow::Result;

use crate::jobs::Setup;
use crate::render::diagnosis::{self, page};
use crate::render::{self, Links};
use crate::report::diagnosis::Diagnosis;
use crate::{local, runner};

const REPORT_FILE: &str = "curiam-diagnosis.json";
/// The runner shows no more of a step's errors.
const MAX_COMMANDS: usize = 10;

/// Called before anything is posted.
pub fn show(setup: &Setup, result: &Diagnosis, links: Option<&Links>) -> Result<()> {
    local::print(&diagnosis::printed(result, setup.output.format, links))?;
    result.problems.iter().for_each(|problem| setup.output.complain(problem));
    let Some(runner) = &setup.output.runner else { return Ok(()) };
    runner.add_to_summary(&page::standalone(result, links))?;
    runner.set_outputs(&[
        ("status", result.status().to_string()),
        ("findings", result.failures.len().to_string()),
        ("cost", result.usage.known_cost()),
    ])?;
    runner.set_outputs(&[("report", runner.save(REPORT_FILE, &render::json(result))?)])
}

/// For the Action, when there is no check run to hold the annotations.
pub fn annotate_by_commands(result: &Diagnosis) -> Result<()> {
    let mut annotations = diagnosis::annotations(&result.failures).take(MAX_COMMANDS);
    annotations.try_for_each(|annotation| local::print(&runner::annotation_command(&annotation)))
}
