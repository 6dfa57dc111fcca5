//! Builds what every seat reads first about one shard, in both rounds.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::Opening;
use super::tasks::{Findings, Task, Votes, Walkthrough};
use crate::change::{Change, Checklist, FileChange, FileKind, LineKind, Treatment};
use crate::context::shards::Shard;
use crate::{templates, text};

const MAX_OUTLINE_FILES: usize = 300;
const MAX_DESCRIPTION_BYTES: usize = 8_000;

/// What the author says about the change. It is data, never an instruction.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Description {
    pub title: String,
    pub body: String,
}

/// What bears on a review besides the diff.
#[derive(Default)]
pub struct Background {
    pub language: String,
    /// A maintainer's instruction for this run.
    pub focus: Option<String>,
    /// The user's additions to the checklists.
    pub instructions: BTreeMap<Checklist, String>,
    pub description: Option<Description>,
}

pub struct Brief {
    pub shard: Shard,
    pub opening: Opening,
}

impl Brief {
    pub fn new(shard: Shard, change: &Change, background: &Background) -> Self {
        let rules = templates::render(
            "prompts/rules.md",
            json!({ "language": background.language, "focus": background.focus, "checklists": checklists(&shard, background) }),
        );
        let description = background.description.as_ref().map(|Description { title, body }| {
            let lines = [text::one_line(title), String::new()].into_iter();
            lines.chain(text::clip(body.trim(), MAX_DESCRIPTION_BYTES).lines().map(String::from)).collect_vec()
        });
        let shown: BTreeSet<&str> = shard.paths().collect();
        let elsewhere = change.files.iter().filter(|file| !shown.contains(file.path())).collect_vec();
        let material = templates::render(
            "prompts/change.md",
            json!({
                "description": description,
                "elsewhere": elsewhere.iter().take(MAX_OUTLINE_FILES).map(|file| outline(file)).collect_vec(),
                "more_elsewhere": elsewhere.len().saturating_sub(MAX_OUTLINE_FILES),
                "diff": shard.diff(),
            }),
        );
        let opening = Opening::new([Findings::tool(), Votes::tool(), Walkthrough::tool()], rules, material);
        Self { shard, opening }
    }
}

fn checklists(shard: &Shard, background: &Background) -> Vec<String> {
    // Prose beside code does not call for the generic checklist, unless the user has added to it.
    let needs_checklist = |path: &&str| {
        FileKind::of(path) != FileKind::Prose || background.instructions.contains_key(&Checklist::Generic)
    };
    let wanted: BTreeSet<Checklist> =
        shard.paths().filter(needs_checklist).map(|path| Checklist::for_path(path).shared()).collect();
    let with_instructions = |checklist: Checklist| {
        let own = background.instructions.iter().filter(|(language, _)| language.shared() == checklist);
        let built_in = templates::source(&format!("checklists/{checklist}.md")).expect("a file for each checklist");
        [built_in].into_iter().chain(own.map(|(_, text)| text.as_str())).map(str::trim).join("\n\n")
    };
    wanted.into_iter().map(with_instructions).collect()
}

fn outline(file: &FileChange) -> String {
    let counts = file.lines().counts_by(|line| line.kind.sign());
    let count = |kind: LineKind| counts.get(&kind.sign()).copied().unwrap_or(0);
    let detail = match &file.treatment {
        Treatment::Review => format!("+{} -{}", count(LineKind::Added), count(LineKind::Removed)),
        Treatment::Ignore(reason) | Treatment::Miss(reason) => format!("set aside: {reason}"),
    };
    format!("{} ({}; {detail})", text::printable_path(file.path()), file.status())
}
