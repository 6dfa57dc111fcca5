//! The reviewers. They know the code and the models, and nothing of GitHub or of output formats.
//!
//! A [`Panel`] holds two rounds: in `find` each seat reads each shard alone, and in `examine` the seats
//! vote on each other's findings. Every exchange is a [`Conversation`] on a shared [`Bench`].

mod bench;
mod brief;
mod budget;
mod conversation;
mod examine;
mod explain;
mod find;
mod opening;
mod question;
mod seats;
pub mod tasks;
mod tools;
mod write;

use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;

pub use bench::Bench;
pub use brief::{Background, Brief, Description};
pub use budget::Budget;
pub use conversation::{Conversation, Failure};
pub use explain::explain;
pub use find::Reading;
pub use opening::Opening;
pub use question::{Question, Remark};
pub use seats::{Roster, Seat, UnknownSeat, model_of_seat};
pub use write::Draft;

use crate::change::FileChange;
use crate::context::cohorts;
use crate::context::shards::{self, Shard};
use crate::model::Transcript;
use crate::settings::Settings;
use crate::{templates, text};

/// Past this many tokens in one prompt, models read less closely, and some charge more.
const MAX_SHARD_TOKENS: usize = 80_000;

/// Half of a window is left for the rules, related code, tool results and the answer.
fn shard_bytes(window: usize) -> usize {
    (window / 2).min(MAX_SHARD_TOKENS) * Transcript::BYTES_PER_TOKEN
}

/// As much of the diff as one prompt has room for.
fn first_shard(cohorts: &[Vec<&FileChange>], window: usize) -> Shard {
    shards::plan(cohorts, shard_bytes(window)).into_iter().next().unwrap_or_default()
}

pub struct Panel {
    pub bench: Bench,
    pub roster: Arc<Roster>,
    pub background: Background,
}

impl Panel {
    /// The files, in as many briefs as the smallest window on the panel needs.
    pub fn briefs<'a>(&self, files: impl IntoIterator<Item = &'a FileChange>) -> Vec<Arc<Brief>> {
        let shards = shards::plan(&cohorts::group(files), shard_bytes(self.roster.smallest_window()));
        shards.into_iter().map(|shard| self.brief(shard)).collect_vec()
    }

    fn brief(&self, shard: Shard) -> Arc<Brief> {
        Arc::new(Brief::new(shard, &self.bench.subject, &self.background, self.roster.smallest_window()))
    }

    /// Differs between two panels that could come to different findings on the same code.
    pub fn fingerprint(&self, settings: &Settings) -> String {
        let seats = self.roster.seats.iter().map(|seat| json!([seat.name, seat.model.id.to_string()])).collect_vec();
        text::digest([json!([settings, seats, self.background.focus, self.background.instructions]).to_string()])
    }

    /// The lead's account of what the change does. After a push it brings the `earlier` one up to date.
    pub async fn walkthrough(&self, brief: &Brief, earlier: Option<&str>) -> Result<String, Failure> {
        let task = templates::render("prompts/walkthrough.md", json!({ "earlier": earlier }));
        let mut conversation = self.bench.converse(&self.roster.lead, &brief.opening, task).await;
        let walkthrough: tasks::Walkthrough = conversation.optional().submission().await?;
        Ok(self.bench.tidy(&walkthrough.summary, 3_000))
    }
}
