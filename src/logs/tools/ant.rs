//! Ant, and its JUnit task.

use super::prelude::*;
use crate::logs::jvm;

#[derive(Default)]
pub struct Ant {
    suite: String,
}

impl Tool for Ant {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Starts("Testsuite: "),
            Cue::Starts("Testcase: "),
            Cue::Starts("Test "),
            Cue::Starts("TEST "),
            Cue::Starts("BUILD FAILED"),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if let Some(suite) = text.strip_prefix("Testsuite: ") {
            suite.clone_into(&mut self.suite);
            return None;
        }
        if text == "BUILD FAILED" {
            // The last of the nested build files is the one whose task failed.
            let block = line.paragraph();
            let at = block.texts().rev().find_map(Located::parse)?;
            return report.add(Draft::new(Kind::Wrapper, "ant", block).message(at.message()).at([at.place()]));
        }
        if let Some(title) = text.strip_prefix("Testcase: ") {
            let is_verdict = |text: &str| text.ends_with("FAILED") || text.ends_with("Caused an ERROR");
            let verdict = if is_verdict(text) {
                line
            } else {
                line.next().filter(|next| next.indent() > 0 && is_verdict(next.text()))?
            };
            let title = title.rsplit_once(" took ").or(title.rsplit_once(':'))?.0;
            let details = jvm::report(verdict);
            let draft = Draft::test("ant", &jvm::qualify(title, &self.suite), line.through(details.last));
            return report.add(draft.message(details.body().next()).traced());
        }
        // Without a formatter, only the class is named.
        let class = regex!(r"^(?:Test|TEST) ((?:\w+\.)+[\w$]+) FAILED").captures(text)?.get(1)?.as_str();
        let mut tests = report.findings().iter().filter_map(|finding| finding.test.as_deref());
        if tests
            .any(|test| test.strip_prefix(class).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '$'])))
        {
            return Some(line.alone());
        }
        report.add(Draft::mention("ant", class, line))
    }
}
