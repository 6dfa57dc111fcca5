//! What the fake remembers. States and conclusions are spelt as in the REST API.

use serde::{Deserialize, Serialize};

/// An issue, or the part of a pull request that it shares with issues.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Issue {
    pub number: u64,
    pub author: String,
    pub title: String,
    pub body: Option<String>,
    pub labels: Vec<String>,
    pub closed: bool,
    pub created_at: String,
    pub updated_at: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Pull {
    pub number: u64,
    pub draft: bool,
    pub base: String,
    /// The base's tip when the head last moved. As on GitHub, it can be out of date.
    pub base_sha: String,
    pub head: String,
    /// The repository's owner, or a fork's.
    pub head_owner: String,
    pub head_sha: String,
    /// The head before the latest push.
    pub previous_sha: String,
    /// The test merge commit; `None` during a conflict.
    pub merge_sha: Option<String>,
    /// How many more times GraphQL answers that it does not yet know whether there is a conflict.
    pub mergeable_unknown: usize,
    pub merged: bool,
    /// GraphQL's type of each event that is no comment, such as `ReviewRequestedEvent`, and its time.
    pub events: Vec<(String, String)>,
}

/// A comment in the conversation of an issue or a pull request.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Comment {
    pub id: u64,
    pub issue: u64,
    pub author: String,
    pub body: String,
    pub edits: usize,
    pub created_at: String,
    pub updated_at: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Review {
    pub id: u64,
    pub pull: u64,
    pub author: String,
    /// `COMMENTED`, `CHANGES_REQUESTED`, `APPROVED`, `DISMISSED` or `PENDING`.
    pub state: String,
    pub body: String,
    pub commit_id: String,
    pub dismissal: Option<String>,
    pub submitted_at: String,
}

/// An inline comment. One that replies to none starts a thread.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ReviewComment {
    pub id: u64,
    pub pull: u64,
    pub review: u64,
    pub in_reply_to: Option<u64>,
    pub author: String,
    pub body: String,
    pub path: String,
    pub side: String,
    /// Follows the code through pushes; `None` once the comment is outdated.
    pub line: Option<u64>,
    pub start_line: Option<u64>,
    pub original_line: u64,
    pub original_start_line: Option<u64>,
    pub original_commit_id: String,
    pub diff_hunk: String,
    /// Who resolved the thread that this comment starts.
    pub resolved_by: Option<String>,
    pub created_at: String,
    pub updated_at: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Reaction {
    pub id: u64,
    pub comment: u64,
    pub author: String,
    pub content: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Status {
    pub id: u64,
    pub sha: String,
    pub author: String,
    pub context: String,
    pub state: String,
    pub description: Option<String>,
    pub target_url: Option<String>,
    pub created_at: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct CheckRun {
    pub id: u64,
    pub head_sha: String,
    /// The login of the app that made it.
    pub author: String,
    pub name: String,
    pub status: String,
    pub conclusion: Option<String>,
    pub external_id: Option<String>,
    pub details_url: Option<String>,
    pub title: Option<String>,
    pub summary: Option<String>,
    pub text: Option<String>,
    pub annotations: Vec<Annotation>,
    pub started_at: String,
    pub completed_at: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Annotation {
    pub path: String,
    pub start_line: u64,
    pub end_line: u64,
    pub start_column: Option<u64>,
    pub end_column: Option<u64>,
    pub annotation_level: String,
    pub title: Option<String>,
    pub message: String,
    pub raw_details: Option<String>,
}

/// A run of a workflow, with all its attempts.
#[derive(Clone, Debug, Default)]
pub struct WorkflowRun {
    pub id: u64,
    /// Its file is this name in lower case, with `.yml`.
    pub workflow: String,
    pub event: String,
    pub actor: String,
    pub head_owner: String,
    pub head_branch: String,
    pub head_sha: String,
    /// The jobs of each attempt, oldest first.
    pub attempts: Vec<Vec<Job>>,
    pub created_at: String,
}

#[derive(Clone, Debug)]
pub struct Job {
    /// Given when the job joins a run.
    pub id: u64,
    pub name: String,
    /// `None` while it runs.
    pub conclusion: Option<String>,
    /// Names and conclusions.
    pub steps: Vec<(String, String)>,
    pub log: JobLog,
}

#[derive(Clone, Debug)]
pub enum JobLog {
    Text(axum::body::Bytes),
    /// Storage answers 404 with an XML body.
    Missing,
    /// The API answers 410.
    Expired,
}

impl Job {
    /// A finished job with one step, which ended the same way.
    pub fn new(name: &str, conclusion: &str, log: impl Into<Vec<u8>>) -> Self {
        Self {
            id: 0,
            name: name.to_owned(),
            conclusion: Some(conclusion.to_owned()),
            steps: vec![("Run".to_owned(), conclusion.to_owned())],
            log: JobLog::Text(log.into().into()),
        }
    }

    pub fn running(name: &str) -> Self {
        Self { id: 0, name: name.to_owned(), conclusion: None, steps: Vec::new(), log: JobLog::Missing }
    }
}
