//! From workflow runs to their failures, each with its place and its cause. No model takes part.

use anyhow::Result;
use futures::future::{join_all, try_join_all};
use itertools::Itertools;

use super::attempt::{Attempt, job_filter};
use super::blame::History;
use super::evidence::{LogReader, Reading};
use super::explain::{self, Code};
use super::scene::Scene;
use super::{Runs, Skip};
use crate::change::Sha;
use crate::change::patch_lines::line_before;
use crate::error::BadInput;
use crate::github::{GitHub, WorkflowRun};
use crate::jobs::Setup;
use crate::logs::{self, Tree};
use crate::report::diagnosis::{Diagnosis, Failure, Run};
use crate::settings;

/// Enough for a model's `git_log`.
const HISTORY_DEPTH: i32 = 50;

/// Also returns the code that the failures were placed in.
pub async fn examine(
    setup: &Setup,
    github: &GitHub,
    scene: &Scene,
    asked: &Runs,
    max_tokens: usize,
) -> Result<(Diagnosis, Option<Code>)> {
    let runs = scene.runs.iter().map(reference).collect();
    let mut diagnosis = Diagnosis { runs, notices: scene.notices.clone(), ..Diagnosis::default() };
    let Some(first) = scene.runs.first().filter(|run| !run.passed()) else {
        diagnosis.redact(&setup.redactor, max_tokens);
        return Ok((diagnosis, None));
    };

    let jobs = try_join_all(scene.runs.iter().map(|run| github.jobs_of(run.id)));
    let (jobs, code) = tokio::join!(jobs, fetch_code(setup, github, scene, first));
    let code = match code {
        Err(error) if !asked.is_automatic() && !error.is::<BadInput>() => {
            diagnosis.problems.push(format!("No path could be checked, so none is given: {error:#}"));
            None
        }
        code => Some(code?),
    };
    let settings = code.as_ref().map(|(code, _)| code.settings.diagnose.clone()).unwrap_or_default();
    if asked.is_automatic() && !settings.enabled {
        return Err(Skip(format!("`diagnose.enabled` is false in {}", settings::PATH)).into());
    }
    let (code, tree) = code.unzip();
    let (tree, jobs, is_wanted) = (tree.unwrap_or_default(), jobs?, job_filter(&settings.job_filter)?);

    let attempts = scene.runs.iter().zip(&jobs).map(|(run, jobs)| Attempt::new(run, jobs, &is_wanted)).collect_vec();
    let reader = LogReader::new(github)?;
    let results = join_all(attempts.iter().map(async |attempt| {
        let read = async {
            let readings = join_all(attempt.to_read().iter().map(|job| reader.read(job))).await;
            let mut failures = Reading::failures(&readings, &tree);
            if let Some(merge) = readings.iter().find_map(|reading| reading.tested_merge.as_ref()) {
                move_to_head(github, &attempt.run.head_sha, merge, &mut failures).await;
            }
            (readings, failures)
        };
        let ((readings, mut failures), history) =
            tokio::join!(read, History::gather(github, &reader, scene, attempt, &tree));
        for failure in &mut failures {
            failure.run = Some(attempt.run.id);
            history.judge(failure);
        }
        (readings, failures)
    }))
    .await;

    let (readings, failures): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    for (run, attempt) in diagnosis.runs.iter_mut().zip(&attempts) {
        run.passed = attempt.has_passed_but_for_us() && matches!(asked, Runs::Own(_));
        diagnosis.notices.extend(attempt.notices());
    }
    diagnosis.failures = failures.into_iter().flatten().collect();
    diagnosis.problems.extend(readings.iter().flatten().filter_map(Reading::problem));
    diagnosis.digest = logs::digest(readings.iter().flatten().filter_map(Reading::log), max_tokens);
    diagnosis.redact(&setup.redactor, max_tokens);
    Ok((diagnosis, code))
}

/// A pull request's run tests its merge with the base, where the base's newer edits have shifted the lines.
async fn move_to_head(github: &GitHub, head: &Sha, merge: &Sha, failures: &mut [Failure]) {
    if failures.iter().all(|failure| failure.line.is_none()) {
        return;
    }
    let Some(edits) = github.compare(head, merge).await.ok().filter(|edits| edits.merge_base == *head) else { return };
    for failure in failures {
        let file = edits.files.iter().find(|file| Some(&file.filename) == failure.path.as_ref());
        if let Some(patch) = file.and_then(|file| file.patch.as_deref()) {
            failure.line = failure.line.and_then(|line| line_before(patch, line));
        }
    }
}

pub fn reference(run: &WorkflowRun) -> Run {
    Run {
        id: run.id,
        attempt: run.attempt(),
        workflow: crate::text::clip(run.name(), 100).into_owned(),
        series: run.series(),
        head: run.head_sha.clone(),
        passed: run.passed(),
    }
}

/// The commit that ran and the trusted settings, in one fetch. Only a model needs the change and its history.
async fn fetch_code(setup: &Setup, github: &GitHub, scene: &Scene, run: &WorkflowRun) -> Result<(Code, Tree)> {
    let (head, has_model) = (run.head_sha.clone(), explain::has_model(setup));
    let merge_base = async {
        let pull = scene.pull.as_ref().filter(|_| has_model)?;
        Some(github.compare(&pull.base.sha, &head).await.ok()?.merge_base)
    };
    let (trusted, merge_base) = tokio::join!(github.trusted_commit(scene.pull.as_ref()), merge_base);
    let (trusted, base) = (trusted?, merge_base.unwrap_or(head.clone()));
    let commits = vec![head.clone(), base.clone(), trusted.clone()];
    let repo = setup.repo_with(github, commits, if has_model { HISTORY_DEPTH } else { 1 }).await?;
    let settings = setup.settings_at(&repo.snapshot(trusted))?;
    let tree = repo.snapshot(head.clone()).files()?.iter().map(|file| file.path.as_str()).collect();
    Ok((Code { repo, base, head, settings }, tree))
}
