//! Fails on an image or a snapshot that looks different, so that a person looks at it.

mod pixels;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::{Edit, Input, Observations};
use crate::change::{Content, FileChange, Line, LineKind, extension, file_name};
use crate::report::{Comparison, GateItem};
use crate::text;

const SHOWN_LINES: usize = 6;
/// Where `insta` notes which test wrote a snapshot.
const SNAPSHOT_HEADERS: [&str; 4] = ["source: ", "expression: ", "assertion_line: ", "snapshot_kind: "];

#[derive(Clone, Copy)]
enum Kind {
    Bitmap,
    /// An image with no decoder here.
    Picture,
    Snapshot,
}

impl Kind {
    fn of(file: &FileChange) -> Option<Self> {
        let name = file_name(file.path());
        let is_snapshot = name.contains(".approved.")
            || name.contains(".verified.")
            || file.path().split('/').any(|folder| folder == "__snapshots__");
        match extension(name).as_str() {
            "png" | "jpg" | "jpeg" | "gif" | "webp" => Some(Self::Bitmap),
            "svg" | "avif" | "bmp" | "ico" => Some(Self::Picture),
            "snap" | "ambr" | "golden" => Some(Self::Snapshot),
            _ => is_snapshot.then_some(Self::Snapshot),
        }
    }
}

pub fn check(input: &Input<'_>) -> Result<Observations> {
    let files = input.edited_files().filter_map(|edit| Some((edit.file.path(), (edit, Kind::of(edit.file)?))));
    Ok(Observations::of_each(files, |(edit, kind)| {
        ensure!(edit.file.content != Content::Oversized, "too large");
        let image = |message: String| GateItem {
            path: edit.new.path.clone(),
            line: None,
            message,
            comparison: Some(Comparison::Images { old_path: edit.old.path.clone() }),
        };
        let item = match kind {
            Kind::Bitmap => bitmap(input, edit)?.map(image),
            Kind::Picture if is_only_respaced(edit.file) => None,
            Kind::Picture => Some(image("Changed. Pixels are not compared in this format.".into())),
            Kind::Snapshot => snapshot(edit.file),
        };
        Ok(item.into_iter().collect())
    }))
}

fn bitmap(input: &Input<'_>, edit: Edit<'_>) -> Result<Option<String>> {
    let versions = [input.read(edit.old)?, input.read(edit.new)?];
    if versions.iter().any(|bytes| bytes.starts_with(b"version https://git-lfs.")) {
        return Ok(Some("Changed. Pixels are not compared for a file in Git LFS.".into()));
    }
    let difference = pixels::compare(&versions[0], &versions[1])?;
    Ok(match difference.describe() {
        None if versions.iter().any(|bytes| pixels::may_be_animated(bytes)) => {
            Some("Changed. The first frame is the same, and later frames are not compared.".into())
        }
        description => description,
    })
}

fn is_only_respaced(file: &FileChange) -> bool {
    let words = |kind| file.lines().filter(move |line| line.kind == kind).flat_map(|line| line.text.split_whitespace());
    !file.hunks.is_empty() && words(LineKind::Removed).eq(words(LineKind::Added))
}

fn snapshot(file: &FileChange) -> Option<GateItem> {
    let item = |line, message, comparison| GateItem { path: file.path().to_owned(), line, message, comparison };
    if file.content == Content::Binary {
        return Some(item(None, "The snapshot changed.".into(), None));
    }
    let is_header = |line: &Line<'_>| line.number() <= 5 && SNAPSHOT_HEADERS.iter().any(|it| line.text.starts_with(it));
    let lines = |kind| file.lines().filter(|line| line.kind == kind && !is_header(line)).collect_vec();
    let (removed, added) = (lines(LineKind::Removed), lines(LineKind::Added));
    // Other line endings leave each line as it was, and where it was.
    if removed.iter().map(|line| (line.old, line.text)).eq(added.iter().map(|line| (line.new, line.text))) {
        return None;
    }
    let excerpt = |lines: &[Line<'_>]| {
        let more = (lines.len() > SHOWN_LINES).then_some("…");
        lines.iter().take(SHOWN_LINES).map(|line| line.text).chain(more).join("\n")
    };
    Some(item(
        added.first().map(|line| line.new),
        format!("The snapshot changed: {} removed, {} added.", text::count(removed.len(), "line"), added.len()),
        Some(Comparison::Text { before: excerpt(&removed), after: excerpt(&added) }),
    ))
}
