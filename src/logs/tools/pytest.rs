//! pytest. A failure may appear three times: in the progress lines, as a report under a short
//! title, and in the summary under its full name.

use std::collections::VecDeque;

use super::prelude::*;
use crate::logs::finding::Finding;

/// pytest-sugar prints each report at once, under a rule of its own.
const SUGAR_RULE: char = '―';
const MAX_PLACES: usize = 2000;

#[derive(Default)]
pub struct Pytest {
    in_failures: bool,
    /// Full names from the progress lines, for reports that the summary will not name.
    failed: Vec<String>,
    /// With `--tb=line`, the places of the failures that the summary has yet to name.
    places: VecDeque<Place>,
}

impl Tool for Pytest {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Starts("="),
            Cue::Starts("_"),
            Cue::Starts("―"),
            Cue::Place,
            Cue::Starts("FAILED "),
            Cue::Starts("ERROR "),
            Cue::Starts("SUBFAIL"),
            Cue::Starts("ImportError while loading conftest"),
            Cue::Holds(" FAILED"),
            Cue::Holds("%] ERROR"),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if let Some(section) = title(text, '=') {
            self.in_failures = matches!(section, "FAILURES" | "ERRORS");
            let is_harmless = section.starts_with("warnings summary")
                || matches!(section, "PASSES" | "XFAILURES" | "XPASSES" | "RERUNS");
            return is_harmless.then(|| line.until(ends_section));
        }
        if let Some(title) = title(text, '_').filter(|_| self.in_failures).or(title(text, SUGAR_RULE)) {
            return self.read_report(title, line, report);
        }
        if self.in_failures
            && self.places.len() < MAX_PLACES
            && let Some(at) = Located::parse(text)
        {
            self.places.push_back(at.place());
            return Some(line.alone());
        }
        if text.starts_with("ImportError while loading conftest") {
            let block = line.until(|next| line_is_error(next.previous()) && !line_is_error(Some(next)));
            return report.add(explain(Draft::new(Kind::Error, "pytest", block), block));
        }
        if !text.contains("FAIL") && !text.contains("ERROR") {
            return None;
        }
        self.read_outcome(line, report)
    }
}

impl Pytest {
    fn read_report<'w>(&mut self, title: &str, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let block = line.until(|next| {
            ends_section(next) || ['_', SUGAR_RULE].iter().any(|rule| self::title(next.text(), *rule).is_some())
        });
        if !report.wants(Kind::Test) {
            return Some(block);
        }
        let phases = ["ERROR collecting ", "ERROR at setup of ", "ERROR at teardown of ", "[doctest] "];
        let short = phases.iter().find_map(|phase| title.strip_prefix(phase)).unwrap_or(title);
        let full = self.failed.iter().position(|name| is_titled(name, short));
        let name = full.map_or(short.to_owned(), |index| self.failed.remove(index));
        // What the test printed follows its traceback.
        let traceback = line.until(|next| {
            next.number() > block.last.number() || next.text().starts_with("---") && next.text().contains("- Captured ")
        });
        report.add(explain(Draft::test("pytest", &name, block), traceback).at(file_of(&name)));
        Some(block)
    }

    fn read_outcome<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let outcome = regex!(
            r"(?x)^(?<progress>\[\ *\d+%\]\ )?(?:FAILED|ERROR|SUBFAIL(?:ED)?(?:[(\[].*?[)\]])?)\ (?<name>[^\ \[]+(?:\[.*?\])?)(?:\ -\ (?<message>.*))?$
            | ^(?<running>[^\ :]+\.\w+::.+?)\ FAILED(?:\ +\[[\ \d%/]+\])?$"
        );
        if !outcome.is_match(line.text()) || !report.wants(Kind::Mention) {
            return None;
        }
        let found = outcome.captures(line.text())?;
        let name = found.name("name").or(found.name("running"))?.as_str();
        let is_summary = found.name("name").is_some() && found.name("progress").is_none();
        let is_unnamed = |finding: &&mut Finding| {
            finding.kind == Kind::Test && finding.test.as_ref().is_some_and(|test| is_titled(name, test))
        };
        if let Some(finding) = report.findings().iter_mut().find(is_unnamed).filter(|_| is_summary) {
            finding.test = Some(name.to_owned());
            if finding.quotes.first().is_some_and(|quote| quote.number == finding.start) {
                finding.places.extend(file_of(name));
                finding.quotes.insert(0, line.into());
            }
            return Some(line.alone());
        }
        if !name.contains("::") && !name.ends_with(".py") {
            return None;
        }
        if is_summary {
            let is_progress = |f: &Finding| f.kind == Kind::Mention && f.test.as_deref() == Some(name);
            report.findings().retain(|finding| !is_progress(finding));
        } else {
            self.failed.push(name.to_owned());
        }
        let message = found.name("message").map(|message| message.as_str());
        let place = line.text().starts_with("FAILED").then(|| self.places.pop_front()).flatten();
        report.add(Draft::mention("pytest", name, line).message(message).at(place).at(file_of(name)))
    }
}

/// The text of `=== title ===` or `___ title ___`.
fn title(text: &str, rule: char) -> Option<&str> {
    let inside = text.strip_prefix(rule)?.strip_suffix(rule)?.trim_matches(rule);
    let title = inside.strip_prefix(' ')?.strip_suffix(' ')?;
    (!title.starts_with("_ ")).then_some(title)
}

fn ends_section(line: Line) -> bool {
    let section = regex!(
        r"^(?:[A-Z]+$|warnings summary|short test summary|slowest|test session|tests coverage|rerun test|\d+ \w+.* in \d)"
    );
    line.indent() == 0 && title(line.text(), '=').is_some_and(|title| section.is_match(title))
}

fn line_is_error(line: Option<Line>) -> bool {
    line.is_some_and(|line| line.text() == "E" || line.text().starts_with("E "))
}

/// Whether the test `a.py::Class::test[x]` is the one reported as `Class.test[x]`.
fn is_titled(name: &str, title: &str) -> bool {
    let Some((_, within_file)) = name.split_once("::") else {
        return name == title;
    };
    let is_mark = |c| c == ':' || c == '.';
    let parts = |text| str::split(text, is_mark).filter(|part| !part.is_empty());
    name == title || parts(within_file).eq(parts(title))
}

fn file_of(name: &str) -> Option<Place> {
    let file = name.split("::").next()?;
    (name.contains("::") || file.ends_with(".py")).then(|| Place::file(file))
}

/// Adds the message and the frames of `block`, in any of the traceback styles.
fn explain<'w>(draft: Draft<'w>, block: Block) -> Draft<'w> {
    let frame = |line: Line| {
        let located = Located::parse(line.text()).filter(|_| line.indent() == 0);
        located.map(|at| at.place()).or_else(|| frames::python_frame(line.text()))
    };
    // The last run of `E` lines belongs to the exception that ended the test.
    let errors = block.lines().rev().skip_while(|line| !line_is_error(Some(*line)));
    let mut errors: Vec<&str> =
        errors.take_while(|line| line_is_error(Some(*line))).map(|line| line.text()[1..].trim()).collect();
    errors.reverse();
    let raised = |text: &&str| regex!(r"^(?:assert |[\w.]*(?:Error|Exception|Warning|Failed)\b)").is_match(text);
    let message = errors.iter().copied().find(raised).or(errors.first().copied());
    let is_doctest = block.texts().any(|text| text.ends_with(": DocTestFailure"));
    let doctest = is_doctest.then_some("The example printed something other than it shows");
    let message = message.or(doctest).or_else(|| block.texts().rev().find(raised));
    draft.message(message).at(block.lines().rev().filter_map(frame))
}
