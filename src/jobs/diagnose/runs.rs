//! From workflow runs to their failures, each with its place and its cause. No model takes part.

use anyhow::Result;
use futures::future::{join_all, try_join_all};
use globset::{GlobBuilder, GlobSetBuilder};
use itertools::Itertools;

use super::blame::History;
use super::evidence::{LogReader, Reading};
use super::explain::{self, Code};
use super::scene::Scene;
use super::{Runs, Skip};
use crate::change::Sha;
use crate::change::patch_lines::line_before;
use crate::error::{BadInput, bad_input};
use crate::github::{GitHub, WorkflowJob, WorkflowRun};
use crate::jobs::Setup;
use crate::logs::{self, Tree};
use crate::report::diagnosis::{Diagnosis, Failure, Run};
use crate::settings;

/// A matrix can have 256 jobs, and a workflow's token has 1,000 requests an hour.
const MAX_JOBS_READ: usize = 30;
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

/// A matrix job such as `test (linux, 3.12)` also answers to `test`.
fn job_filter(patterns: &[String]) -> Result<impl Fn(&str) -> bool> {
    let mut globs = GlobSetBuilder::new();
    for pattern in patterns {
        let glob = GlobBuilder::new(pattern.trim()).case_insensitive(true).build();
        globs.add(glob.map_err(|error| bad_input!("{}, `diagnose.job_filter`: {error}", settings::PATH))?);
    }
    let globs = globs.build()?;
    Ok(move |name: &str| globs.is_match(name) || name.split_once(" (").is_some_and(|(job, _)| globs.is_match(job)))
}

/// The jobs of a run's attempt.
pub struct Attempt<'a> {
    pub run: &'a WorkflowRun,
    /// Those of its other attempts too.
    pub all_jobs: &'a [WorkflowJob],
    jobs: Vec<&'a WorkflowJob>,
    /// Those that went wrong and that the settings select.
    at_fault: Vec<&'a WorkflowJob>,
    filtered_out: usize,
}

impl<'a> Attempt<'a> {
    fn new(run: &'a WorkflowRun, all_jobs: &'a [WorkflowJob], is_wanted: impl Fn(&str) -> bool) -> Self {
        let jobs = run.own_jobs(all_jobs).collect_vec();
        // A cancellation is the consequence of a failure, unless there is none: then a job ran out of time.
        let has_failure = jobs.iter().any(|job| job.failed());
        let went_wrong = jobs.iter().filter(|job| if has_failure { job.failed() } else { job.was_cancelled() });
        let (at_fault, others): (Vec<_>, Vec<_>) = went_wrong.copied().partition(|job| is_wanted(&job.name));
        Self { run, all_jobs, jobs, at_fault, filtered_out: others.len() }
    }

    pub fn to_read(&self) -> &[&'a WorkflowJob] {
        &self.at_fault[..self.at_fault.len().min(MAX_JOBS_READ)]
    }

    fn unfinished(&self) -> impl Iterator<Item = &&WorkflowJob> {
        self.jobs.iter().filter(|job| job.conclusion.is_none())
    }

    fn has_passed_but_for_us(&self) -> bool {
        let went_wrong = |job: &&WorkflowJob| job.failed() || job.was_cancelled();
        self.unfinished().at_most_one().is_ok_and(|us| us.is_none_or(|us| us.failed_step().is_none()))
            && self.jobs.iter().any(|job| job.passed())
            && !self.jobs.iter().any(went_wrong)
    }

    fn notices(&self) -> Vec<String> {
        let (name, count) = (self.run.name(), |number| crate::text::count(number, "failed job"));
        let mut notices = Vec::new();
        if self.jobs.is_empty() && self.run.conclusion.is_some() {
            notices.push(format!("`{name}` ended before any job began. Check its workflow file, and the run's page."));
        }
        if self.filtered_out > 0 {
            notices.push(format!("`diagnose.job_filter` leaves out {}.", count(self.filtered_out)));
        }
        if self.at_fault.len() > MAX_JOBS_READ {
            notices.push(format!("Of {}, the first {MAX_JOBS_READ} were read.", count(self.at_fault.len())));
        }
        notices.extend(self.unfinished().filter(|job| job.failed_step().is_some()).map(|job| {
            let remedy = "Diagnose it from a later job that `needs` it";
            format!("`{}` has a failed step, but GitHub gives no log until the job ends. {remedy}.", job.name)
        }));
        notices
    }
}
