//! `grep` and `find_symbol`.

use std::ops::ControlFlow;

use anyhow::Result;
use regex::RegexBuilder;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Tool;
use crate::context::{Subject, related};
use crate::globs::Globs;
use crate::syntax::words::words;
use crate::text;

const MAX_MATCHES: usize = 100;
const MAX_MATCHES_IN_A_FILE: usize = 20;
const MAX_PATTERN_MEMORY: usize = 4 << 20;

/// Searches the lines of every file as it is after the change.
#[derive(Deserialize, JsonSchema)]
pub struct Grep {
    /// A regular expression, without look-around or back-references.
    pattern: String,
    /// Limits the search to paths such as `*.py` or `src/api/**`.
    glob: Option<String>,
}

impl Tool for Grep {
    const NAME: &'static str = "grep";

    fn run(self, subject: &Subject) -> Result<String> {
        let paths = Globs::new(self.glob.filter(|glob| !glob.trim().is_empty()))?;
        grep(subject, &self.pattern, &paths)
    }
}

/// Shows the definitions of a function, type or constant, and lists where it is used.
#[derive(Deserialize, JsonSchema)]
pub struct FindSymbol {
    /// The bare name, without its module or class.
    name: String,
}

impl Tool for FindSymbol {
    const NAME: &'static str = "find_symbol";

    fn run(self, subject: &Subject) -> Result<String> {
        let name = self.name.rsplit(['.', ':']).next().unwrap_or_default().trim();
        let Some((_, name)) = words(name).next() else {
            anyhow::bail!("`name` must be an identifier; for other text, use `grep`")
        };
        let found = related::find_symbol(subject, name)?;
        let definitions = found.definitions.iter();
        let mut parts: Vec<String> = definitions
            .map(|it| format!("Defined in {}, {}:\n{}", text::printable_path(&it.path), it.reason, it.text))
            .collect();
        parts.extend((!found.uses.is_empty()).then(|| format!("Named in:\n{}", found.uses.join("\n"))));
        parts.extend(found.is_cut.then(|| "(There are more. Use `grep` with a glob to see them.)".into()));
        Ok(if parts.is_empty() { "No match.".into() } else { parts.join("\n") })
    }
}

fn grep(subject: &Subject, pattern: &str, paths: &Globs) -> Result<String> {
    let pattern = RegexBuilder::new(pattern).multi_line(true).crlf(true).size_limit(MAX_PATTERN_MEMORY).build()?;
    let mut matches = Vec::new();
    let search_file = |path: &str, bytes: &[u8]| {
        // The pattern must never meet the raw text, even as a filter: it could spell a credential out.
        let text = subject.readable(bytes).filter(|text| pattern.is_match(text)).unwrap_or_default();
        let path = text::printable_path(path);
        let mut lines = (1..).zip(text.lines()).filter(|(_, line)| pattern.is_match(line));
        let shown = lines.by_ref().take(MAX_MATCHES_IN_A_FILE);
        matches.extend(shown.map(|(number, line)| format!("{path}:{number}: {}", text::clip(line.trim(), 240))));
        if let more @ 1.. = lines.count() {
            matches.push(format!("{path}: and {more} more"));
        }
        if matches.len() < MAX_MATCHES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    subject.head.scan(|path| paths.is_empty() || paths.matches(path), search_file)?;
    Ok(match matches.len() {
        0 => "No match.".into(),
        MAX_MATCHES.. => matches.join("\n") + "\n(The search stopped here. Narrow it to see the rest.)",
        _ => matches.join("\n"),
    })
}
