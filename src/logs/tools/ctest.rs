//! CTest's list of failed tests. Their own output is for other parsers.

use super::prelude::*;

pub struct CTest;

impl Tool for CTest {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("The following tests FAILED:")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let block = line.with_indented();
        for entry in block.lines() {
            if let Some(found) = regex!(r"^\d+ - (.+) \([^)]+\)").captures(entry.text()) {
                report.add(Draft::mention("ctest", &found[1], entry));
            }
        }
        Some(block)
    }
}
