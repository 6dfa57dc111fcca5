//! The closing list of failures from Node's test runner. Its other reporter speaks TAP.

use super::prelude::*;

const MAX_REACH: usize = 1000;

pub struct NodeTest;

impl Tool for NodeTest {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("test at ")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let declared = Located::parse(line.text().strip_prefix("test at ")?)?;
        let heading = line.next()?;
        let title = heading.text().strip_prefix("✖ ")?;
        if title.contains("ms) # ") {
            // A test marked as to do may fail, and is listed even below the tally of a run that passed.
            let block = heading.with_indented();
            let tally = line.preceding().take(MAX_REACH).find_map(|above| above.text().strip_prefix("ℹ fail "));
            if tally == Some("0") {
                report.passed(block.last);
            }
            return Some(block);
        }
        let name = title.rsplit_once(" (").map_or(title, |(name, _duration)| name);
        // A file that crashed has no report: the trace that it printed explains it.
        let crashed = heading.next().is_some_and(|below| below.text() == "'test failed'");
        let verdict =
            line.preceding().take(if crashed { MAX_REACH } else { 0 }).find(|above| above.text() == heading.text());
        let crash = verdict.map(frames::node_crash).unwrap_or_default();
        report.add(Draft::test("node", name, heading.with_indented()).traced().at(crash).at([declared.place()]))
    }
}
