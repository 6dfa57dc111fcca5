//! Finds the runs that are meant, and the pull request that they belong to.

use anyhow::Result;
use itertools::Itertools;

use super::{Runs, Skip};
use crate::error::bad_input;
use crate::github::{GitHub, PullRequest, WorkflowRun};
use crate::jobs::Setup;
use crate::jobs::review::superseded;
use crate::jobs::setup::{first_look, wrong_name};

#[derive(Default)]
pub struct Scene {
    /// All on one commit.
    pub runs: Vec<WorkflowRun>,
    /// Every run on that commit as it is now, if GitHub would say.
    pub on_the_commit: Vec<WorkflowRun>,
    pub pull: Option<PullRequest>,
    pub is_from_fork: bool,
    pub notices: Vec<String>,
}

impl Scene {
    pub async fn find(setup: &Setup, github: &GitHub, runs: &Runs) -> Result<Self> {
        let scene = match runs {
            Runs::Id(id) | Runs::Own(id) => {
                let run = github.workflow_run(*id).await.map_err(|error| wrong_name(github, error))?;
                Self::around(github, run).await?
            }
            Runs::Finished(run) => Self::around(github, (**run).clone()).await?,
            Runs::OfPullRequest(number) => Self::of_pull_request(github, *number).await?,
            Runs::OfThisBranch => Self::of_this_branch(setup, github).await?,
        };
        match scene.staleness().filter(|_| runs.is_automatic()) {
            Some(reason) => Err(Skip(reason).into()),
            None => Ok(scene),
        }
    }

    async fn around(github: &GitHub, run: WorkflowRun) -> Result<Self> {
        let (pull, on_the_commit) = tokio::join!(github.pull_request_of(&run), github.runs_at(&run.head_sha));
        let is_from_fork = !github.is_own_run(&run);
        let (pull, notices) = match pull {
            // The annotations do not need the pull request.
            Err(error) if error.is_status(403) && !is_from_fork => (None, vec![format!("No comment: {error}")]),
            pull => (pull?, Vec::new()),
        };
        Ok(Self {
            on_the_commit: on_the_commit.inspect_err(|error| tracing::debug!("{error}")).unwrap_or_default(),
            pull,
            is_from_fork,
            runs: vec![run],
            notices,
        })
    }

    async fn of_pull_request(github: &GitHub, number: u64) -> Result<Self> {
        let pull = first_look(github, number).await?;
        let on_the_commit = github.runs_at(&pull.head.sha).await?;
        let latest = on_the_commit.iter().unique_by(|run| run.series());
        let runs = latest.filter(|run| run.may_have_failures()).cloned().collect_vec();
        let notice = runs.is_empty().then(|| format!("No workflow's latest run on {} failed.", pull.head.sha.short()));
        let is_from_fork = pull.is_from_fork();
        Ok(Self { runs, on_the_commit, pull: Some(pull), is_from_fork, notices: notice.into_iter().collect() })
    }

    async fn of_this_branch(setup: &Setup, github: &GitHub) -> Result<Self> {
        let branch = setup.current_branch().ok_or_else(|| {
            bad_input!("no branch is checked out here. Name a log, `-` for standard input, `--run ID` or `--pr N`.")
        })?;
        let home = setup.pushes_to(github).to_string();
        let mut runs = github.runs_on(&branch).await.map_err(|error| wrong_name(github, error))?;
        runs.retain(|run| run.head_repo().is_some_and(|repo| repo.eq_ignore_ascii_case(&home)));
        let Some(failed) = runs.iter().find(|run| run.failed()) else {
            return Ok(Self { notices: vec![format!("`{branch}` has no recent failed run.")], ..Self::default() });
        };
        let fixed = runs.iter().find(|run| run.id > failed.id && run.series() == failed.series() && run.passed());
        let notice = fixed.map(|run| format!("The workflow has passed since, on {}.", run.head_sha.short()));
        let mut scene = Self::around(github, failed.clone()).await?;
        scene.notices.extend(notice);
        Ok(scene)
    }

    /// Why a run is no longer worth a word. An event is a snapshot, and events arrive in any order.
    fn staleness(&self) -> Option<String> {
        let run = self.runs.first()?;
        match &self.pull {
            None if run.passed() => Some("the run passed".into()),
            None if self.is_from_fork => Some("the run is a fork's, and has no open pull request".into()),
            _ if run.passed() => None,
            Some(pull) if pull.head.sha != run.head_sha => Some(superseded(&pull.head.sha)),
            _ => (self.on_the_commit.iter().find(|now| now.id == run.id && now.attempt() > run.attempt()))
                .map(|now| format!("superseded by attempt {} of the run", now.attempt())),
        }
    }
}
