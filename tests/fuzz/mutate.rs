//! Text that is nearly a real input, which reaches much further into a parser than random bytes do.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};

/// What breaks parsers of every kind.
#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "\n", "\n\n", "\r", "\r\n", " ", "    ", "\t", "\0", "\x0b", "\x0c", "é", "İ", "😀", "\u{a0}", "\u{feff}", "\u{2028}",
    "\u{202e}", "0", "4294967295", "99999999999999999999", "\\", "\"", "'",
];

/// The files of a folder of the repository that have the extension, in order.
pub fn files(folder: &str, extension: &str) -> Vec<String> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == extension));
    paths.sort();
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// One of `seeds` with parts cut out, and with `words` and parts of other seeds put in.
pub fn mutated<S: ToString>(seeds: Vec<S>, words: &'static [&'static str]) -> impl Strategy<Value = String> {
    let seed = select(seeds.iter().map(S::to_string).collect::<Vec<_>>());
    let part = (seed.clone(), any::<Index>(), 0..200usize);
    let insertion = prop_oneof![
        5 => select(words).prop_map(String::from),
        2 => select(AWKWARD).prop_map(String::from),
        1 => part.prop_map(|(seed, start, length)| seed[span(&seed, start, length)].to_owned()),
        1 => Just(String::new()),
    ];
    let removed = prop_oneof![6 => Just(0), 3 => 1..4usize, 1 => 4..200usize];
    let edits = prop::collection::vec((any::<Index>(), removed, insertion), 0..16);
    (seed, edits).prop_map(|(mut text, edits)| {
        for (start, removed, insertion) in edits {
            text.replace_range(span(&text, start, removed), &insertion);
        }
        text
    })
}

pub fn span(text: &str, start: Index, length: usize) -> std::ops::Range<usize> {
    let start = text.floor_char_boundary(start.index(text.len() + 1));
    start..text.floor_char_boundary(start + length)
}
