//! The log extractor, on the output of real tools and on the ways in which a log can wrap it.

use std::path::Path;

use curiam::logs::{Extraction, Extractor, Failure, NotALog, Outage, Severity, Tree, digest, merge};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
struct Case {
    log: String,
    tree: Vec<String>,
    path: Option<String>,
    line: Option<u32>,
    test: Option<String>,
}

impl Case {
    fn passes(&self) -> bool {
        self.log.starts_with("pass-")
    }

    fn assert_found_in(&self, log: &str) {
        let failures = extract(log).failures(Some(&Tree::from_iter(&self.tree)));
        let first = failures.first().map(|f| (&f.path, f.line, &f.test));
        let expected = (!self.passes()).then_some((&self.path, self.line, &self.test));
        assert_eq!(first, expected, "{}", self.log);
    }
}

fn fixture(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/logs");
    std::fs::read_to_string(folder.join(name)).unwrap()
}

fn cases() -> Vec<Case> {
    let table = fixture("cases.jsonl");
    table.lines().map(|row| serde_json::from_str(row).unwrap()).collect()
}

fn failing_cases() -> impl Iterator<Item = Case> {
    cases().into_iter().filter(|case| !case.passes())
}

fn feed<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Result<Extraction, NotALog> {
    let mut extractor = Extractor::new();
    chunks.into_iter().for_each(|chunk| extractor.feed(chunk));
    extractor.finish()
}

fn extract(log: &str) -> Extraction {
    feed([log.as_bytes()]).unwrap()
}

fn failures(log: &str) -> Vec<Failure> {
    extract(log).failures(None)
}

fn messages(log: &str) -> Vec<String> {
    failures(log).into_iter().map(|failure| failure.message).collect()
}

fn step(script: &str, output: &str) -> String {
    let title = script.lines().next().unwrap();
    format!("##[group]Run {title}\n{script}\nshell: /usr/bin/bash -e {{0}}\n##[endgroup]\n{output}\n")
}

fn failed_step(script: &str, output: &str) -> String {
    step(script, output) + "##[error]Process completed with exit code 1.\n"
}

fn job(steps: &[String]) -> String {
    let log = format!("Complete job name: test\n{}Cleaning up orphan processes\n", steps.concat());
    format!("\u{feff}{}", prefixed("2027-01-02T10:00:00.1234567Z ", &log))
}

fn prefixed(prefix: &str, log: &str) -> String {
    log.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

#[test]
fn the_first_failure_is_on_the_line_at_fault() {
    for case in cases() {
        case.assert_found_in(&fixture(&case.log));
    }
}

#[test]
fn one_failed_test_is_reported_once() {
    for case in failing_cases().filter(|case| case.test.is_some()) {
        assert_eq!(messages(&fixture(&case.log)).len(), 1, "{}", case.log);
    }
}

#[test]
fn only_the_failed_step_counts() {
    for case in failing_cases() {
        let log = job(&[
            step("make || true", &fixture("gcc.log")),
            failed_step("./check\necho 'error: a.c:1:1: error: echoed'", &fixture(&case.log)),
            step("./report", &fixture("jest-assert.log")),
        ]);
        case.assert_found_in(&log.replace('\n', "\r\n"));
    }
}

#[test]
fn a_job_that_passed_has_no_failures_whatever_it_printed() {
    for case in cases() {
        let extraction = extract(&job(&[step("./check || true", &fixture(&case.log))]));
        assert_eq!(extraction.failures(None), [], "{}", case.log);
        assert_eq!(extraction.digest(3000), "");
    }
}

#[test]
fn prefixes_of_wrapping_tools_change_nothing() {
    let prefixes = [
        "#12 3.456 ",
        "web:test: ",
        "@app/web: ",
        "packages/web test: ",
        "app-1  | ",
        "[CI/test]   | ",
        "test\tRun tests\t2027-01-02T10:00:00.1234567Z ",
    ];
    for prefix in prefixes {
        // JSON events are only unwrapped where they fill the line.
        for case in cases().iter().filter(|case| case.log != "go-json.log") {
            case.assert_found_in(&prefixed(prefix, &fixture(&case.log)));
        }
    }
}

#[test]
fn parallel_output_is_untangled() {
    let (web, api) = (fixture("mocha-assert.log"), fixture("go-test.log"));
    let (web, api) = (prefixed("web:test: ", &web), prefixed("api:test: ", &api));
    let api = std::iter::repeat_n("api:test: ", 10).chain(api.lines());
    let lines = web.lines().zip(api.chain(std::iter::repeat("api:test: ")));
    let log: String = lines.map(|(web, api)| format!("{web}\n{api}\n")).collect();
    let mut found: Vec<_> = failures(&log).into_iter().map(|f| (f.tool, f.line)).collect();
    found.sort();
    assert_eq!(found, [("go test", Some(7)), ("mocha", Some(7))]);
}

#[test]
fn escapes_may_be_spelled_out() {
    let log = fixture("pytest-assert.log");
    assert!(log.contains('\x1b'));
    assert_eq!(failures(&log.replace('\x1b', "^[")), failures(&log));
}

#[test]
fn the_digest_shows_the_first_failure() {
    for case in failing_cases() {
        let noise = "Downloading a package from the index\n".repeat(300);
        let extraction = extract(&job(&[failed_step("./check", &(noise + &fixture(&case.log)))]));
        let digest = extraction.digest(1000);
        let excerpt = extraction.failures(None).remove(0).excerpt;
        assert!(digest.starts_with("Job: test\nStep: Run ./check\n"), "{digest}");
        for line in excerpt.lines().take(3).chain(["exit code 1."]) {
            assert!(digest.contains(line.trim()), "{}: {line}", case.log);
        }
    }
}

#[test]
fn a_linter_lists_warnings_last_and_a_compiler_not_at_all() {
    let severities = |name| -> Vec<_> { failures(&fixture(name)).iter().map(|f| f.severity).collect() };
    assert_eq!(severities("eslint.log"), [Severity::Error, Severity::Warning]);
    for compiler in ["gcc.log", "cargo-build.log", "dotnet-build.log"] {
        assert_eq!(severities(compiler), [Severity::Error], "{compiler}");
    }
}

#[test]
fn a_problem_matcher_does_not_fail_a_step() {
    let output = prefixed("##[error]", &fixture("tsc.log"));
    assert_eq!(failures(&job(&[step("tsc || true", &output)])), []);
    assert_eq!(failures(&job(&[failed_step("tsc", &output)]))[0].line, Some(2));
}

#[test]
fn a_step_that_passes_when_retried_is_no_failure() {
    let first = failed_step("pytest", &fixture("pytest-assert.log"));
    assert_eq!(failures(&job(&[first, step("pytest", &fixture("pass-pytest.log"))])), []);
}

#[test]
fn a_group_that_a_script_prints_is_not_a_step() {
    let output = format!("##[group]Run the tests\n{}##[endgroup]", fixture("go-test.log"));
    let failure = failures(&job(&[failed_step("./ci.sh", &output)])).remove(0);
    assert_eq!(failure.step.as_deref(), Some("Run ./ci.sh"));
    assert_eq!(failure.test.as_deref(), Some("TestFirst/one_item"));
}

#[test]
fn an_unknown_tool_gets_its_likeliest_line() {
    let output = "starting\nerror: bad key in conf/app.ini:7\nerror: giving up\nmake: *** [all] Error 1";
    let failure = failures(&job(&[failed_step("make", output)])).remove(0);
    assert_eq!(failure.message, "error: bad key in conf/app.ini:7");
    assert_eq!((failure.path.as_deref(), failure.line), (Some("conf/app.ini"), Some(7)));
}

#[test]
fn a_silent_script_is_its_own_evidence() {
    let log = job(&[failed_step("test -f dist/app\ntest -f dist/docs", "")]);
    assert_eq!(messages(&log), ["Process completed with exit code 1."]);
    assert!(extract(&log).digest(200).contains("test -f dist/docs"));
}

#[test]
fn a_log_cut_short_shows_only_what_had_failed() {
    let undecided = extract(&step("git describe", "fatal: No names found"));
    assert_eq!(undecided.failures(None), []);
    assert!(undecided.digest(100).ends_with("fatal: No names found\n"));
    assert_eq!(messages(&step("go test", &fixture("go-test.log"))), ["got 1, want 2"]);
}

#[test]
fn paths_resolve_to_the_tree_or_to_nothing() {
    let tree = Tree::from_iter([
        "setup.py",
        "src/x.cs",
        "src/shop/cart.py",
        "api/src/index.ts",
        "web/src/index.ts",
        "web/src/app/(shop)/[id]/page.tsx",
        "My App/main.c",
        "vendor/lib/a.go",
    ]);
    let table = [
        (r"D:\a\app\app\src\x.cs", Some("src/x.cs")),
        ("/home/runner/work/app/app/checkout/src/x.cs", Some("src/x.cs")),
        ("/home/runner/work/app/app/My App/main.c", Some("My App/main.c")),
        ("/home/runner/work/app/app/build/../src/x.cs", Some("src/x.cs")),
        ("../src/x.cs", Some("src/x.cs")),
        ("src/app/(shop)/[id]/page.tsx", Some("web/src/app/(shop)/[id]/page.tsx")),
        ("/app/shop/cart.py", Some("src/shop/cart.py")),
        (".tox/py/lib/python3.12/site-packages/shop/cart.py", Some("src/shop/cart.py")),
        ("src/index.ts", None),
        ("src/missing.ts", None),
        ("vendor/lib/a.go", None),
        ("node_modules/lib/web/src/index.ts", None),
        ("/tmp/pip-install-x1/numpy/setup.py", None),
        ("/home/runner/work/app/app/build/setup.py", None),
    ];
    for (printed, expected) in table {
        let failure = extract(&format!("{printed}:3:1: error: bad")).failures(Some(&tree)).remove(0);
        assert_eq!(failure.path.as_deref(), expected, "{printed}");
        assert_eq!(failure.line, expected.map(|_| 3), "{printed}");
    }
    let log = job(&[failed_step("cd web\ntsc", "src/index.ts(3,1): error TS1005: bad")]);
    let path = extract(&log).failures(Some(&tree)).remove(0).path;
    assert_eq!(path.as_deref(), Some("web/src/index.ts"));
}

#[test]
fn a_jvm_frame_needs_its_package() {
    let path = |files: &[&str]| {
        let tree = Tree::from_iter(files.iter().copied());
        extract(&fixture("junit4.log")).failures(Some(&tree)).remove(0).path
    };
    let own = "test/com/shop/CartTest.java";
    assert_eq!(path(&["src/util/Assert.java", "test/com/bank/CartTest.java", own]).as_deref(), Some(own));
    assert_eq!(path(&["test/com/bank/CartTest.java"]), None);
}

#[test]
fn without_a_tree_paths_are_as_printed_and_never_a_dependency() {
    let table = [
        ("unittest-helper.log", "/home/runner/work/app/app/shop/cart.py"),
        ("flake8.log", "./a.py"),
        ("ant-helper.log", "Cart.java"),
    ];
    for (log, printed) in table {
        assert_eq!(failures(&fixture(log))[0].path.as_deref(), Some(printed));
    }
}

#[test]
fn outages_are_recognised_with_their_evidence() {
    let table = [
        ("cp: error writing 'a': No space left on device", Outage::Disk),
        ("c++: fatal error: Killed signal terminated program cc1plus", Outage::Memory),
        ("curl: (6) Could not resolve host: example.com", Outage::Network),
        ("npm error code ETIMEDOUT", Outage::Network),
        ("gh: API rate limit exceeded for installation (HTTP 403)", Outage::RateLimit),
        ("##[error]The runner has received a shutdown signal.", Outage::RunnerLost),
    ];
    for (line, kind) in table {
        let found = failures(&job(&[failed_step("make", line)])).remove(0).infrastructure;
        assert_eq!(found.map(|found| (found.kind, found.evidence)), Some((kind, line.into())));
    }
}

#[test]
fn an_outage_in_what_a_failed_test_printed_counts() {
    let outage = "ERROR: Could not resolve host: example.com";
    let log = fixture("pytest-helper.log").replace("error: other.py:3: noise", outage);
    assert_eq!(failures(&log).remove(0).infrastructure.unwrap().evidence, outage);
}

#[test]
fn an_extractor_can_move_to_another_thread() {
    let mut extractor = Extractor::new();
    std::io::copy(&mut fixture("gcc.log").as_bytes(), &mut extractor).unwrap();
    let extraction = std::thread::spawn(|| extractor.finish()).join().unwrap();
    assert_eq!(extraction.unwrap().failures(None)[0].line, Some(6));
}

#[test]
fn an_outage_that_was_survived_or_staged_is_not_blamed() {
    let outputs = [
        format!("curl: (6) Could not resolve host: example.com\n{}", fixture("gcc.log")),
        format!("Error: connect ETIMEDOUT\n{}", fixture("jest-assert.log")),
        "warning: connection timed out, retrying\nerror: no such target".into(),
        "curl: (7) Failed to connect to localhost port 8080".into(),
    ];
    for output in outputs {
        let found = failures(&job(&[failed_step("make", &output)]));
        assert!(found.iter().all(|failure| failure.infrastructure.is_none()), "{output}");
    }
}

#[test]
fn a_matrix_merges_into_one_failure_without_its_cancellations() {
    let linux = fixture("unittest-assert.log");
    let windows = linux.replace("/home/runner/work/app/app/tests/", r"D:\a\app\app\tests\");
    let cancelled = "##[error]The operation was canceled.";
    let jobs = [
        ("macos", extract(&job(&[step("make test", cancelled)]))),
        ("linux", extract(&job(&[failed_step("make test", &linux)]))),
        ("windows", extract(&job(&[failed_step("make test", &windows)]))),
        ("lint", extract(&job(&[failed_step("flake8", &fixture("flake8.log"))]))),
    ];
    let merged = merge(jobs.iter().map(|(name, log)| (name, log.failures(None))));
    let names: Vec<String> = merged.iter().map(|failure| failure.jobs.join("+")).collect();
    assert_eq!(names, ["linux+windows", "lint", "lint", "lint"]);
    assert!(merge([("macos", jobs[0].1.failures(None))])[0].cancelled);

    let text = digest(jobs.iter().map(|(name, log)| (name, log)), 1000);
    let headings: Vec<&str> = text.lines().filter(|line| line.starts_with("Job: ")).collect();
    assert_eq!(headings, ["Job: linux, windows", "Job: lint"]);
}

#[test]
fn what_is_not_a_log_is_refused() {
    let compressed: Vec<u8> = (0..9000u32).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    let table: [(&[u8], NotALog); 6] = [
        (b"", NotALog::Empty),
        (b"\xef\xbb\xbf \r\n\n", NotALog::Empty),
        (&compressed, NotALog::Binary),
        (b"\n<!DOCTYPE html><title>502 Bad Gateway</title>", NotALog::ErrorPage),
        (b"\xef\xbb\xbf<?xml version=\"1.0\"?><Error>BlobNotFound</Error>", NotALog::ErrorPage),
        (br#"{"message":"Gone","documentation_url":"x"}"#, NotALog::ErrorPage),
    ];
    for (input, reason) in table {
        assert_eq!(feed([input]), Err(reason));
    }
    assert_eq!(messages("a.c:1:1: error: one\0 stray NUL"), ["error: one stray NUL"]);
}

#[test]
fn a_report_is_whole_wherever_it_stands_in_a_long_step() {
    let case = cases().into_iter().find(|case| case.log == "pytest-helper.log").unwrap();
    // Around the lines at which the extractor reads and drops what it has gathered.
    for before in [39_990, 47_985, 47_995, 63_990] {
        case.assert_found_in(&[".\n".repeat(before), fixture(&case.log), ".\n".repeat(70_000)].concat());
    }
}

#[test]
fn floods_give_a_bounded_result() {
    let errors: String = (1..=30_000).map(|line| format!("a.c:{line}:1: error: bad\n")).collect();
    let extraction = extract(&errors);
    assert!(extraction.is_capped());
    assert_eq!(extraction.failures(None).len(), 2000);

    let warnings = errors.replace("c:", "rb:").replace("error", "W");
    assert_eq!(failures(&(warnings + "b.rb:1:1: E: bad"))[0].path.as_deref(), Some("b.rb"));

    let long_line = format!("a.c:1:1: error: {}\nb.c:2:1: error: next", "é".repeat(1 << 20));
    let found = failures(&long_line);
    assert_eq!(found.len(), 2);
    assert!(found[0].message.len() + found[0].excerpt.len() < 1000);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn arbitrary_bytes_after_a_failure_do_not_hide_it(bytes in prop::collection::vec(any::<u8>(), 0..2000)) {
        let start = "a.c:1:1: error: bad\n".to_owned() + &"building\n".repeat(500);
        let found = feed([start.as_bytes(), &bytes]).unwrap().failures(None);
        prop_assert_eq!(&found[0].message, "error: bad");
    }
}

#[test]
fn a_failed_hook_ranks_before_the_tests_that_it_cancelled() {
    let tests: Vec<_> = failures(&fixture("node-hook.log")).into_iter().filter_map(|failure| failure.test).collect();
    assert_eq!(tests, ["pay", "a"]);
}

#[test]
fn a_failed_class_is_not_hidden_by_one_whose_name_is_longer() {
    let log = "[junit] Test shop.CartTestSlow FAILED\n[junit] Test shop.CartTest FAILED\n";
    let tests: Vec<_> = failures(log).into_iter().filter_map(|failure| failure.test).collect();
    assert_eq!(tests, ["shop.CartTestSlow", "shop.CartTest"]);
}
