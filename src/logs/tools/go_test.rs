//! `go test`, gotestsum, and Go panics.

use super::prelude::*;

pub struct GoTest;

impl Tool for GoTest {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Starts("--- FAIL: "),
            Cue::Starts("=== FAIL: "),
            Cue::Starts("FAIL\t"),
            Cue::Starts("panic: "),
            Cue::Starts("fatal error: "),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if let Some(rest) = text.strip_prefix("FAIL\t") {
            // Files are printed without their folder, which the package's name gives afterwards.
            let package = rest.split(['\t', ' ']).next()?;
            let previous_end = line.preceding().find(|above| starts_with_any(above.text(), &["FAIL\t", "ok  \t"]));
            let is_in_package = |start| previous_end.is_none_or(|end| start > end.number());
            for finding in report.findings().iter_mut().rev().take_while(|f| is_in_package(f.start)) {
                finding.directory = Some(package.to_owned());
            }
            return None;
        }
        match text.split_once(" FAIL: ").filter(|_| text.starts_with(['-', '='])) {
            Some((_, title)) => report.wants(Kind::Test).then(|| read_test(title, line, report))?,
            None => report.wants(Kind::Trace).then(|| read_panic(line, report))?,
        }
    }
}

fn read_test<'w>(title: &str, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
    let title = title.split(" (").next()?;
    let name = title.rsplit(' ').next()?;
    // gotestsum names the package first, and repeats the verdict below the output.
    let package = title.split_once(' ').map(|(package, _)| package);
    if package.is_some() {
        report.enter(package);
    }
    let is_repeat = |next: Line| package.is_some() && next.text().starts_with("--- FAIL");
    let below = line.until(|next| !is_repeat(next) && (is_status(next) || !next.is_blank() && next.indent() == 0));
    let next = below.last.next();
    let panic = next.filter(|next| next.text().starts_with("panic: ")).and_then(panic_block);
    if let Some(panic) = panic {
        let draft = Draft::test("go test", name, line.through(panic.last));
        return report.add(draft.message(panic.first.text()).at(frames::innermost_first(panic)));
    }
    let output = if below.body().next().is_some() { Some(below) } else { streamed_output(name, line) };
    let logged: Vec<Located> = output.iter().flat_map(|block| block.texts()).filter_map(Located::parse).collect();
    // Nothing marks a line as `t.Error` and not `t.Log`, except what it says.
    let complaint = regex!(r"^$|(?i-u:\b(?:got|want|expected|unexpected|error|fail(?:ed)?|mismatch|should)\b)");
    let comparison = regex!(r"(?i-u:\b(?:got|want|expected)\b)");
    let saying =
        |words: &regex::Regex| logged.iter().find(|at| at.message().is_empty() || words.is_match(at.message()));
    let at = saying(comparison).or_else(|| saying(complaint)).or(logged.last());
    let subtest = format!(" FAIL: {name}/");
    let mut subtests = line.with_indented().texts();
    let is_subtest = |test: &str| test.strip_prefix(name).is_some_and(|rest| rest.starts_with('/'));
    let after_subtest = report.findings().last().and_then(|f| f.test.as_deref()).is_some_and(is_subtest);
    if (after_subtest || subtests.any(|text| text.contains(&subtest)))
        && !at.is_some_and(|at| complaint.is_match(at.message()))
    {
        return Some(below);
    }
    let output = output.unwrap_or(below);
    let testify = output.texts().find_map(|text| text.strip_prefix("Error: "));
    let race = output.texts().find(|text| text.contains("race detected during"));
    let message = testify.or(race).or(at.map(Located::message));
    let mut draft = Draft::test("go test", name, output).message(message);
    if output.first.number() != line.number() {
        draft = draft.under(line);
    }
    let racing = race.and_then(|_| line.preceding().find(|above| above.text() == "WARNING: DATA RACE"));
    let accesses = racing.map(|warning| frames::innermost_first(warning.paragraph()));
    report.add(draft.at(accesses.into_iter().flatten()).at(at.map(Located::place)));
    Some(below)
}

fn is_status(line: Line) -> bool {
    starts_with_any(line.text(), &["--- FAIL", "--- PASS", "--- SKIP", "=== "])
}

/// With `-v`, a test's output comes before its verdict, under `=== RUN name` or `=== NAME name`.
fn streamed_output<'w>(name: &str, verdict: Line<'w>) -> Option<Block<'w>> {
    let is_header = |line: &Line| line.text().starts_with("=== ") && line.text().rsplit(' ').next() == Some(name);
    for header in verdict.preceding().filter(is_header) {
        let block = header.until(is_status);
        if block.body().next().is_some() {
            return Some(block);
        }
        if header.text().starts_with("=== RUN") {
            break;
        }
    }
    None
}

fn panic_block(line: Line) -> Option<Block> {
    let goroutine = line.following().take(30).find(|next| next.text().starts_with("goroutine "))?;
    let stack = goroutine.until(|next| next.is_blank() || starts_with_any(next.text(), &["FAIL", "exit status"]));
    Some(line.through(stack.last))
}

fn read_panic<'w>(line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
    let mut block = panic_block(line)?;
    let mut running = block.body().skip_while(|text| *text != "running tests:").skip(1);
    let test = running.next().and_then(|text| text.split(' ').next());
    let kind = if line.text().contains("test timed out") { Kind::Test } else { Kind::Trace };
    if kind == Kind::Test {
        // The first goroutine is only the alarm.
        block = line.until(|next| next.text().starts_with("FAIL"));
    }
    let draft = Draft::new(kind, "go", block).message(line.text()).traced();
    report.add(match test {
        Some(test) => draft.named(test),
        None => draft,
    })
}
