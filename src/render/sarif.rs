//! Results as SARIF 2.1.0, for code scanning and editors.

use itertools::Itertools;
use serde_json::{Value, json};

use super::check::{Annotation, AnnotationLevel};
use super::links::encode_path;

/// `problems` says why the results are incomplete, so that an empty list is not read as a clean one.
pub fn log(annotations: &[Annotation], problems: &[String]) -> Value {
    let rules = annotations.iter().map(|annotation| &annotation.rule).unique().map(|rule| json!({ "id": rule }));
    let notifications = problems.iter().map(|problem| json!({ "level": "error", "message": { "text": problem } }));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "curiam", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect_vec() } },
            "invocations": [{ "executionSuccessful": problems.is_empty(), "toolExecutionNotifications": notifications.collect_vec() }],
            "results": annotations.iter().map(result).collect_vec(),
        }],
    })
}

fn result(annotation: &Annotation) -> Value {
    let level = match annotation.level {
        AnnotationLevel::Failure => "error",
        AnnotationLevel::Warning => "warning",
        AnnotationLevel::Notice => "note",
    };
    let location = json!({ "physicalLocation": {
        "artifactLocation": { "uri": encode_path(&annotation.path) },
        "region": { "startLine": annotation.lines.start(), "endLine": annotation.lines.end() },
    }});
    // In a SARIF message, `[text](target)` is a link.
    let text = format!("{}\n\n{}", annotation.title, annotation.message).replace("](", r"\](");
    let locations = if annotation.path.is_empty() { json!([]) } else { json!([location]) };
    json!({ "ruleId": annotation.rule, "level": level, "message": { "text": text }, "locations": locations })
}
