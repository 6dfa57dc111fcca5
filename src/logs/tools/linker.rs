//! Linkers: GNU ld, lld, Apple's and Microsoft's.

use super::prelude::*;

pub struct Linker;

impl Tool for Linker {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Holds("undefined reference to"),
            Cue::Holds("multiple definition of"),
            Cue::Holds("undefined symbol: "),
            Cue::Holds("ld: cannot find"),
            Cue::Holds("error LNK"),
            Cue::Starts("Undefined symbols for"),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        let is_loader = text.contains("undefined symbol: ") && !text.contains("error: undefined symbol");
        if is_loader || !report.wants(Kind::Error) {
            return None;
        }
        let block = line.until(|next| !next.text().starts_with(">>> ") && next.indent() <= line.indent());
        let position =
            regex!(r"(?:^|ld: |referenced by )(?<path>[^ :]+\.(?:c|cc|cpp|cxx|h|hpp|m|rs|f90)):(?:(?<line>\d+)|\()");
        let places = block.texts().filter_map(|text| Place::captured(&position.captures(text)?));
        let reason = regex!("(?:undefined|multiple|cannot find).*").find(text);
        let message = reason.map_or(text, |reason| reason.as_str());
        report.add(Draft::new(Kind::Error, "linker", block).message(message).at(places))
    }
}
