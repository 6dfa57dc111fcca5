//! Triage's digest: for the terminal, for a step summary, and as a section of an issue.

use std::ops::Range;

use itertools::Itertools;
use serde_json::json;

use super::{Links, MAX_BODY_BYTES, markdown, plain};
use crate::templates;
use crate::text::{self, regex};
use crate::triage::{Assessment, Digest, Turn};

const START: &str = "<!-- curiam:digest v1 -->";
const END: &str = "<!-- curiam:digest end -->";
const MAX_TITLE_BYTES: usize = 100;
/// For all of the digest but its rows.
const FRAME_BYTES: usize = 1_000;

pub fn terminal(digest: &Digest) -> String {
    let entries = digest.pull_requests.iter().map(|pull| {
        let Assessment { number, author, turn_reason, size, risk, risk_reason, .. } = pull;
        let mut lines = vec![
            format!("#{number} {} ({author})", text::one_line(&pull.title)),
            format!("  {}: {turn_reason}; last active {}", standing(pull), day(pull)),
            format!("  size {size}, {risk} risk: {risk_reason}"),
        ];
        let names = suggested(pull).join(", ");
        lines.extend((!names.is_empty()).then(|| format!("  could review: {names}")));
        lines.join("\n")
    });
    plain::inert(&std::iter::once(tally(digest)).chain(entries).join("\n\n"))
}

/// As many of the most urgent as fit in `max_bytes`. Names are code, so that nobody is notified.
pub fn page(digest: &Digest, links: Option<&Links>, max_bytes: usize) -> String {
    let mut room = max_bytes.saturating_sub(FRAME_BYTES);
    let fits = |row: &String| room.checked_sub(row.len() + 1).map(|left| room = left).is_some();
    let rows = digest.pull_requests.iter().map(|pull| row(pull, links)).take_while(fits).collect_vec();
    let left_out = digest.pull_requests.len() - rows.len();
    templates::render("comments/triage.md", json!({ "tally": tally(digest), "rows": rows, "left_out": left_out }))
}

/// An issue's body with the digest in it, and all else as it was. `None` if there is no room for one.
pub fn in_issue(body: &str, digest: &Digest, links: &Links) -> Option<String> {
    let (before, after) = match our_section(body) {
        Some(section) => (body[..section.start].to_owned(), &body[section.end..]),
        None if body.trim().is_empty() => (String::new(), ""),
        None => (format!("{body}\n\n"), ""),
    };
    let room = MAX_BODY_BYTES.checked_sub(before.len() + after.len()).filter(|room| *room >= FRAME_BYTES)?;
    Some(format!("{before}{START}\n{}\n{END}{after}", page(digest, without_backlinks(links).as_ref(), room)))
}

/// Only a whole pair counts, so that a person who deletes one marker loses no text.
fn our_section(body: &str) -> Option<Range<usize>> {
    let markers = regex!(r"(?mR)^<!-- curiam:digest \w+ -->$").find_iter(body);
    let (start, end) = markers.tuple_windows().find(|(start, end)| start.as_str() == START && end.as_str() == END)?;
    Some(start.start()..end.end())
}

/// A link from an issue shows as a mention on the pull request. Only github.com has an address that does not.
fn without_backlinks(links: &Links) -> Option<Links> {
    let repo = links.repo_url.strip_prefix("https://github.com/")?;
    Some(Links { repo_url: format!("https://redirect.github.com/{repo}") })
}

fn row(pull: &Assessment, links: Option<&Links>) -> String {
    let number = markdown::code(&format!("#{}", pull.number));
    let number = links.map_or(number.clone(), |links| format!("[{number}]({}/pull/{})", links.repo_url, pull.number));
    let title = markdown::inline(&text::clip(&pull.title, MAX_TITLE_BYTES));
    let cells = [
        format!("{number} {title}<br><sub>by {}, last active {}</sub>", markdown::code(&pull.author), day(pull)),
        format!("**{}**<br><sub>{}</sub>", standing(pull), pull.turn_reason),
        format!("{}, {} risk<br><sub>{}</sub>", pull.size, pull.risk, pull.risk_reason),
        suggested(pull).map(markdown::code).join("<br>"),
    ];
    format!("| {} |", cells.iter().map(|cell| markdown::cell(cell)).join(" | "))
}

fn tally(digest: &Digest) -> String {
    let pulls = &digest.pull_requests;
    if pulls.is_empty() {
        return "No open pull requests.".into();
    }
    let turns = pulls.iter().map(|pull| pull.turn).sorted().dedup_with_count();
    let turns = turns.map(|(count, turn)| format!("{} ({count})", in_words(turn))).join(", ");
    let stale = pulls.iter().filter(|pull| pull.stale).count();
    format!("{}: {turns}. Stale: {stale}.", text::count(pulls.len(), "open pull request"))
}

fn standing(pull: &Assessment) -> String {
    format!("{}{}", in_words(pull.turn), if pull.stale { ", stale" } else { "" })
}

fn in_words(turn: Turn) -> &'static str {
    match turn {
        Turn::ReadyToMerge => "ready to merge",
        Turn::NeedsReview => "needs review",
        Turn::CiFailing => "CI failing",
        Turn::Conflicts => "conflicts",
        Turn::WaitingOnAuthor => "waiting on author",
    }
}

/// A date and not an age, which would change the digest every day.
fn day(pull: &Assessment) -> String {
    pull.last_activity.strftime("%Y-%m-%d").to_string()
}

fn suggested(pull: &Assessment) -> impl Iterator<Item = &str> {
    pull.reviewers.iter().filter(|_| pull.turn == Turn::NeedsReview).map(|reviewer| reviewer.name.as_str())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn links(server: &str) -> Links {
        Links { repo_url: format!("https://{server}/acme/widgets") }
    }

    #[test]
    fn an_issue_links_only_where_that_leaves_no_trace() {
        let on_github = without_backlinks(&links("github.com")).unwrap();
        assert_eq!(on_github.repo_url, "https://redirect.github.com/acme/widgets");
        assert!(without_backlinks(&links("github.example")).is_none());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_second_update_changes_nothing_and_text_outside_a_pair_of_markers_stays(
            parts in prop::collection::vec(prop::sample::select(vec![START, END, "mine", "\n", "\r\n", "> "]), 0..10)
        ) {
            let (body, digest) = (parts.concat(), Digest { version: 1, pull_requests: Vec::new() });
            let once = in_issue(&body, &digest, &links("github.com")).unwrap();
            prop_assert_eq!(&in_issue(&once, &digest, &links("github.com")).unwrap(), &once);
            let replaced = our_section(&body).map_or(0, |section| body[section].matches("mine").count());
            prop_assert_eq!(once.matches("mine").count() + replaced, body.matches("mine").count());
        }
    }
}
