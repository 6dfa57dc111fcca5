//! Reads the results out of a SARIF 2.1 log. Only the fields that are used are declared, so a tool
//! that bends the standard elsewhere is still read, and a large log takes little memory.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use anyhow::{Result, anyhow};
use serde::Deserialize;

use crate::text;

/// Base URIs may refer to each other, even in a circle.
const MAX_BASES: usize = 8;
/// Of what a log states once and every result repeats: a rule's text, a tool's name, a URI.
const MAX_SHARED_BYTES: usize = 1024;

/// A result that is neither suppressed nor a pass.
#[derive(Debug, PartialEq)]
pub struct Lint {
    pub uri: String,
    pub lines: Option<RangeInclusive<u32>>,
    pub is_error: bool,
    pub message: String,
}

#[derive(Deserialize)]
pub struct Log {
    runs: Vec<Run>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    tool: Tool,
    results: Option<Vec<Entry>>,
    #[serde(default)]
    artifacts: Vec<Artifact>,
    #[serde(default)]
    original_uri_base_ids: HashMap<String, ArtifactLocation>,
    #[serde(default)]
    invocations: Vec<Invocation>,
}

#[derive(Deserialize)]
struct Tool {
    driver: Component,
    #[serde(default)]
    extensions: Vec<Component>,
}

#[derive(Deserialize)]
struct Component {
    #[serde(default)]
    name: String,
    rules: Option<Vec<Rule>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    id: String,
    short_description: Option<Message>,
    default_configuration: Option<Configuration>,
}

#[derive(Deserialize)]
struct Configuration {
    level: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    message: Message,
    rule_id: Option<String>,
    rule_index: Option<i64>,
    rule: Option<RuleReference>,
    kind: Option<String>,
    level: Option<String>,
    baseline_state: Option<String>,
    suppressions: Option<Vec<Suppression>>,
    locations: Option<Vec<Location>>,
}

#[derive(Deserialize)]
struct Message {
    text: Option<String>,
}

#[derive(Deserialize)]
struct RuleReference {
    id: Option<String>,
}

#[derive(Deserialize)]
struct Suppression {
    status: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: Option<Box<PhysicalLocation>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Option<ArtifactLocation>,
    region: Option<Region>,
}

#[derive(Deserialize)]
struct Artifact {
    location: Option<Box<ArtifactLocation>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ArtifactLocation {
    uri: Option<String>,
    uri_base_id: Option<String>,
    index: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: Option<u32>,
    end_line: Option<u32>,
    end_column: Option<i64>,
}

impl Log {
    pub fn parse(json: &str) -> Result<Self> {
        // The parser's own message would quote the file.
        serde_json::from_str(json).map_err(|error| anyhow!("not SARIF 2.1, at line {}", error.line()))
    }

    /// Some tools call a run unsuccessful because it found something, so only one without results counts.
    pub fn failed_tools(&self) -> impl Iterator<Item = &str> {
        let failed = self.runs.iter().filter(|run| {
            run.invocations.iter().any(|invocation| invocation.execution_successful == Some(false))
                && run.results.as_ref().is_none_or(Vec::is_empty)
        });
        failed.map(|run| run.tool.driver.name.as_str())
    }

    pub fn into_lints(self) -> impl Iterator<Item = Lint> {
        self.runs.into_iter().flat_map(|run| run.lints())
    }
}

impl Run {
    fn lints(&self) -> Vec<Lint> {
        let components = self.tool.extensions.iter().chain([&self.tool.driver]);
        let rules: HashMap<&str, &Rule> =
            components.flat_map(|it| it.rules.iter().flatten()).map(|rule| (rule.id.as_str(), rule)).collect();
        let standing = self.results.iter().flatten().filter(|entry| entry.stands());
        standing.filter_map(|entry| self.lint(entry, &rules)).collect()
    }

    fn lint(&self, entry: &Entry, rules: &HashMap<&str, &Rule>) -> Option<Lint> {
        let place = entry.locations.as_ref()?.first()?.physical_location.as_ref()?;
        let rule_id = entry.rule_id.as_deref().or_else(|| entry.rule.as_ref()?.id.as_deref());
        let rule = match rule_id {
            Some(id) => rules.get(id).copied(),
            None => self.tool.driver.rules.as_deref().and_then(|rules| at(rules, entry.rule_index)),
        };
        let default_level = || rule?.default_configuration.as_ref()?.level.as_deref();
        let level = entry.level.as_deref().or_else(default_level).unwrap_or("warning");

        let shared = |text| text::clip(text, MAX_SHARED_BYTES);
        let description = || Some(shared(rule?.short_description.as_ref()?.text.as_deref()?));
        let said = entry.message.text.as_deref().map(Into::into).or_else(description).unwrap_or_default();
        let rule_id = rule_id.or(rule.map(|rule| rule.id.as_str())).unwrap_or_default();
        let source = text::one_line(&format!("{} {}", shared(&self.tool.driver.name), shared(rule_id)));
        Some(Lint {
            uri: self.uri(place.artifact_location.as_ref()?)?,
            lines: place.region.as_ref().and_then(Region::lines),
            is_error: is(level, "error"),
            message: format!("{source}: {said}"),
        })
    }

    /// The URI behind its bases. A base that the log does not define, such as `%SRCROOT%`, is the workspace.
    fn uri<'a>(&'a self, location: &'a ArtifactLocation) -> Option<String> {
        let location = match location.uri {
            Some(_) => location,
            None => at(&self.artifacts, location.index)?.location.as_ref()?,
        };
        let base_of = |it: &&'a ArtifactLocation| self.original_uri_base_ids.get(it.uri_base_id.as_ref()?);
        let mut uri = String::new();
        for part in std::iter::successors(Some(location), base_of).take(MAX_BASES).filter_map(|it| it.uri.as_ref()) {
            if part.len() + uri.len() > MAX_SHARED_BYTES {
                return None;
            }
            uri = if uri.is_empty() { part.clone() } else { format!("{part}/{uri}") };
            if part.starts_with('/') || part.starts_with("file:") {
                break;
            }
        }
        Some(uri)
    }
}

/// Another spelling of a word must not turn an error into a pass.
fn is(written: &str, word: &str) -> bool {
    written.trim().eq_ignore_ascii_case(word)
}

/// SARIF writes -1 for no index.
fn at<T>(items: &[T], index: Option<i64>) -> Option<&T> {
    items.get(usize::try_from(index?).ok()?)
}

impl Entry {
    fn stands(&self) -> bool {
        let is_accepted = |it: &Suppression| it.status.as_deref().is_none_or(|status| status == "accepted");
        self.kind.as_deref().is_none_or(|kind| is(kind, "fail"))
            && self.baseline_state.as_deref() != Some("absent")
            && !self.suppressions.iter().flatten().any(is_accepted)
    }
}

impl Region {
    fn lines(&self) -> Option<RangeInclusive<u32>> {
        let first = self.start_line.filter(|line| *line > 0)?;
        // The end is exclusive: a region that ends in column 1 has nothing of that line.
        let last = self.end_line.unwrap_or(first).saturating_sub(u32::from(self.end_column == Some(1)));
        Some(first..=last.max(first))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The lints of a run with one result, which has `fields` on top of a message and a place.
    fn lints(fields: Value) -> Vec<Lint> {
        let mut result = json!({ "message": { "text": "Bad" }, "locations": place(json!({ "uri": "a.py" })) });
        result.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let rule = json!({ "id": "R1", "defaultConfiguration": { "level": "error" } });
        let run = json!({
            "tool": { "driver": { "name": "lint", "rules": [rule] } },
            "originalUriBaseIds": {
                "SRC": { "uri": "src/", "uriBaseId": "ROOT" },
                "ROOT": { "uri": "file:///app/" },
                "LOOP": { "uriBaseId": "LOOP" },
            },
            "artifacts": [{ "location": { "uri": "listed.py" } }],
            "results": [result],
        });
        Log::parse(&json!({ "runs": [run] }).to_string()).unwrap().into_lints().collect()
    }

    fn place(artifact: Value) -> Value {
        let region = json!({ "startLine": 2, "endLine": 4, "endColumn": 1 });
        json!([{ "physicalLocation": { "artifactLocation": artifact, "region": region } }])
    }

    #[test]
    fn the_level_is_the_results_then_the_rules_then_warning() {
        let expected = Lint { uri: "a.py".into(), lines: Some(2..=3), is_error: true, message: "lint R1: Bad".into() };
        assert_eq!(lints(json!({ "ruleIndex": 0 })), [expected]);
        assert!(lints(json!({ "rule": { "id": "R1" } }))[0].is_error);
        assert!(lints(json!({ "level": "ERROR ", "kind": "Fail" }))[0].is_error);
        assert!(!lints(json!({ "ruleId": "R1", "level": "note" }))[0].is_error);
        assert!(!lints(json!({ "ruleId": "R2", "ruleIndex": -1 }))[0].is_error);
    }

    #[test]
    fn what_is_suppressed_passed_or_gone_is_no_lint() {
        assert_eq!(lints(json!({ "suppressions": [{ "kind": "inSource" }] })), []);
        assert_eq!(lints(json!({ "kind": "pass" })), []);
        assert_eq!(lints(json!({ "baselineState": "absent" })), []);
        assert_eq!(lints(json!({ "suppressions": [{ "kind": "external", "status": "rejected" }] })).len(), 1);
    }

    #[test]
    fn a_uri_is_joined_to_its_bases() {
        let uri = |artifact: Value| lints(json!({ "locations": place(artifact) })).remove(0).uri;
        assert_eq!(uri(json!({ "uri": "a.py", "uriBaseId": "SRC" })), "file:///app//src//a.py");
        assert_eq!(uri(json!({ "uri": "/b/a.py", "uriBaseId": "SRC" })), "/b/a.py");
        assert_eq!(uri(json!({ "uri": "a.py", "uriBaseId": "%SRCROOT%" })), "a.py");
        assert_eq!(uri(json!({ "uri": "a.py", "uriBaseId": "LOOP" })), "a.py");
        assert_eq!(uri(json!({ "index": 0 })), "listed.py");
    }
}
