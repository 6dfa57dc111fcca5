//! Gradle, also with the test-logger and test-retry plug-ins.

use super::prelude::*;
use crate::logs::jvm;

pub struct Gradle;

impl Tool for Gradle {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Ends(" FAILED"), Cue::Holds(" FAILED ("), Cue::Ends(" PASSED"), Cue::Starts("* What went wrong:")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if text.starts_with("* What") {
            let block = line.until(|next| next.text().starts_with("* "));
            let script = regex!(r"file '(?<path>.+)' line: (?<line>\d+)");
            let place = line.preceding().take(3).find_map(|above| Place::captured(&script.captures(above.text())?));
            report.add(Draft::new(Kind::Wrapper, "gradle", block).message(&*problem(block)).at(place));
            return None;
        }
        if let Some(title) = text.strip_suffix(" PASSED") {
            // A retry follows soon after the failure.
            let method = title.rsplit(" > ").next()?;
            let mut recent = report.findings().iter().rev().take(20).filter_map(|f| f.test.as_deref());
            if recent.any(|test| test.ends_with(method)) && !text.contains('[') {
                let name = name(title, line)?;
                report.withdraw(|test| test == name);
            }
            return None;
        }
        let (title, _) = text.rsplit_once(" FAILED")?;
        if !report.wants(Kind::Test) {
            return None;
        }
        let name = name(title, line)?;
        let block = line.with_indented();
        // By default there is no trace, only `Exception at File.java:8`, and the same for each cause.
        let short = regex!(r" at (?<path>[\w$]+\.\w+):(?<line>\d+)$");
        let class = regex!(r"^(?:[a-z_][\w]*\.)+").find(&name);
        let short_frames = block.texts().rev().filter_map(|text| {
            Some(Place {
                package: Some(class.map_or(String::new(), |package| package.as_str().replace('.', "/"))),
                ..Place::captured(&short.captures(text)?)?
            })
        });
        report.add(Draft::test("gradle", &name, block).traced().at(short_frames))
    }
}

/// The heading of a build problem and its deepest reason.
fn problem(block: Block) -> String {
    let heading = block.body().next().unwrap_or_default();
    match block.texts().rev().find_map(|text| text.strip_prefix("> ")) {
        Some(reason) => format!("{heading} {reason}"),
        None => heading.to_owned(),
    }
}

/// `Class.Nested.method(String)[case]` from `Class > Nested > method(String) > case`.
fn name(title: &str, line: Line) -> Option<String> {
    if starts_with_any(title, &["> ", ":", "BUILD"]) {
        return None;
    }
    let is_class = |text: &str| regex!(r"^(?:[a-z_]\w*\.)+[A-Z][\w$]*").is_match(text);
    let mut parts: Vec<&str> = title.split(" > ").collect();
    if let [only] = parts[..] {
        if let Some(method) = only.strip_prefix("Test ").filter(|_| line.indent() > 0) {
            let class = line.preceding().find(|above| above.indent() == 0 && is_class(above.text()));
            return Some(jvm::qualify(method, class.map_or("", Line::text)));
        }
        return is_class(only).then(|| only.replacen(' ', ".", 1));
    }
    // TestNG puts the names of its suite and its test before the class.
    let class = parts.iter().position(|part| is_class(part));
    parts.drain(..class.unwrap_or(0));
    parts.retain(|part| !part.starts_with("Gradle "));
    let method = parts.iter().position(|part| part.ends_with(')'));
    let case = parts.iter().skip(1).position(|part| part.starts_with('['));
    let length = method.map(|at| at + 1).into_iter().chain(case.map(|at| at + 1)).min();
    let (path, case) = parts.split_at(length.unwrap_or(parts.len()));
    Some(match case {
        [] => path.join("."),
        _ => format!("{}[{}]", path.join("."), case.join(" > ")),
    })
}
