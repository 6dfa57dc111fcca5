//! The Test Anything Protocol, as Node's test runner, tape, Bats and Perl speak it.

use super::prelude::*;

pub struct Tap;

impl Tool for Tap {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("not ok "), Cue::Starts("#   Failed test '")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        if !report.wants(Kind::Test) {
            return None;
        }
        // Perl's `prove` shows the comments alone, or apart from their `not ok`.
        let commented_name = line.text().strip_prefix("#   Failed test ").map(|name| name.trim_matches('\''));
        let heading = regex!(r"^not ok (?:\d+ )?(?:- )?(.*?)(?: # (.*)| in \d+ms)?$").captures(line.text());
        let name = commented_name.or_else(|| Some(heading.as_ref()?.get(1)?.as_str()))?;
        let block = line.until(|next| {
            let is_comment = next.text().starts_with('#') && !next.text().starts_with("# Subtest");
            !(is_comment || next.is_blank() || next.indent() > line.indent())
        });
        let is_expected = heading
            .and_then(|found| found.get(2))
            .is_some_and(|note| regex!("^(?i-u:todo|skip)").is_match(note.as_str()));
        if is_expected || block.texts().any(|text| text == "failureType: 'subtestsFailed'") {
            return Some(block);
        }
        let field = |name| block.texts().find_map(|text| text.strip_prefix(name));
        let message = match field("error: ") {
            Some("|-") => block.body().skip_while(|text| *text != "error: |-").nth(1),
            Some(error) => Some(error.trim_matches(['\'', '"'])),
            None => block.body().find(|text| text.ends_with("failed")).or(Some(line.text())),
        };
        let comment = regex!(r"^#.*? (?:file|at) (?<path>\S+?),? line (?<line>\d+)");
        let commented = block.texts().filter_map(|text| Place::captured(&comment.captures(text)?));
        let declared = field("location: '").and_then(|rest| frames::frame(rest.trim_end_matches('\'')));
        // A cancelled test ranks after the hook or the parent that stopped it.
        let was_cancelled = field("failureType: ") == Some("'cancelledByParent'");
        let kind = if block.body().next().is_some() && !was_cancelled { Kind::Test } else { Kind::Mention };
        report.add(
            Draft::new(kind, "tap", block)
                .named(name)
                .message(message.map(|text| text.trim_start_matches('#')))
                .traced()
                .at(commented)
                .at(field("exitCode: ").map(|_| frames::node_crash(line)).unwrap_or_default())
                .at(declared),
        )
    }
}
