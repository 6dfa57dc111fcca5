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
mod seats;
pub mod tasks;
mod tools;

use std::sync::Arc;

use itertools::Itertools;

pub use bench::Bench;
pub use brief::{Background, Brief, Description};
pub use budget::Budget;
pub use conversation::{Conversation, Failure, Opening};
pub use explain::explain;
pub use find::Reading;
pub use seats::{Roster, Seat, model_of_seat};

use crate::change::FileChange;
use crate::context::{cohorts, shards};
use crate::model::Transcript;
use crate::templates;

/// Past this many tokens in one prompt, models read less closely, and some charge more.
const MAX_SHARD_TOKENS: usize = 80_000;

pub struct Panel {
    pub bench: Bench,
    pub roster: Arc<Roster>,
    pub background: Background,
}

impl Panel {
    /// The files, in as many briefs as the smallest window on the panel needs.
    pub fn briefs<'a>(&self, files: impl IntoIterator<Item = &'a FileChange>) -> Vec<Arc<Brief>> {
        // The rest of the window is for the rules, related code, tool results and the answer.
        let tokens = (self.roster.smallest_window() / 2).min(MAX_SHARD_TOKENS);
        let shards = shards::plan(&cohorts::group(files), tokens * Transcript::BYTES_PER_TOKEN);
        shards.into_iter().map(|shard| self.brief(shard)).collect_vec()
    }

    fn brief(&self, shard: shards::Shard) -> Arc<Brief> {
        Arc::new(Brief::new(shard, &self.bench.subject.change, &self.background))
    }

    /// The lead's account of what the change does.
    pub async fn walkthrough(&self, brief: &Brief) -> Result<String, Failure> {
        let task = templates::render("prompts/walkthrough.md", ());
        let mut conversation = self.bench.converse(&self.roster.lead, &brief.opening, task).await;
        let walkthrough: tasks::Walkthrough = conversation.optional().submission().await?;
        Ok(self.bench.tidy(&walkthrough.summary, 3_000))
    }
}
