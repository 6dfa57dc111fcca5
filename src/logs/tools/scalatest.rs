//! ScalaTest and MUnit.

use super::prelude::*;

pub struct ScalaTest;

impl Tool for ScalaTest {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Holds("*** FAILED ***"), Cue::Starts("==> X ")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        if let Some(rest) = line.text().strip_prefix("==> X ") {
            let found = regex!(r"^(.+?) +[\d.]+s (.*)").captures(rest)?;
            let position = regex!(r"(?<path>\S+\.scala):(?<line>\d+)").captures(&found[2]);
            let draft = Draft::test("munit", &found[1], line.with_indented()).message(&found[2]);
            return report.add(draft.at(position.as_ref().and_then(Place::captured)).traced());
        }
        let (name, _) = line.text().strip_prefix("- ")?.split_once(" *** FAILED")?;
        let block = line.with_indented();
        let position = regex!(r" \((?<path>\w+\.scala):(?<line>\d+)\)$");
        let place = block.texts().find_map(|text| Place::captured(&position.captures(text)?));
        report.add(Draft::test("scalatest", name, block).at(place).traced())
    }
}
