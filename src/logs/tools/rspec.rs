//! RSpec.

use super::prelude::*;

#[derive(Default)]
pub struct RSpec {
    in_failures: bool,
}

impl Tool for RSpec {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Starts("Failures:"),
            Cue::Starts("Pending:"),
            Cue::Starts("Finished in "),
            Cue::Digit,
            Cue::Starts("rspec ./"),
            Cue::Starts("An error occurred while loading "),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if text.starts_with("An error occurred") {
            let mut after_stack = false;
            let block = line.until(|next| {
                after_stack |= next.text().starts_with("# ");
                after_stack && !next.text().starts_with("# ")
            });
            return report.add(Draft::new(Kind::Error, "rspec", block).message(&*reason(block)).traced());
        }
        if let Some(rerun) = text.strip_prefix("rspec ") {
            let (position, name) = rerun.split_once(" # ")?;
            return report.add(Draft::mention("rspec", name, line).at(frames::frame(position)));
        }
        if !text.starts_with(|c: char| c.is_ascii_digit()) {
            self.in_failures = text == "Failures:";
            return text.starts_with("Pending:").then(|| line.with_indented());
        }
        let name = numbered(text).filter(|_| self.in_failures && line.indent() > 0)?;
        let block = line.with_indented();
        report.add(Draft::test("rspec", name, block).message(&*reason(block)).traced())
    }
}

/// A report opens with the source of the failing line, and the reason follows.
fn reason(block: Block) -> String {
    let texts = block.body().skip_while(|text| text.starts_with("Failure/Error"));
    let texts: Vec<&str> = texts.take_while(|text| !text.starts_with("# ")).take(2).collect();
    texts.join(" ")
}
