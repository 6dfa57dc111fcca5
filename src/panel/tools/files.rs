//! `read_file` and `list_dir`.

use std::fmt::Write;

use anyhow::{Context, Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{MAX_RESULT_BYTES, Tool};
use crate::change::Mode;
use crate::change::anchor::Side;
use crate::context::Subject;
use crate::text;

const MAX_LINES: usize = 500;
const MAX_LINE_BYTES: usize = 1_000;
const MAX_NAMES: usize = 500;

/// Reads a file as it is after the change, with line numbers, up to 500 lines at a time.
#[derive(Deserialize, JsonSchema)]
pub struct ReadFile {
    /// From the root of the repository.
    path: String,
    start_line: Option<usize>,
    end_line: Option<usize>,
}

impl Tool for ReadFile {
    const NAME: &'static str = "read_file";

    fn run(self, subject: &Subject) -> Result<String> {
        let path = subject.normalise_path(&self.path);
        let Some(entry) = subject.head.entry(&path)? else {
            bail!("the head has no file `{path}`. Try list_dir, or git_show with rev `base` for a deleted file.");
        };
        match (entry.mode, subject.text(Side::Right, &path)) {
            (Mode::Submodule, _) => bail!("`{path}` is a submodule, whose files are not in this repository"),
            (_, None) => bail!("`{path}` is binary or too large to read"),
            (Mode::Symlink, Some(target)) => Ok(format!("`{path}` is a symbolic link to `{target}`.")),
            (_, Some(text)) => Ok(numbered(&text, self.start_line, self.end_line)),
        }
    }
}

pub fn numbered(text: &str, start: Option<usize>, end: Option<usize>) -> String {
    let total = text.lines().count();
    let first = start.unwrap_or(1).max(1);
    let wanted = (1..).zip(text.lines()).take(end.unwrap_or(total)).skip(first - 1).take(MAX_LINES);
    let mut listing = String::new();
    let mut last = None;
    for (number, line) in wanted {
        if listing.len() + MAX_LINE_BYTES + 200 > MAX_RESULT_BYTES {
            break;
        }
        writeln!(listing, "{number} {}", text::clip(line, MAX_LINE_BYTES)).expect("writing to a string");
        last = Some(number);
    }
    match last {
        None => format!("The file has {}.", text::count(total, "line")),
        Some(last) if first > 1 || last < total => format!("{listing}(lines {first} to {last} of {total})"),
        Some(_) => listing,
    }
}

/// Lists a folder as it is after the change.
#[derive(Deserialize, JsonSchema)]
pub struct ListDir {
    /// `.` for the root.
    path: String,
}

impl Tool for ListDir {
    const NAME: &'static str = "list_dir";

    fn run(self, subject: &Subject) -> Result<String> {
        let folder = self.path.trim_start_matches("./").trim_matches('/');
        let names = subject.head.list(if folder == "." { "" } else { folder })?;
        let names = names.with_context(|| format!("the head has no folder `{folder}`"))?;
        let mut names: Vec<String> = names.iter().map(|name| text::printable_path(name).into()).collect();
        if names.len() > MAX_NAMES {
            let rest = names.drain(MAX_NAMES..).count();
            names.push(format!("(and {rest} more)"));
        }
        Ok(names.join("\n"))
    }
}
