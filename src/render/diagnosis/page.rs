//! A diagnosis as Markdown: the comment, the check run's page and the step summary.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{cause, excerpt, headline, job_names, tally, tests};
use crate::change::Sha;
use crate::render::{Links, MAX_BODY_BYTES, markdown, plain, wording};
use crate::report::board::{Board, Entry, WITH_EXCERPT};
use crate::report::diagnosis::{Diagnosis, Explanation, Failure, Run, fold, unfolded_count};
use crate::report::marker::{Marker, MarkerKind};
use crate::{templates, text};

const MAX_LISTED: usize = 100;
const MAX_MESSAGE_BYTES: usize = 300;
const MAX_NOTES: usize = 10;

/// For a place with no other workflow's results beside it. It fits in a comment.
pub fn standalone(diagnosis: &Diagnosis, links: Option<&Links>) -> String {
    let folded = fold(&diagnosis.failures);
    let page = |listed: usize| {
        let failures = folded.iter().take(listed).collect_vec();
        let head = diagnosis.runs.first().map(|run| &run.head);
        let runs = diagnosis.runs.iter().map(|run| run_link(run, links) + " on " + run.head.short());
        let section = json!({
            "title": headline(diagnosis),
            "failures": list(&failures, links.zip(head)),
            "more": unfolded_count(folded.iter().skip(listed)),
            "explanation": diagnosis.explanation.as_ref().map(explanation),
        });
        let notes = diagnosis.problems.iter().chain(&diagnosis.notices).take(MAX_NOTES);
        let values = json!({
            "sections": [section],
            "notes": notes.map(|note| markdown::inline(&text::clip(note, 600))).collect_vec(),
            "footnotes": runs.take(MAX_NOTES).chain(wording::cost(&diagnosis.usage)).collect_vec(),
        });
        templates::render("comments/diagnosis.md", values)
    };
    let mut pages = [MAX_LISTED, 20].into_iter().map(page);
    pages.find(|page| page.len() <= MAX_BODY_BYTES).unwrap_or_else(|| page(WITH_EXCERPT))
}

/// The comment, with the board in its marker. The board loses detail until it fits.
pub fn comment(mut board: Board, links: &Links) -> String {
    loop {
        let body = Marker::new(MarkerKind::Diagnosis, &board.pack()).above(&of_entries(&board.0, links));
        if body.len() <= MAX_BODY_BYTES || !board.shrink() {
            return body;
        }
    }
}

pub fn of_entries(entries: &[Entry], links: &Links) -> String {
    let (passed, failed): (Vec<&Entry>, Vec<&Entry>) = entries.iter().partition(|entry| entry.run.passed);
    // A workflow that runs for both the push and the pull request says the same thing twice.
    let failed = failed.into_iter().unique_by(|entry| {
        (&entry.run.workflow, &entry.run.head, entry.failures.iter().map(|it| (&it.test, &it.message)).collect_vec())
    });
    let section = |entry: &Entry| {
        let failures = entry.failures.iter().collect_vec();
        let more = entry.total.saturating_sub(unfolded_count(&entry.failures));
        let tally = if more == 0 { tally(&failures) } else { text::count(entry.total, "failure") };
        json!({
            "title": format!("{} on {}: {tally}", run_link(&entry.run, Some(links)), entry.run.head.short()),
            "failures": list(&failures, Some((links, &entry.run.head))),
            "more": more,
            "explanation": entry.explanation.as_ref().map(explanation),
        })
    };
    let fixed = |entry: &&Entry| json!({ "run": run_link(&entry.run, Some(links)), "commit": entry.run.head.short(), "flaky": entry.flaky });
    let values = json!({
        "sections": failed.map(section).collect_vec(),
        "fixed": passed.iter().map(fixed).collect_vec(),
        "notes": entries.iter().filter_map(|entry| entry.problem.as_deref()).map(markdown::inline).collect_vec(),
        "footnotes": [],
    });
    templates::render("comments/diagnosis.md", values)
}

/// A fork's pull request can rename the workflow.
fn run_link(run: &Run, links: Option<&Links>) -> String {
    let name = markdown::code(&text::clip(&run.workflow, 100));
    links.map_or(name.clone(), |links| format!("[{name}]({})", links.run(run.id)))
}

fn list(failures: &[&Failure], at: Option<(&Links, &Sha)>) -> Vec<Value> {
    let code = |text: &str| markdown::code(&text::clip(text, MAX_MESSAGE_BYTES));
    let view = |(rank, failure): (usize, &&Failure)| {
        let place = match (&failure.path, at) {
            (Some(path), Some((links, commit))) => {
                Some(Links::place(Some(links), commit, path, failure.line.map(|line| (line, line))))
            }
            _ => failure.place().or(failure.printed_place.clone()).as_deref().map(code),
        };
        // Evidence quotes the log, unless it is about another run.
        let evidence = failure.evidence.as_deref().map(|evidence| match failure.evidence_run.zip(at) {
            Some((run, (links, _))) => format!("{} ([run]({}))", markdown::inline(evidence), links.run(run)),
            None => code(evidence),
        });
        let excerpt = excerpt(failure).filter(|_| rank < WITH_EXCERPT);
        json!({
            "place": place,
            "warning": failure.warning,
            "message": code(&failure.message),
            "test": tests(failure, code),
            "jobs": job_names(failure, markdown::code),
            "cause": cause(failure.cause),
            "evidence": evidence,
            "excerpt": excerpt.map(|lines| markdown::fenced(&plain::inert(&lines), "text")),
            "open": rank == 0,
        })
    };
    failures.iter().enumerate().map(view).collect()
}

fn explanation(explanation: &Explanation) -> Value {
    let Explanation { text, fix, model } = explanation;
    json!({ "text": markdown::block(text), "fix": markdown::block(fix), "model": markdown::code(model) })
}
