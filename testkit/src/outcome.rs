//! What a finished run left behind.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

use crate::{Proxy, Repo};

pub struct Outcome {
    /// `None` if a signal ended the process.
    pub code: Option<i32>,
    /// From the start of the process until its end was seen.
    pub elapsed: Duration,
    pub stdout: String,
    pub stderr: String,
    /// The Action's outputs.
    pub outputs: BTreeMap<String, String>,
    pub step_summary: String,
    /// Where it ran. The folder lives as long as this value.
    pub workspace: PathBuf,
    /// Refused attempts to reach a host other than 127.0.0.1.
    pub outside_requests: Vec<String>,
    _folders: (TempDir, Option<Repo>),
}

impl Outcome {
    pub(crate) fn collect(
        status: ExitStatus,
        elapsed: Duration,
        scratch: TempDir,
        workspace: PathBuf,
        repo: Option<Repo>,
        fence: &Proxy,
    ) -> Self {
        let read = |name| {
            let bytes = fs::read(scratch.path().join(name)).unwrap_or_default();
            String::from_utf8_lossy(&bytes).into_owned()
        };
        let refused = fence.requests().into_iter().filter(|it| !it.forwarded);
        Self {
            code: status.code(),
            elapsed,
            stdout: read("stdout"),
            stderr: read("stderr"),
            outputs: parse_outputs(&read("output")),
            step_summary: read("summary"),
            workspace,
            outside_requests: refused.map(|request| request.target).collect(),
            _folders: (scratch, repo),
        }
    }

    /// Asserts the exit code, and shows what was printed if it differs.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.printed());
        self
    }

    /// Asserts that standard output or standard error holds the text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(found, "{text:?} was not printed\n{}", self.printed());
        self
    }

    #[track_caller]
    pub fn output(&self, name: &str) -> &str {
        let value = self.outputs.get(name);
        value.unwrap_or_else(|| panic!("no output `{name}`\n{}", self.printed()))
    }

    /// The JSON report: the file that the `report` output names, else standard output.
    #[track_caller]
    pub fn report(&self) -> Value {
        let text = match self.outputs.get("report") {
            Some(path) => fs::read_to_string(self.workspace.join(path)).expect("read the report"),
            None => self.stdout.clone(),
        };
        serde_json::from_str(&text).unwrap_or_else(|error| panic!("no JSON report: {error}\n{}", self.printed()))
    }

    pub fn printed(&self) -> String {
        format!("--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr)
    }
}

/// Reads `name=value` and `name<<DELIMITER` entries, and is as strict as the runner.
fn parse_outputs(text: &str) -> BTreeMap<String, String> {
    let mut outputs = BTreeMap::new();
    let mut lines = text.lines();
    while let Some(line) = lines.find(|line| !line.is_empty()) {
        let (name, value) = match line.split_once("<<") {
            Some((name, delimiter)) if !name.contains('=') => {
                let closed = lines.clone().any(|line| line == delimiter);
                assert!(closed, "output `{name}` is never closed");
                let value: Vec<_> = lines.by_ref().take_while(|it| *it != delimiter).collect();
                (name, value.join("\n"))
            }
            _ => {
                let (name, value) = line.split_once('=').expect("name=value in GITHUB_OUTPUT");
                (name, value.to_owned())
            }
        };
        outputs.insert(name.to_owned(), value);
    }
    outputs
}
