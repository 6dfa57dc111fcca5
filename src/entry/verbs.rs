//! Reads `/curiam <verb>` in a comment. It knows Markdown, so quoted and fenced text does nothing.

use clap::Parser;
use pulldown_cmark::{Event, Tag, TagEnd};

use crate::jobs::{Author, Fix, Verb};
use crate::keyword::near_miss;
use crate::settings::Level;

const PREFIX: &str = "/curiam";

type Parse = fn(&str) -> Result<Verb, String>;

/// `templates/comments/help.md` describes each.
const VERBS: &[(&str, Parse)] = &[
    ("review", review),
    ("diagnose", diagnose),
    ("checks", |rest| bare(rest, Verb::Checks)),
    ("threads", |rest| bare(rest, Verb::Threads)),
    ("ask", |rest| text(rest, "a question").map(Verb::Ask)),
    ("dismiss", |rest| Ok(dismiss(rest))),
    ("override", |rest| text(rest, "a reason, which goes on record").map(Verb::Override)),
    ("pause", |rest| bare(rest, Verb::Pause)),
    ("resume", |rest| bare(rest, Verb::Resume)),
    ("remember", |rest| text(rest, "the rule to remember").map(Verb::Remember)),
    ("describe", |rest| bare(rest, Verb::Author(Author::Describe { pull_request: None, base: None }))),
    ("ready", |rest| bare(rest, Verb::Author(Author::Ready { pull_request: None }))),
    ("respond", |rest| bare(rest, Verb::Author(Author::Respond { pull_request: None }))),
    ("fix", fix),
    ("implement", implement),
    ("help", |_| Ok(Verb::Help)),
];

/// The first command in a comment, or what is wrong with it.
pub fn parse(comment: &str) -> Option<Result<Verb, String>> {
    let command = comment[find(comment)? + PREFIX.len()..].trim_start_matches([' ', '\t', '\u{a0}']);
    let (word, rest) = command.split_at(command.find(char::is_whitespace).unwrap_or(command.len()));
    let word = word.trim_end_matches([':', '.', ',', '!']).to_lowercase();
    Some(match VERBS.iter().find(|(name, _)| *name == word) {
        Some((name, parse)) => parse(rest).map_err(|problem| format!("`{PREFIX} {name}`: {problem}")),
        None if word.is_empty() => Ok(Verb::Help),
        None => {
            let guess = near_miss(&word, VERBS.iter().map(|(name, _)| *name))
                .map(|name| format!(" Did you mean `{PREFIX} {name}`?"));
            Err(format!(
                "I do not know the command `{}`.{}",
                crate::text::clip(&word, 40).replace('`', ""),
                guess.unwrap_or_default()
            ))
        }
    })
}

/// The offset of the prefix, at the start of a line of a paragraph that is in no quote or list.
fn find(comment: &str) -> Option<usize> {
    let (mut depth, mut at_line_start) = (0, false);
    pulldown_cmark::Parser::new(comment).into_offset_iter().find_map(|(event, bytes)| {
        let source = &comment[bytes.start..];
        let is_command = source.get(..PREFIX.len()).is_some_and(|start| start.eq_ignore_ascii_case(PREFIX))
            && source[PREFIX.len()..].chars().next().is_none_or(char::is_whitespace);
        let found =
            (matches!(event, Event::Text(_)) && at_line_start && depth == 0 && is_command).then_some(bytes.start);
        at_line_start = matches!(event, Event::Start(Tag::Paragraph) | Event::SoftBreak | Event::HardBreak);
        match event {
            Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        found
    })
}

/// Flags stand on the command's own line. Words after the verb, such as "please", are let be.
fn flags<T: Parser>(rest: &str) -> Result<T, String> {
    let line = rest.lines().next().unwrap_or_default();
    // A phone curls quotes, and an apostrophe in a sentence opens none.
    let line = line.find("--").map_or("", |start| &line[start..]).replace(['“', '”'], "\"");
    let words = shlex::split(&line)
        .filter(|_| !line.contains('#'))
        .unwrap_or_else(|| line.split_whitespace().map(String::from).collect());
    T::try_parse_from(words).map_err(|error| super::cli::complaint(&error))
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct NoFlags;

fn bare(rest: &str, verb: Verb) -> Result<Verb, String> {
    flags::<NoFlags>(rest).map(|NoFlags| verb)
}

fn text(rest: &str, what: &str) -> Result<String, String> {
    Some(rest.trim().replace("\r\n", "\n")).filter(|text| !text.is_empty()).ok_or_else(|| format!("add {what}."))
}

/// No comment can name a model, an address, a budget or a file.
fn review(rest: &str) -> Result<Verb, String> {
    #[derive(Parser)]
    #[command(no_binary_name = true, disable_help_flag = true)]
    struct Flags {
        #[arg(long)]
        level: Option<Level>,
        #[arg(long, value_delimiter = ',')]
        reviewers: Vec<String>,
        #[arg(long, num_args = 1..)]
        focus: Vec<String>,
    }
    let Flags { level, reviewers, focus } = flags(rest)?;
    Ok(Verb::Review { level, reviewers, focus: (!focus.is_empty()).then(|| focus.join(" ")) })
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct RunFlag {
    #[arg(long)]
    run: Option<u64>,
}

fn diagnose(rest: &str) -> Result<Verb, String> {
    flags(rest).map(|RunFlag { run }| Verb::Diagnose { run })
}

fn fix(rest: &str) -> Result<Verb, String> {
    let words = rest.lines().next().unwrap_or_default().split(|letter: char| !letter.is_alphanumeric());
    let findings = words.filter_map(|word| word.parse().ok()).collect();
    flags(rest).map(|RunFlag { run }| Verb::Author(Author::Fix(Fix { run, findings, ..Fix::default() })))
}

fn implement(rest: &str) -> Result<Verb, String> {
    #[derive(Parser)]
    #[command(no_binary_name = true, disable_help_flag = true)]
    struct Flags {
        #[arg(long)]
        issue: Option<u64>,
    }
    flags(&rest.replace('#', "")).map(|Flags { issue }| Verb::Author(Author::Implement { issue }))
}

fn dismiss(rest: &str) -> Verb {
    let rest = rest.trim();
    let (first, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    let id = first.trim_matches([':', ',', '.', '`']).parse().ok();
    Verb::Dismiss { id, reason: text(if id.is_some() { after } else { rest }, "").ok() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::report::FindingId;

    #[test]
    fn a_command_starts_a_line_in_any_letter_case() {
        for comment in ["/curiam pause", "Thanks!\r\n/Curiam PAUSE please\r\n", "> quoted\n\n  /curiam pause."] {
            assert_eq!(parse(comment), Some(Ok(Verb::Pause)), "{comment}");
        }
    }

    #[test]
    fn quoted_fenced_hidden_and_passing_mentions_do_nothing() {
        for comment in [
            "> /curiam pause",
            "> a\n/curiam pause",
            "```\n/curiam pause\n```",
            "    /curiam pause",
            "`/curiam pause`",
            "`a\n/curiam pause`",
            "<!--\n/curiam pause\n-->",
            "Try /curiam pause",
            "- /curiam pause",
            "/curiamx pause",
            "",
        ] {
            assert_eq!(parse(comment), None, "{comment}");
        }
    }

    #[test]
    fn arguments_are_read_as_people_type_them() {
        let review = |focus: &str| {
            Some(Ok(Verb::Review { level: Some(Level::Light), reviewers: vec![], focus: Some(focus.into()) }))
        };
        assert_eq!(parse("/curiam review --level Light --focus “the cache”\nthanks"), review("the cache"));
        assert_eq!(parse("/curiam review --level light --focus the user's input"), review("the user's input"));
        assert_eq!(
            parse("/curiam dismiss f2: it's intended"),
            Some(Ok(Verb::Dismiss { id: Some(FindingId(2)), reason: Some("it's intended".into()) }))
        );
        assert_eq!(
            parse("/curiam dismiss Fine as is"),
            Some(Ok(Verb::Dismiss { id: None, reason: Some("Fine as is".into()) }))
        );
    }

    #[test]
    fn mistakes_are_explained() {
        let problem = |comment| parse(comment).unwrap().unwrap_err();
        assert_eq!(problem("/curiam reveiw"), "I do not know the command `reveiw`. Did you mean `/curiam review`?");
        assert_eq!(problem("/curiam override"), "`/curiam override`: add a reason, which goes on record.");
        assert!(problem("/curiam review --model openai/x").contains("--model"));
    }

    #[test]
    fn the_help_names_every_verb() {
        let help = crate::templates::source("comments/help.md").unwrap();
        assert!(VERBS.iter().all(|(name, _)| help.contains(&format!("`/curiam {name}"))));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_comment_panics_and_none_acts_from_inside_a_quote(comment in "(/curiam|review|dismiss| |\n|--focus|\"|é|`|>|F1){0,12}") {
            parse(&comment);
            let quoted: String = comment.lines().map(|line| format!("> {line}\n")).collect();
            prop_assert_eq!(parse(&quoted), None);
        }
    }
}
