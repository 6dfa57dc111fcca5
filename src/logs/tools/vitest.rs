//! Vitest.

use super::prelude::*;

pub struct Vitest;

impl Tool for Vitest {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("FAIL  "), Cue::Starts("⎯")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let block = || line.until(|next| starts_with_any(next.text(), &["⎯", "Test Files "]));
        if regex!("^⎯+ (?:Unhandled Rejection|Uncaught Exception) ").is_match(line.text()) {
            return report.add(Draft::new(Kind::Error, "vitest", block()).traced());
        }
        let heading = regex!(r"^FAIL  (?:\|[^|]+\| | \S+  )?(?<path>\S+)(?: > (?<name>.+)| \[ .* \])$");
        if !heading.is_match(line.text()) || !report.wants(Kind::Test) {
            return None;
        }
        // Tests with the same error share one report.
        let block = block();
        let headings = block.texts().map_while(|text| heading.captures(text));
        let message = block.body().find(|text| !text.starts_with("FAIL  "));
        // Vite names the file that it could not transform, which no frame does.
        let unparsed = block.texts().filter_map(|text| Located::parse(text.strip_prefix("File: ")?));
        let frames: Vec<Place> = unparsed.map(|at| at.place()).chain(frames::innermost_first(block)).collect();
        for (found, own_line) in headings.zip(block.lines()) {
            let name = found.name("name").map_or(&found["path"], |name| name.as_str()).replace(" > ", " › ");
            let draft = Draft::test("vitest", &name, own_line.through(block.last));
            report.add(draft.message(message).at(frames.iter().cloned()).at(Place::captured(&found)));
        }
        Some(block)
    }
}
