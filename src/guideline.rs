//! A team's written rules, cut into sections that each know which paths they are about.

use itertools::Itertools;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::globs::Globs;
use crate::text::regex;

#[derive(Debug, Clone)]
pub struct Section {
    /// Empty for a section that is about everything.
    pub paths: Globs,
    pub text: String,
}

impl Section {
    pub fn applies_to(&self, path: &str) -> bool {
        self.paths.is_empty() || self.paths.matches(path)
    }
}

/// What could be read of a file, and what could not.
#[derive(Debug, Default)]
pub struct Parsed {
    pub sections: Vec<Section>,
    pub faults: Vec<String>,
}

impl Parsed {
    fn push(&mut self, paths: Option<&str>, text: &str) {
        let without_comments = regex!(r"(?s)<!--.*?-->").replace_all(text, "");
        if without_comments.lines().all(|line| line.trim().is_empty() || line.starts_with('#')) {
            return;
        }
        match Globs::new(paths.map(split_patterns).unwrap_or_default()) {
            Ok(paths) => self.sections.push(Section { paths, text: text.trim().to_owned() }),
            Err(error) => self.faults.push(format!("a section was left out: {error}")),
        }
    }
}

/// Patterns are separated by commas or spaces, except inside braces.
fn split_patterns(list: &str) -> Vec<&str> {
    regex!(r#"(?:\{[^{}]*\}|[^,\s"'`])+"#).find_iter(list).map(|pattern| pattern.as_str()).collect()
}

enum Landmark<'a> {
    Heading(u8),
    Paths(&'a str),
    Other,
}

/// `<!-- @paths: … -->` limits the section under the heading that it follows or precedes. Anywhere else
/// it limits the rest of the section that it stands in. The next such comment ends its reach.
pub fn parse_sections(markdown: &str) -> Parsed {
    let blocks = landmarks(markdown);
    let mut parsed = Parsed::default();
    let (mut start, mut paths, mut scope_level, mut level) = (0, None, 0, 0);
    let mut opens_scope = false;
    for (index, (offset, landmark)) in blocks.iter().enumerate() {
        let heading_at = |index: usize| match blocks.get(index) {
            Some((offset, Landmark::Heading(level))) => Some((*offset, *level)),
            _ => None,
        };
        let (boundary, next_paths) = match landmark {
            Landmark::Other => continue,
            Landmark::Heading(depth) => {
                level = *depth;
                if std::mem::take(&mut opens_scope) {
                    scope_level = level;
                    continue;
                }
                if paths.is_none() || level > scope_level {
                    continue;
                }
                (*offset, None)
            }
            Landmark::Paths(list) => {
                let (above, below) = (heading_at(index.wrapping_sub(1)), heading_at(index + 1));
                // Between two headings it belongs to the upper one, unless that is the document's title.
                let owner = above
                    .filter(|(at, depth)| at == offset || below.is_none_or(|(_, next)| *depth > 1 && next > *depth));
                opens_scope = owner.is_none() && below.is_some();
                (owner.map_or(*offset, |(at, _)| start.max(at)), Some(*list))
            }
        };
        parsed.push(paths, &markdown[start..boundary]);
        (start, paths, scope_level) = (boundary, next_paths, level);
    }
    parsed.push(paths, &markdown[start..]);
    parsed
}

/// The top-level blocks with their offsets. A comment inside a code block is no landmark.
fn landmarks(markdown: &str) -> Vec<(usize, Landmark<'_>)> {
    let mut depth = 0;
    let mut blocks = Vec::new();
    for (event, bytes) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                let source = &markdown[bytes.clone()];
                let paths = || {
                    regex!(r"(?s)<!--\s*@(?i-u:paths)\s*:(.*?)-->")
                        .captures(source)
                        .map(|found| Landmark::Paths(found.extract::<1>().1[0]))
                };
                match tag {
                    _ if depth > 0 => {}
                    // The comment may stand on the heading's own line.
                    Tag::Heading { level, .. } => blocks.extend(
                        [Landmark::Heading(level as u8)].into_iter().chain(paths()).map(|it| (bytes.start, it)),
                    ),
                    Tag::HtmlBlock => blocks.push((bytes.start, paths().unwrap_or(Landmark::Other))),
                    _ => blocks.push((bytes.start, Landmark::Other)),
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    blocks
}

/// A Copilot instructions file, which `applyTo` in its front matter limits. Without that key it applies
/// to nothing, as in Copilot's own review.
pub fn parse_instructions(markdown: &str) -> Parsed {
    let markdown = markdown.trim_start();
    let mut events = Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter();
    let mut parsed = Parsed::default();
    let Some((Event::Start(Tag::MetadataBlock(_)), bytes)) = events.next() else { return parsed };
    let yaml = events.map_while(|(event, _)| if let Event::Text(text) = event { Some(text) } else { None }).join("");
    match serde_saphyr::from_str::<serde_json::Map<String, serde_json::Value>>(&yaml) {
        Err(_) => parsed.faults.push("its front matter is not valid YAML; put the `applyTo` patterns in quotes".into()),
        Ok(fields) => {
            let apply_to =
                fields.iter().find(|(key, _)| key.eq_ignore_ascii_case("applyTo")).map(|(_, value)| match value {
                    serde_json::Value::Array(patterns) => {
                        patterns.iter().filter_map(|pattern| pattern.as_str()).join(",")
                    }
                    single => single.as_str().unwrap_or_default().to_owned(),
                });
            if let Some(patterns) = apply_to.filter(|patterns| !patterns.trim().is_empty()) {
                parsed.push(Some(&patterns), &markdown[bytes.end..]);
            }
        }
    }
    parsed
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rules_for(parsed: &Parsed, path: &str) -> String {
        let text =
            parsed.sections.iter().filter(|section| section.applies_to(path)).map(|section| &section.text).join("\n");
        regex!("rule-[a-z]+").find_iter(&text).map(|rule| &rule.as_str()[5..]).join(" ")
    }

    #[test]
    fn a_comment_limits_the_section_whose_heading_it_follows_or_precedes() {
        for markdown in [
            "# Guide\nrule-all\n## Db\n<!-- @paths: db/**, *.sql -->\nrule-db\n### More\nrule-deep\n## Style\nrule-end\n",
            "# Guide\nrule-all\n\n<!-- @PATHS: db/** *.sql -->\n## Db\nrule-db\n### More\nrule-deep\n## Style\nrule-end\n",
            "# Guide\nrule-all\n## Db <!-- @paths: {db,sql}/**,*.sql -->\nrule-db\n### More\nrule-deep\n## Style\nrule-end\n",
            "rule-all\n## Db\n<!-- @paths: db/, *.sql -->\n### A\nrule-db\n### B\nrule-deep\n## Style\nrule-end\n",
            "rule-all\n<!-- @paths: db/, *.sql -->\nrule-db rule-deep\n<!-- @paths: ** -->\nrule-end\n",
        ] {
            let parsed = parse_sections(markdown);
            assert_eq!(rules_for(&parsed, "db/a.py"), "all db deep end", "{markdown}");
            assert_eq!(rules_for(&parsed, "web/a.sql"), "all db deep end", "{markdown}");
            assert_eq!(rules_for(&parsed, "web/a.py"), "all end", "{markdown}");
        }
    }

    #[test]
    fn a_comment_in_a_code_block_limits_nothing_and_a_bad_glob_is_reported() {
        assert_eq!(rules_for(&parse_sections("```\n<!-- @paths: db/** -->\n```\nrule-all"), "a.py"), "all");
        let parsed = parse_sections("rule-all\n<!-- @paths: a[ -->\nrule-lost");
        assert_eq!((rules_for(&parsed, "a.py").as_str(), parsed.faults.len()), ("all", 1));
    }

    #[test]
    fn apply_to_takes_a_list_in_a_string_or_in_yaml() {
        for value in ["\"**/*.ts,**/*.{js,jsx}\"", "['**/*.ts', '**/*.jsx']", "\n  - '*.jsx'"] {
            let parsed = parse_instructions(&format!("---\napplyTo: {value}\n---\nrule-web\n"));
            assert_eq!(
                (rules_for(&parsed, "a/b.jsx"), rules_for(&parsed, "a/b.py")),
                ("web".into(), String::new()),
                "{value}"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_rule_is_in_exactly_one_section(lines in prop::collection::vec(prop::sample::select(vec![
            "# A", "## B", "### C <!-- @paths: c -->", "<!-- @paths: a/** -->", "", "rule-x", "- rule-x", "```", "> rule-x",
        ]), 0..12)) {
            let markdown = lines.join("\n");
            let kept: usize = parse_sections(&markdown).sections.iter().map(|section| section.text.matches("rule-x").count()).sum();
            prop_assert_eq!(kept, markdown.matches("rule-x").count());
        }
    }
}
