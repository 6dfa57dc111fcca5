//! Diagnoses a log that the user supplies. It needs no network, and a repository only to check paths.

use std::path::Path;

use anyhow::Result;

use super::explain::{self, Code};
use super::output;
use crate::consensus::signals::Exit;
use crate::error::bad_input;
use crate::jobs::Setup;
use crate::jobs::pin::working_tree_settings;
use crate::local::log_file::{self, NamedLog};
use crate::logs::{self, Tree};
use crate::panel::Budget;
use crate::repo::Repo;
use crate::report::diagnosis::{Diagnosis, Failure};

pub async fn run(setup: &Setup, path: &Path, max_tokens: usize) -> Result<Exit> {
    let is_action = setup.output.runner.is_some();
    if setup.publish && !is_action {
        return Err(bad_input!("a log names no commit to post to. Use `--run ID` or `--pr N` with `--publish`."));
    }
    let logs = log_file::read(path)?;
    let mut diagnosis = Diagnosis {
        failures: failures_in(&logs, None),
        digest: logs::digest(logs.iter().map(|log| (&log.job, &log.extraction)), max_tokens),
        ..Diagnosis::default()
    };
    if logs.iter().any(|log| log.extraction.is_capped()) {
        diagnosis.notices.push("The log has more failures than are kept.".into());
    }
    let checkout = if diagnosis.failures.is_empty() { None } else { place_in_checkout(setup, &logs, &mut diagnosis)? };
    diagnosis.redact(&setup.redactor, max_tokens);

    explain::add(setup, &mut diagnosis, async { Ok((code(setup, checkout)?, Budget::new(setup.max_cost))) }).await;
    output::show(setup, &diagnosis, None)?;
    if setup.publish {
        output::annotate_by_commands(&diagnosis)?;
    }
    Ok(Exit::Done)
}

fn failures_in(logs: &[NamedLog], tree: Option<&Tree>) -> Vec<Failure> {
    let merged = logs::merge(logs.iter().map(|log| (&log.job, log.extraction.failures(tree))));
    merged.into_iter().map(Failure::from).collect()
}

/// Replaces the printed paths with the checkout's. Returns the checkout, if the log may be about it.
fn place_in_checkout(setup: &Setup, logs: &[NamedLog], diagnosis: &mut Diagnosis) -> Result<Option<Repo>> {
    let is_named = setup.repo_dir != Path::new(".") && setup.output.runner.is_none();
    if !is_named && !Repo::may_be_at(&setup.repo_dir) {
        return Ok(None);
    }
    let checkout = match setup.checkout() {
        Ok(checkout) => checkout,
        Err(_) if !is_named => return Ok(None),
        Err(error) => return Err(error),
    };
    let placed = failures_in(logs, Some(&checkout.tracked_paths()?.into_iter().collect()));
    let has_path = |failures: &[Failure]| failures.iter().any(|failure| failure.path.is_some());
    if has_path(&placed) || !has_path(&diagnosis.failures) {
        diagnosis.failures = placed;
        return Ok(Some(checkout));
    }
    for failure in &mut diagnosis.failures {
        failure.printed_place = failure.place();
        (failure.path, failure.line, failure.column) = (None, None, None);
    }
    let remedy = "If the log is from another repository, name its checkout with `--repo-dir`";
    diagnosis.notices.push(format!("No path in the log leads to one tracked file here. {remedy}."));
    Ok(None)
}

/// The working tree, against the main branch if there is one. Without a checkout the model has only the log.
fn code(setup: &Setup, checkout: Option<Repo>) -> Result<Code> {
    let Some((tip, checkout)) = checkout.and_then(|checkout| Some((checkout.resolve("HEAD").ok()?, checkout))) else {
        let (repo, head) = Repo::empty()?;
        return Ok(Code { repo, base: head.clone(), head, settings: setup.settings_from(None)? });
    };
    let merge_base = checkout.default_base().and_then(|base| checkout.merge_base(&checkout.resolve(base)?, &tip));
    let base = merge_base.unwrap_or(tip.clone());
    // In the Action the checkout can be a pull request's, whose settings are not to be obeyed.
    if setup.output.runner.is_some() || checkout.work_dir()?.is_none() {
        return Ok(Code { repo: checkout, base, head: tip, settings: setup.settings_from(None)? });
    }
    let tree = checkout.freeze_working_tree(&tip)?;
    Ok(Code { repo: tree.repo, base, head: tree.commit, settings: working_tree_settings(setup, &checkout)?.0 })
}
