//! `docs/limits.md` gives the figures that the code has, and leaves out no limit.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use curiam::contract::openapi::Document;
use curiam::contract::protobuf;
use curiam::report::Finding;
use curiam::report::marker::{finding_in, for_thread};
use curiam::syntax::errors::DataFormat;
use regex::Regex;

/// Files and folders whose other `MAX_` constants only shape an excerpt, a prompt or a list: no input is
/// refused or goes unchecked because of them.
const INTERNAL: &[&str] = &[
    "change/quote.rs",
    "context/related/",
    "context/shards.rs",
    "contract/",
    "gates/api_contract/",
    "gates/linters/sarif.rs",
    "gates/observations.rs",
    "github/checks.rs",
    "github/error.rs",
    "jobs/diagnose/board.rs",
    "jobs/remember.rs",
    "logs/",
    "panel/examine.rs",
    "panel/explain.rs",
    "panel/find.rs",
    "panel/tasks.rs",
    "panel/tools/",
    "panel/write.rs",
    "render/",
    "repo/co_change.rs",
    "report/board.rs",
    "syntax/definitions.rs",
    "syntax/signatures/",
    "triage/reviewers.rs",
];

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path))
        .unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// Each figure of the page, with the file and the name that its link gives.
fn figures() -> Vec<(u64, String, String)> {
    let link = Regex::new(r#"\[([0-9,]+) ?(\w*)\]\(\.\./src/(\S+) "(\w+)"\)"#).unwrap();
    let unit =
        |name: &str| ["KiB", "MiB", "GiB"].iter().zip(1..).find(|it| *it.0 == name).map_or(1, |it| 1 << (10 * it.1));
    let page = read("docs/limits.md");
    let found = link.captures_iter(&page).map(|found| found.extract().1);
    let figures: Vec<_> =
        found.map(|[number, of, file, name]| (value(number) * unit(of), file.into(), name.into())).collect();
    assert_eq!(figures.len(), page.matches("](../src/").count());
    figures
}

fn value(expression: &str) -> u64 {
    let split = |sign| expression.split_once(sign).map(|(left, right)| (value(left), value(right)));
    let computed = (split(" << ").map(|(left, right)| left << right))
        .or_else(|| split(" - ").map(|(left, right)| left - right))
        .or_else(|| split(" * ").map(|(left, right)| left * right));
    computed.unwrap_or_else(|| expression.replace([',', '_'], "").trim().parse().unwrap())
}

/// The files under a folder of `src`, by their paths from there.
fn sources(folder: &str) -> Vec<String> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder).read_dir().unwrap();
    let below = |entry: fs::DirEntry| {
        let path = format!("{folder}{}", entry.file_name().display());
        if entry.path().is_dir() { sources(&format!("{path}/")) } else { vec![path] }
    };
    entries.flatten().flat_map(below).collect()
}

#[test]
fn every_figure_is_that_of_the_code() {
    for (figure, file, name) in figures() {
        // A constant, an option of a parser, or the size of a page in a query.
        let setting = r"(?:: \w+ = (?:Duration::from_secs\()?|: |\(\s*(?:first|last): )";
        let pattern = Regex::new(&format!(r"\b{name}{setting}([0-9][0-9_ <*-]*)")).unwrap();
        let in_code = pattern.captures(&read(&format!("src/{file}"))).map(|found| value(&found[1]));
        assert_eq!(in_code, Some(figure), "{name} in {file}");
    }
}

#[test]
fn every_limit_of_the_code_has_a_row() {
    let listed: HashSet<_> = figures().into_iter().map(|(_, file, name)| (file, name)).collect();
    let constant = Regex::new(r"const (MAX_\w+):").unwrap();
    let mut missing = Vec::new();
    for file in sources("").into_iter().filter(|file| !INTERNAL.iter().any(|start| file.starts_with(start))) {
        let source = read(&format!("src/{file}"));
        let limits = constant.captures_iter(&source).map(|found| (file.clone(), found[1].to_owned()));
        missing.extend(limits.filter(|limit| !listed.contains(limit)));
    }
    assert_eq!(missing, [], "add a row to docs/limits.md, or the file to `INTERNAL`");
}

#[test]
fn each_parser_takes_the_levels_that_the_page_says() {
    let lists = |levels: usize| "[".repeat(levels) + &"]".repeat(levels);
    let messages = |levels: usize| "message A {".repeat(levels) + &"}".repeat(levels);
    let parsers: [(&str, &dyn Fn(usize) -> bool); 6] = [
        ("YAML", &|levels| DataFormat::Yaml.first_error(&lists(levels)).is_ok()),
        ("TOML", &|levels| DataFormat::Toml.first_error(&format!("a = {}", lists(levels))).is_ok()),
        ("JSON with comments", &|levels| DataFormat::JsonWithComments.first_error(&lists(levels)).is_ok()),
        ("protobuf", &|levels| protobuf::surface(messages(levels)).is_ok()),
        ("OpenAPI in JSON", &|levels| Document::parse("a.json", &lists(levels)).is_ok()),
        ("OpenAPI in YAML", &|levels| Document::parse("a.yaml", &lists(levels)).is_ok()),
    ];
    let deepest = parsers.map(|(name, takes)| format!("{name} {}", (1..1_000).take_while(|it| takes(*it)).count()));
    let row = format!("| {} |", deepest.join(", "));
    assert!(read("docs/limits.md").contains(&row), "{row}");
}

#[test]
fn a_marker_that_unpacks_past_its_limit_counts_as_none() {
    let comes_back =
        |bytes| finding_in(&for_thread(&Finding { body: "a".repeat(bytes), ..Finding::default() })).is_some();
    assert_eq!([1 << 20, 8 << 20].map(comes_back), [true, false]);
}
