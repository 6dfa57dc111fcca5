//! The tasks in which a seat writes for the author: a description, a commit message or a patch.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tasks::Task;
use super::{Description, Failure, Opening, Panel, brief, first_shard};
use crate::change::edit::Edit;
use crate::context::cohorts;
use crate::{templates, text};

/// A first try, and two more after an objection.
const MAX_PATCH_TRIES: usize = 3;

/// Ends the writing of a description or a commit message.
#[derive(Deserialize, JsonSchema)]
struct Written {
    /// One line in the imperative, under 70 characters.
    title: String,
    #[serde(default)]
    body: String,
}

impl Task for Written {
    const NAME: &'static str = "description";
    const ACTIVITY: &'static str = "describing the change";
    const MAX_OUTPUT_TOKENS: u32 = 8_000;
}

/// Ends the writing of a patch. Without edits it says that no change is needed.
#[derive(Deserialize, JsonSchema)]
struct Edits {
    /// At most 60 words: what the edits change or, if there are none, why.
    summary: String,
    /// Applied in order.
    edits: Vec<Edit>,
}

impl Task for Edits {
    const NAME: &'static str = "edits";
    const ACTIVITY: &'static str = "writing a patch";
    const MAX_OUTPUT_TOKENS: u32 = 32_000;

    fn outcome(&self) -> String {
        text::count(self.edits.len(), "edit")
    }

    fn and(mut self, later: Self) -> Self {
        self.edits.extend(later.edits);
        self
    }
}

/// What came of asking for a patch.
pub enum Draft {
    Patch {
        summary: String,
        edits: Vec<Edit>,
    },
    NoChange {
        reason: String,
    },
    /// Every try was turned down, the last one for this reason.
    Rejected {
        objection: String,
    },
}

impl Panel {
    /// What a writer reads first. Of a change that is too large, that is the riskiest part and a list of the rest.
    pub fn writers_opening(&self) -> Opening {
        let (subject, window) = (&self.bench.subject, self.roster.smallest_window());
        let shard = first_shard(&cohorts::group(subject.change.to_review()), window);
        let (_, material) = brief::texts(&shard, subject, &self.background, window);
        let guidelines = self.background.guidelines_for(&shard, window);
        let rules = json!({ "language": self.background.language, "guidelines": guidelines });
        Opening::new(
            [Written::tool(), Edits::tool()],
            templates::render("prompts/author/rules.md", rules),
            format!("# The change\n\n{material}"),
        )
    }

    /// An answer that has `faults` goes back once.
    pub async fn describe(
        &self,
        task: String,
        faults: impl Fn(&Description) -> Vec<&'static str>,
    ) -> Result<Description, Failure> {
        let opening = self.writers_opening();
        let mut conversation = self.bench.converse(&self.roster.lead, &opening, task).await;
        let take_in = |Written { title, body }| Description {
            title: self.bench.tidy(&text::one_line(&title), 500),
            body: self.bench.tidy(&body.replace("\r\n", "\n"), 20_000),
        };
        let mut description = take_in(conversation.submission().await?);
        let faults =
            faults(&description).into_iter().chain(description.title.is_empty().then_some("empty")).collect_vec();
        if !faults.is_empty() {
            conversation.send_back(templates::render("prompts/author/reword.md", json!({ "faults": faults })));
            description = conversation.submission().await.map_or(description, take_in);
        }
        if description.title.is_empty() { Err(Failure::Unusable("it wrote no title")) } else { Ok(description) }
    }

    /// `objection` judges a set of edits, and what it says goes back to the writer.
    pub async fn patch(
        &self,
        opening: &Opening,
        task: String,
        objection: impl AsyncFn(&[Edit]) -> anyhow::Result<Option<String>>,
    ) -> anyhow::Result<Draft> {
        let mut conversation = self.bench.converse(&self.roster.seats[0], opening, task).await;
        let mut tries = 1..=MAX_PATCH_TRIES;
        loop {
            let Edits { summary, edits } = conversation.submission().await?;
            let summary = self.bench.tidy(&summary, 2_000);
            if edits.is_empty() {
                return Ok(Draft::NoChange { reason: summary });
            }
            let Some(objection) = objection(&edits).await? else { return Ok(Draft::Patch { summary, edits }) };
            let objection = self.bench.tidy(&objection, 3_000);
            if tries.next() == Some(MAX_PATCH_TRIES) {
                return Ok(Draft::Rejected { objection });
            }
            conversation.send_back(templates::render("prompts/author/rework.md", json!({ "objection": objection })));
        }
    }
}
