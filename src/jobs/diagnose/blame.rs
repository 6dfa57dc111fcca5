//! Asks the run history whether a failure is the change's fault. Whatever cannot be read is no
//! evidence, and leaves the cause as the log showed it.

use std::collections::HashSet;

use futures::future::join_all;
use itertools::Itertools;

use super::attempt::Attempt;
use super::evidence::LogReader;
use super::scene::Scene;
use crate::github::{GitHub, WorkflowJob, WorkflowRun};
use crate::logs::Tree;
use crate::report::diagnosis::{Cause, Failure};

const RECENT_RUNS: usize = 10;
/// Of the recent runs that failed, this many are read, and this many jobs of each.
const FAILED_RUNS_READ: usize = 3;
const JOBS_READ: usize = 3;

#[derive(Default)]
pub struct History {
    /// The jobs that passed on the very same commit, each with its run.
    passes: Vec<(String, u64)>,
    base: Base,
}

#[derive(Default)]
struct Base {
    branch: String,
    /// Newest first.
    runs: Vec<BaseRun>,
}

struct BaseRun {
    id: u64,
    /// It is the latest, or was the latest when the run in question began.
    is_current: bool,
    result: BaseResult,
}

enum BaseResult {
    Passed,
    Failed(HashSet<Identity>),
}

/// What a failure has in common with itself on another commit, where its line may differ.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Test(String),
    InFile { path: String, message: String },
    Output { step: Option<String>, excerpt: String },
}

impl Identity {
    fn of(failure: &Failure) -> Self {
        match (&failure.test, &failure.path) {
            (Some(test), _) => Self::Test(test.clone()),
            (None, Some(path)) => Self::InFile { path: path.clone(), message: failure.message.clone() },
            (None, None) => Self::Output { step: failure.step.clone(), excerpt: failure.excerpt.clone() },
        }
    }
}

impl History {
    pub async fn gather(
        github: &GitHub,
        reader: &LogReader<'_>,
        scene: &Scene,
        attempt: &Attempt<'_>,
        tree: &Tree,
    ) -> Self {
        if attempt.to_read().is_empty() {
            return Self::default();
        }
        let (passes, base) = tokio::join!(passes(github, scene, attempt), base(github, reader, scene, attempt, tree));
        Self { passes, base: base.unwrap_or_default() }
    }

    pub fn judge(&self, failure: &mut Failure) {
        if failure.cause == Cause::Infrastructure {
            return;
        }
        let pass_of = |job: &String| self.passes.iter().find(|(name, _)| name == job).map(|(_, run)| *run);
        if let Some(runs) = failure.jobs.iter().map(pass_of).collect::<Option<Vec<u64>>>() {
            let evidence = "the same job passed on the same commit".into();
            return failure.blame(Cause::Flaky, evidence, runs.first().copied());
        }
        let (identity, Base { branch, runs }) = (Identity::of(failure), &self.base);
        let shows_it = |run: &&BaseRun| matches!(&run.result, BaseResult::Failed(all) if all.contains(&identity));
        // A run that failed in another way may never have come to this test.
        let verdicts = runs.iter().filter(|run| shows_it(run) || matches!(run.result, BaseResult::Passed));
        let flips = verdicts.map(|run| shows_it(&run)).dedup().count().saturating_sub(1);
        let mut failing = runs.iter().filter(shows_it);
        if failure.test.is_some() && flips >= 2 {
            let evidence = format!("the test has failed and passed by turns in recent runs on `{branch}`");
            failure.blame(Cause::Flaky, evidence, failing.next().map(|run| run.id));
        } else if let Some(run) = failing.find(|run| run.is_current) {
            failure.blame(Cause::AlreadyBroken, format!("it fails on `{branch}` too"), Some(run.id));
        }
    }
}

/// A run can pass with a job skipped, so each job is looked up by its name.
async fn passes(github: &GitHub, scene: &Scene, attempt: &Attempt<'_>) -> Vec<(String, u64)> {
    let run = attempt.run;
    let passed_in = |id: u64, jobs: &[WorkflowJob]| {
        jobs.iter().filter(|job| job.passed()).map(|job| (job.name.clone(), id)).collect_vec()
    };
    let other_attempts = attempt.all_jobs.iter().filter(|job| job.run_attempt.is_some_and(|it| it != run.attempt()));
    let mut passes = passed_in(run.id, &other_attempts.cloned().collect_vec());
    let twin = scene.on_the_commit.iter().find(|it| it.id != run.id && it.series() == run.series() && it.passed());
    if let Some(twin) = twin {
        passes.extend(passed_in(twin.id, &github.jobs_of(twin.id).await.unwrap_or_default()));
    }
    passes
}

async fn base(
    github: &GitHub,
    reader: &LogReader<'_>,
    scene: &Scene,
    attempt: &Attempt<'_>,
    tree: &Tree,
) -> Option<Base> {
    let ours = attempt.run;
    let branch = match &scene.pull {
        Some(pull) => pull.base.name.clone(),
        None => github.default_branch().await.ok()?,
    };
    let is_on_the_base = scene.pull.is_none() && ours.head_branch.as_ref() == Some(&branch);
    let mut runs = github.finished_runs_of(ours.workflow_id, &branch).await.ok()?;
    // A fork can name its branch `main` too, and so must not get to write the base's history.
    runs.retain(|run| {
        github.is_own_run(run)
            && !run.event.starts_with("pull_request")
            && run.head_sha != ours.head_sha
            && (run.passed() || run.failed())
            && (!is_on_the_base || run.id < ours.id)
    });
    runs.truncate(RECENT_RUNS);

    let current = [runs.first(), runs.iter().find(|run| run.id < ours.id)].map(|run| run.map(|run| run.id));
    let is_current = |run: &WorkflowRun| current.contains(&Some(run.id));
    let failed = runs.iter().filter(|run| run.failed()).sorted_by_key(|run| !is_current(run));
    let to_read = failed.take(FAILED_RUNS_READ).map(|run| run.id).collect_vec();
    let runs = runs.iter().filter(|run| run.passed() || to_read.contains(&run.id)).map(async |run| {
        let result = match run.passed() {
            true => BaseResult::Passed,
            false => BaseResult::Failed(failures_in(github, reader, run, attempt, tree).await),
        };
        BaseRun { id: run.id, is_current: is_current(run), result }
    });
    Some(Base { runs: join_all(runs).await, branch })
}

/// Of the jobs that failed in `attempt` as well.
async fn failures_in(
    github: &GitHub,
    reader: &LogReader<'_>,
    run: &WorkflowRun,
    attempt: &Attempt<'_>,
    tree: &Tree,
) -> HashSet<Identity> {
    let jobs = github.jobs_of(run.id).await.unwrap_or_default();
    let fails_in_both = |job: &&WorkflowJob| job.failed() && attempt.to_read().iter().any(|it| it.name == job.name);
    let logs = join_all(run.own_jobs(&jobs).filter(fails_in_both).take(JOBS_READ).map(|job| reader.extract(job))).await;
    let failures = logs.iter().flatten().flat_map(|(log, _)| log.failures(Some(tree)));
    failures.filter(|failure| !failure.cancelled).map(|failure| Identity::of(&failure.into())).collect()
}
