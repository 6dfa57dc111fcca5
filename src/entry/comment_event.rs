//! The `issue_comment` and `pull_request_review_comment` events.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::verbs;
use crate::github::User;
use crate::jobs::{Converse, Request};
use crate::report::marker::Marker;

#[derive(Deserialize)]
pub struct CommentEvent {
    action: String,
    comment: Comment,
    issue: Option<Issue>,
    /// Present for a comment in a review thread.
    pull_request: Option<Issue>,
}

#[derive(Deserialize)]
struct Comment {
    id: u64,
    body: Option<String>,
    user: Option<User>,
    in_reply_to_id: Option<u64>,
    created_at: Option<jiff::Timestamp>,
}

#[derive(Deserialize)]
struct Issue {
    number: u64,
    pull_request: Option<IgnoredAny>,
}

impl CommentEvent {
    /// The job, or why the comment is none of our business.
    pub fn into_job(self) -> Result<Converse, &'static str> {
        let Self { action, comment, issue, pull_request } = self;
        let body = comment.body.unwrap_or_default();
        let author = comment.user.filter(|user| !user.is_bot()).ok_or("bots are not answered")?;
        if action != "created" {
            return Err("only a new comment is answered");
        }
        // With a personal token our comments have a person's name, but always a marker.
        if Marker::parse(&body).is_some() {
            return Err("the comment is curiam's own");
        }
        let thread = pull_request.as_ref().map(|_| comment.in_reply_to_id.unwrap_or(comment.id));
        let request = match verbs::parse(&body) {
            Some(Ok(verb)) => Request::Verb(verb),
            Some(Err(problem)) => Request::Unclear(problem),
            None if comment.in_reply_to_id.is_some() => Request::Reply,
            None => return Err("the comment holds no `/curiam` command"),
        };
        let place = pull_request.or(issue).ok_or("the comment is on no pull request or issue")?;
        Ok(Converse {
            number: place.number,
            on_pull_request: thread.is_some() || place.pull_request.is_some(),
            thread,
            comment_id: comment.id,
            written_at: comment.created_at,
            author: author.login,
            request,
        })
    }
}
