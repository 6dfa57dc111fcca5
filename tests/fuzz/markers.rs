//! A marker gives back what was stored or nothing, and a description keeps all that people wrote.

use curiam::render::own_section::Body;
use curiam::report::Finding;
use curiam::report::marker::{Marker, finding_in, for_thread};
use proptest::prelude::*;

use crate::mutate::mutated;

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "<!-- curiam:", "<!-- curiam:description v1 x -->", "\n<!-- /curiam:description -->", "finding", " v1 ", " v2 ", "-->", "=", "A",
    "> ", "```",
];

fn finding(body: &str) -> Finding {
    Finding { title: "Rounds down".into(), path: "app.py".into(), body: body.into(), ..Finding::default() }
}

fn descriptions() -> impl Strategy<Value = String> {
    mutated(vec!["Mine.".to_owned(), Body::parse("Mine.").with("Old\ntext") + "\n\nAlso mine."], WORDS)
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_damaged_marker_is_the_same_finding_or_none(comment in mutated(vec![for_thread(&finding("a")) + "\nShown"], WORDS)) {
        prop_assert!(finding_in(&comment).is_none_or(|found| found == finding("a")));
        prop_assert!(comment.ends_with(Marker::strip(&comment)));
        prop_assert_eq!(finding_in(&format!("> {comment}")), None);

        let stored = format!("{}\r\n{comment}", for_thread(&finding(&comment)));
        prop_assert_eq!(finding_in(&stored), Some(finding(&comment)));
        prop_assert_eq!(Marker::strip(&stored), comment);
    }

    #[test]
    fn a_description_loses_nothing_of_theirs_and_has_our_section_once(body in descriptions()) {
        let before = Body::parse(&body);
        if !before.is_edited {
            let written = before.with("First");
            let after = Body::parse(&written);
            let letters = |body: &Body<'_>| body.theirs().replace(char::is_whitespace, "");
            prop_assert!(!after.is_edited, "{:?}", written);
            prop_assert_eq!(letters(&after), letters(&before));
            prop_assert_eq!(after.with("Second"), before.with("Second"));
        }
    }
}
