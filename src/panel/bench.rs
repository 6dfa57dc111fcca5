//! What all conversations of one run share: the code, the tools, the budget and the limits.

use std::sync::Arc;

use tokio::sync::Semaphore;

use super::tools::Reader;
use super::{Budget, Conversation, Opening, Seat};
use crate::context::Subject;
use crate::local::Progress;
use crate::local::commands::Commands;
use crate::settings::Settings;
use crate::text;

pub struct Bench {
    pub subject: Arc<Subject>,
    pub(super) reader: Reader,
    pub(super) budget: Arc<Budget>,
    pub(super) max_iterations: u32,
    pub(super) progress: Progress,
    /// Served in the order of asking, so the riskiest shard goes first.
    slots: Semaphore,
}

impl Bench {
    pub fn new(subject: Arc<Subject>, settings: &Settings, budget: Arc<Budget>, progress: Progress) -> Self {
        Self {
            reader: Reader::new(subject.clone()),
            subject,
            budget,
            max_iterations: settings.max_iterations.get(),
            progress,
            slots: Semaphore::new(settings.max_concurrency.get().min(Semaphore::MAX_PERMITS)),
        }
    }

    pub fn allow(&mut self, commands: Commands) {
        self.reader.commands = Some(commands);
    }

    /// Waits for a free slot, and starts a conversation in which `task` follows the shared opening.
    pub async fn converse<'a>(&'a self, seat: &'a Seat, opening: &'a Opening, task: String) -> Conversation<'a> {
        let slot = self.slots.acquire().await.expect("the semaphore is never closed");
        Conversation::new(self, seat, opening, task, slot)
    }

    /// A model's text as it may be kept: without credentials, and bounded.
    pub fn tidy(&self, written: &str, max_bytes: usize) -> String {
        text::clip(&self.subject.redactor.redact(written.trim()), max_bytes).into_owned()
    }
}
