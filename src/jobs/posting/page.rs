//! What a pull request's page holds of ours, read just before we add to it.

use crate::change::Sha;
use crate::github::{Comment, GitHub, Result, Review, ReviewComment, ReviewState};
use crate::report::Finding;
use crate::report::marker::{Marker, MarkerKind};
use crate::text;

pub struct Page {
    pub head: Sha,
    pub summary: Option<Comment>,
    reviews: Vec<Review>,
    threads: Vec<ReviewComment>,
}

impl Page {
    pub async fn read(github: &GitHub, number: u64) -> Result<Self> {
        let (pull, summary, reviews) = tokio::try_join!(
            github.pull_request(number),
            github.own_comment(number, MarkerKind::Summary),
            github.own_reviews(number)
        )?;
        let threads = if reviews.is_empty() { Vec::new() } else { github.own_finding_comments(number).await? };
        Ok(Self { head: pull.head.sha, summary, reviews, threads })
    }

    pub fn reviews_in(&self, state: ReviewState) -> impl Iterator<Item = &Review> {
        self.reviews.iter().filter(move |review| review.state == state)
    }

    /// The review that counts for or against a merge: a later comment replaces none.
    pub fn standing_review(&self) -> Option<&Review> {
        self.reviews
            .iter()
            .rfind(|review| matches!(review.state, ReviewState::Approved | ReviewState::ChangesRequested))
    }

    pub fn has_thread_for(&self, finding: &Finding) -> bool {
        let key = thread_key(finding);
        self.threads
            .iter()
            .filter_map(|comment| Marker::parse(&comment.body))
            .any(|marker| marker.payload.ends_with(&key))
    }
}

/// The same for a finding wherever its code moves within the file.
pub fn thread_key(finding: &Finding) -> String {
    text::digest([
        finding.path.as_bytes(),
        &crate::change::quote::squeeze(&finding.original_code),
        finding.title.as_bytes(),
    ])
}
