//! Linters that print a file's name once, above its problems: ESLint, stylelint, yamllint, remark,
//! PHP_CodeSniffer, PHPStan, SQLFluff, Next.js and others.

use super::prelude::*;
use crate::logs::place::is_lone_path;
use crate::logs::text::has_words;

pub struct Listing;

impl Tool for Listing {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Digit, Cue::Starts("Line "), Cue::Starts("L: ")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let heading =
            line.preceding().take(5).find(|above| has_words(above.text()) && !above.text().starts_with("FOUND "))?;
        let path = file(heading.text())?;
        let entry = regex!(
            r"(?x)^(?:L:\ +|Line\ )?(?<line>\d+)(?:(?::|\ \|\ P:\ +)(?<column>\d+)(?:-\d+:\d+)?:?)?[\ \t](?:\|\ )?
    \s*(?:(?<severity>(?i-u:error|warning|info)\b|[✖⚠×‼ℹ]):?[\ |]*)?(?<message>.*)"
        );
        let first = entry.captures(line.text())?;
        let is_table = heading.text().starts_with("Line ");
        let has_columns = first.name("column").is_some() && line.text().contains("  ");
        if !has_columns && first.name("severity").is_none() && !is_table {
            return None;
        }
        let block = line.until(|next| next.is_blank() || next.indent() == 0 && !entry.is_match(next.text()));
        for row in block.lines() {
            let Some(found) = entry.captures(row.text()) else {
                continue;
            };
            let is_warning =
                found.name("severity").is_some_and(|word| word.as_str().starts_with(['w', 'W', 'i', '⚠', '‼', 'ℹ']))
                    || row.text().contains(" ⚠");
            let number = |name| found.name(name)?.as_str().parse().ok();
            let message = regex!(" {2,}").replace_all(&found["message"], " ");
            let kind = if is_warning { Kind::Warning } else { Kind::Error };
            let draft = Draft::new(kind, tool(path), row.alone()).message(&*message).under(heading);
            report.add(draft.at([Place::new(path, number("line"), number("column"))]));
        }
        Some(block)
    }
}

fn file(heading: &str) -> Option<&str> {
    let labels = ["FILE: ", "Line ", "== ["];
    let path = labels.iter().find_map(|label| heading.strip_prefix(label)).unwrap_or(heading);
    let path = path.trim_start().trim_end_matches("] FAIL").trim_end_matches(':');
    is_lone_path(path).then_some(path)
}

fn tool(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "vue" | "svelte") => "eslint",
        Some("css" | "scss" | "less") => "stylelint",
        Some("yml" | "yaml") => "yamllint",
        _ => "lint",
    }
}
