//! Review threads. Their comments come from REST, and whether they are resolved from GraphQL alone.

use http::Method;
use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::{Call, MAX_PAGES};
use super::{GitHub, Post, Result, User};
use crate::change::anchor::Side;
use crate::report::marker::{Marker, MarkerKind};

const THREADS: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id isResolved isOutdated comments(first: 1) { nodes { fullDatabaseId } } }
  } } }
}";
const RESOLVE: &str = "mutation($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { id } } }";

#[derive(Debug, Clone, Deserialize)]
pub struct ReviewComment {
    pub id: u64,
    pub body: String,
    pub user: Option<User>,
    pub path: String,
    /// Absent when the code has changed since.
    pub line: Option<u32>,
    start_line: Option<u32>,
    side: Option<Side>,
    #[serde(default)]
    pub diff_hunk: String,
    /// The thread's first comment, unless this is it.
    pub in_reply_to_id: Option<u64>,
}

impl ReviewComment {
    /// The lines of the head that a suggestion in this thread would replace.
    pub fn new_lines(&self) -> Option<std::ops::RangeInclusive<u32>> {
        let last = self.line.filter(|_| self.side == Some(Side::Right))?;
        Some(self.start_line.unwrap_or(last)..=last)
    }
}

impl Post for ReviewComment {
    fn body(&self) -> &str {
        &self.body
    }

    fn author(&self) -> Option<&User> {
        self.user.as_ref()
    }
}

#[derive(Debug, Clone)]
pub struct ThreadState {
    /// GraphQL's id.
    pub id: String,
    pub first_comment: u64,
    pub resolved: bool,
    pub outdated: bool,
}

#[derive(Debug, Clone)]
pub struct Thread {
    pub state: ThreadState,
    /// Oldest first, and never empty.
    pub comments: Vec<ReviewComment>,
}

impl GitHub {
    /// Oldest first.
    pub async fn review_comments(&self, number: u64) -> Result<Vec<ReviewComment>> {
        self.list(Call::get(format!("/pulls/{number}/comments")).to("read the review comments", "pull-requests: read"))
            .await
    }

    /// The comments with which we opened threads.
    pub async fn own_finding_comments(&self, number: u64) -> Result<Vec<ReviewComment>> {
        self.ours_among(self.review_comments(number).await?, MarkerKind::Finding).await
    }

    pub async fn thread_states(&self, number: u64) -> Result<Vec<ThreadState>> {
        let mut states = Vec::new();
        let mut after = Value::Null;
        for _ in 0..MAX_PAGES {
            let variables =
                json!({ "owner": self.repo.owner, "name": self.repo.name, "number": number, "after": after });
            let answer: Value = self.graphql(THREADS, variables, ("read the threads", "pull-requests: read")).await?;
            let page = &answer["repository"]["pullRequest"]["reviewThreads"];
            states.extend(page["nodes"].as_array().into_iter().flatten().filter_map(thread_state));
            if page["pageInfo"]["hasNextPage"] != true {
                break;
            }
            after = page["pageInfo"]["endCursor"].clone();
        }
        Ok(states)
    }

    /// In the order of their files and lines.
    pub async fn unresolved_threads(&self, number: u64) -> Result<Vec<Thread>> {
        let (comments, states) = tokio::try_join!(self.review_comments(number), self.thread_states(number))?;
        let mut by_thread =
            comments.into_iter().into_group_map_by(|comment| comment.in_reply_to_id.unwrap_or(comment.id));
        let open = states.into_iter().filter(|state| !state.resolved);
        let threads =
            open.filter_map(|state| Some(Thread { comments: by_thread.remove(&state.first_comment)?, state }));
        Ok(threads.sorted_by_key(|thread| (thread.comments[0].path.clone(), thread.comments[0].line)).collect())
    }

    pub async fn resolve_thread(&self, thread: &ThreadState) -> Result<()> {
        let purpose = ("resolve a thread", "contents: write");
        self.graphql::<IgnoredAny>(RESOLVE, json!({ "id": thread.id }), purpose).await.map(drop)
    }

    pub async fn edit_review_comment(&self, id: u64, body: &str) -> Result<()> {
        let call = Call::write(Method::PATCH, format!("/pulls/comments/{id}"), json!({ "body": body }));
        self.send::<IgnoredAny>(call.to("edit a review comment", "pull-requests: write")).await.map(drop)
    }

    /// Replies in the thread that starts with `first_comment`. `occasion` names what is answered, such
    /// as a comment's id, and tells this reply from our others.
    pub async fn reply_in_thread(&self, number: u64, first_comment: u64, occasion: &str, body: &str) -> Result<()> {
        let marker = Marker::new(MarkerKind::Answer, occasion);
        let arrived = || async {
            let is_it = |comment: &ReviewComment| {
                comment.in_reply_to_id == Some(first_comment) && Marker::parse(&comment.body) == Some(marker)
            };
            Ok(self.review_comments(number).await?.iter().any(is_it).then_some(IgnoredAny))
        };
        let path = format!("/pulls/{number}/comments/{first_comment}/replies");
        let call = Call::write(Method::POST, path, json!({ "body": marker.above(body) }));
        self.send_once(call.to("reply in the thread", "pull-requests: write"), arrived).await.map(drop)
    }
}

fn thread_state(node: &Value) -> Option<ThreadState> {
    // A BigInt, which GitHub writes as a string.
    let first = &node["comments"]["nodes"][0]["fullDatabaseId"];
    Some(ThreadState {
        id: node["id"].as_str()?.to_owned(),
        first_comment: first.as_u64().or_else(|| first.as_str()?.parse().ok())?,
        resolved: node["isResolved"] == true,
        outdated: node["isOutdated"] == true,
    })
}
