//! GoogleTest.

use super::prelude::*;

pub struct GoogleTest;

impl Tool for GoogleTest {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("[ RUN      ] ")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let name = line.text().strip_prefix("[ RUN      ] ")?;
        let verdicts = ["[       OK ]", "[  FAILED  ]", "[  SKIPPED ]", "[ RUN      ]"];
        let verdict = line.following().find(|next| starts_with_any(next.text(), &verdicts))?;
        let block = line.through(verdict);
        if verdict.text().starts_with("[ RUN") {
            return None;
        }
        if !verdict.text().starts_with("[  FAILED") || !report.wants(Kind::Test) {
            return Some(block);
        }
        let failure = block.lines().find_map(|line| {
            let at = Located::parse(line.text())?;
            match at.message() {
                "Failure" => Some((line.next()?.text(), at.place())),
                other => Some((other.strip_prefix("error: ")?, at.place())),
            }
        });
        let (message, place) = failure.unzip();
        report.add(Draft::test("googletest", name, block).message(message).at(place))
    }
}
