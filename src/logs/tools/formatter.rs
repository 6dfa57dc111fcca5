//! Formatters in their checking mode, and the diffs that they or `git diff --exit-code` print.

use super::prelude::*;
use crate::logs::failure::Severity;
use crate::logs::place::is_lone_path;
use crate::logs::text::leading_number;

const MESSAGE: &str = "The file is not formatted";

pub struct Formatter;

impl Tool for Formatter {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Starts("would reformat "),
            Cue::Starts("Would reformat: "),
            Cue::Starts("reformatted "),
            Cue::Starts("Fixing "),
            Cue::Ends("sorted and/or formatted."),
            Cue::Starts("Diff in "),
            Cue::Starts("Checking formatting..."),
            Cue::Starts("@@ -"),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if text.starts_with("@@ -") {
            return report.wants(Kind::Remark).then(|| read_diff(line, report))?;
        }
        if text.starts_with("Checking") {
            let block = line.until(|next| next.severity() != Some(Severity::Warning));
            for file in block.lines().skip(1).filter(|file| is_lone_path(file.text())) {
                report.add(
                    Draft::new(Kind::Error, "prettier", file.alone()).message(MESSAGE).at([Place::file(file.text())]),
                );
            }
            return Some(block);
        }
        if !report.wants(Kind::Error) {
            return None;
        }
        if let Some(found) = regex!(r"^Diff in (?<path>.+?)(?::| at line )(?<line>\d+):$").captures(text) {
            let block = line.until(|next| next.text().starts_with("Diff in ") || !is_in_hunk(next));
            let mut place = Place::captured(&found)?;
            place.line = place.line.map(|start| start.saturating_add(unchanged_lines(block)));
            return report.add(Draft::new(Kind::Error, "rustfmt", block).message(MESSAGE).at([place]));
        }
        let patterns = [
            ("black", regex!(r"^(?:would reformat|reformatted) (?<path>.+)")),
            ("ruff", regex!(r"^Would reformat: (?<path>.+)")),
            ("isort", regex!(r"^ERROR: (?<path>.+) Imports are incorrectly")),
            ("pre-commit", regex!(r"^Fixing (?<path>\S+\.\w+)$")),
        ];
        let (tool, place) =
            patterns.iter().find_map(|(tool, pattern)| Some((*tool, Place::captured(&pattern.captures(text)?)?)))?;
        // A diff printed just before has the line as well.
        if let Some(diff) =
            report.findings().last_mut().filter(|last| last.places.iter().any(|at| at.path == place.path))
        {
            (diff.kind, diff.tool) = (Kind::Error, tool);
            return Some(line.alone());
        }
        report.add(Draft::new(Kind::Error, tool, line.alone()).message(MESSAGE).at([place]))
    }
}

/// The first hunk of a file, at its first changed line.
fn read_diff<'w>(hunk: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
    let old = hunk.previous()?.previous()?;
    let path = old.text().strip_prefix("--- ")?.split('\t').next()?;
    let path = path.trim_end_matches(".orig").trim_end_matches(":before");
    let path = path.strip_prefix("a/").unwrap_or(path);
    let (start, _) = leading_number(hunk.text().strip_prefix("@@ -")?)?;
    let changes = hunk.until(|next| next.text().starts_with("--- ") || !is_in_hunk(next));
    let place =
        is_lone_path(path).then(|| Place::new(path, Some(start.saturating_add(unchanged_lines(changes))), None))?;
    let draft = Draft::new(Kind::Remark, "diff", old.through(changes.last));
    report.add(draft.message("The file differs from what the tool writes").at([place]))
}

fn is_in_hunk(line: Line) -> bool {
    line.is_blank() || line.indent() > 0 || line.text().starts_with(['+', '-', '@'])
}

/// How many lines of context open a hunk.
fn unchanged_lines(hunk: Block) -> u32 {
    hunk.lines().skip(1).take_while(|line| line.is_blank() || line.indent() > 0).count() as u32
}
