//! The workflows that a repository has of its own.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::WORKFLOWS;
use crate::change::extension;
use crate::jobs::Setup;
use crate::{local, text};

const MAX_WORKFLOW_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
pub struct Existing {
    #[serde(default)]
    pub name: String,
    on: Events,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Events {
    One(String),
    Several(Vec<String>),
    Filtered(BTreeMap<String, IgnoredAny>),
}

impl Existing {
    pub fn runs_on_any(&self, events: &[&str]) -> bool {
        let is_one = |event: &String| events.contains(&event.as_str());
        match &self.on {
            Events::One(event) => is_one(event),
            Events::Several(list) => list.iter().any(is_one),
            Events::Filtered(map) => map.keys().any(is_one),
        }
    }
}

/// In the order of their files, and without curiam's.
pub fn read(setup: &Setup, root: &Path) -> Vec<Existing> {
    let entries = std::fs::read_dir(root.join(WORKFLOWS)).into_iter().flatten().flatten();
    let files = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let files = files.filter(|file| matches!(extension(file).as_str(), "yml" | "yaml") && !file.starts_with("curiam"));
    let workflows = files.sorted().filter_map(|file| {
        let path = format!("{WORKFLOWS}/{file}");
        let passed_over = |_: &_| setup.output.tell(&format!("{path} cannot be read as a workflow, and is left out."));
        parse(root, &path).inspect_err(passed_over).ok()
    });
    workflows.collect()
}

fn parse(root: &Path, path: &str) -> Result<Existing> {
    let file = local::read(&root.join(path), MAX_WORKFLOW_BYTES)?;
    let mut workflow: Existing = serde_saphyr::from_str(&text::decode(&file))?;
    // GitHub calls a workflow without a name by its path.
    if workflow.name.is_empty() {
        workflow.name = path.to_owned();
    }
    Ok(workflow)
}
