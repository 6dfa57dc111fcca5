//! Every form in which a result is shown. All text from a change or a model is made harmless here,
//! on its way out, so that a saved report is as safe to post as a fresh one.

pub mod check;
pub mod check_table;
pub mod comment;
pub mod description;
pub mod diagnosis;
mod gate;
mod links;
pub mod markdown;
pub mod own_section;
pub mod plain;
pub mod sarif;
pub mod summary;
pub mod terminal;
pub mod threads;
pub mod triage;
pub mod wording;

use serde::Serialize;

use crate::keyword::keywords;
use crate::report::{Report, Status};
pub use links::Links;

/// GitHub takes 65,536 characters in a comment, and 65,535 in a check run's summary.
pub const MAX_BODY_BYTES: usize = 65_000;

keywords! {
    #[derive(Default)]
    pub enum Format {
        #[default]
        Text = "text",
        Markdown = "markdown",
        Json = "json",
        Sarif = "sarif",
    }
}

/// A review as it is printed.
pub fn review(report: &Report, format: Format, links: Option<&Links>) -> String {
    match format {
        Format::Text => terminal::review(report),
        Format::Markdown => plain::inert(&summary::render(report, &summary::Layout::standalone(links, usize::MAX))),
        Format::Json => json(report),
        Format::Sarif => {
            let incomplete = (report.status != Status::Complete).then(|| wording::explanation(report));
            let problems: Vec<String> = incomplete.into_iter().chain(report.problems.iter().cloned()).collect();
            json(&sarif::log(&check::annotations_of_all(report), &problems))
        }
    }
}

/// The rendering of as many of `total` items as fit into `max_bytes`.
fn as_many_as_fit(total: usize, max_bytes: usize, render: impl Fn(usize) -> String) -> String {
    let fewer_and_fewer = std::iter::successors(Some(total), |shown| (*shown > 0).then_some(shown * 2 / 3));
    fewer_and_fewer.map(render).find(|text| text.len() <= max_bytes).unwrap_or_default()
}

pub fn json(value: &impl Serialize) -> String {
    // The Actions runner obeys `##[` anywhere in a line. The escape leaves the JSON's meaning as it is.
    serde_json::to_string_pretty(value).expect("reports are plain data").replace("##[", r"#\u0023[")
}
