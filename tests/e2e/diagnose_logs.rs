//! `curiam diagnose` on a file, standard input or an archive.

use std::io::{Cursor, Write};

use curiam_testkit::{Curiam, GitHub, Model, Reply, Repo, Value, json};
use zip::write::SimpleFileOptions;

use crate::diagnose_support::{SAMPLE, TYPE_ERROR, shop, step_log};
use crate::support::BINARY;

fn piped(log: impl AsRef<[u8]>, format: &str) -> Curiam {
    Curiam::cli(BINARY, &["diagnose", "-", "--format", format]).stdin(log)
}

fn failures(run: Curiam) -> Vec<Value> {
    run.run().exits(0).report()["failures"].as_array().unwrap().clone()
}

fn archive(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// An archive of one file, whose index claims this size for it.
fn archive_claiming(size: u32, content: &str) -> Vec<u8> {
    let mut bytes = archive(&[("0_test.txt", content)]);
    let index = bytes.windows(4).rposition(|start| start == b"PK\x01\x02").unwrap();
    bytes[index + 24..index + 28].copy_from_slice(&size.to_le_bytes());
    bytes
}

#[test]
fn the_sample_log_needs_no_key_repository_or_network() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/sample.log");

    let run = Curiam::cli(BINARY, &["diagnose", sample]).run().exits(0);

    assert!(run.stdout.starts_with("shop/cart.py:6: error: ZeroDivisionError: division by zero\n"), "{}", run.stdout);
    assert!(run.stdout.contains("Test: tests/test_cart.py::test_empty_cart") && run.stdout.ends_with("1 failure.\n"));
    assert!(run.stderr.is_empty() && run.outside_requests.is_empty(), "{}", run.stderr);
}

#[test]
fn every_format_names_the_line() {
    let failure = &failures(piped(SAMPLE, "json"))[0];
    assert_eq!((&failure["path"], &failure["line"]), (&json!("shop/cart.py"), &json!(6)));
    assert_eq!((&failure["tool"], &failure["cause"]), (&json!("pytest"), &json!("code")));

    let sarif = piped(SAMPLE, "sarif").run().exits(0).report();
    assert_eq!(sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"], 6);
    piped(SAMPLE, "markdown").run().exits(0).says("**`shop/cart.py:6`**");
    piped(TYPE_ERROR, "text").run().exits(0).says("web/a.ts:2:14: error TS2322: Type");
}

#[test]
fn a_log_saved_on_windows_reads_the_same() {
    let text = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();

    let expected = failures(piped(SAMPLE, "json"));
    assert_eq!(failures(piped(text, "json")), expected);
    assert_eq!(failures(piped(utf16, "json")), expected);
}

#[test]
fn in_a_checkout_paths_are_its_tracked_files() {
    let log =
        format!("D:\\a\\app\\app\\web\\a.ts(2,1): error TS1005: ';' expected.\n{}", TYPE_ERROR.replace("a.ts", "b.ts"));
    let repo = shop(&[]);
    repo.write("web/b.ts", "untracked\n");

    let failures = failures(piped(log, "json").in_repo(&repo));

    assert_eq!((&failures[0]["path"], &failures[1]["path"]), (&json!("web/a.ts"), &Value::Null));
}

#[test]
fn an_unrelated_checkout_gives_no_path_and_says_why() {
    let repo = Repo::with(&[("main.go", "package main\n")]);

    assert_eq!(failures(piped(SAMPLE, "json").in_repo(&repo))[0]["path"], Value::Null);
    piped(SAMPLE, "text").in_repo(&repo).run().exits(0).says("shop/cart.py:6: error").says("`--repo-dir`");
}

#[test]
fn a_passing_log_has_no_failure() {
    let log = "tests/test_cart.py ...   [100%]\n============ 3 passed in 0.01s ============\n";
    piped(log, "text").run().exits(0).says("No failure found");
}

#[test]
fn what_is_not_a_log_is_refused_with_a_remedy() {
    piped("", "json").run().exits(2).says("empty");
    piped([0_u8, 1, 2, 3].repeat(5_000), "json").run().exits(2).says("binary");
    piped("<html><body>error: 502 Bad Gateway</body></html>", "json").run().exits(2).says("Download the log again");
    Curiam::cli(BINARY, &["diagnose", "nothing.log"]).run().exits(2).says("nothing.log");
    Curiam::cli(BINARY, &["diagnose", "."]).run().exits(2).says("folder");
    piped(SAMPLE, "json").args(&["--publish"]).run().exits(2).says("--run ID");
}

#[test]
fn an_archive_gives_each_failure_once_with_its_jobs() {
    let log = step_log(SAMPLE);
    let zip = archive(&[
        ("0_test (linux).txt", &log),
        ("test (linux)/1_Run make test.txt", &log),
        ("test (linux)/system.txt", "error: waiting for a runner\n"),
        ("test (mac)/10_Complete job.txt", "Cleaning up orphan processes\n"),
        ("test (mac)/2_Run make test.txt", &log),
        ("2_lint.txt", "all is well\n"),
    ]);
    let repo = shop(&[]);
    repo.write("logs.zip", &zip);

    let from_file = failures(Curiam::cli(BINARY, &["diagnose", "logs.zip", "--format", "json"]).in_repo(&repo));

    assert_eq!(from_file.len(), 1);
    assert_eq!(from_file[0]["jobs"], json!(["test (linux)", "test (mac)"]));
    assert_eq!(failures(piped(zip, "json")), from_file);
}

#[test]
fn an_archive_may_hold_a_whole_matrix_that_failed() {
    let names: Vec<String> = (0..=256).map(|job| format!("{job}_test ({job}).txt")).collect();
    let jobs: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), "a.c:1:1: error: bad\n")).collect();

    assert_eq!(failures(piped(archive(&jobs[1..]), "json"))[0]["jobs"].as_array().unwrap().len(), 256);
    piped(archive(&jobs), "json").run().exits(2).says("over 256 of its jobs failed");
}

#[test]
fn a_bad_archive_is_refused() {
    piped(archive_claiming(4_000_000_000, SAMPLE), "json").run().exits(2).says("expands past its limit");
    piped(archive_claiming(10, SAMPLE), "json").run().exits(2).says("past its stated size");
    piped(&archive(&[("0_test.txt", SAMPLE)])[..200], "json").run().exits(2).says("damaged");
    piped(archive(&[]), "json").run().exits(2).says("no text log");
}

#[test]
fn credentials_are_hidden_and_the_digest_keeps_its_budget() {
    let key = format!("{}{}", "AKIA", "Q7W2E5R3T6Y4UZQ7");
    let log = SAMPLE.replace("division by zero", &format!("bad key {key} or {}", GitHub::TOKEN));

    for format in ["text", "markdown", "json", "sarif"] {
        let run = piped(&log, format).token(GitHub::TOKEN).run().exits(0).says("[REDACTED]");
        assert!(!run.stdout.contains(&key) && !run.stdout.contains(GitHub::TOKEN), "{}", run.stdout);
    }
    let report = piped(&log, "json").args(&["--max-tokens", "40"]).run().exits(0).report();
    assert!((1..=160).contains(&report["digest"].as_str().unwrap().len()));
}

#[test]
fn a_model_explains_with_or_without_a_checkout() {
    let answer = json!({ "explanation": "An empty cart has no prices.", "fix": "Return 0 for it." });
    let model = Model::start(move |_| Reply::call("submit_diagnosis", answer.clone()));

    piped(SAMPLE, "text").model(&model).run().exits(0).says("An empty cart has no prices.").says("Return 0 for it.");
    piped(SAMPLE, "text").model(&model).in_repo(&shop(&[])).run().exits(0);

    let requests = model.requests_for("diagnosis");
    assert!(requests[0].text().contains("ZeroDivisionError") && !requests[0].text().contains("sum(prices)"));
    assert!(requests[1].text().contains("2     return sum(prices)"));
}

#[test]
fn a_model_that_fails_costs_only_the_explanation() {
    for reply in [Reply::status(401, "bad key"), Reply::prose("Shall I go on?"), Reply::refusal()] {
        let model = Model::start(move |_| reply.clone());
        piped(SAMPLE, "text").model(&model).run().exits(0).says("shop/cart.py:6").says("No explanation");
    }
    piped(SAMPLE, "text").input("model", "anthropic/any").run().exits(0).says("shop/cart.py:6").says("needs a key");
}

#[test]
fn in_the_action_a_log_file_is_annotated_by_commands() {
    let repo = shop(&[]);
    repo.write("test.log", SAMPLE);
    let github = GitHub::start(&repo);
    let event = github.event("push", "author", json!({}));

    let run = Curiam::action(BINARY, &github, &event).in_repo(&repo).input("command", "diagnose test.log").run();

    assert_eq!(run.exits(0).says("::error file=shop/cart.py,line=6,").output("findings"), "1");
    assert!(github.requests().is_empty());
}

#[test]
fn a_forgotten_dash_is_pointed_out() {
    Curiam::cli(BINARY, &["diagnose"]).stdin(SAMPLE).run().exits(2).says("`-` for standard input");
}
