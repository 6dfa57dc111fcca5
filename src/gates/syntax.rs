//! Fails on a file that parsed before the change and does not now.

use anyhow::Result;

use super::outlines::touches_code;
use super::{Edit, Input, Observations, Outlines};
use crate::change::{Content, LineKind};
use crate::report::GateItem;
use crate::syntax::Language;
use crate::syntax::errors::{DataFormat, SyntaxError};

/// Test data is often malformed on purpose.
const SAMPLE_FOLDERS: [&str; 6] = ["fixtures", "__fixtures__", "testdata", "test-data", "test_data", "__snapshots__"];

pub fn check(input: &Input<'_>, outlines: &Outlines) -> Result<Observations> {
    let files = input.edited_files().filter(is_worth_parsing).map(|edit| (edit.file.path(), edit));
    Ok(Observations::of_each(files, |edit| {
        let error = match DataFormat::of(&edit.new.path) {
            Some(format) => new_error_in_data(input, edit, format)?,
            None => new_error_in_source(input, outlines, edit)?,
        };
        let item = |error: SyntaxError| GateItem {
            path: edit.new.path.clone(),
            line: Some(error.line),
            message: format!("This file parsed before the change, and does not now: {}.", error.message),
            comparison: None,
        };
        Ok(error.map(item).into_iter().collect())
    }))
}

fn is_worth_parsing(Edit { file, old, new }: &Edit<'_>) -> bool {
    let is_sample = new.path.split('/').any(|folder| SAMPLE_FOLDERS.contains(&folder));
    let can_break = match Language::of(&new.path) {
        // A `.ts` file can be a video.
        Some(language) => {
            file.content != Content::Binary && Language::of(&old.path).is_some() && touches_code(file, language)
        }
        None => DataFormat::of(&new.path).is_some() && DataFormat::of(&old.path).is_some(),
    };
    can_break && !is_sample
}

pub(super) fn new_error_in_source(
    input: &Input<'_>,
    outlines: &Outlines,
    edit: Edit<'_>,
) -> Result<Option<SyntaxError>> {
    let Some(mut error) = outlines.of(input, edit.new)?.error.clone() else { return Ok(None) };
    if outlines.of(input, edit.old)?.error.is_some() {
        return Ok(None);
    }
    // A parser can notice an error far from its cause, which must be a changed line.
    let changed = edit.file.lines().filter(|line| line.kind != LineKind::Context).map(|line| line.new);
    let nearest = changed.min_by_key(|line| line.abs_diff(error.line)).unwrap_or(error.line);
    let last_line = outlines.of(input, edit.new)?.surface.source.lines().count() as u32;
    error.line = nearest.min(last_line).max(1);
    Ok(Some(error))
}

fn new_error_in_data(input: &Input<'_>, edit: Edit<'_>, format: DataFormat) -> Result<Option<SyntaxError>> {
    let new = input.text(edit.new)?;
    let Some(error) = format.first_error(&new)? else { return Ok(None) };
    let old = input.text(edit.old)?;
    let old_format = DataFormat::of(&edit.old.path).unwrap_or(format);
    if old_format.first_error(&old)?.is_none() {
        return Ok(Some(error));
    }
    // A JSON file that had comments already is read by something that allows them.
    let had_comments = format == DataFormat::Json && DataFormat::JsonWithComments.first_error(&old)?.is_none();
    if had_comments { DataFormat::JsonWithComments.first_error(&new) } else { Ok(None) }
}
