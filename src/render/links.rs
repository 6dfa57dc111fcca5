//! Links into a repository on GitHub.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::markdown;
use crate::change::Sha;

const UNSAFE_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn encode_path(path: &str) -> String {
    utf8_percent_encode(path, UNSAFE_IN_PATH).to_string()
}

#[derive(Debug, Clone)]
pub struct Links {
    pub repo_url: String,
}

impl Links {
    pub fn file(&self, commit: &Sha, path: &str) -> String {
        format!("{}/blob/{commit}/{}", self.repo_url, encode_path(path))
    }

    pub fn run(&self, id: u64) -> String {
        format!("{}/actions/runs/{id}", self.repo_url)
    }

    /// `path:line` as Markdown, linked when there is a line and somewhere to link to.
    pub fn place(links: Option<&Self>, commit: &Sha, path: &str, lines: Option<(u32, u32)>) -> String {
        let Some((first, last)) = lines else { return markdown::code(path) };
        let label = markdown::code(&format!("{path}:{first}"));
        let range = if last > first { format!("L{first}-L{last}") } else { format!("L{first}") };
        links.map_or(label.clone(), |links| format!("[{label}]({}#{range})", links.file(commit, path)))
    }
}
