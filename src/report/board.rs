//! What the one diagnosis comment on a pull request knows: the latest result of each workflow.
//! Workflows finish on their own and in any order, so a run replaces only an older run of its series.

use serde::{Deserialize, Serialize};

use super::diagnosis::{Diagnosis, Explanation, Failure, Run, fold};
use crate::text;

const MAX_ENTRIES: usize = 20;
const MAX_FAILURES: usize = 8;
const MAX_JOBS: usize = 8;
const MAX_TEXT_BYTES: usize = 1_200;
const MILLION: f64 = 1e6;
/// The failures of a run that are shown with their lines of the log.
pub const WITH_EXCERPT: usize = 3;

/// The entry that changed last comes first.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Board(pub Vec<Entry>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub run: Run,
    /// The first few.
    pub failures: Vec<Failure>,
    pub total: usize,
    pub explanation: Option<Explanation>,
    /// The first job whose log could not be read, and why.
    pub problem: Option<String>,
    /// It passes on the very commit on which it had failed.
    pub flaky: bool,
    /// What an automatic run paid for it, in millionths of a dollar.
    #[serde(default)]
    cost: u64,
    /// The same for all the entries that it has replaced.
    #[serde(default)]
    earlier_cost: u64,
}

impl Entry {
    /// One for each run that passed or has failures. What is about them all goes with the first failure.
    pub fn all_of(diagnosis: &Diagnosis) -> Vec<Self> {
        let explained = diagnosis.failures.first().and_then(|failure| failure.run);
        let entry = |run: &Run| Self {
            run: run.clone(),
            failures: fold(diagnosis.failures_of(run))
                .into_iter()
                .take(MAX_FAILURES)
                .enumerate()
                .map(abridged)
                .collect(),
            total: diagnosis.failures_of(run).count(),
            explanation: diagnosis.explanation.clone().filter(|_| explained == Some(run.id)),
            problem: diagnosis
                .problems
                .first()
                .filter(|_| explained == Some(run.id))
                .map(|problem| text::clip(problem, 400).into()),
            flaky: false,
            cost: 0,
            earlier_cost: 0,
        };
        diagnosis.runs.iter().map(entry).filter(|entry| entry.run.passed || entry.total > 0).collect()
    }

    pub fn charge(&mut self, dollars: f64) {
        self.cost = (dollars * MILLION).ceil() as u64;
    }

    fn whole_cost(&self) -> u64 {
        self.cost.saturating_add(self.earlier_cost)
    }

    fn age(&self) -> (u64, u32) {
        (self.run.id, self.run.attempt)
    }
}

fn abridged((rank, mut failure): (usize, Failure)) -> Failure {
    let excerpt = if rank < WITH_EXCERPT { failure.glance() } else { String::new() };
    failure.jobs.truncate(MAX_JOBS);
    failure.texts().for_each(|text| *text = text::clip(text, MAX_TEXT_BYTES).into_owned());
    Failure { excerpt, ..failure }
}

impl Board {
    pub fn pack(&self) -> String {
        super::packed::pack(self)
    }

    pub fn entry(&self, series: &str) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.run.series == series)
    }

    /// By automatic runs.
    pub fn spent_usd(&self) -> f64 {
        self.0.iter().map(|entry| entry.whole_cost() as f64 / MILLION).sum()
    }

    /// Whether this result, or a later one of its series, is shown. A pass needs no entry of its own.
    pub fn reflects(&self, run: &Run) -> bool {
        self.entry(&run.series)
            .map_or(run.passed, |known| known.age() >= (run.id, run.attempt) || (known.run.passed && run.passed))
    }

    /// Returns whether anything changed.
    pub fn record(&mut self, mut entry: Entry) -> bool {
        match self.entry(&entry.run.series) {
            Some(known) if known.age() > entry.age() => return false,
            Some(known) if *known == (Entry { earlier_cost: known.earlier_cost, ..entry.clone() }) => return false,
            known if entry.run.passed => match known.filter(|known| !known.run.passed) {
                Some(failed) => entry.flaky = failed.run.head == entry.run.head,
                None => return false,
            },
            _ => {}
        }
        let mut replaced: Vec<Entry> = self.0.extract_if(.., |known| known.run.series == entry.run.series).collect();
        replaced.extend(self.0.split_off(self.0.len().min(MAX_ENTRIES - 1)));
        entry.earlier_cost = replaced.iter().map(Entry::whole_cost).fold(entry.earlier_cost, u64::saturating_add);
        self.0.insert(0, entry);
        true
    }

    /// Gives up one detail of the entry that has been here longest. False when none is left.
    pub fn shrink(&mut self) -> bool {
        let fullest = self.0.iter_mut().rfind(|entry| !entry.failures.is_empty() || entry.explanation.is_some());
        fullest.is_some_and(|entry| entry.failures.pop().is_some() || entry.explanation.take().is_some())
    }
}
