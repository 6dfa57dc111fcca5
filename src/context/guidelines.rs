//! Finds the team's guideline files in the trusted commit. Their names may be in any letter case.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;

use crate::guideline::{self, Section};
use crate::redact::Redactor;
use crate::repo::Snapshot;
use crate::text;

/// Several times the longest that teams write by hand.
const MAX_FILE_BYTES: usize = 128_000;
const MAX_INSTRUCTION_FILES: usize = 200;

/// Written for reviewers, so they come first when not everything fits.
const AT_FIXED_PLACES: [(&str, &str); 4] =
    [(".sidecar/", "SIDECAR.md"), ("", "SIDECAR.md"), ("", "REVIEW.md"), (".github/", "copilot-instructions.md")];
/// Each applies to the folder that it is in.
const IN_ANY_FOLDER: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const INSTRUCTIONS_FOLDER: &str = ".github/instructions/";

pub struct Guideline {
    pub source: String,
    /// The folder that it is limited to, with a trailing slash; empty for all.
    folder: String,
    section: Section,
}

impl Guideline {
    fn applies_to(&self, path: &str) -> bool {
        path.starts_with(&self.folder) && self.section.applies_to(path)
    }

    /// The files that it is about, in words; empty for all.
    pub fn scope(&self) -> String {
        let folder = (!self.folder.is_empty()).then(|| format!("under {}", self.folder));
        let patterns = (!self.section.paths.is_empty()).then(|| self.section.paths.patterns().join(", "));
        patterns.into_iter().chain(folder).join(" ")
    }

    pub fn text(&self) -> &str {
        &self.section.text
    }
}

#[derive(Default)]
pub struct Guidelines {
    all: Vec<Guideline>,
    /// Files that could not be read in full. The review goes on without them.
    pub notices: Vec<String>,
}

impl Guidelines {
    pub fn load<'a>(trusted: &Snapshot, changed: impl Iterator<Item = &'a str>, redactor: &Redactor) -> Result<Self> {
        let named = |folder: &str, wanted: &[&str]| {
            let names = trusted.list(folder.trim_end_matches('/'))?.unwrap_or_default().into_iter();
            let found = names.filter(|name| wanted.iter().any(|wanted| wanted.eq_ignore_ascii_case(name)));
            anyhow::Ok(found.map(|name| format!("{folder}{name}")).collect_vec())
        };
        let mut files: Vec<(String, &str)> = Vec::new();
        for (folder, name) in AT_FIXED_PLACES {
            files.extend(named(folder, &[name])?.into_iter().map(|path| (path, "")));
        }
        files.extend(instruction_files(trusted)?.into_iter().map(|path| (path, "")));
        for folder in changed.flat_map(crate::change::folders_above).collect::<BTreeSet<_>>() {
            files.extend(named(folder, &IN_ANY_FOLDER)?.into_iter().map(|path| (path, folder)));
        }

        let mut guidelines = Self::default();
        for (path, folder) in files {
            guidelines.add(&path, folder, trusted.read_through_links(&path)?.as_deref(), redactor);
        }
        Ok(guidelines)
    }

    fn add(&mut self, source: &str, folder: &str, file: Option<&[u8]>, redactor: &Redactor) {
        let mut notice = |what: &str| self.notices.push(format!("Guideline file `{source}`: {what}."));
        let Some(file) = file else {
            return notice("left out, as it is too large, or a link that leads to no file in the repository");
        };
        if file.len() > MAX_FILE_BYTES {
            notice(&format!("only the first {MAX_FILE_BYTES} bytes were read"));
        }
        let markdown = text::document(&file[..file.len().min(MAX_FILE_BYTES)]);
        let parse = if source.starts_with(INSTRUCTIONS_FOLDER) {
            guideline::parse_instructions
        } else {
            guideline::parse_sections
        };
        let parsed = parse(&redactor.redact(&markdown));
        parsed.faults.iter().for_each(|fault| notice(fault));
        self.all.extend(parsed.sections.into_iter().map(|section| Guideline {
            source: source.into(),
            folder: folder.into(),
            section,
        }));
    }

    /// Those that apply to any of `paths`. `CLAUDE.md` is often a link to `AGENTS.md`, and counts once.
    pub fn for_paths(&self, paths: &[&str]) -> Vec<&Guideline> {
        self.all
            .iter()
            .filter(|it| it.scope().is_empty() || paths.iter().any(|path| it.applies_to(path)))
            .unique_by(|it| (it.text(), it.scope()))
            .collect()
    }
}

fn instruction_files(trusted: &Snapshot) -> Result<Vec<String>> {
    let (mut folders, mut files) = (vec![INSTRUCTIONS_FOLDER.to_owned()], Vec::new());
    for _ in 0..MAX_INSTRUCTION_FILES {
        let Some(folder) = folders.pop() else { break };
        for name in trusted.list(folder.trim_end_matches('/'))?.unwrap_or_default() {
            if name.ends_with('/') {
                folders.push(format!("{folder}{name}"));
            } else if name.to_lowercase().ends_with(".instructions.md") {
                files.push(format!("{folder}{name}"));
            }
        }
    }
    files.truncate(MAX_INSTRUCTION_FILES);
    Ok(files)
}
