//! The lead explains a failed run, from the digest of its logs and the reading tools.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tasks::Task;
use super::{Bench, Failure, Opening, Seat};
use crate::change::anchor::Side;
use crate::context::Subject;
use crate::render::markdown::fenced;
use crate::report::diagnosis::{self, Diagnosis, Explanation};
use crate::{templates, text};

const MAX_FAILURES: usize = 10;
const MAX_CHANGED_FILES: usize = 100;
/// The code around this many places is sent at once, which usually saves a round of reading.
const PLACES_SHOWN: usize = 3;
const LINES_AROUND: u32 = 12;

/// Ends the diagnosis of a failed CI run.
#[derive(Deserialize, JsonSchema)]
struct Submission {
    /// At most 80 words: why it failed.
    explanation: String,
    /// At most 60 words and one short code block: what to change, and where.
    #[serde(default)]
    fix: String,
}

impl Task for Submission {
    const NAME: &'static str = "diagnosis";
    const ACTIVITY: &'static str = "explaining the failure";
    const MAX_OUTPUT_TOKENS: u32 = 8_000;
}

pub async fn explain(
    bench: &Bench,
    seat: &Seat,
    language: &str,
    diagnosis: &Diagnosis,
) -> Result<Explanation, Failure> {
    let failures = diagnosis.failures.iter().take(MAX_FAILURES).cloned().collect_vec();
    let digest = diagnosis.digest.clone();
    let material = bench.subject.run(move |subject| material(subject, &failures, &digest)).await;
    let rules = templates::render("prompts/diagnosis/rules.md", json!({ "language": language }));
    let opening = Opening::new([Submission::tool()], rules, material);

    let task = templates::render("prompts/diagnosis/task.md", ());
    let Submission { explanation, fix } = bench.converse(seat, &opening, task).await.submission().await?;
    if explanation.trim().is_empty() {
        return Err(Failure::Unusable("its explanation was empty"));
    }
    Ok(Explanation {
        text: bench.tidy(&explanation, 1_500),
        fix: bench.tidy(&fix, 2_000),
        model: seat.model.id.to_string(),
    })
}

fn material(subject: &Subject, failures: &[diagnosis::Failure], digest: &str) -> String {
    let describe = |failure: &diagnosis::Failure| {
        let parts = [failure.place(), failure.test.clone(), Some(failure.message.clone()), failure.evidence.clone()];
        text::clip(&text::one_line(&parts.iter().flatten().join(" | ")), 600).into_owned()
    };
    let places = failures.iter().filter_map(|failure| failure.path.as_deref().zip(failure.line)).unique();
    let changed = subject.change.files.iter().take(MAX_CHANGED_FILES).map(|file| text::printable_path(file.path()));
    let values = json!({
        "failures": fenced(&failures.iter().map(describe).join("\n"), "text"),
        "digest": fenced(digest, "text"),
        "code": places.take(PLACES_SHOWN).filter_map(|(path, line)| code_around(subject, path, line)).collect_vec(),
        "changed": changed.collect_vec(),
    });
    templates::render("prompts/diagnosis/material.md", values)
}

fn code_around(subject: &Subject, path: &str, line: u32) -> Option<String> {
    let source = subject.text(Side::Right, path)?;
    let near = (1..).zip(source.lines()).filter(|(number, _): &(u32, _)| number.abs_diff(line) <= LINES_AROUND);
    let code = near.map(|(number, code)| format!("{number} {}", text::clip(code, 300))).join("\n");
    Some(format!("{}\n{}", text::printable_path(path), fenced(&code, "")))
}
