//! Fails on an error that the user's own linters report on a changed line.

mod sarif;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use percent_encoding::percent_decode_str;

use super::observations::publishable;
use super::{Input, Observations};
use crate::change::LineKind;
use crate::report::GateItem;
use crate::settings::{GateMode, Gates};
use crate::text;
use crate::tree::Tree;
use sarif::{Lint, Log};

const MAX_SARIF_BYTES: u64 = 64 << 20;

/// Most users run no linter through curiam. Only one who requires the gate is told that it had no input.
pub fn mode(gates: &Gates, input: &Input<'_>) -> GateMode {
    if input.sarif_files.is_empty() && gates.linters == GateMode::Advisory { GateMode::Off } else { gates.linters }
}

pub fn check(input: &Input<'_>) -> Result<Observations> {
    ensure!(!input.sarif_files.is_empty(), "no SARIF file was given; name one with `--sarif`");
    let Results { errors, warnings, unread } = results(input)?;
    let remark = (!warnings.is_empty())
        .then(|| format!("{} below the level of error not listed", text::count(warnings.len(), "result")));
    Ok(Observations { objections: errors, is_blind: !unread.is_empty(), unread, remark, ..Observations::default() })
}

/// Every result on a changed line, errors first, with credentials hidden. It reads files, and so blocks.
/// The gate reports a file that cannot be read; here it just has no results.
pub fn linter_results(input: &Input<'_>) -> Vec<GateItem> {
    let Results { errors, warnings, .. } = results(input).unwrap_or_default();
    errors.into_iter().chain(warnings).map(|item| publishable(item, &input.subject.redactor)).collect()
}

#[derive(Default)]
struct Results {
    errors: Vec<GateItem>,
    warnings: Vec<GateItem>,
    unread: Vec<String>,
}

fn results(input: &Input<'_>) -> Result<Results> {
    let mut results = Results::default();
    let mut lints = Vec::new();
    for file in input.sarif_files {
        match load(file) {
            Ok(log) => {
                let unfinished = log.failed_tools().map(|tool| format!("{} ({tool} did not finish)", file.display()));
                results.unread.extend(unfinished);
                lints.extend(log.into_lints());
            }
            Err(reason) => results.unread.push(format!("{} ({reason})", file.display())),
        }
    }
    if lints.is_empty() {
        return Ok(results);
    }

    let tree = tree(input)?;
    let mut resolved = HashMap::new();
    let added: HashMap<&str, _> =
        input.text_files().map(|file| (file.path(), (file.numbers(LineKind::Added), file.old.is_none()))).collect();
    let placed = lints.iter().filter_map(|lint| {
        let path = (*resolved.entry(&lint.uri).or_insert_with(|| resolve(&lint.uri, &tree)))?;
        let (added, is_new_file) = added.get(path)?;
        Some((path, first_changed_line(lint, added, *is_new_file)?, &lint.message, lint.is_error))
    });
    for (path, line, message, is_error) in placed.sorted().dedup() {
        let item = GateItem { path: path.to_owned(), line: Some(line), message: message.clone(), comparison: None };
        if is_error { &mut results.errors } else { &mut results.warnings }.push(item);
    }
    Ok(results)
}

/// Every file of the head, not only the changed ones: a result about another file must find that file.
fn tree(input: &Input<'_>) -> Result<Tree> {
    let head = &input.subject.head;
    let root = std::path::absolute(head.repo().work_dir()?.as_deref().unwrap_or(input.workspace))?;
    Ok(Tree::from_iter(head.files()?.iter().map(|file| &file.path)).checked_out_at(&root.to_string_lossy()))
}

fn resolve<'a>(uri: &str, tree: &'a Tree) -> Option<&'a str> {
    let written = uri.strip_prefix("file://").or(uri.strip_prefix("file:")).unwrap_or(uri);
    // Not every tool encodes its paths.
    let spellings = [percent_decode_str(written).decode_utf8_lossy(), written.into()];
    spellings.iter().find_map(|path| tree.candidates(path, None).into_iter().exactly_one().ok())
}

fn load(file: &Path) -> Result<Log> {
    ensure!(file.try_exists()?, "no such file");
    let metadata = file.metadata()?;
    ensure!(metadata.is_file(), "not a regular file");
    ensure!(metadata.len() <= MAX_SARIF_BYTES, "larger than {} MiB", MAX_SARIF_BYTES >> 20);
    Log::parse(&text::decode(&std::fs::read(file)?))
}

/// A result about a whole file is the change's doing only when the change adds the file.
fn first_changed_line(lint: &Lint, added: &[u32], is_new_file: bool) -> Option<u32> {
    let Some(lines) = &lint.lines else { return is_new_file.then_some(1) };
    added.get(added.partition_point(|line| line < lines.start())).copied().filter(|line| lines.contains(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_finds_one_file_or_none() {
        let tree = Tree::from_iter(["docs/my café.md", "50%25.js", "x/b.js", "y/b.js"]);
        for (uri, file) in [
            ("docs/my%20caf%C3%A9.md", Some("docs/my café.md")),
            ("50%25.js", Some("50%25.js")),
            ("file:///D:/a/app/app/x/b.js", Some("x/b.js")),
            ("b.js", None),
        ] {
            assert_eq!(resolve(uri, &tree), file, "{uri}");
        }
    }
}
