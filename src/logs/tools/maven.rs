//! Maven, and its test plug-ins Surefire and Failsafe.

use super::prelude::*;
use crate::logs::jvm;

#[derive(Default)]
pub struct Maven {
    /// The class under test, which some versions leave out of a test's name.
    class: String,
    has_reports: bool,
}

impl Tool for Maven {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Holds("<<< "),
            Cue::Starts("Failures:"),
            Cue::Starts("Errors:"),
            Cue::Starts("Failed tests:"),
            Cue::Starts("Tests in error:"),
            Cue::Starts("Flakes:"),
            Cue::Starts("Flaked tests:"),
            Cue::Starts("Failed to execute goal"),
            Cue::Starts("Running "),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if let Some(class) = text.strip_prefix("Running ") {
            class.clone_into(&mut self.class);
            return None;
        }
        if text.starts_with("Failed to execute goal") {
            report.add(Draft::new(Kind::Wrapper, "maven", line.alone()));
            return None;
        }
        if text.starts_with("Tests run:") {
            text.rsplit_once(" in ")?.1.clone_into(&mut self.class);
            return None;
        }
        if text.starts_with("Flake") {
            let block = summary(line)?;
            for name in block.body().filter(|entry| !entry.starts_with("Run ")) {
                let name = jvm::qualify(name, "");
                let name = regex!(r"\((?:\w+\.)+[\w$]+\)$").replace(&name, "");
                report.withdraw(|test| {
                    test.strip_prefix(&*name).is_some_and(|rest| rest.is_empty() || rest.starts_with('('))
                });
            }
            return Some(block);
        }
        match text.split_once(" Time elapsed") {
            Some((title, _)) => self.read_report(title, line, report),
            None => self.read_summary(line, report),
        }
    }
}

impl Maven {
    fn read_report<'w>(&mut self, title: &str, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        if !line.text().ends_with('!') || !report.wants(Kind::Test) {
            return None;
        }
        self.has_reports = true;
        let name = jvm::qualify(title.trim_end_matches([' ', '-']), &self.class);
        report.add(Draft::test("maven", &name, jvm::report(line)).traced())
    }

    /// The summary abbreviates names, so it is only used where the reports are missing.
    fn read_summary<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let block = summary(line)?;
        let entry = regex!(
            r"^(?:Failed tests: +)?(?:(?<call>\w+(?:\[.*?\])?\([\w.$]+\))|(?<class>[A-Z][\w$]*)(?:>[\w$]+)?\.(?<method>\w+)(?::(?<line>\d+))?)(?:->\S+)?:?(?: (?<message>.*))?$"
        );
        for line in block.lines().filter(|_| !self.has_reports) {
            let Some(found) = entry.captures(line.text()) else {
                continue;
            };
            let name = match found.name("call") {
                Some(call) => jvm::qualify(call.as_str(), ""),
                None => format!("{}.{}", &found["class"], &found["method"]),
            };
            let message = found.name("message").map(|message| message.as_str());
            report.add(Draft::mention("maven", &name, line).message(message));
        }
        Some(block)
    }
}

/// A list under `Results:`. Other tools use the same headings, but not that one.
fn summary(line: Line) -> Option<Block> {
    let is_prefixed = line.severity().is_some();
    let follows_results = || line.preceding().take(3).any(|above| above.text().starts_with("Results"));
    let ends = ["Tests run:", "Errors:", "Tests in error:", "Flake", "BUILD "];
    if !is_prefixed && !follows_results() && !starts_with_any(line.text(), &["Tests in", "Flaked"]) {
        return None;
    }
    let end = line.following().find(|next| starts_with_any(next.text(), &ends))?;
    Some(line.through(end.previous()?))
}
