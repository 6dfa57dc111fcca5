//! Exceptions outside any test report: Python, JavaScript, the JVM, .NET, Ruby, PHP and sanitizers.

use super::prelude::*;

pub struct StackTrace;

impl Tool for StackTrace {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Starts("Traceback (most recent call last)"),
            Cue::Starts("File \""),
            Cue::Starts("at "),
            Cue::Holds(":in `"),
            Cue::Holds(":in '"),
            Cue::Holds("Sanitizer: "),
            Cue::Holds("Fatal error:  Uncaught"),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if text.starts_with("at ") {
            let frames = line.until(|next| !starts_with_any(next.text(), &["at ", "... ", "Caused by: "]));
            if report.wants(Kind::Trace) {
                read_frames(frames, report);
            }
            return Some(frames);
        }
        if !report.wants(Kind::Trace) {
            return None;
        }
        if starts_with_any(text, &["Traceback", "File \""]) {
            return read_python(line, report);
        }
        if let Some((_, message)) =
            text.split_once("ERROR: ").or(text.split_once("WARNING: Thread")).filter(|_| text.contains("Sanitizer: "))
        {
            let block = line.until(|next| next.text().starts_with("SUMMARY: "));
            let message = message.split(" on address").next();
            return report.add(Draft::new(Kind::Error, "sanitizer", block).message(message).traced());
        }
        if let Some(found) = regex!(r"Uncaught (?<message>.+) in (?<path>\S+):(?<line>\d+)$").captures(text) {
            let block = line.until(|next| !starts_with_any(next.text(), &["Stack trace", "#", "thrown in"]));
            let draft = Draft::new(Kind::Trace, "php", block).message(&found["message"]);
            return report.add(draft.at(Place::captured(&found)).traced());
        }
        let ruby = regex!(r"^\S.*?:\d+:in [`'][^']*': (.+)").captures(text)?;
        let block = line.until(|next| {
            !next.text().starts_with("from ") && next.number() > line.number() + 4
                || next.is_blank() && next.number() > line.number() + 1
        });
        report.add(Draft::new(Kind::Trace, "ruby", block).message(&ruby[1]).traced())
    }
}

/// Frames that start with `at`, under the exception that they belong to.
fn read_frames<'w>(frames: Block<'w>, report: &mut Report) -> Option<Block<'w>> {
    let names_exception = regex!(r"(?:Error|Exception|Throwable)(?: \[\w+\])?(?::|$)");
    let above = frames.first.preceding().take(12).take_while(|above| !above.text().starts_with("at "));
    let heading = above.into_iter().find(|above| names_exception.is_match(above.text()))?;
    // Node prints the throwing line first; for a syntax error, no frame names it.
    let source = heading.preceding().take(5).find_map(|above| {
        let after_mocha = above.text().strip_prefix("Exception during run: ");
        Located::parse(after_mocha.or((above.indent() == 0).then(|| above.text()))?)
            .filter(|at| at.rest.is_empty() && heading.text().starts_with("SyntaxError"))
    });
    let draft = Draft::new(Kind::Trace, "exception", heading.through(frames.last));
    report.add(draft.message(heading.text()).at(source.map(|at| at.place())).traced())
}

fn read_python<'w>(line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
    let is_header = line.text().starts_with("Traceback");
    let depth = if is_header { line.indent() } else { line.indent().checked_sub(2)? };
    let exception = line.until(|next| next.indent() <= depth && !next.is_blank()).last.next()?;
    let block = line.through(exception);
    // In a chain, the last exception is the one that was not handled.
    let link = ["During handling of the above", "The above exception was"];
    if exception.following().take(2).any(|next| starts_with_any(next.text(), &link)) {
        return Some(block);
    }
    if !is_header && !exception.text().contains("Error") {
        return Some(line.through(exception.previous()?));
    }
    report.add(Draft::new(Kind::Trace, "python", block).message(exception.text()).at(frames::python(block)))
}
