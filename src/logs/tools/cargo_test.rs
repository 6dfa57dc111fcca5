//! Rust's test harness, cargo-nextest, and panics.

use std::collections::HashSet;

use super::prelude::*;

const RERUN: &str = "error: test failed, to rerun pass `-p ";

#[derive(Default)]
pub struct CargoTest {
    failed: HashSet<String>,
    /// How many findings belong to packages that have been named.
    in_named_packages: usize,
}

impl Tool for CargoTest {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Ends(" ... FAILED"),
            Cue::Ends(" stdout ----"),
            Cue::Starts("thread '"),
            Cue::Starts("FAIL ["),
            Cue::Starts("SIG"),
            Cue::Starts("TIMEOUT ["),
            Cue::Starts("TRY "),
            Cue::Starts("FLAKY "),
            Cue::Starts("failures:"),
            Cue::Starts(RERUN),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if text.starts_with("thread '") {
            return self.read_panic(line, report);
        }
        if let Some(arguments) = text.strip_prefix(RERUN) {
            self.name_package(arguments.split([' ', '`']).next()?, report);
            return None;
        }
        if let Some(name) = output_title(text) {
            let ends = |next: Line| next.text().ends_with(" stdout ----") || next.text() == "failures:";
            return self.failed.contains(name).then(|| read_output(name, line.until(ends), report))?;
        }
        if text == "failures:" {
            self.read_list(line, report);
            return None;
        }
        let outcome = regex!(
            r"^test (?<test>.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. FAILED$|^(?:TRY \d+ )?(?<status>[A-Z]+)(?: \d+/\d+)? \[[^\]]*s\] (?:\([^)]*\) )?(?<package>[^ :]+)\S* (?<nextest>\S+)$"
        );
        let found = outcome.captures(text)?;
        let name = found.name("test").or(found.name("nextest"))?.as_str();
        match found.name("status").map(|status| status.as_str()) {
            Some("PASS" | "FLAKY") if self.failed.remove(name) => report.withdraw(|test| test == name),
            Some("PASS" | "FLAKY" | "SLOW") => {}
            Some(_) if !self.failed.contains(name) && line.next().is_some_and(opens_output) => {
                self.fail(name, line, report);
                let is_status = regex!(r"^(?:(?:TRY \d+ )?[A-Z]+ \[|Summary \[|Cancell?ing due)");
                let output = read_output(name, line.until(|next| is_status.is_match(next.text())), report);
                self.name_package(&found["package"], report);
                return output;
            }
            _ => self.fail(name, line, report),
        }
        Some(line.alone())
    }
}

impl CargoTest {
    /// Where output is not captured, or with `--quiet`, only the lists under `failures:` name the tests.
    fn read_list(&mut self, heading: Line, report: &mut Report) {
        let Some(first) = heading.following().find(|next| !next.is_blank()) else { return };
        if first.text().starts_with("---- ") {
            let outputs = first.until(|next| next.text() == "failures:");
            outputs.texts().filter_map(output_title).for_each(|name| self.fail(name, heading, report));
            return;
        }
        let entries = heading.paragraph().lines().filter(|entry| entry.indent() == heading.indent() + 4);
        let entries: Vec<Line> = entries.collect();
        let ends_the_run =
            |entry: &Line| entry.paragraph().last.following().take(2).any(|it| it.text().starts_with("test result:"));
        if entries.last().is_some_and(ends_the_run) {
            entries.iter().for_each(|entry| self.fail(entry.text(), *entry, report));
        }
    }

    /// A panic names its file from the root of the workspace, but a backtrace from the package, with `./`.
    fn name_package(&mut self, package: &str, report: &mut Report) {
        for finding in report.findings().iter_mut().skip(self.in_named_packages) {
            let own = finding.places.iter().find(|place| !place.is_dependency());
            if own.is_some_and(|place| starts_with_any(&place.path, &["./", ".\\"])) {
                finding.package = Some(package.to_owned());
            }
        }
        self.in_named_packages = report.findings().len();
    }

    fn fail(&mut self, name: &str, line: Line, report: &mut Report) {
        if !report.wants(Kind::Mention) || !self.failed.insert(name.to_owned()) {
            return;
        }
        let mut panics = report.findings().iter_mut();
        if let Some(panic) = panics.rfind(|finding| finding.test.as_deref() == Some(name)) {
            panic.kind = Kind::Test;
        }
        report.add(Draft::mention("cargo test", name, line));
    }

    /// A test's thread has the test's name, but a panic alone does not make the test fail.
    fn read_panic<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let thread = line.text().split('\'').nth(1)?;
        let kind = if self.failed.contains(thread) { Kind::Test } else { Kind::Trace };
        if !report.wants(kind) {
            return None;
        }
        let (message, place) = panic(line)?;
        let block =
            line.until(|next| next.is_blank() || starts_with_any(next.text(), &["note: ", "test ", "thread '"]));
        let tool = if kind == Kind::Test || thread != "main" { "cargo test" } else { "rust" };
        report.add(Draft::new(kind, tool, block).named(thread).message(message).at([place]).traced())
    }
}

/// The test whose captured output follows.
fn output_title(text: &str) -> Option<&str> {
    text.strip_prefix("---- ")?.strip_suffix(" stdout ----")
}

/// Whether nextest goes on to print what the test printed.
fn opens_output(line: Line) -> bool {
    starts_with_any(line.text(), &["stdout ─", "stderr ─", "output ─", "──── STD", "--- STD"])
}

fn read_output<'w>(name: &str, block: Block<'w>, report: &mut Report) -> Option<Block<'w>> {
    if !report.wants(Kind::Test) {
        return Some(block);
    }
    let mut draft = Draft::test("cargo test", name, block);
    // The lines of a panic in a doctest count from the start of generated code.
    let doctest = regex!(r"^(?<path>\S+) - .*\(line (?<line>\d+)\)").captures(name);
    draft = draft.at(doctest.as_ref().and_then(Place::captured));
    draft = match fatal_panic(block) {
        Some((message, place)) => draft.message(message).at([place]),
        None => draft.message(block.body().find(|text| starts_with_any(text, &["Error: ", "error", "note: "]))),
    };
    let no_panic = regex!(r"did not panic as expected at (?<path>\S+?):(?<line>\d+)");
    let no_panic = block.texts().find_map(|text| Place::captured(&no_panic.captures(text)?));
    report.add(draft.at(no_panic).traced())
}

/// The last panic of the thread that panicked first: a thread that panics again caught the one before.
fn fatal_panic(block: Block<'_>) -> Option<(&str, Place)> {
    let (thread, _) = block.texts().find_map(|text| text.split_once(" panicked at "))?;
    block.lines().rev().filter(|line| line.text().starts_with(thread)).find_map(panic)
}

/// Before Rust 1.73 the message stood in the first line, and now it follows.
fn panic(line: Line<'_>) -> Option<(&str, Place)> {
    let (_, rest) = line.text().split_once(" panicked at ")?;
    let Some(quoted) = rest.strip_prefix('\'') else {
        return Some((line.next()?.text(), Located::parse(rest)?.place()));
    };
    let lines = std::iter::once(line).chain(line.following().take(20));
    let at = lines.filter_map(|line| Located::parse(line.text().rsplit_once("', ")?.1)).next()?;
    Some((quoted.rsplit_once("', ").map_or(quoted, |(message, _)| message), at.place()))
}
