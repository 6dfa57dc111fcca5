//! Posts a diagnosis: the comment on the pull request, and the check run with its annotations.
//! A part that fails does not stop the other.

use itertools::Itertools;

use super::scene::Scene;
use super::{Runs, board, output};
use crate::consensus::signals::Conclusion;
use crate::github::{self, GitHub, NewCheck};
use crate::jobs::Setup;
use crate::jobs::shutdown::Reprieve;
use crate::render::check::{CheckOutput, MAX_ANNOTATIONS};
use crate::render::diagnosis::{annotations, page};
use crate::render::{Links, MAX_BODY_BYTES};
use crate::report::board::Entry;
use crate::report::diagnosis::Diagnosis;
use crate::text;

const CHECK_NAME: &str = "curiam / diagnose";

/// Returns whether the result has reached the pull request.
pub async fn deliver(
    setup: &Setup,
    github: &GitHub,
    scene: &Scene,
    asked: &Runs,
    diagnosis: &Diagnosis,
    spent_usd: f64,
) -> bool {
    let mut entries = Entry::all_of(diagnosis);
    let Some(first) = entries.first_mut() else { return true };
    if asked.is_automatic() {
        first.charge(spent_usd);
    }
    let mut errors = Vec::new();
    let mut shown = entries.clone();
    let mut needs_check = !diagnosis.failures.is_empty();
    if let Some(pull) = &scene.pull {
        // The head can have moved while the logs were read or explained.
        let is_stale = needs_check
            && asked.is_automatic()
            && github.pull_request(pull.number).await.is_ok_and(|now| now.head.sha != entries[0].run.head);
        if is_stale {
            setup.output.tell("The head has moved on, so nothing is posted.");
            return true;
        }
        match board::record(github, pull.number, scene, &entries).await {
            Ok((board, changed)) => {
                shown = board.0.into_iter().filter(|entry| entry.run.head == entries[0].run.head).collect();
                // A pass on the commit that failed takes the annotations away.
                let takes_back = |entry: &Entry| entry.flaky && entry.run.id == entries[0].run.id;
                let is_shown = shown.iter().any(|entry| entries.iter().any(|ours| ours.run == entry.run));
                needs_check = (needs_check && is_shown) || (changed && shown.iter().any(takes_back));
            }
            Err(error) => errors.push(error),
        }
    }
    if needs_check {
        let checked = post_check(github, diagnosis, &shown).await;
        if checked.as_ref().ok() != Some(&true) && setup.output.runner.is_some() {
            // Standard output has just taken the diagnosis itself.
            output::annotate_by_commands(diagnosis).ok();
        }
        errors.extend(checked.err());
    }
    complain(setup, asked, &errors)
}

/// GitHub shows only the latest check run of a name, so this one also holds what other workflows
/// left on the commit. Returns false for a token that cannot have check runs.
async fn post_check(github: &GitHub, diagnosis: &Diagnosis, entries: &[Entry]) -> github::Result<bool> {
    let _to_complete_it = Reprieve::take();
    let check = NewCheck::new(CHECK_NAME, entries[0].run.head.clone());
    let Some(run) = github.start_check(&check).await? else { return Ok(false) };
    let failing = entries.iter().filter(|entry| !entry.run.passed).collect_vec();
    let of_others = failing.iter().filter(|entry| !diagnosis.runs.contains(&entry.run)).flat_map(|it| &it.failures);
    let title = match failing.iter().find_map(|entry| entry.failures.first()) {
        Some(first) => {
            let total = text::count(failing.iter().map(|entry| entry.total).sum(), "failure");
            format!("{total}: {}", first.test.as_ref().unwrap_or(&first.message))
        }
        None => "Passes now".into(),
    };
    let summary = page::of_entries(entries, &Links { repo_url: github.web_url() });
    let output = CheckOutput {
        title: text::clip(&crate::render::plain::inert(&title), 200).into_owned(),
        summary: text::clip(&summary, MAX_BODY_BYTES).into_owned(),
        annotations: annotations(diagnosis.failures.iter().chain(of_others)).take(MAX_ANNOTATIONS).collect(),
    };
    // The failed job blocks the merge already.
    github.finish_check(&run, Conclusion::Neutral, &output).await.map(|()| true)
}

/// Returns whether the errors leave the result delivered. In the run that failed, workflow commands
/// annotate the pull request as well as a check run does, and a fork's run can have no better token.
fn complain(setup: &Setup, asked: &Runs, errors: &[github::Error]) -> bool {
    let is_delivered = errors.iter().all(|error| error.is_status(403) && matches!(asked, Runs::Own(_)));
    for error in errors {
        let message = setup.redactor.redact(&error.to_string()).into_owned();
        if is_delivered { tracing::warn!("{message}") } else { setup.output.complain(&message) }
    }
    is_delivered
}
