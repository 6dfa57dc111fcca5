//! Jest.

use super::prelude::*;

#[derive(Default)]
pub struct Jest {
    /// The test file whose results are being printed, if it failed.
    failed_file: Option<String>,
    in_passed_file: bool,
}

impl Tool for Jest {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("FAIL "), Cue::Starts("PASS "), Cue::Starts("● "), Cue::Starts("Jest: ")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if text.starts_with("Jest: ") {
            text.contains("not met").then(|| report.failed(line))?;
            return report.add(Draft::new(Kind::Error, "jest", line.alone()));
        }
        let Some(title) = text.strip_prefix("● ") else {
            self.in_passed_file = text.starts_with("PASS");
            let file = || text.split(' ').rfind(|word| regex!(r"\.[cm]?[jt]sx?$").is_match(word));
            self.failed_file = (!self.in_passed_file).then(file).flatten().map(str::to_owned);
            return None;
        };
        // A message may hold unindented lines, so indentation does not end a report.
        let ends = ["● ", "PASS ", "FAIL ", "Test Suites: ", "Summary of all failing", "-----", "› "];
        let block = line.until(|next| next.indent() <= line.indent() && starts_with_any(next.text(), &ends));
        let is_notice =
            regex!(r"^(?:Console$|(?:Validation|Deprecation) Warning|Cannot log after|process\.exit called| )");
        if self.in_passed_file || is_notice.is_match(title) {
            return Some(line.with_indented());
        }
        if self.failed_file.is_none() && !title.contains(" › ") || !report.wants(Kind::Test) {
            return None;
        }
        let block = up_to_the_stack(block);
        let unloaded_file = self.failed_file.as_deref().filter(|_| title == "Test suite failed to run");
        let draft = Draft::test("jest", unloaded_file.unwrap_or(title), block);
        // Babel and ts-jest name the place of a syntax or type error in the message.
        let syntax = regex!(r"^SyntaxError: (?<path>\S+): .*\((?<line>\d+):(?<column>\d+)\)");
        let unparsed = block.body().find_map(|text| {
            let typed = Located::parse(text).filter(|at| at.message().starts_with("error"));
            let place = typed.map(|at| at.place()).or_else(|| Place::captured(&syntax.captures(text)?));
            Some((text, place?))
        });
        let (message, place) = unparsed.unzip();
        report.add(draft.message(message).at(place).traced().at(self.failed_file.as_deref().map(Place::file)))
    }
}

/// Cuts off what other tests printed after the report's stack trace.
fn up_to_the_stack(block: Block) -> Block {
    let mut seen_stack = false;
    block.first.until(|line| {
        seen_stack |= line.text().starts_with("at ");
        let is_outside = !line.is_blank() && line.indent() <= block.first.indent();
        seen_stack && is_outside || line.number() > block.last.number()
    })
}
