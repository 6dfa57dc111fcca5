//! Tools with a one-line format of their own.

use regex::Regex;

use super::prelude::*;

struct Format {
    tool: &'static str,
    /// What such a line holds; it spares compiling the other formats' patterns.
    sign: &'static str,
    kind: Kind,
    /// With the groups of [`Place::captured`], `message`, and perhaps `warning`.
    pattern: fn() -> &'static Regex,
}

#[rustfmt::skip]
const FORMATS: &[Format] = &[
    Format { tool: "eslint", sign: ", col ", kind: Kind::Error,
        pattern: || regex!(r"^(?<path>.+?): line (?<line>\d+), col (?<column>\d+), (?:Error - |(?<warning>Warning) - )?(?<message>.+)") },
    // A script goes on after an error unless it was told not to, just as after a logged trace.
    Format { tool: "shell", sign: ": line ", kind: Kind::Trace,
        pattern: || regex!(r"^(?<path>\S+): line (?<line>\d+): (?<message>.+)") },
    Format { tool: "shell", sign: ".sh: ", kind: Kind::Trace,
        pattern: || regex!(r"^(?<path>\S+\.sh): (?<line>\d+): (?<message>.+)") },
    Format { tool: "php", sign: " error: ", kind: Kind::Error,
        pattern: || regex!(r"^(?:PHP )?(?:Parse|Fatal) error: +(?<message>.+) in (?<path>.+) on line (?<line>\d+)$") },
    Format { tool: "puppet-lint", sign: " on line ", kind: Kind::Error,
        pattern: || regex!(r"^(?<path>\S+) - (?:ERROR|(?<warning>WARNING)): (?<message>.+) on line (?<line>\d+)") },
    Format { tool: "scalastyle", sign: " message=", kind: Kind::Error,
        pattern: || regex!(r"^(?:error|(?<warning>warning)) file=(?<path>.+?) message=(?<message>.+?)(?: line=(?<line>\d+))?(?: column=(?<column>\d+))?$") },
    Format { tool: "scalastyle", sign: ".scala: ", kind: Kind::Remark,
        pattern: || regex!(r"^(?<path>\S+\.scala): (?<message>.+)") },
    Format { tool: "black", sign: "cannot format ", kind: Kind::Error,
        pattern: || regex!(r"^error: cannot format (?<path>.+?): (?<message>(?:Cannot parse.*?: (?<line>\d+):(?<column>\d+))?.*)") },
    Format { tool: "black", sign: "cannot parse", kind: Kind::Error,
        pattern: || regex!(r"^error: (?<message>cannot parse)[^:]*: (?<path>.+?):(?<line>\d+):(?<column>\d+)") },
    Format { tool: "assert", sign: ": Assertion `", kind: Kind::Error,
        pattern: || regex!(r"^\S+: (?<path>\S+):(?<line>\d+): .*?: (?<message>Assertion `.*)") },
    Format { tool: "psalm", sign: ".php:", kind: Kind::Error,
        pattern: || regex!(r"^ERROR: \w+ - (?<path>\S+):(?<line>\d+):(?<column>\d+) - (?<message>.+)") },
    Format { tool: "prettier", sign: ": SyntaxError: ", kind: Kind::Error,
        pattern: || regex!(r"^(?<path>\S+): (?<message>SyntaxError: .*\((?<line>\d+):(?<column>\d+)\))$") },
    Format { tool: "dotnet", sign: " : error ", kind: Kind::Error,
        pattern: || regex!(r"^(?<path>[^(]+?) : (?<message>error .+?)(?: \[.*\])?$") },
    Format { tool: "brakeman", sign: "rb\t", kind: Kind::Error,
        pattern: || regex!(r"^(?<path>\S+)\t(?<line>\d+)\t(?<message>.+)") },
    Format { tool: "annotation", sign: "file=", kind: Kind::Error,
        pattern: || regex!(r"^::(?:error|(?<warning>warning)) .*?\bfile=(?<path>[^,]+?)(?:,(?:line=(?<line>\d+)|col=(?<column>\d+)|[^,]*?))*?::(?<message>.+)") },
];

pub struct OneLiner;

impl Tool for OneLiner {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Holds(": line "),
            Cue::Holds(".sh: "),
            Cue::Holds(" on line "),
            Cue::Starts("error file="),
            Cue::Starts("warning file="),
            Cue::Starts("error: cannot "),
            Cue::Holds(": Assertion `"),
            Cue::Starts("ERROR: "),
            Cue::Starts("::error "),
            Cue::Starts("::warning "),
            Cue::Holds(": SyntaxError: "),
            Cue::Holds(" : error "),
            Cue::Holds(".scala: "),
            Cue::Holds(".rb\t"),
            Cue::Holds(".erb\t"),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        for format in FORMATS.iter().filter(|format| text.contains(format.sign)) {
            let Some(found) = report.wants(format.kind).then(|| (format.pattern)().captures(text)).flatten() else {
                continue;
            };
            let kind = if found.name("warning").is_some() { Kind::Warning } else { format.kind };
            let draft = Draft::new(kind, format.tool, line.alone()).message(found["message"].split("%0A").next());
            return report.add(draft.at([Place::captured(&found)?]));
        }
        None
    }
}
