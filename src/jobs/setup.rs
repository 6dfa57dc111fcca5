//! All that a job is told from outside: flags, inputs and the environment, already checked.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::Output;
use crate::change::Sha;
use crate::consensus::signals::FailOn;
use crate::context::Subject;
use crate::error::bad_input;
use crate::github::{Access, GitHub, PullRequest, RepoName};
use crate::globs::Globs;
use crate::model::{self, Choice, Models};
use crate::net::Network;
use crate::panel::Seat;
use crate::redact::Redactor;
use crate::repo::{Fetcher, Repo, Snapshot};
use crate::settings::{self, Level, Settings};

pub struct Setup {
    pub repo_dir: PathBuf,
    pub repo: Option<RepoName>,
    pub github: Access,
    pub network: Network,
    pub fetcher: Fetcher,
    pub models: Models,
    pub redactor: Redactor,
    pub level: Option<Level>,
    pub fail_on: FailOn,
    pub max_cost: f64,
    /// Whether a job may write to GitHub.
    pub publish: bool,
    pub output: Output,
    /// The page of the workflow run that we are part of.
    pub run_url: Option<String>,
}

impl Setup {
    pub fn checkout(&self) -> Result<Repo> {
        Repo::discover(&self.repo_dir)
    }

    pub fn current_branch(&self) -> Option<String> {
        self.checkout().ok()?.current_branch().ok()?
    }

    /// The repository that holds the checkout's branches: a fork, or else the one that we are connected to.
    pub fn pushes_to(&self, github: &GitHub) -> RepoName {
        let origin = self.checkout().ok().and_then(|checkout| checkout.remote_url("origin"));
        origin.and_then(|url| RepoName::from_remote_url(&url)).unwrap_or_else(|| github.repo.clone())
    }

    /// The pull request with this number, or else the checked-out branch's.
    pub async fn pull_request(&self, github: &GitHub, number: Option<u64>) -> Result<PullRequest> {
        if let Some(number) = number {
            return first_look(github, number).await;
        }
        let remedy = "Name a pull request with `--pr N`.";
        let branch = self.current_branch().ok_or_else(|| bad_input!("no branch is checked out here. {remedy}"))?;
        let pulls = github.pull_requests_from(&self.pushes_to(github).to_string(), &branch).await?;
        pulls.into_iter().next().ok_or_else(|| bad_input!("`{branch}` has no open pull request. {remedy}"))
    }

    /// GitHub, for the repository that was named or else for the checkout's.
    pub fn connect(&self) -> Result<GitHub> {
        self.connect_to(self.repo.clone().map_or_else(|| self.repo_of_remotes(), Ok)?)
    }

    fn repo_of_remotes(&self) -> Result<RepoName> {
        let (checkout, server) = (self.checkout().ok(), &self.github.server_url);
        let urls = ["upstream", "origin"].map(|remote| checkout.as_ref()?.remote_url(remote));
        let mut problem = "cannot tell which GitHub repository is meant. Name it".to_owned();
        for url in urls.iter().flatten() {
            match (RepoName::from_remote_url(url), RepoName::other_host(url, server)) {
                (Some(repo), None) => return Ok(repo),
                // The same name on our server is someone else's repository.
                (Some(_), Some(host)) => {
                    let ours = server.host_str().unwrap_or_default();
                    problem = format!("the remote is on {host}, not on {ours}. Set GH_HOST, or name the repository");
                }
                (None, _) => {}
            }
        }
        Err(bad_input!("{problem} with `--repo OWNER/NAME`."))
    }

    pub fn connect_to(&self, repo: RepoName) -> Result<GitHub> {
        if self.publish && self.github.token.is_none() {
            return Err(bad_input!(
                "posting to GitHub needs a token. Set GITHUB_TOKEN or GH_TOKEN, or `github-token` in the Action."
            ));
        }
        GitHub::connect(self.github.clone(), self.network.clone(), repo)
    }

    /// A repository that has these commits with `depth` of history: the checkout if it does, else a fetch.
    pub async fn repo_with(&self, github: &GitHub, commits: Vec<Sha>, depth: i32) -> Result<Repo> {
        let (dir, remote, fetcher) = (self.repo_dir.clone(), github.git_remote(), self.fetcher.clone());
        let find = move || {
            let suffices = |checkout: &Repo| checkout.holds(&commits) && (depth == 1 || !checkout.is_shallow());
            match Repo::discover(&dir).ok() {
                Some(checkout) if suffices(&checkout) => Ok(checkout),
                checkout => fetcher.fetch(&remote, &commits, depth, checkout.as_ref()),
            }
        };
        tokio::task::spawn_blocking(find).await?
    }

    /// Reads the change from `base` to `head`, with this run's credentials hidden.
    pub async fn subject(&self, repo: &Repo, base: &Sha, head: &Sha, ignore: Globs) -> Result<Arc<Subject>> {
        let (base, head, redactor) = (base.clone(), head.clone(), self.redactor.clone());
        Ok(repo.run(move |repo| Subject::new(repo, base, head, ignore, redactor)).await?.into())
    }

    /// A seat on the run's model, for a job that cannot do without one.
    pub fn seat(&self, name: &str, settings: &Settings) -> Result<Seat> {
        match &self.models.choice {
            Choice::Model(model) => Seat::new(name, settings, &self.models, model),
            Choice::None | Choice::Unset => Err(bad_input!("this needs a model. {}", model::HOW_TO_CHOOSE)),
        }
    }

    /// The settings of a trusted commit, under any flag or input.
    pub fn settings_at(&self, trusted: &Snapshot) -> Result<Settings> {
        let file = trusted.read_through_links(settings::PATH)?;
        if file.is_none() && trusted.entry(settings::PATH)?.is_some() {
            return Err(bad_input!(
                "{} is not a file in this repository; if it is a link, point it at one",
                settings::PATH
            ));
        }
        self.settings_from(file.as_deref())
    }

    pub fn settings_from(&self, file: Option<&[u8]>) -> Result<Settings> {
        let mut settings = file.map(Settings::parse).transpose()?.unwrap_or_default();
        settings.level = self.level.unwrap_or(settings.level);
        Ok(settings)
    }
}

/// The first request of a job, where a refusal means that the token, the repository or the number is wrong.
pub async fn first_look(github: &GitHub, number: u64) -> Result<PullRequest> {
    github.pull_request(number).await.map_err(|error| blame_input(error, format!("{}#{number}", github.repo)))
}

/// Bad input, if GitHub knows no such token or no such `subject`.
pub fn blame_input(error: crate::github::Error, subject: impl std::fmt::Display) -> anyhow::Error {
    if error.is_status(401) || error.is_status(404) { bad_input!("{subject}: {error}") } else { error.into() }
}

/// The same for a job that starts from a run or an issue.
pub fn wrong_name(github: &GitHub, error: crate::github::Error) -> anyhow::Error {
    blame_input(error, &github.repo)
}
