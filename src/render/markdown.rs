//! Makes untrusted text safe to post. It keeps emphasis, lists and code, and loses all that acts:
//! mentions, links, images, HTML, headings and suggestion blocks.

use itertools::Itertools;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd, TextMergeStream};
use regex::Regex;

use super::plain::is_dangerous;
use crate::text::{self, regex};

/// Of quotes, lists and emphasis. Each line is written behind the signs of all that holds it.
const MAX_NESTING: usize = 32;

/// For text that stands as paragraphs of its own.
pub fn block(untrusted: &str) -> String {
    let source = printable(untrusted);
    let mut in_code = false;
    let events = TextMergeStream::new(Parser::new(&source)).flat_map(|event| defuse(event, &mut in_code));
    let events = events.coalesce(join_code).collect_vec();
    if deepest_nesting(&events) > MAX_NESTING {
        return fenced(&source, "text");
    }
    let texts = events.iter().filter_map(|event| if let Event::Text(text) = event { Some(text) } else { None });
    let options = pulldown_cmark_to_cmark::Options {
        code_block_token_count: texts.map(|text| fence(text, 3).len()).max().unwrap_or(3),
        list_token: '-',
        ..Default::default()
    };
    let mut rewritten = String::new();
    let written = pulldown_cmark_to_cmark::cmark_with_options(
        events.iter(),
        &mut rewritten,
        pulldown_cmark::Options::empty(),
        options,
    );
    // Pieces that are harmless apart can combine, so the result is read again as GitHub will read it.
    let rewritten = rewritten.trim();
    if written.is_ok() && is_inert(rewritten) { rewritten.to_owned() } else { fenced(&source, "text") }
}

/// For text inside a line of ours.
pub fn inline(untrusted: &str) -> String {
    // Behind a word, nothing can start a list, a heading or a code block.
    let line = text::one_line(untrusted);
    match block(&format!("a {line}")).strip_prefix('a') {
        Some(safe) => without_block_sign(safe.trim_start()),
        None => code(&line),
    }
}

/// Our line may start with the text, where a sign such as `#` or `>` would open a block.
fn without_block_sign(safe: &str) -> String {
    let opens_a_block = || !matches!(Parser::new(safe).next(), Some(Event::Start(Tag::Paragraph)));
    match safe.find(|letter: char| !letter.is_ascii_digit()) {
        Some(sign) if opens_a_block() => format!("{}\\{}", &safe[..sign], &safe[sign..]),
        _ => safe.to_owned(),
    }
}

pub fn code(untrusted: &str) -> String {
    let text = printable(untrusted).replace('\n', " ");
    let ticks = fence(&text, 1);
    let pad = if text.starts_with('`') || text.ends_with('`') || text.is_empty() { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub fn fenced(code: &str, info: &str) -> String {
    let code = code.replace('\r', "");
    let ticks = fence(&code, 3);
    format!("{ticks}{info}\n{}\n{ticks}", code.trim_end_matches('\n'))
}

/// Safe text as a cell of a table, which a bar ends even inside code. A backslash before a bar is set
/// apart, so that it cannot undo the escape.
pub fn cell(safe: &str) -> String {
    safe.replace(r"\|", r"\ |").replace('|', r"\|")
}

/// A run of backticks that is longer than any in `text`.
fn fence(text: &str, shortest: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}

fn deepest_nesting(events: &[Event<'_>]) -> usize {
    let depths = events.iter().scan(0, |depth, event| {
        *depth = *depth + usize::from(matches!(event, Event::Start(_))) - usize::from(matches!(event, Event::End(_)));
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn printable(text: &str) -> String {
    text.chars().filter(|letter| !is_dangerous(*letter)).collect()
}

/// What GitHub turns into a notification, a link or a cross-reference, and entities that could spell one.
fn active_words() -> &'static Regex {
    regex!(
        r"(?i-u:[a-z][a-z0-9+.-]*://|www\.|mailto:)(?:[^\s`]*[^\s`.,;:)])?|(?-u:[\w.+/-]*(?:@[\w.-][\w./-]*\w|@\w|#[0-9]+\b)|\b[Gg][Hh]-[0-9]+\b|&#?\w+;)"
    )
}

fn defuse<'a>(event: Event<'a>, in_code: &mut bool) -> Vec<Event<'a>> {
    match event {
        Event::Start(Tag::CodeBlock(kind)) => {
            *in_code = true;
            let language = match kind {
                CodeBlockKind::Fenced(info) if is_language(&info) => info,
                _ => "".into(),
            };
            vec![Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language)))]
        }
        Event::End(TagEnd::CodeBlock) => {
            *in_code = false;
            vec![event]
        }
        Event::Text(words) if !*in_code => defuse_words(&words),
        Event::Html(html) | Event::InlineHtml(html)
            if html.trim_start().starts_with("<!--") || html.trim().is_empty() =>
        {
            vec![]
        }
        // `Vec<String>` is HTML to a parser, so tags are shown and not dropped.
        Event::InlineHtml(html) => vec![Event::Code(text::one_line(&html).into())],
        Event::Html(html) => vec![Event::Code(text::one_line(&html).into()), Event::SoftBreak],
        Event::Start(Tag::Heading { .. } | Tag::HtmlBlock) => vec![Event::Start(Tag::Paragraph)],
        Event::End(TagEnd::Heading(_) | TagEnd::HtmlBlock) => vec![Event::End(TagEnd::Paragraph)],
        Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::End(TagEnd::Link | TagEnd::Image) | Event::Rule => {
            vec![]
        }
        other => vec![other],
    }
}

/// Side by side, the backticks of two spans would run together, and pair up with some other span's.
#[expect(clippy::result_large_err, reason = "the signature that `coalesce` asks for")]
fn join_code<'a>(first: Event<'a>, second: Event<'a>) -> Result<Event<'a>, (Event<'a>, Event<'a>)> {
    match (&first, &second) {
        (Event::Code(first), Event::Code(second)) => Ok(Event::Code(format!("{first}{second}").into())),
        _ => Err((first, second)),
    }
}

fn is_language(info: &str) -> bool {
    const RENDERED: [&str; 6] = ["suggestion", "mermaid", "math", "geojson", "topojson", "stl"];
    info.chars().all(|letter| letter.is_ascii_alphanumeric()) && !RENDERED.contains(&info.to_lowercase().as_str())
}

fn defuse_words<'a>(words: &str) -> Vec<Event<'a>> {
    // The writer escapes a special character only at the start of a piece.
    let pieces = |plain: &str| {
        regex!(r"(?s).[^<\[\]`*\\]*")
            .find_iter(plain)
            .map(|piece| Event::Text(piece.as_str().to_owned().into()))
            .collect_vec()
    };
    let mut events = Vec::new();
    let mut copied = 0;
    if words.contains(['@', '#', '&', ':', '-']) || words.to_lowercase().contains("www.") {
        for active in active_words().find_iter(words) {
            events.extend(pieces(&words[copied..active.start()]));
            events.push(Event::Code(active.as_str().to_owned().into()));
            copied = active.end();
        }
    }
    events.extend(pieces(&words[copied..]));
    events
}

fn is_inert(markdown: &str) -> bool {
    // A paragraph of ours follows it, and must come out as one.
    let followed = format!("{markdown}\n\nend");
    let events = TextMergeStream::new(Parser::new(&followed)).collect_vec();
    // GitHub reads tables, whose cells end at a bar even inside code.
    let may_have_table = markdown.lines().any(is_table_rule);
    let mut in_code = false;
    let is_harmless = |event: &Event<'_>| match event {
        Event::Start(Tag::CodeBlock(kind)) => {
            in_code = true;
            !matches!(kind, CodeBlockKind::Fenced(info) if !is_language(info))
        }
        Event::End(TagEnd::CodeBlock) => std::mem::take(&mut in_code),
        Event::Text(words) => in_code || defuse_words(words).iter().all(|piece| matches!(piece, Event::Text(_))),
        Event::Code(code) => !(may_have_table && code.contains('|')),
        Event::Html(_) | Event::InlineHtml(_) => false,
        Event::Start(tag) => !matches!(tag, Tag::Link { .. } | Tag::Image { .. } | Tag::Heading { .. }),
        _ => true,
    };
    events.iter().all(is_harmless) && events.ends_with(&[Event::Text("end".into()), Event::End(TagEnd::Paragraph)])
}

fn is_table_rule(line: &str) -> bool {
    line.contains('-') && line.contains(['|', ':']) && line.chars().all(|letter| "-|:> \t".contains(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_review_prose_is_unchanged() {
        for text in
            ["When `n` is 0, `a[n - 1]` **fails**. Use max_size (or 2).", "- one\n- two", "```python\nx = a @ b\n```"]
        {
            assert_eq!(block(text), text);
        }
    }

    #[test]
    fn what_acts_is_shown_as_code_or_dropped() {
        assert_eq!(block("Ask @octocat or @org/team about #12."), "Ask `@octocat` or `@org/team` about `#12`.");
        assert_eq!(block("![a](https://x.example/t.png) [b](https://x.example)"), "a b");
        assert_eq!(block("See https://x.example/a."), "See `https://x.example/a`.");
        assert_eq!(block("A Vec<String> <!-- curiam:summary v1 --> here"), "A Vec`<String>`  here");
        assert_eq!(block("```suggestion\nrm -rf\n```"), "```\nrm -rf\n```");
        assert_eq!(block("@a``b ` c`` <b><i>"), "``@ab ` c`` `<b><i>`");
        assert_eq!(block("1https://x.example _www.x.example a@.b"), r"1`https://x.example` \_`www.x.example` `a@.b`");
        assert_eq!(block("\u{a0}# a"), fenced("\u{a0}# a", "text"));
        assert_eq!(block("&#64;octocat"), "`@octocat`");
        assert_eq!(inline("# a\n\n- b"), r"\# a - b");
    }

    #[test]
    fn code_gets_a_fence_that_it_cannot_close() {
        assert_eq!(fenced("a\r\n```\r\n", "suggestion"), "````suggestion\na\n```\n````");
        assert_eq!(fenced("``\r`\n@a", ""), "````\n```\n@a\n````");
        assert_eq!(code("`a`"), "`` `a` ``");
    }

    #[test]
    fn text_that_a_table_would_cut_open_or_that_nests_too_deeply_is_shown_as_code() {
        for text in ["a | b\n-|-\n`c | @d`", "a\n:-\n`<img src=x> | b`", &format!("{}a\nb", "> ".repeat(5_000))] {
            assert_eq!(block(text), fenced(text, "text"));
        }
    }

    #[test]
    fn a_line_opens_no_block() {
        assert_eq!(["+ a", "1. # a", "> a", "-1", "12"].map(inline), [r"\+ a", r"1\. # a", r"\> a", "-1", "12"]);
    }
}
