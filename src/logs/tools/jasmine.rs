//! Jasmine, on its own and under Karma.

use super::prelude::*;

pub struct Jasmine;

impl Tool for Jasmine {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Digit, Cue::Ends(" FAILED")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        if let Some(name) = numbered(line.text()) {
            line.next().filter(|next| next.text() == "Message:")?;
            let block = line.with_indented();
            return report.add(Draft::test("jasmine", name, block).message(block.body().nth(1)).traced());
        }
        let karma = regex!(r"^[A-Z][\w ]+ [\d.]+ \([^)]+\) (.+) FAILED$").captures(line.text())?;
        report.add(Draft::test("karma", &karma[1], line.with_indented()).traced())
    }
}
