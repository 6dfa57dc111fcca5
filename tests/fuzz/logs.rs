//! A log gives the same bounded result however it arrives, and names only what it or the tree holds.

use curiam::logs::{BYTES_PER_TOKEN, Extraction, Extractor, NotALog, Tree, digest, merge};
use proptest::prelude::*;

use crate::mutate::{files, mutated};

const TRACKED: [&str; 5] = ["src/lib.rs", "crates/pay/src/lib.rs", "src/cart.js", "tests/test_cart.py", "Makefile"];

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "\n##[group]Run make\nmake\nshell: bash\n##[endgroup]\n", "\n##[error]Process completed with exit code 1.\n", "##[error]",
    "\n2027-01-02T10:00:00.1234567Z ", "\x1b[31m", "\x1b", "^[", "\n[ERROR] ", "\n#1 0.1 ", "\nweb:test: ", ":", ":1:2", "(", ")", "[",
    "]", "../", "/", "C:\\", "\nFAIL ", "\n  at ", "\n1) ", "___", "---", " ... ", "● ", "error: ",
];

fn read(log: &str, chunk_size: usize) -> Result<Extraction, NotALog> {
    let mut extractor = Extractor::new();
    log.as_bytes().chunks(chunk_size).for_each(|chunk| extractor.feed(chunk));
    extractor.finish()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_log_reads_the_same_in_pieces_and_nothing_is_invented(
        log in mutated(files("tests/fixtures/logs", "log"), WORDS), chunk_size in 1..200usize, max_tokens in 0..1200usize,
    ) {
        let whole = read(&log, usize::MAX);
        prop_assert_eq!(&read(&log, chunk_size), &whole);
        let Ok(extraction) = whole else { return Ok(()) };
        let other = read("a.c:1:1: error: bad", usize::MAX).unwrap();
        prop_assert!(digest([("a", &extraction), ("b", &other)], max_tokens).len() <= max_tokens * BYTES_PER_TOKEN);

        let failures = extraction.failures(Some(&Tree::from_iter(TRACKED)));
        for failure in &failures {
            prop_assert!(failure.path.as_ref().is_none_or(|path| TRACKED.contains(&path.as_str())));
            prop_assert!(failure.line != Some(0) && (failure.line.is_none() || failure.path.is_some()));
            prop_assert!(!failure.message.contains(['\n', '\r', '\x1b']), "{:?}", failure.message);
        }
        let twice = merge([("a", failures.clone()), ("b", failures.clone())]);
        prop_assert_eq!(twice.len(), merge([("a", failures)]).len());
    }
}
