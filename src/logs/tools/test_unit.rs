//! Ruby's test-unit.

use super::prelude::*;

pub struct TestUnit;

impl Tool for TestUnit {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("Failure: "), Cue::Starts("Error: test")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        line.previous().filter(|above| above.text().starts_with("====="))?;
        let heading = regex!(r"^\w+: (?<method>.+?)\((?<class>[\w:]+)\)(?:: (?<message>.+))?$");
        let found = heading.captures(line.text())?;
        let name = format!("{}#{}", &found["class"], &found["method"]);
        let block = line.until(|next| next.text().starts_with("====="));
        let is_reason = |line: &Line| line.indent() == 0 && frames::frame(line.text()).is_none();
        let reason: Vec<&str> = block.lines().skip(1).filter(is_reason).take(2).map(Line::text).collect();
        let reason = reason.join(" ");
        let message = found.name("message").map_or(&*reason, |message| message.as_str());
        report.add(Draft::test("test-unit", &name, block).message(message).traced())
    }
}
