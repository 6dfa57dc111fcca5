//! AVA, which names a failed test as it runs, and reports it under that name at the end.

use super::prelude::*;

pub struct Ava;

impl Tool for Ava {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("✘ [fail]: ")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let title = line.text().strip_prefix("✘ [fail]: ")?;
        if !report.wants(Kind::Test) {
            return None;
        }
        // The first line may have the assertion's message after the name.
        let mut reports = line.following().skip_while(|next| next.text() != "─");
        let heading = reports.find(|next| !next.is_blank() && title.starts_with(next.text()));
        let Some(heading) = heading else {
            return report.add(Draft::mention("ava", title, line));
        };
        let mut after_stack = false;
        let block = heading.until(|next| {
            after_stack |= starts_with_any(next.text(), &["› ", "at "]);
            next.text() == "─" || after_stack && next.is_blank()
        });
        let is_source = |text: &&str| regex!(r"^(?:\d+:|\S+:\d+$)").is_match(text);
        let message = block.body().find(|text| !is_source(text));
        report.add(Draft::test("ava", heading.text(), block).message(message).traced());
        Some(line.alone())
    }
}
