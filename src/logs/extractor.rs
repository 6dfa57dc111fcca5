//! Streams a log, splits it into steps, and keeps what the failed ones show.

use std::io;

use super::conclude::{FailedStep, Outcome, conclude};
use super::extraction::Extraction;
use super::lines::Lines;
use super::scan::Scan;
use super::sniff::{self, NotALog, SAMPLE_BYTES};
use super::text::starts_with_any;
use super::window::{EXIT_MARKER, Window};
use crate::text::clip;

const MAX_HEADER_LINES: usize = 200;

/// Reads one job's log, or one tool's output. It is also an [`io::Write`], for [`io::copy`].
#[derive(Default)]
pub struct Extractor {
    sample: Vec<u8>,
    refusal: Option<NotALog>,
    lines: Lines,
    steps: Steps,
}

impl Extractor {
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next bytes of the log. Where a chunk ends makes no difference.
    pub fn feed(&mut self, chunk: &[u8]) {
        let room = SAMPLE_BYTES - self.sample.len();
        self.sample.extend(&chunk[..chunk.len().min(room)]);
        if room > 0 && self.sample.len() == SAMPLE_BYTES {
            self.refusal = sniff::check(&self.sample).err();
        }
        if self.refusal.is_none() {
            self.lines.feed(chunk, |line| self.steps.push(line));
        }
    }

    /// Set as soon as the input is known not to be a log; there is no need to feed the rest.
    pub fn refusal(&self) -> Option<NotALog> {
        self.refusal
    }

    pub fn finish(mut self) -> Result<Extraction, NotALog> {
        sniff::check(&self.sample)?;
        self.lines.finish(|line| self.steps.push(line));
        if !self.steps.has_text {
            return Err(NotALog::Empty);
        }
        self.steps.close(true);
        Ok(self.steps.extraction)
    }
}

impl io::Write for Extractor {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        self.feed(chunk);
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Default)]
struct Steps {
    has_text: bool,
    /// A group that the next line will show to be a step or not.
    group: Option<String>,
    window: Window,
    step: Step,
    extraction: Extraction,
}

/// The step being read. Its lines are only parsed if it fails, or outgrows the window.
#[derive(Default)]
struct Step {
    header: Vec<String>,
    in_header: bool,
    /// It runs a script, and not an action.
    is_script: bool,
    failed: bool,
    scan: Option<Scan>,
}

impl Steps {
    fn push(&mut self, line: &str) {
        self.has_text |= !line.is_empty();
        if let Some(title) = self.group.take()
            && opens_step(&title, line)
        {
            self.open(&title, true);
        }
        if let Some(title) = line.strip_prefix("##[group]").filter(|title| title.starts_with("Run ")) {
            self.group = Some(title.to_owned());
            return;
        }
        if matches!(line, "Post job cleanup." | "Cleaning up orphan processes") {
            return self.open(line, false);
        }
        if let Some(job) = line.strip_prefix("Complete job name: ") {
            self.extraction.job.get_or_insert_with(|| clip(job, 200).into_owned());
        }
        if self.step.in_header && self.step.read_header(line) {
            return;
        }
        if let Some(message) = line.strip_prefix("##[error]") {
            // Problem matchers mark lines of passing scripts as errors too.
            self.step.failed |= !self.step.is_script || ends_a_script(message);
        }
        if self.extraction.is_full() {
            return;
        }
        self.window.push(line);
        if self.window.is_full() {
            let mut scan = self.step.take_scan();
            scan.advance(&mut self.window);
            self.step.scan = Some(scan);
        }
        // Service containers print their logs after the last step, under no heading.
        if line.starts_with(EXIT_MARKER) {
            self.open("Complete job", false);
        }
    }

    fn open(&mut self, title: &str, in_header: bool) {
        self.close(false);
        self.step.header.push(clip(title, 200).into_owned());
        self.step.in_header = in_header;
    }

    /// The last step of a log has no verdict if the log is bare output, or was cut short.
    fn close(&mut self, is_last: bool) {
        let mut step = std::mem::take(&mut self.step);
        let is_clean_up = step.header.first().is_some_and(|title| !title.starts_with("Run "));
        let extraction = &mut self.extraction;
        if extraction.is_full() {
            extraction.capped |= step.failed;
        } else if step.failed || is_last && !is_clean_up {
            let outcome = match (step.failed, step.header.is_empty()) {
                (true, _) => Outcome::Failed,
                (false, true) => Outcome::Unknown,
                (false, false) => Outcome::CutShort,
            };
            let evidence = step.take_scan().finish(&self.window);
            if let Some(failed) = conclude(evidence, &self.window, outcome) {
                extraction.push(FailedStep { header: step.header, ..failed });
            }
        } else if step.header.len() > 1 {
            // The same step has passed at a later attempt.
            extraction.steps.retain(|earlier| earlier.header != step.header);
        }
        self.window.clear();
    }
}

impl Step {
    /// Takes a line of the echoed script and settings; false if it is output after all.
    fn read_header(&mut self, line: &str) -> bool {
        if line.starts_with("##[") {
            self.in_header = false;
            return line == "##[endgroup]";
        }
        self.is_script |= line.starts_with("shell: ");
        self.header.push(clip(line, 300).into_owned());
        self.in_header = self.header.len() < MAX_HEADER_LINES;
        true
    }

    fn take_scan(&mut self) -> Scan {
        self.scan.take().unwrap_or_else(|| {
            let mut script = self.header.iter().rev();
            let directory = script.find_map(|line| line.strip_prefix("cd ")?.split([' ', ';']).next());
            Scan::new(directory.map(str::to_owned))
        })
    }
}

/// A script can print a group called "Run tests" too, but the runner's goes on to echo the script,
/// or to list the settings of an action.
fn opens_step(title: &str, next_line: &str) -> bool {
    let echoes = next_line.trim_start().starts_with(title["Run ".len()..].trim());
    echoes || starts_with_any(next_line, &["with:", "env:", "shell: ", "##[endgroup]"])
}

/// Whether the runner itself wrote this error.
fn ends_a_script(message: &str) -> bool {
    starts_with_any(
        message,
        &[
            "Process completed with exit code",
            "The operation was canceled",
            "The action ",
            "The job ",
            "The runner ",
            "The process ",
            "An error occurred trying to start process",
            "Bash exited with code",
            "Unable to process file command",
            "No space left on device",
        ],
    )
}
