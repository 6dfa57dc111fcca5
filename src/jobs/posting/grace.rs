//! Shares out the seconds that a cancelled run has left, so that no slow request keeps the status pending.

use std::time::Duration;

use crate::github::{Cause, Error, Result};
use crate::jobs::shutdown::within_grace;

#[derive(Clone, Copy)]
pub enum Part {
    Announcement,
    Page,
    Check,
    Status,
}

impl Part {
    /// Fails if the run is cancelled, and `work` goes on past this part's share.
    pub async fn in_time<T>(self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let (seconds_after_signal, doing) = match self {
            Self::Announcement => (2, "announce the review"),
            Self::Page => (4, "post the result"),
            Self::Check => (6, "update the check run"),
            Self::Status => (8, "set the commit status"),
        };
        let too_late = || Err(Error { doing, needs: "", cause: Cause::Unclear("the run was cancelled".into()) });
        within_grace(Duration::from_secs(seconds_after_signal), work).await.unwrap_or_else(too_late)
    }
}
