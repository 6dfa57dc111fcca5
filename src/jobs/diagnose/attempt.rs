//! Which jobs of a run are at fault, and are worth reading.

use anyhow::Result;
use globset::{GlobBuilder, GlobSetBuilder};
use itertools::Itertools;

use crate::error::bad_input;
use crate::github::{WorkflowJob, WorkflowRun};
use crate::settings;

/// A matrix can have 256 jobs, and a workflow's token has 1,000 requests an hour.
const MAX_JOBS_READ: usize = 30;

/// A matrix job such as `test (linux, 3.12)` also answers to `test`.
pub fn job_filter(patterns: &[String]) -> Result<impl Fn(&str) -> bool> {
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
    pub fn new(run: &'a WorkflowRun, all_jobs: &'a [WorkflowJob], is_wanted: impl Fn(&str) -> bool) -> Self {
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

    pub fn has_passed_but_for_us(&self) -> bool {
        let went_wrong = |job: &&WorkflowJob| job.failed() || job.was_cancelled();
        self.unfinished().at_most_one().is_ok_and(|us| us.is_none_or(|us| us.failed_step().is_none()))
            && self.jobs.iter().any(|job| job.passed())
            && !self.jobs.iter().any(went_wrong)
    }

    pub fn notices(&self) -> Vec<String> {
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
