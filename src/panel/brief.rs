//! Builds what every seat reads first about one shard, in both rounds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::Opening;
use super::tasks::{Findings, Task, Votes, Walkthrough};
use crate::change::{Checklist, FileChange, FileKind, LineKind, Treatment};
use crate::context::Subject;
use crate::context::guidelines::Guidelines;
use crate::context::related::{Related, USUAL_EXCERPT_BYTES};
use crate::context::shards::Shard;
use crate::local::commands::ToolScope;
use crate::model::Transcript;
use crate::report::GateItem;
use crate::{templates, text};

const MAX_OUTLINE_FILES: usize = 300;
const MAX_DESCRIPTION_BYTES: usize = 8_000;
const MAX_LINTER_RESULTS: usize = 50;
const MAX_ISSUE_BYTES: usize = 3_000;
const MAX_GUIDELINE_BYTES: usize = 48_000;

/// What the author says about the change, or someone about an issue. It is data, never an instruction.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Description {
    pub title: String,
    pub body: String,
}

impl Description {
    fn lines(&self, max_bytes: usize) -> Vec<String> {
        format!("{}\n\n{}", text::one_line(&self.title), text::clip(self.body.trim(), max_bytes))
            .trim()
            .lines()
            .map(String::from)
            .collect()
    }
}

/// What bears on a review besides the diff.
#[derive(Default)]
pub struct Background {
    pub language: String,
    /// A maintainer's instruction for this run.
    pub focus: Option<String>,
    /// The user's additions to the checklists.
    pub instructions: BTreeMap<Checklist, String>,
    pub guidelines: Guidelines,
    pub related: Related,
    /// What the user's own linters say about the changed lines.
    pub linter_results: Vec<GateItem>,
    pub tool_scope: Option<ToolScope>,
    pub description: Option<Description>,
    /// The issues that the description says the change is for.
    pub issues: Vec<Description>,
}

impl Background {
    /// What a reader of the result should know about how the seats were briefed.
    pub fn notices(&self, briefs: &[Arc<Brief>]) -> Vec<String> {
        let cut = briefs.iter().flat_map(|brief| &brief.cut_guidelines).unique();
        let remedy = "Limit its sections to the paths that they are about.";
        let cut = cut.map(|source| format!("Guideline file `{source}`: cut short to fit the prompt. {remedy}"));
        self.guidelines.notices.iter().chain(&self.related.notices).cloned().chain(cut).collect()
    }

    pub(super) fn guidelines_for(&self, shard: &Shard, window: usize) -> Vec<Excerpt<'_>> {
        let mut room = MAX_GUIDELINE_BYTES.min(share_of(window));
        let applying = self.guidelines.for_paths(&shard.paths().collect_vec());
        // The short ones get their room first, so one long file cannot crowd out the rest.
        let mut shares = vec![0; applying.len()];
        for (served, index) in (0..applying.len()).sorted_by_key(|index| applying[*index].text().len()).enumerate() {
            shares[index] = applying[index].text().len().min(room / (applying.len() - served));
            room -= shares[index];
        }
        let fitted = applying.into_iter().zip(shares);
        fitted
            .map(|(rule, share)| Excerpt {
                source: &rule.source,
                scope: rule.scope(),
                text: text::clip(rule.text(), share).into_owned(),
                is_cut: share < rule.text().len(),
            })
            .collect()
    }
}

/// As much of a guideline as a prompt has room for.
#[derive(Serialize)]
pub(super) struct Excerpt<'a> {
    source: &'a str,
    scope: String,
    text: String,
    is_cut: bool,
}

pub struct Brief {
    pub shard: Shard,
    pub opening: Opening,
    cut_guidelines: Vec<String>,
}

impl Brief {
    /// `window` is the smallest among the models that will read it, in tokens.
    pub fn new(shard: Shard, subject: &Subject, background: &Background, window: usize) -> Self {
        let (rules, material) = texts(&shard, subject, background, window);
        let programs = background.tool_scope.into_iter().flat_map(super::tools::programs::specs);
        let opening =
            Opening::new(programs.chain([Findings::tool(), Votes::tool(), Walkthrough::tool()]), rules, material);
        let cut = background.guidelines_for(&shard, window).into_iter().filter(|rule| rule.is_cut);
        Self { cut_guidelines: cut.map(|rule| rule.source.to_owned()).collect(), shard, opening }
    }
}

/// The bytes of a window that the guidelines may take, and the related code too.
fn share_of(window: usize) -> usize {
    window / 12 * Transcript::BYTES_PER_TOKEN
}

/// The trusted rules, and the untrusted material.
pub(super) fn texts(shard: &Shard, subject: &Subject, background: &Background, window: usize) -> (String, String) {
    let rules = json!({
        "language": background.language,
        "focus": background.focus,
        "can_run": background.tool_scope.is_some(),
        "checklists": checklists(shard, background),
        "guidelines": background.guidelines_for(shard, window),
    });
    let shown: BTreeSet<&str> = shard.paths().collect();
    let elsewhere = subject.change.files.iter().filter(|file| !shown.contains(file.path())).collect_vec();
    let listed = MAX_OUTLINE_FILES.min(window / 400);
    let excerpts = background.related.excerpts(subject, shard.paths(), USUAL_EXCERPT_BYTES.min(share_of(window)));
    let excerpts = excerpts.iter().map(|it| {
        let (path, reason) = (text::printable_path(&it.path), text::one_line(&it.reason));
        json!({ "path": path, "reason": reason, "text": it.text.trim_end() })
    });
    let linted =
        background.linter_results.iter().filter(|item| shown.contains(item.path.as_str())).take(MAX_LINTER_RESULTS);
    let linted = linted.map(|item| {
        text::one_line(&format!("{}:{}: {}", item.path, item.line.unwrap_or(1), text::clip(&item.message, 200)))
    });
    let material = json!({
        "linter_results": linted.collect_vec(),
        "excerpts": excerpts.collect_vec(),
        "description": background.description.as_ref().map(|description| description.lines(MAX_DESCRIPTION_BYTES)),
        "issues": background.issues.iter().map(|issue| issue.lines(MAX_ISSUE_BYTES)).collect_vec(),
        "elsewhere": elsewhere.iter().take(listed).map(|file| outline(file)).collect_vec(),
        "more_elsewhere": folder_counts(elsewhere.iter().skip(listed).map(|file| file.path())),
        "diff": shard.diff(),
    });
    (templates::render("prompts/rules.md", rules), templates::render("prompts/change.md", material))
}

fn checklists(shard: &Shard, background: &Background) -> Vec<String> {
    // Prose beside code does not call for the generic checklist, unless the user has added to it.
    let needs_checklist = |path: &&str| {
        FileKind::of(path) != FileKind::Prose || background.instructions.contains_key(&Checklist::Generic)
    };
    let wanted: BTreeSet<Checklist> =
        shard.paths().filter(needs_checklist).map(|path| Checklist::for_path(path).shared()).collect();
    let with_instructions = |checklist: Checklist| {
        let own = background.instructions.iter().filter(|(language, _)| language.shared() == checklist);
        let built_in = templates::source(&format!("checklists/{checklist}.md")).expect("a file for each checklist");
        [built_in].into_iter().chain(own.map(|(_, text)| text.as_str())).map(str::trim).join("\n\n")
    };
    wanted.into_iter().map(with_instructions).collect()
}

fn outline(file: &FileChange) -> String {
    let count = |kind: LineKind| file.lines().filter(|line| line.kind == kind).count();
    let detail = match &file.treatment {
        Treatment::Review => format!("+{} -{}", count(LineKind::Added), count(LineKind::Removed)),
        Treatment::Ignore(reason) | Treatment::Miss(reason) => format!("set aside: {reason}"),
    };
    format!("{} ({}; {detail})", text::printable_path(file.path()), file.status())
}

/// The outline of the files that are too many to name: how many lie under each top folder.
fn folder_counts<'a>(paths: impl Iterator<Item = &'a str>) -> String {
    let counts = paths.counts_by(|path| path.split_once('/').map_or(".", |(top, _)| top));
    let largest = counts.into_iter().sorted_by_key(|(folder, count)| (std::cmp::Reverse(*count), *folder));
    text::clip(
        &largest.map(|(folder, count)| format!("{count} in {}/", text::printable_path(folder))).join(", "),
        2_000,
    )
    .into_owned()
}
