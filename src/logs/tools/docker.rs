//! Docker builds. The output of the failed instruction is for other parsers.

use super::prelude::*;
use crate::logs::clues::{Strength, rate};

pub struct Docker;

impl Tool for Docker {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Holds("failed to solve: "), Cue::Starts("The command '/bin/")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        if !report.wants(Kind::Wrapper) || !report.findings().is_empty() {
            return None;
        }
        // BuildKit repeats the instruction's last lines, then quotes the Dockerfile.
        let recap: Vec<Line> = line.preceding().take(60).collect();
        let first = recap.iter().find(|above| above.text().starts_with("> [") && above.text().ends_with(':'));
        let position = recap.iter().find_map(|above| {
            above.next().filter(|next| next.text().starts_with("-----"))?;
            Located::parse(above.text()).filter(|at| at.rest.is_empty())
        });
        let block = first.unwrap_or(&line).through(line);
        let output = block.lines().skip(1).take_while(|next| !next.text().starts_with("-----"));
        let reason = output.filter(|next| rate(*next).is_some_and(|rating| rating != Strength::Exit)).last();
        let message = reason
            .map_or(line.text(), |reason| reason.text().trim_start_matches(|c: char| c.is_ascii_digit() || c == '.'));
        report.add(Draft::new(Kind::Wrapper, "docker", block).message(message).at(position.map(|at| at.place())))
    }
}
