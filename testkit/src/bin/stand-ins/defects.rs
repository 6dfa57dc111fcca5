//! Two made-up defects on lines that the change really adds.

use curiam_testkit::Repo;

const TITLES: [&str; 2] = ["Scripted defect: this result is never checked", "Two callers can race, says the script"];
const CODE: [&str; 9] = ["*.py", "*.rs", "*.go", "*.js", "*.ts", "*.java", "*.rb", "*.c", "*.cpp"];
const MIN_QUOTE_BYTES: usize = 20;

pub struct Defect {
    pub title: &'static str,
    pub path: String,
    pub line: u64,
    pub code: String,
}

/// The first and the last suitable line. Some reviewers skip tests and prose, so code is preferred.
pub fn invent(repo: &Repo, base: &str, head: &str) -> Vec<Defect> {
    let range = format!("{base}...{head}");
    let product_code = [&CODE[..], &[":!*test*", ":!docs", ":!examples"]].concat();
    for paths in [&product_code[..], &CODE, &["."]] {
        let diff = repo.git(&[&["diff", "-U0", "--find-renames", &range, "--"], paths].concat());
        if let [first, .., last] = added_lines(&diff)[..] {
            let places = TITLES.into_iter().zip([first, last]);
            let defects = places.map(|(title, (path, line, code))| Defect {
                title,
                path: path.to_owned(),
                line,
                code: code.to_owned(),
            });
            return defects.collect();
        }
    }
    Vec::new()
}

/// The path, number and text of each added line that is long enough to quote.
fn added_lines(diff: &str) -> Vec<(&str, u64, &str)> {
    let (mut path, mut number, mut lines) = ("", 0, Vec::new());
    for line in diff.lines() {
        if let Some(name) = line.strip_prefix("+++ ") {
            path = name.trim_end().strip_prefix("b/").unwrap_or_default();
        } else if line.starts_with("@@") {
            let start = line.split('+').nth(1).and_then(|it| it.split([',', ' ']).next());
            number = start.and_then(|it| it.parse().ok()).unwrap_or_default();
        } else if let Some(code) = line.strip_prefix('+') {
            if code.trim().len() >= MIN_QUOTE_BYTES && !path.is_empty() {
                lines.push((path, number, code));
            }
            number += 1;
        }
    }
    lines
}
