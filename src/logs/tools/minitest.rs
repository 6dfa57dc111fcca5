//! Minitest, on its own and under Rails.

use super::prelude::*;

pub struct Minitest;

impl Tool for Minitest {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Ends("Failure:"), Cue::Ends("Error:")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let label = numbered(line.text()).unwrap_or(line.text());
        if !matches!(label, "Failure:" | "Error:") {
            return None;
        }
        let heading = line.next()?;
        let pattern = regex!(r"^(?<name>[A-Z].*?#.+?)(?: \[(?<path>.+):(?<line>\d+)\])?:$");
        let found = pattern.captures(heading.text())?;
        report.add(Draft::test("minitest", &found["name"], heading.paragraph()).at(Place::captured(&found)).traced())
    }
}
