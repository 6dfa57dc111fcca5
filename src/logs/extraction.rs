//! The result of reading one log, and its failures as they apply to a repository.

use std::collections::HashSet;

use super::conclude::FailedStep;
use super::failure::{Failure, Severity};
use super::finding::{Finding, Kind};
use super::place::Place;
use super::{digest, excerpt};
use crate::tree::{Tree, is_dependency};

/// Past either limit, further failed steps are not read.
const MAX_FAILED_STEPS: usize = 32;
const MAX_BYTES: usize = 8 << 20;

/// What one log shows. It is small, and independent of any repository.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Extraction {
    pub(super) steps: Vec<FailedStep>,
    pub(super) job: Option<String>,
    bytes: usize,
    pub(super) capped: bool,
}

impl Extraction {
    /// The failures, root cause first and warnings last. A passing log has none.
    pub fn failures(&self, tree: Option<&Tree>) -> Vec<Failure> {
        let mut failures = Vec::new();
        let mut seen = HashSet::new();
        for step in self.ranked_steps() {
            for finding in &step.findings {
                let place = match tree {
                    Some(tree) => locate(finding, tree),
                    None => likeliest_own(finding).cloned(),
                };
                // Tools repeat their errors in a closing summary.
                let printed = finding.places.first().map(|p| (&p.path, p.line, p.column));
                if seen.insert((&finding.test, &finding.message, printed)) {
                    failures.push(failure(finding, place, step));
                }
            }
        }
        failures.sort_by_key(|failure| (failure.cancelled, failure.severity));
        failures
    }

    /// The lines worth reading, in at most `max_tokens`. See [`digest`](super::digest()) for several jobs.
    /// It is empty if the log shows a pass; a log that just stops gives its last lines.
    pub fn digest(&self, max_tokens: usize) -> String {
        digest::digest([(self.job().unwrap_or_default(), self)], max_tokens)
    }

    /// The job's name, if the log gives it.
    pub fn job(&self) -> Option<&str> {
        self.job.as_deref()
    }

    /// Roughly how much memory its failures take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// True if the log holds more failures than the thousands that are kept.
    pub fn is_capped(&self) -> bool {
        self.capped
    }

    /// In the order of the log, except that a step which shows nothing definite comes later: it was
    /// probably allowed to fail.
    pub(super) fn ranked_steps(&self) -> Vec<&FailedStep> {
        let mut steps: Vec<&FailedStep> = self.steps.iter().collect();
        steps.sort_by_key(|step| step.findings.iter().all(|finding| finding.kind >= Kind::Guess));
        steps
    }

    pub(super) fn push(&mut self, step: FailedStep) {
        self.capped |= step.capped;
        self.bytes += step.findings.iter().map(Finding::bytes).sum::<usize>();
        self.steps.push(step);
    }

    pub(super) fn is_full(&self) -> bool {
        self.steps.len() >= MAX_FAILED_STEPS || self.bytes >= MAX_BYTES
    }
}

/// The first place that is the repository's own, under its path in the repository. A place that could
/// be either of two files ends the search: the next frame would be the wrong line.
fn locate(finding: &Finding, tree: &Tree) -> Option<Place> {
    let candidates = |place: &Place| {
        let package = || finding.package.as_deref().map(|name| folder_of(name, place, tree));
        let directory = finding.directory.as_deref().or_else(package);
        let mut files = match &place.package {
            Some(package) => tree.in_package(package, &place.path, directory),
            None => tree.candidates(&place.path, directory),
        };
        files.retain(|file| !(place.is_dependency() && is_dependency(file)));
        files
    };
    let mut matches = finding.places.iter().map(|place| (place, candidates(place)));
    let (place, files) = matches.find(|(_, files)| !files.is_empty())?;
    match files[..] {
        [file] => Some(Place::new(file, place.line, place.column)),
        _ => None,
    }
}

/// The package `shop-pay` often has the folder `pay`.
fn folder_of<'a>(package: &'a str, place: &Place, tree: &Tree) -> &'a str {
    let holds_the_file =
        |folder: &&str| tree.ending_in(&format!("{folder}/{}", place.path.trim_start_matches("./"))).next().is_some();
    let shorter = package.match_indices('-').map(|(dash, _)| &package[dash + 1..]);
    [package].into_iter().chain(shorter).find(holds_the_file).unwrap_or(package)
}

/// Without a tree, a JVM frame is the project's if its package starts as the test's does.
fn likeliest_own(finding: &Finding) -> Option<&Place> {
    let test = finding.test.as_deref().unwrap_or_default();
    let organization: String = test.split('.').take(2).flat_map(|part| [part, "/"]).collect();
    let is_kin = |place: &&Place| place.package.as_ref().is_some_and(|p| p.starts_with(&organization));
    let own = || finding.places.iter().filter(|place| !place.is_dependency());
    own().find(is_kin).or_else(|| own().next())
}

fn failure(finding: &Finding, place: Option<Place>, step: &FailedStep) -> Failure {
    Failure {
        message: finding.message.clone(),
        line: place.as_ref().and_then(|place| place.line),
        column: place.as_ref().and_then(|place| place.column),
        path: place.map(|place| place.path),
        test: finding.test.clone().filter(|_| finding.kind != Kind::Trace),
        tool: finding.tool,
        excerpt: excerpt::join(&finding.quotes),
        severity: match finding.kind {
            Kind::Warning => Severity::Warning,
            _ => Severity::Error,
        },
        infrastructure: finding.infrastructure.clone(),
        cancelled: finding.kind == Kind::Cancellation,
        step: step.header.first().cloned(),
        jobs: Vec::new(),
    }
}
