//! Catch2 and doctest, for C++.

use super::prelude::*;

pub struct Catch;

impl Tool for Catch {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Ends(": FAILED:"), Cue::Starts("TEST CASE: ")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        if let Some(name) = line.text().strip_prefix("TEST CASE: ") {
            let block = line.until(|next| next.text().starts_with("====="));
            let mut located = block.texts().filter_map(Located::parse);
            let at = located.find(|at| at.message().contains("ERROR: "))?;
            return report.add(Draft::test("doctest", name, block).message(at.message()).at([at.place()]));
        }
        let at = Located::parse(line.text())?;
        // The names of the test and of its sections stand between two rules.
        let title = line.preceding().filter(|above| above.text().starts_with("-----")).nth(1)?.next()?;
        let block = line.paragraph();
        let assertion: Vec<&str> = block.body().take(3).collect();
        let draft = Draft::test("catch2", title.text(), block).under(title);
        report.add(draft.message(&*assertion.join(" ")).at([at.place()]))
    }
}
