//! Workflow runs and their jobs.

use serde::Deserialize;

use super::client::Call;
use super::{GitHub, PullRequest, Result, segment};
use crate::change::Sha;

pub(super) const READ: &str = "actions: read";

#[derive(Debug, Clone, Deserialize)]
pub struct WorkflowRun {
    pub id: u64,
    #[serde(default)]
    pub workflow_id: u64,
    name: Option<String>,
    #[serde(default)]
    pub event: String,
    run_attempt: Option<u32>,
    /// Absent until the run has finished.
    pub conclusion: Option<String>,
    pub head_sha: Sha,
    pub head_branch: Option<String>,
    /// Absent when a fork was deleted.
    head_repository: Option<HeadRepository>,
}

#[derive(Debug, Clone, Deserialize)]
struct HeadRepository {
    full_name: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct WorkflowJob {
    pub id: u64,
    pub name: String,
    pub run_attempt: Option<u32>,
    pub conclusion: Option<String>,
    #[serde(default)]
    steps: Vec<Step>,
}

#[derive(Debug, Clone, Deserialize)]
struct Step {
    name: String,
    conclusion: Option<String>,
}

fn is_failure(conclusion: Option<&str>) -> bool {
    matches!(conclusion, Some("failure" | "timed_out"))
}

impl WorkflowRun {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or("The workflow")
    }

    pub fn attempt(&self) -> u32 {
        self.run_attempt.unwrap_or(1)
    }

    pub fn passed(&self) -> bool {
        self.conclusion.as_deref() == Some("success")
    }

    pub fn failed(&self) -> bool {
        is_failure(self.conclusion.as_deref())
    }

    /// Whether it has failed or may yet fail.
    pub fn may_have_failures(&self) -> bool {
        self.failed() || self.conclusion.is_none()
    }

    /// `OWNER/NAME` of the repository that holds the branch.
    pub fn head_repo(&self) -> Option<&str> {
        self.head_repository.as_ref()?.full_name.as_deref()
    }

    /// Those of `jobs` that belong to this attempt.
    pub fn own_jobs<'a>(&self, jobs: &'a [WorkflowJob]) -> impl Iterator<Item = &'a WorkflowJob> {
        jobs.iter().filter(|job| job.run_attempt.is_none_or(|attempt| attempt == self.attempt()))
    }

    /// A workflow's runs for a push and for a pull request test different commits, and so are two series.
    pub fn series(&self) -> String {
        format!("{}/{}", self.workflow_id, self.event)
    }
}

impl WorkflowJob {
    pub fn passed(&self) -> bool {
        self.conclusion.as_deref() == Some("success")
    }

    pub fn failed(&self) -> bool {
        is_failure(self.conclusion.as_deref())
    }

    pub fn was_cancelled(&self) -> bool {
        self.conclusion.as_deref() == Some("cancelled")
    }

    pub fn failed_step(&self) -> Option<&str> {
        self.steps.iter().find(|step| is_failure(step.conclusion.as_deref())).map(|step| step.name.as_str())
    }
}

impl GitHub {
    /// As of its latest attempt.
    pub async fn workflow_run(&self, id: u64) -> Result<WorkflowRun> {
        self.send(Call::get(format!("/actions/runs/{id}")).to("read the workflow run", READ)).await
    }

    /// Of every workflow, newest first.
    pub async fn runs_at(&self, commit: &Sha) -> Result<Vec<WorkflowRun>> {
        self.latest_runs(format!("/actions/runs?head_sha={commit}&per_page=100")).await
    }

    /// Of every workflow, newest first. A fork's branch of the same name counts too.
    pub async fn runs_on(&self, branch: &str) -> Result<Vec<WorkflowRun>> {
        self.latest_runs(format!("/actions/runs?branch={}&per_page=50", segment(branch))).await
    }

    /// Newest first. A fork's branch of the same name counts too.
    pub async fn finished_runs_of(&self, workflow: u64, branch: &str) -> Result<Vec<WorkflowRun>> {
        let branch = segment(branch);
        self.latest_runs(format!("/actions/workflows/{workflow}/runs?branch={branch}&status=completed&per_page=20"))
            .await
    }

    async fn latest_runs(&self, path: String) -> Result<Vec<WorkflowRun>> {
        #[derive(Deserialize)]
        struct Listing {
            workflow_runs: Vec<WorkflowRun>,
        }
        let mut listing: Listing = self.send(Call::get(path).to("list the workflow runs", READ)).await?;
        listing.workflow_runs.sort_by_key(|run| std::cmp::Reverse(run.id));
        Ok(listing.workflow_runs)
    }

    /// Of every attempt.
    pub async fn jobs_of(&self, run: u64) -> Result<Vec<WorkflowJob>> {
        self.list(Call::get(format!("/actions/runs/{run}/jobs?filter=all")).to("list the run's jobs", READ)).await
    }

    /// What the runner noted about a job. It is all that a lost runner leaves.
    pub async fn job_errors(&self, job: u64) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Note {
            annotation_level: Option<String>,
            message: Option<String>,
        }
        let call = Call::get(format!("/check-runs/{job}/annotations")).to("read a job's annotations", "checks: read");
        let notes: Vec<Note> = self.list(call).await?;
        let errors = notes.into_iter().filter(|note| note.annotation_level.as_deref() == Some("failure"));
        Ok(errors.filter_map(|note| note.message).collect())
    }

    pub fn is_own_run(&self, run: &WorkflowRun) -> bool {
        run.head_repo().is_some_and(|repo| repo.eq_ignore_ascii_case(&self.repo.to_string()))
    }

    /// The open pull request from a run's branch, whose head may have moved on. A run's own list of
    /// pull requests is no help: it leaves out those from forks.
    pub async fn pull_request_of(&self, run: &WorkflowRun) -> Result<Option<PullRequest>> {
        let Some((repo, branch)) = run.head_repo().zip(run.head_branch.as_deref()) else { return Ok(None) };
        let pulls = self.pull_requests_from(repo, branch).await?;
        Ok(pulls.into_iter().min_by_key(|pull| (pull.head.sha != run.head_sha, pull.number)))
    }

    /// The open ones from a branch of `repo`, which is `OWNER/NAME`.
    pub async fn pull_requests_from(&self, repo: &str, branch: &str) -> Result<Vec<PullRequest>> {
        let owner = repo.split('/').next().unwrap_or_default();
        let mut pulls = self.open_pulls_with_head(&format!("{owner}:{branch}")).await?;
        pulls.retain(|pull| pull.head.repo.as_ref().is_some_and(|it| it.full_name.eq_ignore_ascii_case(repo)));
        Ok(pulls)
    }
}
