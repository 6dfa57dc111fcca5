//! A model's description of a change, made to fit the repository's template and safe to post.

use std::collections::HashMap;

use itertools::Itertools;
use pulldown_cmark::{Event, Parser, Tag};
use regex::Captures;

use super::{markdown, plain};
use crate::text::{self, regex};

pub const MAX_TITLE_CHARS: usize = 69;
pub const DEFAULT_TEMPLATE: &str = "## Summary\n\n## Changes\n\n## Testing\n\n## Reviewer focus\n";
const NOT_APPLICABLE: &str = "(n/a)";

/// One line without a full stop, cut between words if it is too long.
pub fn title(written: &str) -> String {
    let line = plain::inert(&text::one_line(written));
    let line = line.trim_end_matches('.');
    let fitting: String = line.chars().take(MAX_TITLE_CHARS).collect();
    match fitting.rsplit_once(' ') {
        Some((words, _)) if fitting != line => words.to_owned(),
        _ => fitting,
    }
}

/// Whether a line says that something was run. Nothing was.
pub fn claims_a_run(line: &str) -> bool {
    let passed = regex!(concat!(
        r"(?i)^(?:(?:all|the|existing|new|unit|integration|[0-9]+) )*(?:tests|test suite|checks|ci) ",
        r"(?:(?:now|all|still|are|is) )*(?:pass(?:es|ed|ing)?|green)(?: (?:locally|on|with|after|and)| *(?:[.!,;(]|$))"
    ));
    let tried = regex!(r"(?i)^(?:(?:i|we|have|also|manually) )*(?:ran|tested|verified) ");
    let mut sentences = line.trim_start_matches([' ', '-', '*']).split(". ");
    sentences.any(|sentence| passed.is_match(sentence) || tried.is_match(sentence))
}

/// The template's sections in its order, each with what was written under its heading.
pub fn body(written: &str, template: &str) -> String {
    let instructions = regex!(r"(?s)<!--.*?-->").find_iter(template);
    let written = instructions.fold(written.to_owned(), |text, comment| text.replace(comment.as_str(), ""));
    let written = written.lines().filter(|line| !claims_a_run(line)).join("\n");
    let wanted = sections(template);

    // What stands under a heading that the template lacks joins the section before it.
    let mut contents = vec![String::new(); wanted.len()];
    let mut current = 0;
    for section in sections(&written) {
        let is_it = |index: &usize| wanted[*index].key() == section.key() && contents[*index].is_empty();
        match (0..wanted.len()).find(is_it) {
            Some(index) => current = index,
            None => contents[current] += &format!("\n\n**{}**", section.title.trim()),
        }
        contents[current] += &format!("\n\n{}", section.content);
    }
    if wanted.len() > 1 && contents[1].trim().is_empty() && wanted[0].content.trim().is_empty() {
        contents.swap(0, 1);
    }

    let filled = wanted.iter().zip(contents).enumerate().flat_map(|(index, (section, content))| {
        let content = with_checkboxes(&markdown::block(&content), template);
        let only_groups = wanted.get(index + 1).is_some_and(|next| next.level > section.level);
        let is_unanswered = content.is_empty() && index > 0 && !only_groups;
        [section.heading.trim().to_owned(), if is_unanswered { NOT_APPLICABLE.into() } else { content }]
    });
    filled.filter(|part| !part.is_empty()).join("\n\n")
}

#[derive(Default)]
struct Section<'a> {
    /// 0 for the text before the first heading.
    level: usize,
    heading: &'a str,
    title: String,
    content: &'a str,
}

impl Section<'_> {
    fn key(&self) -> (bool, String) {
        (self.level > 0, self.title.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect())
    }
}

fn sections(document: &str) -> Vec<Section<'_>> {
    let mut sections = vec![Section { content: document, ..Section::default() }];
    let (mut depth, mut content_start) = (0, 0);
    for (event, range) in Parser::new(document).into_offset_iter() {
        let last = sections.last_mut().expect("there is a first section");
        match &event {
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                last.content = &document[content_start..range.start];
                content_start = range.end;
                let (heading, content) = (&document[range], &document[content_start..]);
                sections.push(Section { level: *level as usize, heading, title: String::new(), content });
            }
            Event::Text(words) | Event::Code(words) if range.start < content_start => last.title += words,
            _ => {}
        }
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
    }
    sections
}

/// Gives list items their boxes back, and the template's own items their links. A box by which a
/// person vouches for something stays empty.
fn with_checkboxes(safe: &str, template: &str) -> String {
    let checkbox = regex!(r"(?m)^( *)[-*] \\?\[([ xX])\\?\] (.*?)\r?$");
    let originals: HashMap<String, String> =
        checkbox.captures_iter(template).map(|item| (markdown::inline(&item[3]), item[3].to_owned())).collect();
    let vouches = regex!(r"(?i)\b(?:i|my|we|our|ran|run|pass\w*|tested|verified|checked|signed|agree\w*|reviewed)\b");
    let restore = |item: &Captures<'_>| {
        let tick = if vouches.is_match(&item[3]) { " " } else { &item[2] };
        format!("{}- [{tick}] {}", &item[1], originals.get(&item[3]).map_or(&item[3], String::as_str))
    };
    checkbox.replace_all(safe, restore).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_title_is_one_short_line() {
        assert_eq!(title(" Round the\nmean. "), "Round the mean");
        assert_eq!(title(&"word ".repeat(30)), "word ".repeat(13).trim());
        assert_eq!(title(&"é".repeat(80)).chars().count(), MAX_TITLE_CHARS);
    }

    #[test]
    fn every_section_of_the_template_is_there_in_its_order() {
        let template = "## What?\r\n<!-- Say\r\nit -->\r\n## Extras\r\n### Screenshots\r\n### Risk\r\n";
        assert_eq!(
            body("# risk\nLow, says @ann.\n# Notes\nMore.\n## What\nA fix.", template),
            "## What?\n\nA fix.\n\n## Extras\n\n### Screenshots\n\n(n/a)\n\n### Risk\n\nLow, says `@ann`.\n\n**Notes**\n\nMore."
        );
        assert!(body("A fix.", DEFAULT_TEMPLATE).starts_with("## Summary\n\nA fix.\n\n## Changes\n\n(n/a)"));
    }

    #[test]
    fn boxes_survive_but_nobody_is_vouched_for() {
        let template =
            "## Checks\n- [ ] Bug fix\n- [ ] I read [the guide](https://example.com/g)\n- [ ] `make test` passes\n";
        let expected = template.replace("Checks\n- [ ]", "Checks\n\n- [x]");
        assert_eq!(body(&template.replace("[ ]", "[x]"), template), expected.trim());
    }

    #[test]
    fn only_a_claim_of_a_run_is_taken_for_one() {
        for line in [
            "All tests pass.",
            "- Ran `pytest`",
            "Adds a test. I tested it by hand",
            "CI is green",
            "Tests pass locally",
        ] {
            assert!(claims_a_run(line), "{line}");
        }
        for line in
            ["No tests were run.", "Merge only when all tests pass.", "The tests pass `None` to it", "Run `pytest`."]
        {
            assert!(!claims_a_run(line), "{line}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn whatever_is_written_the_headings_are_those_of_the_template(parts in prop::collection::vec(prop::sample::select(vec![
            "## Testing", "# é", "\n", "\n\n", "```", "- [x] ", "===", "<!--", "-->", "> ", "word", "**", "\r",
        ]), 0..14)) {
            let body = body(&parts.concat(), DEFAULT_TEMPLATE);
            let keys = |document| sections(document).iter().map(Section::key).collect_vec();
            prop_assert_eq!(keys(&body), keys(DEFAULT_TEMPLATE), "{}", body);
        }
    }
}
