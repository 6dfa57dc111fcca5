//! Proposing a change through the API: a branch, a commit on it, and a pull request from it.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Method;
use itertools::Itertools;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::Call;
use super::{GitHub, PullRequest, Result, segment};
use crate::change::Sha;
use crate::text;

const COMMIT: &str = "mutation($input: CreateCommitOnBranchInput!) {
  createCommitOnBranch(input: $input) { commit { oid } }
}";
const DELETE: &str = "mutation($id: ID!) { deleteRef(input: { refId: $id }) { clientMutationId } }";

pub struct NewCommit<'a> {
    pub branch: &'a str,
    /// GitHub refuses the commit if the branch is anywhere else.
    pub parent: &'a Sha,
    pub message: &'a str,
    /// Paths with their whole content. GitHub offers no way to give one a mode.
    pub files: Vec<(&'a str, &'a [u8])>,
}

#[derive(Serialize)]
pub struct NewPull<'a> {
    /// `OWNER:BRANCH`.
    pub head: String,
    pub base: &'a str,
    pub title: &'a str,
    pub body: &'a str,
    pub draft: bool,
}

#[derive(Deserialize)]
pub struct BranchState {
    pub commit: Tip,
    #[serde(default)]
    pub protected: bool,
}

#[derive(Deserialize)]
pub struct Tip {
    pub sha: Sha,
    #[serde(default)]
    parents: Vec<Tip>,
    #[serde(default)]
    commit: Details,
}

#[derive(Default, Deserialize)]
struct Details {
    message: String,
}

impl GitHub {
    pub async fn branch(&self, name: &str) -> Result<Option<BranchState>> {
        match self.send(Call::get(format!("/branches/{}", segment(name))).to("read a branch", "contents: read")).await {
            Err(error) if error.is_status(404) => Ok(None),
            result => result.map(Some),
        }
    }

    pub async fn create_branch(&self, name: &str, at: &Sha) -> Result<()> {
        let arrived = || async { Ok(self.branch(name).await?.filter(|it| it.commit.sha == *at).map(|_| IgnoredAny)) };
        let body = json!({ "ref": format!("refs/heads/{name}"), "sha": at });
        let call = Call::write(Method::POST, "/git/refs".into(), body);
        self.send_once(call.to("create a branch", "contents: write"), arrived).await.map(drop)
    }

    pub async fn delete_branch(&self, name: &str) -> Result<()> {
        let purpose = ("delete a branch", "contents: write");
        let call = Call::get(format!("/git/ref/heads/{}", name.split('/').map(segment).join("/")));
        let reference: Value = self.send(call.to(purpose.0, purpose.1)).await?;
        self.graphql::<IgnoredAny>(DELETE, json!({ "id": reference["node_id"] }), purpose).await.map(drop)
    }

    /// Makes one commit, which GitHub signs.
    pub async fn commit(&self, commit: &NewCommit<'_>) -> Result<Sha> {
        let (headline, body) = commit.message.split_once("\n\n").unwrap_or((commit.message, ""));
        let addition =
            |(path, content): &(&str, &[u8])| json!({ "path": path, "contents": BASE64_STANDARD.encode(content) });
        let input = json!({
            "branch": { "repositoryNameWithOwner": self.repo.to_string(), "branchName": commit.branch },
            "expectedHeadOid": commit.parent,
            "message": { "headline": headline, "body": body },
            "fileChanges": { "additions": commit.files.iter().map(addition).collect_vec() },
        });
        // The expected head makes a repeat harmless: it is refused if the first attempt arrived.
        match self.graphql::<Committed>(COMMIT, json!({ "input": input }), ("commit", "contents: write")).await {
            Ok(committed) => Ok(committed.payload.commit.oid),
            Err(error) if error.is_status(403) => Err(error),
            Err(error) => self.tip_if_it_is(commit).await?.ok_or(error),
        }
    }

    async fn tip_if_it_is(&self, commit: &NewCommit<'_>) -> Result<Option<Sha>> {
        let is_it = |tip: &Tip| {
            tip.parents.iter().map(|parent| &parent.sha).eq([commit.parent])
                && text::one_line(&tip.commit.message) == text::one_line(commit.message)
        };
        Ok(self.branch(commit.branch).await?.map(|branch| branch.commit).filter(is_it).map(|tip| tip.sha))
    }

    /// The open pull request from `OWNER:BRANCH`.
    pub async fn pull_request_from(&self, head: &str) -> Result<Option<PullRequest>> {
        Ok(self.open_pulls_with_head(head).await?.into_iter().next())
    }

    pub(super) async fn open_pulls_with_head(&self, head: &str) -> Result<Vec<PullRequest>> {
        let call = Call::get(format!("/pulls?state=open&head={}", segment(head)));
        self.list(call.to("find the pull request", "pull-requests: read")).await
    }

    pub async fn open_pull_request(&self, pull: &NewPull<'_>) -> Result<PullRequest> {
        let call = Call::write(Method::POST, "/pulls".into(), json!(pull));
        let arrived = || self.pull_request_from(&pull.head);
        self.send_once(call.to("open the pull request", "pull-requests: write"), arrived).await
    }

    /// How a branch of this repository is named as the head of a pull request.
    pub fn own_head(&self, branch: &str) -> String {
        format!("{}:{branch}", self.repo.owner)
    }
}

#[derive(Deserialize)]
struct Committed {
    #[serde(rename = "createCommitOnBranch")]
    payload: Payload,
}

#[derive(Deserialize)]
struct Payload {
    commit: Object,
}

#[derive(Deserialize)]
struct Object {
    oid: Sha,
}
