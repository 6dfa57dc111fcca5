//! Tools that print the place on one line and the message on a line nearby.

use regex::Regex;

use super::prelude::*;

/// Where the message is: the nearest line on that side that starts in one of these ways.
enum Message {
    Above(&'static [&'static str]),
    Below(&'static [&'static str]),
}

struct Format {
    tool: &'static str,
    /// What the line with the place holds; it spares compiling the other formats' patterns.
    sign: &'static str,
    place: fn() -> &'static Regex,
    message: Message,
}

const ANY: &[&str] = &[""];

#[rustfmt::skip]
const FORMATS: &[Format] = &[
    Format { tool: "shellcheck", sign: "In ", message: Message::Below(&["^"]),
        place: || regex!(r"^In (?<path>.+) line (?<line>\d+):$") },
    Format { tool: "erb_lint", sign: "In file: ", message: Message::Above(ANY),
        place: || regex!(r"^In file: (?<path>.+):(?<line>\d+)$") },
    Format { tool: "webpack", sign: "ERROR", message: Message::Below(ANY),
        place: || regex!(r"^ERROR(?:\[\w+\])? in (?<path>\S+?)(?:[ :(](?<line>\d+)[:,](?<column>\d+)\S*)?$") },
    Format { tool: "biome", sign: "━━━", message: Message::Below(&["× ", "✖ ", "! ", "⚠ "]),
        place: || regex!(r"^(?<path>\S+?)(?::(?<line>\d+):(?<column>\d+))? [a-z]") },
    Format { tool: "bandit", sign: "Location: ", message: Message::Above(&[">> Issue"]),
        place: || regex!(r"^Location: (?<path>.+?):(?<line>\d+)") },
    Format { tool: "terraform", sign: "on ",
        message: Message::Above(&["Error: ", "│ Error: ", "Warning: ", "Notice: "]),
        place: || regex!(r"^(?:│ +)?on (?<path>\S+) line (?<line>\d+)") },
    Format { tool: "scalac", sign: "Error: ", message: Message::Below(&["|  "]),
        place: || regex!(r"^-- .*Error: (?<path>.+?):(?<line>\d+):(?<column>\d+)") },
    Format { tool: "oxlint", sign: "[", message: Message::Above(&["× ", "x ", "⚠ ", "! "]),
        place: || regex!(r"^(?:╭─|,-)\[(?<path>.+?):(?<line>\d+):(?<column>\d+)\]") },
    Format { tool: "pydocstyle", sign: ".py:", message: Message::Below(&["D"]),
        place: || regex!(r"^(?<path>\S+):(?<line>\d+) (?:at module level|in (?:public|private) .*):$") },
];

pub struct TwoLiner;

impl Tool for TwoLiner {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Starts("In "),
            Cue::Starts("ERROR in "),
            Cue::Starts("ERROR["),
            Cue::Ends("━━━"),
            Cue::Starts("Location: "),
            Cue::Starts("on "),
            Cue::Starts("│   on "),
            Cue::Starts("-- "),
            Cue::Starts("╭─["),
            Cue::Starts(",-["),
            Cue::LonePlace,
            Cue::Holds(" Task/Handler: "),
            Cue::Ends(" at module level:"),
            Cue::Holds(" in public "),
            Cue::Holds(" in private "),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if let Some(at) = Located::parse(text).filter(|at| matches!(at.rest, "" | ":") || at.rest.starts_with(" Task/"))
        {
            return read_lone_place(&at, line, report);
        }
        let mut candidates = FORMATS.iter().filter(|format| text.contains(format.sign));
        let (format, place) =
            candidates.find_map(|format| Some((format, Place::captured(&(format.place)().captures(text)?)?)))?;
        let says = |starts| {
            move |near: &Line| near.text().contains(char::is_alphabetic) && starts_with_any(near.text(), starts)
        };
        let (message, block) = match format.message {
            Message::Above(starts) => {
                let message = line.preceding().take(6).find(says(starts))?;
                (message, message.through(line))
            }
            Message::Below(starts) => {
                let message = line.following().take(6).find(says(starts))?;
                (message, line.through(message))
            }
        };
        let is_warning = starts_with_any(message.text(), &["! ", "⚠", "Warning", "Notice"])
            || ["(info): ", "(style): "].iter().any(|level| message.text().contains(level));
        let kind = if is_warning { Kind::Warning } else { Kind::Error };
        let message = message.text().trim_start_matches(['^', '-', '|', '│', '>', '×', '✖', '!', '⚠', ' ']);
        report.add(Draft::new(kind, format.tool, block).message(message).at([place]))
    }
}

/// A line that is nothing but a place.
fn read_lone_place<'w>(at: &Located, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
    let above = line.preceding().take(2).find(|above| !above.is_blank());
    if let Some(message) = above.filter(|above| above.text().starts_with("✘ [ERROR] ")) {
        let draft = Draft::new(Kind::Error, "esbuild", message.through(line.paragraph().last));
        return report.add(draft.message(&message.text()["✘ [ERROR] ".len()..]).at([at.place()]));
    }
    if line.next().is_some_and(|next| starts_with_any(next.text(), &["Type error: ", "Module not found: "])) {
        return report.add(Draft::new(Kind::Error, "next", line.paragraph()).at([at.place()]));
    }
    let rule = above.filter(|above| regex!(r"^[a-z][a-z-]+(?:\[[\w-]+\])?: [A-Z]").is_match(above.text()));
    let rule = rule.filter(|_| at.path.ends_with(".yml") || at.path.ends_with(".yaml"))?;
    report.add(Draft::new(Kind::Error, "ansible-lint", rule.through(line)).message(rule.text()).at([at.place()]))
}
