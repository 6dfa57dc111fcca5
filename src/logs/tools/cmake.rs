//! CMake.

use super::prelude::*;

pub struct CMake;

impl Tool for CMake {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("CMake Error")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let details = line.with_indented();
        let stack = details.last.next().filter(|next| next.text().starts_with("Call Stack"));
        let block = stack.map_or(details, |stack| line.through(stack.paragraph().last));
        let position = regex!(r"^(?:CMake Error (?:at|in) )?(?<path>.+?)(?::(?<line>\d+)(?: \(\w+\))?:?|:)$");
        let callers = stack.into_iter().flat_map(|stack| stack.paragraph().body());
        let places =
            [line.text()].into_iter().chain(callers).filter_map(|text| Place::captured(&position.captures(text)?));
        // The message is wrapped to a narrow column.
        let wrapped: Vec<&str> = details.texts().skip(1).take_while(|text| !text.is_empty()).take(4).collect();
        report.add(Draft::new(Kind::Error, "cmake", block).message(&*wrapped.join(" ")).at(places))
    }
}
