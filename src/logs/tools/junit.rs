//! The console runners of JUnit 4, JUnit 5 and TestNG.

use super::prelude::*;
use crate::logs::jvm;

pub struct Junit;

impl Tool for Junit {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Digit,
            Cue::Starts("MethodSource ["),
            Cue::Starts("ClassSource ["),
            Cue::Starts("FAILED: "),
            Cue::Starts("FAILED CONFIGURATION: "),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if let Some(title) = numbered(text) {
            let is_junit = regex!(r"^\S.*\((?:\w+\.)+[\w$]+\)$").is_match(title) && line.indent() == 0;
            return is_junit
                .then(|| report.add(Draft::test("junit", &jvm::qualify(title, ""), jvm::report(line)).traced()))?;
        }
        if text.starts_with("FAILED") {
            let name = regex!(r"^FAILED[A-Z ]*: (?:@\w+ )?([\w.$]+)(?:\(.*)?$").captures(text)?;
            line.following().take(5).find(|next| next.text().starts_with("at "))?;
            return report.add(Draft::test("testng", &name[1], jvm::report(line)).traced());
        }
        let source = regex!(r"className = '([^']+)'(?:, methodName = '([^']+)')?").captures(text)?;
        let name = match source.get(2) {
            Some(method) => format!("{}.{}", &source[1], method.as_str()),
            None => source[1].to_owned(),
        };
        let exception = line.next().filter(|next| next.text().starts_with("=> "))?;
        let details = exception.until(|next| starts_with_any(next.text(), &["JUnit ", "Test run finished"]));
        let block = line.previous()?.through(details.last);
        report.add(Draft::test("junit", &name, block).message(&exception.text()[3..]).traced())
    }
}
