//! A failure as callers see it, and the merging of equal ones.

use std::collections::HashMap;

use serde::Serialize;

use super::infrastructure::Infrastructure;
use super::text::shape;
use crate::tree::in_runner_workspace;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    /// A linter's warning.
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Failure {
    /// One line.
    pub message: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    /// The failing test, or the file that could not be collected.
    pub test: Option<String>,
    /// Whose format was recognised; `generic` if none was.
    pub tool: &'static str,
    /// The lines of the log that show the failure.
    pub excerpt: String,
    pub severity: Severity,
    /// Set when the log shows that the machine or the network is at fault.
    pub infrastructure: Option<Infrastructure>,
    /// The log only says that the job was stopped, as happens when another job fails.
    pub cancelled: bool,
    /// The step's title in the log, such as `Run cargo test`; none for bare output.
    pub step: Option<String>,
    /// The jobs in which it occurred. Filled by [`merge`].
    pub jobs: Vec<String>,
}

impl Failure {
    /// Equal for the same failure in two jobs, whose roots, timings and addresses differ.
    fn identity(&self) -> (Option<String>, Option<String>, Option<u32>, u64) {
        let path = self.path.as_ref().map(|path| {
            let path = path.replace('\\', "/");
            in_runner_workspace(&path).unwrap_or(path.trim_start_matches("./")).to_owned()
        });
        let test = self.test.as_ref().map(|test| test.replace('\\', "/"));
        let message = match (&test, self.line) {
            (Some(_), Some(_)) => "".into(),
            _ => regex!(r"0x[[:xdigit:]]+").replace_all(&self.message, ""),
        };
        (test, path, self.line, shape(&message))
    }
}

/// Joins the ranked failures of several named jobs. Equal failures become one that lists its jobs.
/// Each job's root cause comes before any job's second failure, warnings come last, and
/// cancellations are dropped if anything else failed.
pub fn merge<N: AsRef<str>>(jobs: impl IntoIterator<Item = (N, Vec<Failure>)>) -> Vec<Failure> {
    let mut merged: Vec<(usize, Failure)> = Vec::new();
    let mut positions: HashMap<_, usize> = HashMap::new();
    for (job, failures) in jobs {
        // Two failures of one job stay two, however alike they are.
        let mut repeats: HashMap<_, usize> = HashMap::new();
        for (rank, failure) in failures.into_iter().enumerate() {
            let identity = failure.identity();
            let repeat = *repeats.entry(identity.clone()).and_modify(|n| *n += 1).or_default();
            let position = *positions.entry((identity, repeat)).or_insert_with(|| {
                merged.push((rank, failure));
                merged.len() - 1
            });
            let (best_rank, failure) = &mut merged[position];
            *best_rank = rank.min(*best_rank);
            failure.jobs.push(job.as_ref().to_owned());
        }
    }
    if merged.iter().any(|(_, failure)| !failure.cancelled) {
        merged.retain(|(_, failure)| !failure.cancelled);
    }
    merged.sort_by_key(|(rank, failure)| (failure.severity, *rank));
    merged.into_iter().map(|(_, failure)| failure).collect()
}
