//! Checks that need no model. Each gate is one file, and one row of `GATES`.

mod conflict_markers;
pub mod coverage;
mod secrets;

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::change::{Content, FileChange, Version};
use crate::context::Subject;
use crate::report::{GateItem, GateOutcome, GateResult};
use crate::settings::{GateMode, Gates};
use crate::text;

/// More objections than this from one gate tell a reader nothing new.
const MAX_ITEMS: usize = 200;

struct Gate {
    name: &'static str,
    mode: fn(&Gates) -> GateMode,
    check: fn(&Input<'_>) -> Result<Observations>,
}

const GATES: &[Gate] = &[
    Gate { name: "secrets", mode: |gates| gates.secrets, check: secrets::check },
    Gate { name: "conflict_markers", mode: |gates| gates.conflict_markers, check: conflict_markers::check },
];

/// What a gate may look at. Gates read ignored files too, and read them with credentials showing.
pub struct Input<'a> {
    pub subject: &'a Subject,
    /// What the user's own linters wrote.
    pub sarif_files: &'a [PathBuf],
    /// The folder in which those linters ran, which their absolute paths start with.
    pub workspace: &'a Path,
}

impl Input<'_> {
    /// The changed files that the head has as text.
    fn text_files(&self) -> impl Iterator<Item = &FileChange> {
        self.subject.change.files.iter().filter(|file| file.new.is_some() && file.content == Content::Text)
    }

    /// Empty for a version that does not exist or is past the size limit.
    fn bytes(&self, version: &Option<Version>) -> Result<Vec<u8>> {
        let blob = version
            .as_ref()
            .filter(|it| it.mode != crate::change::Mode::Submodule)
            .map(|it| self.subject.head.repo().blob(&it.id));
        Ok(blob.transpose()?.flatten().unwrap_or_default())
    }

    /// A start for a gate that must see every file: those past the size limit are unread already.
    fn with_oversized_unread(&self) -> Observations {
        let oversized =
            self.subject.change.files.iter().filter(|file| file.new.is_some() && file.content == Content::Oversized);
        Observations { unread: oversized.map(|file| file.path().to_owned()).collect(), ..Observations::default() }
    }
}

#[derive(Default)]
struct Observations {
    objections: Vec<GateItem>,
    /// Files that the gate should have judged and could not.
    unread: Vec<String>,
}

/// Runs every gate that is not off, except `coverage`, which waits for the panel.
pub fn run(input: &Input<'_>, settings: &Gates) -> Vec<GateResult> {
    let active = GATES.iter().filter(|gate| (gate.mode)(settings) != GateMode::Off);
    active.map(|gate| result(gate.name, (gate.mode)(settings), (gate.check)(input))).collect()
}

fn result(name: &str, mode: GateMode, observed: Result<Observations>) -> GateResult {
    let (result, note, mut items) = match observed {
        Err(error) => (GateOutcome::Unavailable, Some(format!("{error:#}")), Vec::new()),
        Ok(Observations { objections, unread }) => {
            let outcome = match (objections.is_empty(), unread.is_empty()) {
                (false, _) => GateOutcome::Fail,
                (true, false) => GateOutcome::Partial,
                (true, true) => GateOutcome::Pass,
            };
            let note =
                (!unread.is_empty()).then(|| format!("could not read {}", text::clip(&text::and_list(&unread), 500)));
            (outcome, note, objections)
        }
    };
    let overflow = (items.len() > MAX_ITEMS).then(|| format!("the first {MAX_ITEMS} of {} are listed", items.len()));
    items.truncate(MAX_ITEMS);
    GateResult { name: name.to_owned(), result, gated: mode == GateMode::Gated, note: note.or(overflow), items }
}
