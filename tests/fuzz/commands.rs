//! A comment commands only with words that its author typed and that its readers see.

use curiam::entry::verbs::parse;
use curiam::render::markdown;
use proptest::prelude::*;

use crate::mutate::mutated;

const SEEDS: &[&str] = &[
    "/curiam review --level light --reviewers qa,security --focus \"the cache\"",
    "Thanks!\n/curiam dismiss F2: it's intended\nReally.",
    "> /curiam pause\n\n```\n/curiam resume\n```\n\n/curiam override the fix is urgent",
    "/curiam fix F1, F3 --run 12",
    "/curiam implement --issue #7",
    "/curiam ask why?\n\n- one\n- two",
];

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "/curiam ", "\n/curiam pause\n", "/CURIAM", "review", "--", "--focus", "—", "“", "=", "#", "F1", "`", "```", "> ", "- ", "*", "<!--",
    "-->", "<b>", "[", "](x)", "&#10;",
];

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_command_counts_however_it_is_saved_and_never_when_it_is_shown(comment in mutated(SEEDS.to_vec(), WORDS)) {
        prop_assert!(parse(&comment).is_none() || comment.to_lowercase().contains("/curiam"));

        let quoted = format!("> {}", comment.replace('\n', "\n> ").replace('\r', "\r> "));
        let hidden = format!("<!--\n{}\n-->", comment.replace('>', ""));
        for shown in [quoted, hidden, markdown::fenced(&comment, "")] {
            prop_assert_eq!(parse(&shown), None, "{:?}", shown);
        }

        let clean = comment.replace('\r', "");
        prop_assert_eq!(parse(&clean.replace('\n', "\r\n")), parse(&clean), "{:?}", clean);
        prop_assert_eq!(parse(&format!("\n\n{clean}")), parse(&clean), "{:?}", clean);
    }
}
