//! A message with an arrow to its place below it: rustc, Clippy, rustdoc, Ruff, typos, zizmor.

use super::prelude::*;

pub struct Rustc;

impl Tool for Rustc {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("--> "), Cue::Starts("┌─ "), Cue::Starts("╭▸ ")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let is_heading = |above: &Line| {
            regex!(r"^(?:(?:error|warning)(?:\[[\w:-]+\])?: |[A-Z]+\d+:? |[a-z-]{6,}: )").is_match(above.text())
        };
        let heading = line.previous().filter(is_heading)?;
        let is_warning = heading.text().starts_with("warning");
        let block = heading.until(|next| next.is_blank() || next.indent() == 0 && is_heading(&next));
        let kind = if is_warning { Kind::Warning } else { Kind::Error };
        if !report.wants(kind) {
            return Some(block);
        }
        let at = Located::parse(line.text().split_once(' ')?.1)?;
        let tool = match at.path.rsplit('.').next() {
            Some("rs") if block.texts().any(|text| text.contains("clippy")) => "clippy",
            Some("rs") => "rustc",
            Some("py" | "pyi" | "ipynb") => "ruff",
            _ => "lint",
        };
        if is_warning && tool == "rustc" {
            return Some(block);
        }
        // An error inside a dependency's macro points at its use further down.
        let arrows = block.texts().filter_map(|text| text.strip_prefix("--> ").or(text.strip_prefix("::: ")));
        let others = arrows.filter_map(Located::parse).map(|at| at.place());
        report.add(Draft::new(kind, tool, block).message(heading.text()).at([at.place()]).at(others))
    }
}
