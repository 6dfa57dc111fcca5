//! Checks that need no model. Each gate is one module, and one row of `GATES`.

mod api_contract;
mod conflict_markers;
pub mod coverage;
mod linters;
mod observations;
mod outlines;
mod secrets;
mod syntax;
mod visual;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::change::{Content, FileChange, Mode, Version};
use crate::context::Subject;
use crate::report::GateResult;
use crate::settings::{GateMode, Gates};
use crate::text;
pub use linters::linter_results;
use observations::Observations;
use outlines::Outlines;

struct Gate {
    name: &'static str,
    mode: fn(&Gates, &Input<'_>) -> GateMode,
    check: fn(&Input<'_>, &Outlines) -> Result<Observations>,
}

const GATES: &[Gate] = &[
    Gate { name: "secrets", mode: |gates, _| gates.secrets, check: |input, _| secrets::check(input) },
    Gate {
        name: "conflict_markers",
        mode: |gates, _| gates.conflict_markers,
        check: |input, _| conflict_markers::check(input),
    },
    Gate { name: "syntax", mode: |gates, _| gates.syntax, check: syntax::check },
    Gate { name: "api_contract", mode: |gates, _| gates.api_contract, check: api_contract::check },
    Gate { name: "visual", mode: |gates, _| gates.visual, check: |input, _| visual::check(input) },
    Gate { name: "linters", mode: linters::mode, check: |input, _| linters::check(input) },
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
        let blob =
            version.as_ref().filter(|it| it.mode != Mode::Submodule).map(|it| self.subject.head.repo().blob(&it.id));
        Ok(blob.transpose()?.flatten().unwrap_or_default())
    }

    /// The changed files that both commits have as regular files, with other content.
    fn edited_files(&self) -> impl Iterator<Item = Edit<'_>> {
        let edits = self
            .subject
            .change
            .files
            .iter()
            .filter_map(|file| Some(Edit { file, old: regular(&file.old)?, new: regular(&file.new)? }));
        edits.filter(|edit| edit.old.id != edit.new.id)
    }

    fn read(&self, version: &Version) -> Result<Vec<u8>> {
        self.subject.head.repo().blob(&version.id)?.context("too large")
    }

    fn text(&self, version: &Version) -> Result<String> {
        Ok(text::decode(&self.read(version)?).into_owned())
    }

    /// A start for a gate that must see every file: those past the size limit are unread already.
    fn with_oversized_unread(&self) -> Observations {
        let oversized =
            self.subject.change.files.iter().filter(|file| file.new.is_some() && file.content == Content::Oversized);
        Observations { unread: oversized.map(|file| file.path().to_owned()).collect(), ..Observations::default() }
    }
}

#[derive(Clone, Copy)]
struct Edit<'a> {
    file: &'a FileChange,
    old: &'a Version,
    new: &'a Version,
}

/// The version, unless it is a symbolic link or a submodule.
fn regular(version: &Option<Version>) -> Option<&Version> {
    version.as_ref().filter(|version| matches!(version.mode, Mode::File | Mode::Executable))
}

/// Runs every gate that is not off, except `coverage`, which waits for the panel.
pub fn run(input: &Input<'_>, settings: &Gates) -> Vec<GateResult> {
    let outlines = Outlines::default();
    let run_gate = |gate: &Gate| {
        let mode = Some((gate.mode)(settings, input)).filter(|mode| *mode != GateMode::Off)?;
        let observed = (gate.check)(input, &outlines).unwrap_or_else(Observations::failure);
        Some(observed.into_result(gate.name, mode, &input.subject.redactor))
    };
    GATES.iter().filter_map(run_gate).collect()
}
