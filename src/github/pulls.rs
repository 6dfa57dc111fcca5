//! Pull requests, and the commits that they stand on.

use serde::Deserialize;

use super::branches::{BranchState, Tip};
use super::client::Call;
use super::{GitHub, Result, User, segment};
use crate::change::Sha;

#[derive(Debug, Clone, Deserialize)]
pub struct PullRequest {
    pub number: u64,
    /// GraphQL's id.
    #[serde(default)]
    pub node_id: String,
    pub state: String,
    pub title: String,
    pub body: Option<String>,
    #[serde(default)]
    pub draft: bool,
    pub user: Option<User>,
    #[serde(default)]
    pub labels: Vec<Label>,
    pub head: Branch,
    pub base: Branch,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Label {
    pub name: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Branch {
    #[serde(rename = "ref")]
    pub name: String,
    pub sha: Sha,
    /// Absent when a fork was deleted.
    pub repo: Option<Repository>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Repository {
    pub full_name: String,
    pub default_branch: Option<String>,
    pub pushed_at: Option<jiff::Timestamp>,
}

impl PullRequest {
    pub fn author(&self) -> &str {
        self.user.as_ref().map_or("ghost", |user| &user.login)
    }

    pub fn label_names(&self) -> Vec<&str> {
        self.labels.iter().map(|label| label.name.as_str()).collect()
    }

    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    pub fn is_from_fork(&self) -> bool {
        self.head.repo.as_ref().map(|repo| &repo.full_name) != self.base.repo.as_ref().map(|repo| &repo.full_name)
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct PullFile {
    pub filename: String,
    /// Absent for a binary or a very large file.
    pub patch: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Comparison {
    pub merge_base: Sha,
    /// The first 300.
    pub files: Vec<PullFile>,
}

impl GitHub {
    pub async fn pull_request(&self, number: u64) -> Result<PullRequest> {
        self.send(Call::get(format!("/pulls/{number}")).to("read the pull request", "pull-requests: read")).await
    }

    pub async fn open_pull_requests(&self) -> Result<Vec<PullRequest>> {
        self.list(Call::get("/pulls?state=open".into()).to("list the pull requests", "pull-requests: read")).await
    }

    /// The first 3,000.
    pub async fn pull_files(&self, number: u64) -> Result<Vec<PullFile>> {
        self.list(Call::get(format!("/pulls/{number}/files")).to("list the changed files", "pull-requests: read")).await
    }

    pub async fn compare(&self, base: &Sha, head: &Sha) -> Result<Comparison> {
        #[derive(Deserialize)]
        struct Answer {
            merge_base_commit: Tip,
            #[serde(default)]
            files: Vec<PullFile>,
        }
        // The page size applies to the commits, which we do not need.
        let call = Call::get(format!("/compare/{base}...{head}?per_page=1"));
        let answer: Answer = self.send(call.to("find the merge base", "contents: read")).await?;
        Ok(Comparison { merge_base: answer.merge_base_commit.sha, files: answer.files })
    }

    /// The tip of the default branch, whose name `pull` saves us from asking for.
    pub async fn trusted_commit(&self, pull: Option<&PullRequest>) -> Result<Sha> {
        let name = match pull.and_then(|pull| pull.base.repo.as_ref()?.default_branch.clone()) {
            Some(name) => name,
            None => self.default_branch().await?,
        };
        let call = Call::get(format!("/branches/{}", segment(&name)));
        Ok(self.send::<BranchState>(call.to("read the default branch", "contents: read")).await?.commit.sha)
    }

    pub async fn default_branch(&self) -> Result<String> {
        let repository: Repository =
            self.send(Call::get(String::new()).to("read the repository", "contents: read")).await?;
        Ok(repository.default_branch.unwrap_or_default())
    }
}
