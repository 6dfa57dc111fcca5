//! The result of a diagnosis. It is what `curiam diagnose --format json` prints.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Status, Usage, VERSION, is_zero};
use crate::change::Sha;
use crate::keyword::keywords;
use crate::logs::{self, BYTES_PER_TOKEN, Outage, Severity};
use crate::redact::Redactor;
use crate::text;

const GLANCE_LINES: usize = 14;
const GLANCE_LINE_BYTES: usize = 200;
/// From this many on, tests that fail alike are shown as one.
const CROWD: usize = 4;

keywords! {
    #[derive(Default)]
    pub enum Cause {
        Code = "code",
        Infrastructure = "infrastructure",
        Flaky = "flaky",
        AlreadyBroken = "already_broken",
        #[default]
        Unknown = "unknown",
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Diagnosis {
    pub version: u32,
    /// Root cause first.
    pub failures: Vec<Failure>,
    /// The lines of the logs that are worth reading.
    pub digest: String,
    pub explanation: Option<Explanation>,
    /// Empty for a log that the user supplied.
    pub runs: Vec<Run>,
    /// What could not be read, each with its remedy.
    pub problems: Vec<String>,
    pub notices: Vec<String>,
    pub usage: Usage,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    pub message: String,
    pub path: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub test: Option<String>,
    pub tool: String,
    pub excerpt: String,
    pub cause: Cause,
    /// What shows the cause.
    pub evidence: Option<String>,
    /// The other run that the evidence speaks of.
    pub evidence_run: Option<u64>,
    /// A linter's warning.
    pub warning: bool,
    /// The place as the log gives it, when the log is not about the checkout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub printed_place: Option<String>,
    pub step: Option<String>,
    pub jobs: Vec<String>,
    pub run: Option<u64>,
    /// The further tests that it stands for, after [`fold`].
    #[serde(skip_serializing_if = "is_zero")]
    pub alike: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Explanation {
    pub text: String,
    pub fix: String,
    pub model: String,
}

/// One attempt of a workflow run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub id: u64,
    pub attempt: u32,
    pub workflow: String,
    /// Shared by the runs that replace each other.
    pub series: String,
    pub head: Sha,
    pub passed: bool,
}

impl Default for Diagnosis {
    fn default() -> Self {
        Self {
            version: VERSION,
            failures: Vec::new(),
            digest: String::new(),
            explanation: None,
            runs: Vec::new(),
            problems: Vec::new(),
            notices: Vec::new(),
            usage: Usage::default(),
        }
    }
}

impl Diagnosis {
    pub fn status(&self) -> Status {
        match (self.problems.is_empty(), self.failures.is_empty()) {
            (true, _) => Status::Complete,
            (false, false) => Status::Partial,
            (false, true) => Status::Failed,
        }
    }

    pub fn failures_of(&self, run: &Run) -> impl Iterator<Item = &Failure> {
        self.failures.iter().filter(|failure| failure.run == Some(run.id))
    }

    /// Hides the credentials in all that came from a log. A mask can be longer than what it hides,
    /// so the digest is held to `max_tokens` again.
    pub fn redact(&mut self, redactor: &Redactor, max_tokens: usize) {
        let of_failures = self.failures.iter_mut().flat_map(Failure::texts);
        let names = self.runs.iter_mut().map(|run| &mut run.workflow);
        for text in of_failures.chain(names).chain(&mut self.problems).chain(&mut self.notices) {
            *text = redactor.redact(text).into_owned();
        }
        self.digest = text::clip(&redactor.redact(&self.digest), max_tokens.saturating_mul(BYTES_PER_TOKEN)).into();
    }
}

/// For readers: a crowd of tests that fail on one line with one kind of error becomes its first.
pub fn fold<'a>(failures: impl IntoIterator<Item = &'a Failure>) -> Vec<Failure> {
    let failures = failures.into_iter().collect_vec();
    let mut sizes = failures.iter().filter_map(|failure| failure.likeness()).counts();
    let shown = failures.into_iter().filter_map(|failure| match failure.likeness().map(|key| (sizes.get(&key), key)) {
        Some((None, _)) => None,
        Some((Some(&size @ CROWD..), key)) => {
            sizes.remove(&key).map(|_| Failure { alike: size - 1, ..failure.clone() })
        }
        _ => Some(failure.clone()),
    });
    shown.collect()
}

/// How many failures these stand for.
pub fn unfolded_count<'a>(failures: impl IntoIterator<Item = &'a Failure>) -> usize {
    failures.into_iter().fold(0, |count, failure| count.saturating_add(failure.alike).saturating_add(1))
}

impl Failure {
    fn likeness(&self) -> Option<(Option<u64>, &str, u32, Cause, &str)> {
        let kind_of_error = self.message.split_whitespace().next().filter(|_| self.test.is_some())?;
        Some((self.run, self.path.as_deref()?, self.line?, self.cause, kind_of_error))
    }

    /// The excerpt without its middle: a test is named at the start, and its error comes last.
    pub fn glance(&self) -> String {
        let excerpt = textwrap::dedent(&self.excerpt);
        let mut lines = excerpt.trim_end().lines().map(|line| text::clip(line, GLANCE_LINE_BYTES)).collect_vec();
        if lines.len() > GLANCE_LINES {
            lines.splice(GLANCE_LINES / 2..lines.len() - GLANCE_LINES / 2, ["…".into()]);
        }
        lines.join("\n")
    }

    /// `path:line:column`, as far as they are known.
    pub fn place(&self) -> Option<String> {
        let numbers = self.line.into_iter().chain(self.line.and(self.column));
        Some(numbers.fold(self.path.clone()?, |place, number| format!("{place}:{number}")))
    }

    /// Whether changing the code under test could mend it.
    pub fn is_in_the_code(&self) -> bool {
        !matches!(self.cause, Cause::Infrastructure | Cause::Flaky)
    }

    pub fn blame(&mut self, cause: Cause, evidence: String, run: Option<u64>) {
        (self.cause, self.evidence, self.evidence_run) = (cause, Some(evidence), run);
    }

    pub fn blame_outage(&mut self, outage: &logs::Infrastructure) {
        let what = match outage.kind {
            Outage::Disk => "the disk was full",
            Outage::Memory => "memory ran out",
            Outage::Network => "the network failed",
            Outage::RunnerLost => "the runner was lost",
            Outage::RateLimit => "a rate limit was reached",
        };
        self.blame(Cause::Infrastructure, format!("{what}: {}", outage.evidence), None);
    }

    pub fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let Self { message, excerpt, path, test, evidence, printed_place, step, jobs, .. } = self;
        let optional = [path, test, evidence, printed_place, step].into_iter().flatten();
        [message, excerpt].into_iter().chain(optional).chain(jobs)
    }
}

/// With the cause that the log alone shows.
impl From<logs::Failure> for Failure {
    fn from(found: logs::Failure) -> Self {
        let mut failure = Self {
            message: found.message,
            path: found.path,
            line: found.line,
            column: found.column,
            test: found.test,
            tool: found.tool.into(),
            excerpt: found.excerpt,
            cause: if found.cancelled { Cause::Unknown } else { Cause::Code },
            warning: found.severity == Severity::Warning,
            step: found.step,
            jobs: found.jobs.into_iter().filter(|job| !job.is_empty()).collect(),
            ..Self::default()
        };
        found.infrastructure.iter().for_each(|outage| failure.blame_outage(outage));
        failure
    }
}
