//! Sanitised text, read again with GitHub's extensions, has nothing that acts.

use std::sync::LazyLock;

use curiam::render::{markdown, plain};
use proptest::prelude::*;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};
use regex::Regex;

use crate::mutate::mutated;

const SEEDS: &[&str] = &[
    "",
    "Ask @octocat about #12, see https://x.example/a or www.x.example.",
    "When `n` is 0, `a[n - 1] | @b` **fails**.\n\n1. one\n   - two\n\n> ```python\n> x = a @ b\n> ```",
    "a | b\n--|--\n`@c` | `<img src=x>`",
    "![a](x.png) [b][c] <https://x.example>\n\n[c]: https://x.example\n[^1]: note",
    "<details><summary>a</summary>\n\n<!-- curiam:summary v1 -->\n\n```suggestion\nb\n```\n</details>",
];

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "@", "@a", "`", "``", "```", "~~", "~~~", "<", ">", "> ", "<b>", "<!--", "-->", "[", "]", "](x)", "!", "http://", "www.", "&#64;",
    "&#10;", "&#96;", "&lt;", "&", ";", "*", "**", "_", "#", "# ", "1", "1. ", "- ", "-", "===", "|", "\\|", "\n-|-\n", ":", "$", "[!NOTE]",
    "##[", "::", "\n:-\n", "\n``\r`\n",
];

fn untrusted() -> impl Strategy<Value = String> {
    mutated(SEEDS.to_vec(), WORDS)
}

fn events(markdown: &str) -> Vec<Event<'_>> {
    let github = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    TextMergeStream::new(Parser::new_ext(markdown, github)).collect()
}

/// The first thing in `markdown` that would act, or else that it swallows the paragraph after it.
fn fault(markdown: &str) -> Option<String> {
    static ACTIVE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)@[a-zA-Z0-9]|\B#[0-9]+\b|https?://|www\.").unwrap());
    let page = format!("{markdown}\n\nours");
    let events = events(&page);
    let mut in_code = false;
    let acts = |event: &&Event<'_>| match event {
        Event::Start(Tag::CodeBlock(kind)) => {
            in_code = true;
            matches!(kind, CodeBlockKind::Fenced(info) if info.trim().starts_with("suggestion "))
                || *kind == CodeBlockKind::Fenced("suggestion".into())
        }
        Event::End(TagEnd::CodeBlock) => !std::mem::take(&mut in_code),
        Event::Text(text) => !in_code && ACTIVE.is_match(text),
        Event::Start(tag) => {
            matches!(tag, Tag::Link { .. } | Tag::Image { .. } | Tag::Heading { .. } | Tag::FootnoteDefinition(_))
        }
        Event::Html(_) | Event::InlineHtml(_) | Event::FootnoteReference(_) => true,
        _ => false,
    };
    let ours = [Event::Start(Tag::Paragraph), Event::Text("ours".into()), Event::End(TagEnd::Paragraph)];
    let active = events.iter().find(acts).map(|event| format!("{event:?}"));
    active.or_else(|| (!events.ends_with(&ours)).then(|| "it is left open".into()))
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_block_is_inert(text in untrusted()) {
        let page = format!("ours\n\n{}", markdown::block(&text));
        prop_assert_eq!(fault(&page), None, "{:?}", page);
    }

    #[test]
    fn pieces_of_a_line_are_inert_together_and_in_a_table(first in untrusted(), second in untrusted()) {
        let line = format!("{}: {} ({})", markdown::code(&first), markdown::inline(&second), markdown::inline(&first));
        prop_assert!(!line.contains(['\n', '\r']), "{:?}", line);
        let (alone, cell) = (markdown::inline(&second), markdown::cell(&line));
        for page in [format!("- {line}"), format!("ours\n\n{alone}"), format!("| a |\n|---|\n| {cell} |")] {
            prop_assert_eq!(fault(&page), None, "{:?}", page);
        }
    }

    #[test]
    fn code_stays_in_its_fence(text in untrusted()) {
        let page = markdown::fenced(&text, "text");
        let is_code = |event: &Event<'_>| {
            matches!(event, Event::Start(Tag::CodeBlock(_)) | Event::Text(_) | Event::End(TagEnd::CodeBlock))
        };
        prop_assert!(events(&page).iter().all(is_code) && fault(&page).is_none(), "{:?}", page);
    }

    #[test]
    fn plain_text_holds_no_workflow_command_or_escape(text in untrusted()) {
        for line in plain::inert(&text).split('\n') {
            prop_assert!(!line.trim_start().starts_with("::") && !line.contains("##["), "{:?}", line);
            prop_assert!(!line.contains(|letter: char| letter.is_control() && letter != '\t'), "{:?}", line);
        }
    }
}
