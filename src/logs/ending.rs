//! Reads the last lines of a step for a cause that no tool reported.

use super::clues::{self, Strength};
use super::excerpt::Quote;
use super::finding::{Draft, Finding, Kind};
use super::infrastructure::{Infrastructure, Outage};
use super::place::{Located, Place, is_lone_path};
use super::text::{has_words, starts_with_any};
use super::window::Line;

/// An outage among the step's last lines that no finding has quoted. `ending` runs backwards.
pub fn outage(ending: &[Line], findings: &[Finding], known_to_fail: bool) -> Option<Finding> {
    if findings.iter().any(|finding| finding.infrastructure.is_some()) {
        return None;
    }
    let code_failed = findings.iter().any(|finding| finding.kind <= Kind::Mention);
    let is_quoted = |line: &Line| {
        let mut quotes = findings.iter().flat_map(|finding| &finding.quotes);
        quotes.any(|quote| quote.number == line.number())
    };
    // Without the runner's word, only the very end shows that the tool did not recover.
    let reach = if known_to_fail { ending.len() } else { ending.len().min(12) };
    ending[..reach].iter().rev().find_map(|line| {
        let found = Infrastructure::recognize(line.raw())?;
        // Failing tests print network errors of their own making.
        let is_fatal =
            matches!(found.kind, Outage::Disk | Outage::RunnerLost) && !is_quoted(line) || line.is_exit_marker();
        (!code_failed || is_fatal)
            .then(|| Finding { infrastructure: Some(found), ..around(Kind::Outage, *line, Vec::new()) })
    })
}

pub fn is_cancellation(line: &Line) -> bool {
    line.raw() == "##[error]The operation was canceled."
}

/// The likeliest reason among the last lines of a step that no tool explains.
pub fn guess(ending: &[Line], known_to_fail: bool, findings: &[Finding]) -> Option<Finding> {
    let last = *ending.first()?;
    let timed_out = ending.iter().find(|line| {
        line.raw().starts_with("##[error]") && regex!("has timed out|has exceeded the max").is_match(line.raw())
    });
    if let Some(line) = timed_out {
        return Some(around(Kind::Guess, *line, Vec::new()));
    }
    if let Some(line) = ending.iter().find(|line| is_cancellation(line)) {
        return Some(around(Kind::Cancellation, *line, Vec::new()));
    }
    let rated = |strength| {
        let reach = if known_to_fail { ending.len() } else { 20 };
        let lines = ending.iter().take(reach).copied();
        lines.filter(move |line| clues::rate(*line) == Some(strength) && !line.is_exit_marker())
    };
    // Of a run of error lines, the first gives the cause and the rest elaborate.
    let error = rated(Strength::Error).reduce(
        |later, earlier| {
            if later.number() - earlier.number() <= 4 { earlier } else { later }
        },
    );
    if !known_to_fail {
        let line = error.or_else(|| rated(Strength::Exit).next())?;
        return Some(in_failed_recipe(around(Kind::Guess, line, Vec::new()), ending));
    }
    // A linter that was told to fail on warnings has said all there is to say.
    if error.is_none() && findings.iter().any(|finding| finding.kind == Kind::Warning) {
        return None;
    }
    let is_output = |line: &&Line| {
        clues::rate(**line) != Some(Strength::Exit) && !starts_with_any(line.raw(), &["##[", "info Visit"])
    };
    let mut output = ending.iter().filter(is_output).copied().peekable();
    // Formatters and their wrappers end with the list of the files that they would change.
    let mut files = Vec::new();
    while let Some(line) = output.next_if(|line| is_lone_path(line.text()) && line.text().contains('.')) {
        files.insert(0, Place::file(line.text()));
    }
    let hint = rated(Strength::Hint).next().filter(|line| last.number() - line.number() <= 15);
    let line = error.or(hint).or(output.next()).unwrap_or(last);
    Some(in_failed_recipe(around(Kind::Guess, line, files), ending))
}

/// A guess that names no place gets the line of the innermost recipe that Make says has failed.
fn in_failed_recipe(mut guess: Finding, ending: &[Line]) -> Finding {
    let failed = regex!(r"^g?make(?:\[\d+\])?: \*\*\* \[(?<path>\S+):(?<line>\d+): .*\] Error \d+$");
    let mut later = ending.iter().rev().map(|line| line.text());
    guess.places.retain(|place| !place.path.starts_with('['));
    if guess.places.is_empty()
        && let Some(recipe) = later.find_map(|text| failed.captures(text))
    {
        let left = later.find_map(|text| text.split_once(": Leaving directory "));
        guess.directory = left.map(|(_, quoted)| quoted.trim_matches(['\'', '`']).to_owned());
        guess.places.extend(Place::captured(&recipe));
    }
    guess
}

/// A finding whose message is `line`, and whose excerpt is its surroundings.
fn around(kind: Kind, line: Line, places: Vec<Place>) -> Finding {
    let last = line.following().take(8).last().unwrap_or(line);
    let words = line.text().split([' ', '(', '"', '\'']).map(|word| word.trim_end_matches([')', '.']));
    let named = words.filter_map(Located::parse).filter(|_| kind == Kind::Guess).map(|at| at.place());
    let draft = Draft::new(kind, "generic", line.through(last)).at(named);
    let mut finding = draft.message(line.text()).at(places).into_finding(None, 9);
    let before = line.preceding().take(5).filter(|line| has_words(line.text()));
    finding.quotes.extend(before.map(Quote::from));
    finding
}
