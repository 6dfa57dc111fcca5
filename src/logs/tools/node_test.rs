//! The closing list of failures from Node's test runner. Its other reporter speaks TAP.

use super::prelude::*;

pub struct NodeTest;

impl Tool for NodeTest {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("test at ")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let declared = Located::parse(line.text().strip_prefix("test at ")?)?;
        let heading = line.next()?;
        let title = heading.text().strip_prefix("✖ ")?;
        let name = title.rsplit_once(" (").map_or(title, |(name, _duration)| name);
        report.add(Draft::test("node", name, heading.with_indented()).traced().at([declared.place()]))
    }
}
