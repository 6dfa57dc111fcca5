//! Playwright Test.

use super::prelude::*;

#[derive(Default)]
pub struct Playwright {
    has_reports: bool,
}

impl Tool for Playwright {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Digit]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if self.has_reports && regex!(r"^\d+ flaky$").is_match(text) {
            let block = line.with_indented();
            for (name, _) in block.body().filter_map(title) {
                report.withdraw(|test| test == name);
            }
            return Some(block);
        }
        let (name, place) = title(numbered(text)?)?;
        self.has_reports = true;
        let block = line.with_indented();
        report.add(Draft::test("playwright", name, block).traced().at([place]))
    }
}

/// `[chromium] › cart.spec.ts:3:3 › cart › adds up ───`
fn title(text: &str) -> Option<(&str, Place)> {
    let pattern = regex!(r"^(?:\[.*?\] › )?(?<path>\S+):(?<line>\d+):(?<column>\d+) › (?<name>.+?)[ ─]*$");
    let found = pattern.captures(text)?;
    Some((found.name("name")?.as_str(), Place::captured(&found)?))
}
