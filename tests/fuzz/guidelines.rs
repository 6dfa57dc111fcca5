//! No rule is lost or repeated, and a rule is limited only by a comment that stands in the file.

use curiam::guideline::{Parsed, parse_instructions, parse_sections};
use proptest::prelude::*;

use crate::mutate::mutated;

const SEEDS: &[&str] = &[
    "# Guide\n§ all\n## Db\n<!-- @paths: db/**, *.sql -->\n§ db\n### More\n- § deep\n## Style\n§ end\n",
    "§ all\n\n<!-- @PATHS: {a,b}/** -->\nTitle\n=====\n§ one\n## Two <!-- @paths: c -->\n§ two\n```\n<!-- @paths: d -->\n```\n",
    "---\napplyTo: \"**/*.ts,**/*.{js,jsx}\"\n---\n§ web\n",
    "---\napplyTo:\n  - '*.py'\n---\n# Python\n§ one\n",
];

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "\n# ", "\n## ", "#", "\n<!-- @paths: a/** -->\n", "<!-- @paths: b -->", "<!--", "-->", "§", "\n§\n", "```", "\n---\n", "> ", "{",
    "}", "[", "*", "!", ",", ":",
];

/// The rules that a reader of the page would see.
fn rules(markdown: &str) -> usize {
    let is_rule = |line: &&str| line.starts_with('§');
    markdown.lines().filter(is_rule).count()
}

fn kept(parsed: &Parsed) -> usize {
    parsed.sections.iter().map(|section| section.text.matches('§').count()).sum()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_rule_is_kept_once_or_reported(file in mutated(SEEDS.to_vec(), WORDS)) {
        let markdown = curiam::text::document(file.as_bytes());
        let (sections, instructions) = (parse_sections(&markdown), parse_instructions(&markdown));
        for parsed in [&sections, &instructions] {
            prop_assert!(kept(parsed) <= markdown.matches('§').count());
            prop_assert!(parsed.sections.iter().all(|section| markdown.contains(&section.text)));
        }
        let shown = markdown.split("<!--").enumerate().map(|(index, piece)| match piece.split_once("-->") {
            Some((_, after)) if index > 0 => rules(&format!("x{after}")),
            _ if index > 0 => 0,
            _ => rules(piece),
        });
        prop_assert!(kept(&sections) >= shown.sum() || !sections.faults.is_empty(), "{:?}", markdown);

        let patterns = sections.sections.iter().flat_map(|section| section.paths.patterns());
        prop_assert!(patterns.into_iter().all(|pattern| markdown.contains(pattern)));
    }
}
