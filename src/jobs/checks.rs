//! Shows a pull request's check runs and commit statuses, with the required ones marked.

use anyhow::Result;

use super::Setup;
use crate::consensus::signals::Exit;
use crate::github::{GitHub, PullRequest};
use crate::local;
use crate::render::{self, Format, check_table, plain};
use crate::report::Status;
use crate::report::checks::CheckTable;

pub async fn run(setup: &Setup, pull_request: Option<u64>) -> Result<Exit> {
    let github = setup.connect()?;
    let pull = setup.pull_request(&github, pull_request).await?;
    let table = table(setup, &github, &pull).await?;
    local::print(&match setup.output.format {
        Format::Text => check_table::text(&table),
        Format::Markdown => plain::inert(&check_table::markdown(&table)),
        Format::Json => render::json(&table),
        Format::Sarif => return Err(super::no_sarif()),
    })?;
    if let Some(runner) = &setup.output.runner {
        runner.add_to_summary(&check_table::markdown(&table))?;
    }
    setup.output.ended_without_report(Status::Complete).map(|()| Exit::Done)
}

/// [`check_table::markdown`] makes a comment of it.
pub async fn table(setup: &Setup, github: &GitHub, pull: &PullRequest) -> Result<CheckTable> {
    let (mut checks, rules) = tokio::try_join!(github.checks_on(&pull.head.sha), github.merge_rules(&pull.base.name))?;
    for check in &mut checks {
        for text in [&mut check.name].into_iter().chain(&mut check.detail).chain(&mut check.url) {
            *text = setup.redactor.redact(text).into_owned();
        }
    }
    Ok(CheckTable::new(pull.number, pull.head.sha.clone(), checks, &rules.checks))
}
