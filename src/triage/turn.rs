//! Who has to act next.

use itertools::Itertools;

use super::{Checks, Decision, OpenPull, Stance, labels};
use crate::keyword::keywords;

keywords! {
    /// The most urgent for a maintainer first.
    pub enum Turn {
        ReadyToMerge = "ready-to-merge",
        NeedsReview = "needs-review",
        CiFailing = "ci-failing",
        Conflicts = "conflicts",
        WaitingOnAuthor = "waiting-on-author",
    }
}

impl Turn {
    pub fn is_the_authors(self) -> bool {
        self > Self::NeedsReview
    }
}

/// The turn, and the reason for it.
pub fn of(pull: &OpenPull) -> (Turn, &'static str) {
    // GitHub forgets the answer whenever the base moves. The last one stands until there is a new one.
    let conflicts = pull.conflicts.unwrap_or_else(|| labels::show(&pull.labels, Turn::Conflicts));
    if pull.draft {
        (Turn::WaitingOnAuthor, "is a draft")
    } else if conflicts {
        (Turn::Conflicts, "conflicts with its base")
    } else if pull.verdict == Some(Checks::Failure) {
        (Turn::WaitingOnAuthor, "is blocked by curiam's review")
    } else if matches!(pull.checks, Some(Checks::Failure | Checks::Error)) {
        (Turn::CiFailing, "has a failed check")
    } else if is_approved(pull) && pull.checks == Some(Checks::Pending) {
        (Turn::WaitingOnAuthor, "is approved, with checks still running")
    } else if is_approved(pull) {
        (Turn::ReadyToMerge, "is approved")
    } else if has_unanswered_feedback(pull) {
        (Turn::WaitingOnAuthor, "has unanswered feedback")
    } else if pull.reviews.iter().all(|review| review.stance == Stance::Void) {
        (Turn::NeedsReview, "has no review yet")
    } else {
        (Turn::NeedsReview, "needs another look")
    }
}

/// By the base branch's rules. Without any, one approval and no standing request for changes will do.
fn is_approved(pull: &OpenPull) -> bool {
    let opinions = pull.reviews.iter().filter(|review| review.stance != Stance::Commented);
    let latest = opinions.into_grouping_map_by(|review| &review.by).max_by_key(|_, review| review.at);
    let anyone = |stance| latest.values().any(|review| review.stance == stance);
    match pull.decision {
        Some(decision) => decision == Decision::Approved,
        None => anyone(Stance::Approved) && !anyone(Stance::ChangesRequested),
    }
}

/// A push answers feedback, and so does a word from the author or a new request for a review.
fn has_unanswered_feedback(pull: &OpenPull) -> bool {
    let last_words = pull.reviews.iter().into_grouping_map_by(|review| &review.by).max_by_key(|_, review| review.at);
    last_words.values().any(|review| {
        matches!(review.stance, Stance::ChangesRequested | Stance::Commented)
            && review.is_of_head
            && !pull.activity.iter().any(|activity| activity.hands_back && activity.at > review.at)
    })
}
