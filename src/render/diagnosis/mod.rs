//! A diagnosis in each form. Every word of a failure comes from a log, which anyone may have written.

pub mod page;
mod terminal;

use itertools::Itertools;

use super::check::{Annotation, AnnotationLevel};
use super::{Format, Links, json, plain, sarif};
use crate::report::diagnosis::{Cause, Diagnosis, Failure, fold, unfolded_count};
use crate::text;

/// A diagnosis as it is printed.
pub fn printed(diagnosis: &Diagnosis, format: Format, links: Option<&Links>) -> String {
    match format {
        Format::Text => terminal::render(diagnosis),
        Format::Markdown => plain::inert(&page::standalone(diagnosis, links)),
        Format::Json => json(diagnosis),
        Format::Sarif => {
            json(&sarif::log(&diagnosis.failures.iter().map(annotation).collect_vec(), &diagnosis.problems))
        }
    }
}

/// For the failures that are in a file.
pub fn annotations<'a>(failures: impl IntoIterator<Item = &'a Failure>) -> impl Iterator<Item = Annotation> {
    let placed = failures.into_iter().filter(|failure| failure.path.is_some());
    let distinct = placed.unique_by(|failure| (&failure.path, failure.line, &failure.test, &failure.message));
    fold(distinct).into_iter().map(|failure| annotation(&failure))
}

fn annotation(failure: &Failure) -> Annotation {
    let line = failure.line.unwrap_or(1).max(1);
    let is_the_authors = !failure.warning && matches!(failure.cause, Cause::Code | Cause::Unknown);
    let blame = cause(failure.cause).zip(failure.evidence.as_ref()).map(|(cause, why)| format!("{cause}: {why}"));
    let title = tests(failure, str::to_owned).map_or_else(|| failure.message.clone(), |tests| tests + " failed");
    Annotation {
        path: failure.path.clone().unwrap_or_default(),
        lines: line..=line,
        level: if is_the_authors { AnnotationLevel::Failure } else { AnnotationLevel::Warning },
        rule: failure.tool.clone(),
        title: plain::inert(&title),
        message: plain::inert(&[Some(failure.message.clone()), blame, excerpt(failure)].iter().flatten().join("\n\n")),
    }
}

/// The name of a cause that is worth pointing out.
fn cause(cause: Cause) -> Option<&'static str> {
    match cause {
        Cause::Infrastructure => Some("Infrastructure"),
        Cause::Flaky => Some("Flaky"),
        Cause::AlreadyBroken => Some("Already broken"),
        Cause::Code | Cause::Unknown => None,
    }
}

/// The failure's lines of the log, cut to a glance. A single line that holds the message adds nothing.
fn excerpt(failure: &Failure) -> Option<String> {
    let glance = failure.glance();
    let adds_nothing =
        glance.is_empty() || (!glance.contains('\n') && (failure.path.is_some() || glance == failure.message));
    (!adds_nothing).then_some(glance)
}

/// "test_a and 3 more tests".
fn tests(failure: &Failure, show: impl Fn(&str) -> String) -> Option<String> {
    let first = show(failure.test.as_ref()?);
    Some(if failure.alike == 0 { first } else { format!("{first} and {} more tests", failure.alike) })
}

/// "3 failures (1 flaky) and 2 warnings".
pub fn tally(failures: &[&Failure]) -> String {
    let (warnings, errors): (Vec<&Failure>, Vec<&Failure>) = failures.iter().partition(|failure| failure.warning);
    let by_cause = errors.iter().filter_map(|failure| Some((cause(failure.cause)?, *failure))).into_group_map();
    let excused = (by_cause.into_iter().sorted_by_key(|(cause, _)| *cause))
        .map(|(cause, failures)| format!("{} {}", unfolded_count(failures), cause.to_lowercase()))
        .join(", ");
    let excused = if excused.is_empty() { excused } else { format!(" ({excused})") };
    let parts = [
        (!errors.is_empty()).then(|| text::count(unfolded_count(errors.iter().copied()), "failure") + &excused),
        (!warnings.is_empty()).then(|| text::count(warnings.len(), "warning")),
    ];
    parts.into_iter().flatten().join(" and ")
}

/// The whole result in a few words.
pub fn headline(diagnosis: &Diagnosis) -> String {
    match diagnosis.failures.as_slice() {
        [] if !diagnosis.problems.is_empty() => "Not diagnosed".into(),
        [] => "No failure found".into(),
        failures => tally(&failures.iter().collect_vec()),
    }
}

/// "a, b, c and others".
fn job_names(failure: &Failure, show: impl Fn(&str) -> String) -> Option<String> {
    let mut names = failure.jobs.iter().take(3).map(|job| show(&text::clip(job, 80))).collect_vec();
    if failure.jobs.len() > names.len() {
        names.push("others".into());
    }
    (!names.is_empty()).then(|| text::and_list(&names))
}
