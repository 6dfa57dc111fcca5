//! The answers to the survey's queries, and what they mean to triage.

use jiff::Timestamp;
use serde::Deserialize;

use crate::change::Sha;
use crate::github::pulls::Label;
use crate::triage::{Activity, ChangedFile, Checks, Decision, MergedPull, OpenPull, Stance, WritersReview};

#[derive(Deserialize)]
pub struct InRepository<T> {
    pub repository: Repository<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Repository<T> {
    pub pull_requests: T,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub page_info: PageInfo,
    pub nodes: Vec<Option<T>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageInfo {
    pub has_next_page: bool,
    pub end_cursor: Option<String>,
}

/// A node is null when it is hidden from us, as a suspended account's work is.
#[derive(Deserialize)]
pub struct Nodes<T> {
    nodes: Vec<Option<T>>,
}

impl<T> IntoIterator for Nodes<T> {
    type Item = T;
    type IntoIter = std::iter::Flatten<std::vec::IntoIter<Option<T>>>;

    fn into_iter(self) -> Self::IntoIter {
        self.nodes.into_iter().flatten()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Open {
    pub id: String,
    pub number: u64,
    pub is_draft: bool,
    pub mergeable: String,
    title: String,
    created_at: Timestamp,
    head_ref_oid: Sha,
    review_decision: Option<Decision>,
    additions: u64,
    deletions: u64,
    changed_files: usize,
    author: Option<Actor>,
    labels: Option<Nodes<Label>>,
    files: Option<Nodes<ChangedFile>>,
    commits: Nodes<PullCommit>,
    latest_opinionated_reviews: Option<Nodes<Review>>,
    reviews: Option<Nodes<Review>>,
    timeline_items: Nodes<Event>,
}

#[derive(Deserialize)]
pub struct Mergeability {
    pub id: String,
    pub mergeable: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Merged {
    author_association: String,
    author: Option<Actor>,
    files: Option<Nodes<ChangedFile>>,
    latest_opinionated_reviews: Option<Nodes<Authored>>,
}

#[derive(Deserialize)]
struct Authored {
    author: Option<Actor>,
}

#[derive(Deserialize)]
struct Actor {
    #[serde(rename = "__typename")]
    kind: String,
    login: String,
}

#[derive(Deserialize)]
struct PullCommit {
    commit: Commit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Commit {
    committed_date: Timestamp,
    status_check_rollup: Option<Outcome>,
    status: Option<Status>,
}

#[derive(Deserialize)]
struct Status {
    context: Option<Outcome>,
}

#[derive(Deserialize)]
struct Outcome {
    state: Checks,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Review {
    state: Stance,
    submitted_at: Option<Timestamp>,
    author_can_push_to_repository: bool,
    author: Option<Actor>,
    commit: Option<Reviewed>,
}

#[derive(Deserialize)]
struct Reviewed {
    oid: Sha,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    #[serde(rename = "__typename")]
    kind: String,
    created_at: Timestamp,
    author: Option<Actor>,
}

impl Actor {
    /// The login, unless it is a bot's.
    fn person(self) -> Option<String> {
        (self.kind != "Bot").then_some(self.login)
    }

    /// As REST and the web page spell it.
    fn name(self) -> String {
        if self.kind == "Bot" { format!("{}[bot]", self.login) } else { self.login }
    }
}

impl Event {
    fn activity(self, pull_author: &str) -> Option<Activity> {
        let hands_back = match self.kind.as_str() {
            "IssueComment" => self.author?.person()? == pull_author,
            kind => matches!(kind, "ReviewRequestedEvent" | "ReadyForReviewEvent"),
        };
        Some(Activity { at: self.created_at, hands_back })
    }
}

impl Open {
    pub fn conflicts(&self) -> Option<bool> {
        match self.mergeable.as_str() {
            "CONFLICTING" => Some(true),
            "MERGEABLE" => Some(false),
            _ => None,
        }
    }
}

impl From<Open> for OpenPull {
    fn from(open: Open) -> Self {
        let conflicts = open.conflicts();
        let author = open.author.map_or_else(|| "ghost".to_owned(), Actor::name);
        let tip = open.commits.into_iter().next().map(|it| it.commit);

        let mut activity: Vec<_> = open.timeline_items.into_iter().filter_map(|it| it.activity(&author)).collect();
        activity.extend(tip.as_ref().map(|tip| Activity { at: tip.committed_date, hands_back: false }));
        let mut reviews = Vec::new();
        for review in open.latest_opinionated_reviews.into_iter().chain(open.reviews).flatten() {
            let (Some(by), Some(at)) = (review.author.and_then(Actor::person), review.submitted_at) else { continue };
            // A reply in a thread is a review too.
            activity.push(Activity { at, hands_back: by == author });
            if review.author_can_push_to_repository && by != author {
                let is_of_head = review.commit.is_some_and(|commit| commit.oid == open.head_ref_oid);
                reviews.push(WritersReview { by, stance: review.state, at, is_of_head });
            }
        }

        Self {
            number: open.number,
            title: open.title,
            author,
            draft: open.is_draft,
            head: open.head_ref_oid,
            labels: open.labels.into_iter().flatten().map(|label| label.name).collect(),
            lines: open.additions + open.deletions,
            files: open.files.into_iter().flatten().collect(),
            file_count: open.changed_files,
            conflicts,
            checks: tip.as_ref().and_then(|tip| Some(tip.status_check_rollup.as_ref()?.state)),
            verdict: tip.and_then(|tip| Some(tip.status?.context?.state)),
            decision: open.review_decision,
            reviews,
            opened_at: open.created_at,
            activity,
        }
    }
}

impl From<Merged> for MergedPull {
    fn from(merged: Merged) -> Self {
        let is_insider = matches!(merged.author_association.as_str(), "OWNER" | "MEMBER" | "COLLABORATOR");
        let reviewers = merged.latest_opinionated_reviews.into_iter().flatten().filter_map(|review| review.author);
        Self {
            people: reviewers.chain(merged.author.filter(|_| is_insider)).filter_map(Actor::person).collect(),
            paths: merged.files.into_iter().flatten().map(|file| file.path).collect(),
        }
    }
}
