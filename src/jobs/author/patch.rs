//! Edits that are known to apply to a commit, and the commit that they would make.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::Result;

use crate::change::Mode;
use crate::change::edit::{self, Edit, Misfit};
use crate::repo::Snapshot;

#[derive(Clone)]
pub struct Patch {
    pub before: Snapshot,
    pub after: Snapshot,
    pub edits: Vec<Edit>,
    /// The whole new content of each edited file.
    pub files: BTreeMap<String, String>,
}

impl Patch {
    pub fn new(before: &Snapshot, edits: &[Edit]) -> Result<Self> {
        let files = edit::apply_all(edits, |path| plain_text(before, path))?;
        let after = if files.is_empty() { before.clone() } else { before.with_files(&files)? };
        Ok(Self { before: before.clone(), after, edits: edits.to_vec(), files })
    }

    /// Takes in a patch that was made on top of this one.
    pub fn add(&mut self, later: &Self) {
        self.after = later.after.clone();
        self.edits.extend(later.edits.iter().cloned());
        self.files.extend(later.files.clone());
    }

    pub fn diff(&self) -> Result<String> {
        self.after.diff_from(&self.before)
    }

    /// What should stand in place of these lines, if the patch changes nothing else.
    pub fn replacement(&self, path: &str, lines: RangeInclusive<u32>) -> Option<&str> {
        let edited = self.files.get(path).filter(|_| self.files.len() == 1)?;
        let original = plain_text(&self.before, path).ok()??;
        let offset = |line: u32| original.split_inclusive('\n').take(line as usize).map(str::len).sum::<usize>();
        let (above, below) = (&original[..offset(lines.start().saturating_sub(1))], &original[offset(*lines.end())..]);
        let replacement = edited.strip_prefix(above)?.strip_suffix(below)?;
        // A suggestion's fence cannot carry an empty last line, or a line that joins the next.
        let is_whole = replacement.ends_with('\n') || below.is_empty();
        (is_whole && replacement.lines().last().is_some_and(|line| !line.is_empty())).then_some(replacement)
    }
}

fn plain_text(commit: &Snapshot, path: &str) -> Result<Option<String>> {
    // A folder has no entry, so one that does is a file, a link or a submodule.
    for (slash, _) in path.match_indices('/') {
        if commit.entry(&path[..slash])?.is_some() {
            return Err(Misfit::NotText.into());
        }
    }
    let bytes = match commit.entry(path)?.map(|entry| entry.mode) {
        None if commit.list(path)?.is_none() => return Ok(None),
        Some(Mode::File | Mode::Executable) => commit.read(path)?,
        _ => None,
    };
    let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok()).filter(|text| !text.contains('\0'));
    Ok(Some(text.ok_or(Misfit::NotText)?))
}
