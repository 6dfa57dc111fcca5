//! Mocha, and Cypress, which uses it.

use super::prelude::*;

#[derive(Default)]
pub struct Mocha {
    /// How many reports the last `N failing` has still to bring.
    awaited: u32,
}

impl Tool for Mocha {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Digit]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        if let Some(count) = line.text().strip_suffix(" failing") {
            self.awaited = count.parse().ok()?;
            return None;
        }
        let first_title = numbered(line.text()).filter(|_| self.awaited > 0)?;
        self.awaited -= 1;
        // Each level of the title has a line, further indented, and the last ends with a colon.
        let mut titles = vec![first_title];
        let mut last = line;
        while !last.text().ends_with(':') {
            match last.next().filter(|next| next.indent() > last.indent() && !next.is_blank()) {
                Some(next) => last = next,
                None => break,
            }
            titles.push(last.text());
        }
        let mut seen_stack = false;
        let details = last.until(|next| {
            seen_stack |= next.text().starts_with("at ");
            let is_outside = !next.is_blank() && next.indent() <= line.indent();
            is_outside && (seen_stack || is_numbered(next.text()))
        });
        let name = titles.join(" › ");
        let draft = Draft::test("mocha", name.trim_end_matches(':'), line.through(details.last));
        // A timeout has no frames of the test, but names its file.
        let message = details.body().next();
        let file = message.and_then(|text| regex!(r"resolves\. \((?<path>.+)\)$").captures(text));
        report.add(draft.message(message).traced().at(file.as_ref().and_then(Place::captured)))
    }
}
