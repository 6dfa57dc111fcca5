//! `file:line:column: message` and its relatives, which most compilers and linters print: GCC, Clang,
//! MSVC, javac, Kotlin, Scala, Go, tsc, MSBuild, mypy, Pyright, Flake8, Pylint, RuboCop and many more.

use super::prelude::*;
use crate::logs::failure::Severity;
use crate::tree::is_dependency;

/// What may stand before the place, and what it says of the severity.
const LABELS: &[(&str, Option<Kind>)] = &[
    ("e: ", Some(Kind::Error)),
    ("w: ", Some(Kind::Warning)),
    ("error:", Some(Kind::Error)),
    ("Error: ", Some(Kind::Error)),
    ("ERROR: ", Some(Kind::Error)),
    ("Warning: ", Some(Kind::Warning)),
    ("WARNING: ", Some(Kind::Warning)),
    ("vet: ", Some(Kind::Error)),
    ("[", None),
];

pub struct Diagnostic;

impl Tool for Diagnostic {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Place,
            Cue::Starts("e: "),
            Cue::Starts("w: "),
            Cue::Starts("["),
            Cue::Starts("error:"),
            Cue::Starts("Error: "),
            Cue::Starts("ERROR: "),
            Cue::Starts("WARNING: "),
            Cue::Starts("Warning: "),
            Cue::Starts("vet: "),
            Cue::Starts(":compile"),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let label = LABELS.iter().find(|(label, _)| starts_with_any(line.text(), &[label]));
        let (label, labelled) = label.copied().unwrap_or_default();
        let text = &line.text()[label.len()..];
        // Before version 5, Gradle leaves the task's name on the compiler's first line.
        let after_task = text.strip_prefix(":compile").map(|rest| rest.trim_start_matches(char::is_alphabetic));
        let at = Located::parse(after_task.unwrap_or(text).trim_start()).or_else(|| Located::parse(line.text()))?;
        let message = at.message().trim_start_matches(['-', ']', ',', ' ']);
        if message.is_empty() || starts_with_any(message, &["in ", "required from", "from ", "› "]) {
            return None;
        }
        // Source lines, carets and notes are indented below the message.
        let block = || {
            line.until(|next| {
                next.is_blank()
                    || next.indent() <= line.indent()
                    || is_error(next)
                    || next.text().ends_with(" Warning(s)")
            })
        };
        let Some(kind) = kind(&at, message, labelled, line).filter(|kind| report.wants(*kind)) else {
            return Some(line.alone());
        };
        let message =
            message.strip_suffix("proj]").and_then(|m| m.rsplit_once(" [")).map_or(message, |(m, _project)| m);
        let mut draft = Draft::new(kind, tool(at.path, message), block()).message(message).at([at.place()]);
        if kind == Kind::Error && is_dependency(at.path) {
            draft = draft.at(users(line));
        }
        report.add(draft)
    }
}

fn is_error(line: Line) -> bool {
    Located::parse(line.text()).is_some_and(|at| at.message().starts_with("error"))
}

/// None for what is never a failure: notes, and the warnings of compilers and interpreters.
fn kind(at: &Located, message: &str, labelled: Option<Kind>, line: Line) -> Option<Kind> {
    let word = message.trim_start_matches('[').split([' ', ':', ']', '[']).next()?;
    let is = |words: &[&str]| words.iter().any(|known| word.eq_ignore_ascii_case(known));
    if is(&["error", "fatal", "e", "f", "critical"]) {
        return Some(Kind::Error);
    }
    if is(&["note", "remark"]) || word.ends_with("Warning") && word != "Warning" {
        return None;
    }
    let is_code =
        |letters: &[char]| word.strip_prefix(letters).is_some_and(|n| n.len() == 4 && n.parse::<u16>().is_ok());
    let is_warning = is(&["warning", "warn", "w", "c", "r", "info", "information", "suggestion", "style"])
        || is_code(&['C', 'R', 'W', 'I'])
        || labelled == Some(Kind::Warning)
        || line.severity() == Some(Severity::Warning);
    if is_warning {
        let is_compiler = tool(at.path, message) == "cc" && !names_a_check(message)
            || line.text().starts_with("w: ")
            || at.path.ends_with(".java")
                && (word == "warning" || at.rest.starts_with(' ') && !message.starts_with('('))
            || at.path.ends_with("akefile") && word == "warning"
            || at.path.ends_with(".mk")
            || at.path.ends_with(".rb") && at.column.is_none() && word == "warning";
        return (!is_compiler).then_some(Kind::Warning);
    }
    // Programs log with a line number, but hardly ever with a column.
    let is_definite = labelled.is_some() || line.severity().is_some() || at.column.is_some();
    Some(if is_definite { Kind::Error } else { Kind::Remark })
}

/// Clang-Tidy and Cppcheck end a message with the check's name, a compiler with a `-W` flag.
fn names_a_check(message: &str) -> bool {
    message.ends_with(']') && (!message.contains("[-W") || message.contains("[-Wclang-format"))
}

/// For an error inside a library's template or header, the code that led there.
fn users(error: Line) -> Vec<Place> {
    let user = regex!(
        r"^(?:(?:In file included )?from )?(?<path>\S+?):(?<line>\d+)(?::(?<column>\d+))?(?:[,:]$|: +required |: note: (?:in |while ))"
    );
    let before = error.preceding().take(30).take_while(|line| !is_error(*line));
    let after = error.following().take(30).take_while(|line| !is_error(*line));
    let mut lines: Vec<Line> = before.chain(after).collect();
    lines.sort_by_key(|line| line.text().contains("from ") && !line.text().contains("required"));
    lines.iter().filter_map(|line| Place::captured(&user.captures(line.text())?)).collect()
}

fn tool(path: &str, message: &str) -> &'static str {
    match path.rsplit('.').next().unwrap_or_default() {
        _ if message.starts_with("error TS") => "tsc",
        "py" | "pyi" if message.contains("(report") => "pyright",
        "py" | "pyi" if message.starts_with("error: ") => "mypy",
        "c" | "h" | "cc" | "cpp" | "cxx" | "hpp" | "m" | "mm" => "cc",
        "cs" | "fs" | "vb" | "csproj" => "dotnet",
        "go" => "go",
        "java" => "java",
        "kt" | "kts" => "kotlin",
        "scala" => "scala",
        "rs" => "rustc",
        _ => "lint",
    }
}
