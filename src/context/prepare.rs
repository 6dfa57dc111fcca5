//! Reads a change out of git: diffs each file, decides whether it is reviewed, and hides credentials.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::Result;

use crate::change::set_aside::Rules;
use crate::change::{Change, Content, FileChange, Mode, Version, folders_above};
use crate::globs::Globs;
use crate::redact::Redactor;
use crate::repo::{self, Repo, Snapshot};
use crate::text;

/// Git's own test.
pub fn is_binary(bytes: &[u8]) -> bool {
    memchr::memchr(0, &bytes[..bytes.len().min(8_000)]).is_some()
}

pub fn change(base: &Snapshot, head: &Snapshot, ignore: Globs, redactor: &Redactor) -> Result<Change> {
    let mut files = base.repo().changed_files(base.commit(), head.commit())?;
    let rules = rules_at(base, files.iter().map(FileChange::path), ignore)?;
    for file in &mut files {
        read(base.repo(), file, &rules, redactor)?;
    }
    Ok(Change { files })
}

/// With the attributes of every folder above `paths`.
pub fn rules_at<'a>(base: &Snapshot, paths: impl Iterator<Item = &'a str>, ignore: Globs) -> Result<Rules> {
    let mut rules = Rules::new(ignore);
    for folder in paths.flat_map(folders_above).collect::<BTreeSet<_>>() {
        if let Some(attributes) = base.read(&format!("{folder}.gitattributes"))? {
            rules.add_attributes(folder, &text::decode(&attributes));
        }
    }
    Ok(rules)
}

fn read(repo: &Repo, file: &mut FileChange, rules: &Rules, redactor: &Redactor) -> Result<()> {
    let bytes = |version: &Option<Version>| match version {
        Some(version) if version.mode != Mode::Submodule => repo.blob(&version.id),
        _ => Ok(Some(Vec::new())),
    };
    let (old, new) = (bytes(&file.old)?, bytes(&file.new)?);
    let (latest_version, latest) = if file.new.is_some() { (&file.new, &new) } else { (&file.old, &old) };
    file.content = match latest {
        _ if latest_version.as_ref().is_some_and(|version| version.mode == Mode::Submodule) => Content::Submodule,
        None => Content::Oversized,
        Some(bytes) if is_binary(bytes) => Content::Binary,
        Some(_) => Content::Text,
    };

    // Text that takes the place of something unreadable is all new.
    let (old, new) = (old.filter(|bytes| !is_binary(bytes)).unwrap_or_default(), new.unwrap_or_default());
    let old_text = String::from_utf8_lossy(&old);
    if file.content == Content::Text {
        file.hunks = repo::hunks(&old, &new)?;
        let new_text = String::from_utf8_lossy(&new);
        let hidden = [redactor.redact(&old_text), redactor.redact(&new_text)];
        file.has_credentials = hidden.iter().any(|text| matches!(text, Cow::Owned(_)));
        if file.has_credentials {
            let [old_lines, new_lines] = hidden.each_ref().map(|text| text.lines().collect::<Vec<_>>());
            file.hunks = file.hunks.iter().map(|hunk| hunk.with_text_of(&old_lines, &new_lines)).collect();
        }
    }
    file.treatment = rules.treatment(file, &old_text, &new);
    Ok(())
}
