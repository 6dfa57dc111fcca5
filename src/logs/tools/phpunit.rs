//! PHPUnit.

use super::prelude::*;

#[derive(Default)]
pub struct PhpUnit {
    /// Skipped, risky and deprecated tests are listed in the same way as failed ones.
    in_failures: bool,
}

impl Tool for PhpUnit {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("There w"), Cue::Digit]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        if line.text().starts_with("There w") {
            self.in_failures = regex!(r"^There (?:was|were) \d+ (?:failure|error)s?:").is_match(line.text());
            return None;
        }
        let title = numbered(line.text()).filter(|title| self.in_failures && title.contains("::"))?;
        let name = title.split(" with data set ").next()?;
        let block = line.until(|next| {
            next.text() == "--" || is_numbered(next.text()) || starts_with_any(next.text(), &["FAILURES!", "ERRORS!"])
        });
        report.add(Draft::test("phpunit", name, block).traced())
    }
}
