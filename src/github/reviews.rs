//! Reviews and their inline comments.

use std::ops::RangeInclusive;

use http::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::Call;
use super::{GitHub, Post, Result, User};
use crate::change::Sha;
use crate::change::anchor::Side;
use crate::consensus::signals::ReviewEvent;
use crate::report::marker::{Marker, MarkerKind};

const WRITE: &str = "pull-requests: write";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ReviewState {
    Approved,
    ChangesRequested,
    Pending,
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Review {
    pub id: u64,
    pub state: ReviewState,
    pub body: Option<String>,
    pub user: Option<User>,
    pub commit_id: Option<Sha>,
}

impl Post for Review {
    fn body(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }

    fn author(&self) -> Option<&User> {
        self.user.as_ref()
    }
}

pub struct InlineComment {
    pub path: String,
    pub side: Side,
    pub lines: RangeInclusive<u32>,
    pub body: String,
}

pub struct NewReview<'a> {
    pub commit: &'a Sha,
    pub event: ReviewEvent,
    pub body: &'a str,
    pub comments: &'a [&'a InlineComment],
}

impl GitHub {
    async fn reviews(&self, number: u64) -> Result<Vec<Review>> {
        self.list(Call::get(format!("/pulls/{number}/reviews")).to("read the reviews", "pull-requests: read")).await
    }

    /// Oldest first.
    pub async fn own_reviews(&self, number: u64) -> Result<Vec<Review>> {
        self.ours_among(self.reviews(number).await?, MarkerKind::Review).await
    }

    pub async fn create_review(&self, number: u64, review: &NewReview<'_>) -> Result<()> {
        let event = match review.event {
            ReviewEvent::Comment => "COMMENT",
            ReviewEvent::Approve => "APPROVE",
            ReviewEvent::RequestChanges => "REQUEST_CHANGES",
        };
        // The id tells this review from all others when we have to look whether it arrived.
        let body = Marker::new(MarkerKind::Review, &uuid::Uuid::new_v4().simple().to_string()).above(review.body);
        let comments: Vec<Value> = review.comments.iter().copied().map(comment_json).collect();
        let payload = json!({ "commit_id": review.commit, "event": event, "body": body, "comments": comments });
        let arrived = || async {
            let is_it = |known: &Review| {
                known.state != ReviewState::Pending
                    && known.body.as_deref().map(Marker::parse) == Some(Marker::parse(&body))
            };
            Ok(self.reviews(number).await?.iter().any(is_it).then_some(IgnoredAny))
        };
        let call = Call::write(Method::POST, format!("/pulls/{number}/reviews"), payload).to("post the review", WRITE);
        match self.send_once(call, arrived).await {
            // A 422 now and then leaves the review behind all the same.
            Err(error) if error.is_status(422) => arrived().await?.map(drop).ok_or(error),
            result => result.map(drop),
        }
    }

    /// Deletes the unpublished review that keeps our identity from posting another, and says whether
    /// there was one. A person's draft is their work, and stays.
    pub async fn discard_pending_review(&self, number: u64) -> Result<bool> {
        for review in self.reviews(number).await?.into_iter().filter(|review| review.state == ReviewState::Pending) {
            let disposable = review.user.as_ref().is_some_and(User::is_bot)
                || review.body.as_deref().and_then(Marker::parse).is_some();
            if disposable && self.is_us(review.user.as_ref()).await? {
                let call = Call::delete(format!("/pulls/{number}/reviews/{}", review.id));
                return self.delete(call.to("delete a pending review", WRITE)).await.map(|()| true);
            }
        }
        Ok(false)
    }

    pub async fn dismiss_review(&self, number: u64, review: &Review, message: &str) -> Result<()> {
        let path = format!("/pulls/{number}/reviews/{}/dismissals", review.id);
        let call =
            Call::write(Method::PUT, path, json!({ "message": message })).to("dismiss the earlier review", WRITE);
        let arrived = || async {
            let dismissed = |known: &Review| known.id == review.id && known.state != review.state;
            Ok(self.reviews(number).await?.iter().any(dismissed).then_some(IgnoredAny))
        };
        self.send_once(call, arrived).await.map(drop)
    }
}

fn comment_json(comment: &InlineComment) -> Value {
    let InlineComment { path, side, lines, body } = comment;
    let mut fields = json!({ "path": path, "body": body, "side": side, "line": lines.end() });
    if lines.start() < lines.end() {
        fields["start_line"] = json!(lines.start());
        fields["start_side"] = json!(side);
    }
    fields
}
