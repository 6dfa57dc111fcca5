//! The files that govern curiam and CI. Only a person at their own checkout may have them patched.

use anyhow::Result;

use crate::change::{Mode, file_name};
use crate::jobs::pin::Pinned;

const FOLDERS: [&str; 2] = [".github", ".sidecar"];
const NAMES: [&str; 8] =
    ["SIDECAR.md", "REVIEW.md", "AGENTS.md", "CLAUDE.md", "CODEOWNERS", "action.yml", "action.yaml", ".gitattributes"];

pub struct OffLimits {
    /// Files that the settings name, or that a governing file links to.
    by_reference: Vec<String>,
}

impl OffLimits {
    pub fn of(Pinned { trusted, settings, .. }: &Pinned) -> Result<Self> {
        let named = settings.instructions.values().map(|path| path.trim_start_matches("./"));
        let links = trusted.files()?.iter().filter(|file| file.mode == Mode::Symlink && governs(&file.path));
        let mut by_reference = Vec::new();
        for path in named.chain(links.map(|link| link.path.as_str())) {
            by_reference.extend(trusted.follow_links(path)?);
        }
        Ok(Self { by_reference })
    }

    pub fn covers(&self, path: &str) -> bool {
        governs(path) || self.by_reference.iter().any(|other| other.eq_ignore_ascii_case(path))
    }
}

fn governs(path: &str) -> bool {
    let is_among = |known: &[&str], name: &str| known.iter().any(|it| it.eq_ignore_ascii_case(name));
    is_among(&FOLDERS, path.split('/').next().unwrap_or_default()) || is_among(&NAMES, file_name(path))
}
