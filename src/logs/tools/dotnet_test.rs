//! `dotnet test`, with xUnit, NUnit or MSTest.

use super::prelude::*;

pub struct DotnetTest;

impl Tool for DotnetTest {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("Failed "), Cue::Starts("X "), Cue::Starts("failed ")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        // The newer Microsoft.Testing.Platform has no labels.
        if let Some(found) = regex!(r"^failed (.+) \((?:\d+[ms] )*\d+ms\)$").captures(line.text()) {
            return report.add(Draft::test("dotnet test", &found[1], line.with_indented()).traced());
        }
        line.next().filter(|next| next.text() == "Error Message:")?;
        let (_, title) = line.text().split_once(' ')?;
        let name = title.rsplit_once(" [").map_or(title, |(name, _duration)| name);
        let ends = ["Failed ", "Failed!", "Passed ", "Skipped ", "X ", "Test Run ", "Standard Output"];
        let block = line.until(|next| starts_with_any(next.text(), &ends) && next.indent() <= line.indent());
        report.add(Draft::test("dotnet test", name, block).message(block.body().nth(1)).traced())
    }
}
