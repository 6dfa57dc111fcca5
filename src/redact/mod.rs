//! Finds credentials in text and hides them, so that they reach neither a model nor any output.

mod rules;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use itertools::Itertools;
use regex::bytes::{Regex, RegexBuilder};
use secrecy::{ExposeSecret, SecretString};

use rules::RULES;

pub const MASK: &str = "[REDACTED]";

/// Shorter values are stand-ins such as `none`, and hiding them would mangle ordinary words.
const SHORTEST_CREDENTIAL: usize = 8;

pub struct Secret {
    pub name: &'static str,
    pub range: Range<usize>,
    /// It has an issuer's shape and is no placeholder.
    pub certain: bool,
}

/// Every credential in `text`, in order of appearance.
pub fn find(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    for index in rules_worth_running(text) {
        let rule = &RULES[index];
        for groups in pattern(index).captures_iter(text.as_bytes()) {
            let range = groups.iter().flatten().last().expect("the whole match").range();
            let value = &text[range.clone()];
            if rule.distinctive || looks_random(value) {
                let certain = rule.distinctive && !is_placeholder(value);
                secrets.push(Secret { name: rule.name, range, certain });
            }
        }
    }
    secrets.sort_by_key(|secret| secret.range.start);
    secrets
}

fn rules_worth_running(text: &str) -> impl Iterator<Item = usize> {
    static KEYWORDS: LazyLock<(AhoCorasick, Vec<usize>)> = LazyLock::new(|| {
        let (owners, keywords): (Vec<usize>, Vec<&str>) = (RULES.iter().enumerate())
            .flat_map(|(index, rule)| rule.keywords.iter().map(move |keyword| (index, *keyword)))
            .unzip();
        let mut search = AhoCorasick::builder();
        search.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA));
        (search.build(keywords).expect("a small set of keywords"), owners)
    });
    let (search, owners) = &*KEYWORDS;
    let mut wanted = [false; RULES.len()];
    for hit in search.find_overlapping_iter(text) {
        wanted[owners[hit.pattern()]] = true;
    }
    (0..RULES.len()).filter(move |index| wanted[*index])
}

fn pattern(index: usize) -> &'static Regex {
    static COMPILED: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];
    COMPILED[index]
        .get_or_init(|| RegexBuilder::new(RULES[index].pattern).unicode(false).build().expect("a valid pattern"))
}

fn looks_random(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic) && value.bytes().unique().count() >= 6
}

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    // A long key holds any short word by chance.
    value.len() < 200
        && ["example", "xxxxxxxx", "00000000000", "your_", "your-"].iter().any(|word| lower.contains(word))
}

/// Hides credentials by their shape, and this run's own credentials by their value.
#[derive(Clone, Default)]
pub struct Redactor {
    known: Arc<[SecretString]>,
}

impl Redactor {
    pub fn new(known: impl IntoIterator<Item = SecretString>) -> Self {
        let known = known.into_iter().filter(|value| value.expose_secret().len() >= SHORTEST_CREDENTIAL);
        Self { known: known.collect() }
    }

    /// Line breaks are kept, so a line has the same number before and after.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let known = (self.known.iter())
            .flat_map(|value| text.match_indices(value.expose_secret()))
            .map(|(start, value)| start..start + value.len());
        let ranges = find(text).into_iter().map(|secret| secret.range).chain(known);
        let mut hidden = String::new();
        let mut copied = 0;
        for range in ranges.sorted_by_key(|range| range.start) {
            if range.start >= copied {
                hidden.push_str(&text[copied..range.start]);
                hidden.push_str(MASK);
                copied = range.start;
            }
            if range.end > copied {
                hidden.extend(text[copied..range.end].matches('\n'));
                copied = range.end;
            }
        }
        if copied == 0 { text.into() } else { (hidden + &text[copied..]).into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Built from parts, so that scanners pass over this file.
    fn token(prefix: &str, length: usize) -> String {
        prefix.chars().chain("Q7W2E5R3T6Y4UZ".chars().cycle().take(length)).collect()
    }

    #[test]
    fn every_pattern_compiles_and_ignores_empty_text() {
        assert!((0..RULES.len()).all(|index| !pattern(index).is_match(b"")));
    }

    #[test]
    fn issued_tokens_are_certain_and_hidden_whole() {
        let long_app_token = format!("{}.a_b-c.{}", token("ghs_", 200), token("", 300));
        for value in [token("AKIA", 16), token("ghp_", 36), token("sk-ant-api03-", 90), long_app_token] {
            let text = format!("key = '{value}'\n");
            assert!(find(&text).iter().any(|secret| secret.certain), "{value}");
            assert_eq!(Redactor::default().redact(&text), "key = '[REDACTED]'\n");
        }
    }

    #[test]
    fn a_private_key_is_hidden_and_keeps_its_lines() {
        let row = token("", 64);
        let text = format!("a\n-----BEGIN RSA {0}-----\n{row}\n{row}\nAb3=\n-----END RSA {0}-----\nb\n", "PRIVATE KEY");
        let hidden = Redactor::default().redact(&text);
        assert!(!hidden.contains("Q7W2") && !hidden.contains("Ab3="), "{hidden}");
        assert_eq!(hidden.lines().count(), text.lines().count());
        assert!(hidden.ends_with("\nb\n"));
    }

    #[test]
    fn placeholders_and_guesses_are_hidden_but_not_certain() {
        for text in [&format!("{}IOSFODNN7EXAMPLE", "AKIA"), "db://app:s3cr3tpw9@host", "password = \"hunter2hunter2\""]
        {
            assert!(find(text).iter().all(|secret| !secret.certain), "{text}");
            assert!(Redactor::default().redact(text).contains(MASK), "{text}");
        }
    }

    #[test]
    fn ordinary_code_is_left_alone() {
        for text in [
            "token = read_token(path)",
            "password: \"must be longer\"",
            "secret_key = 'development-key'",
            "if line == \"-----BEGIN PRIVATE KEY-----\" { parse_the_rest_of_it() }",
            "https://example.com:8080/a@b",
        ] {
            assert_eq!(Redactor::default().redact(text), text);
        }
    }

    #[test]
    fn our_own_credentials_are_hidden_whatever_their_shape() {
        let redactor = Redactor::new(["plain-words-key".into(), "any".into()]);
        assert_eq!(redactor.redact("any plain-words-key!"), "any [REDACTED]!");
    }
}
