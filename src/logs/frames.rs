//! Reads stack traces, whatever the language.

use super::place::Place;
use super::text::starts_with_any;
use super::window::{Block, Line};

/// The frames in `block`, innermost first.
pub fn innermost_first(block: Block) -> Vec<Place> {
    let mut chain = vec![Vec::new()];
    for text in block.texts() {
        if text.starts_with("Caused by: ") {
            chain.push(Vec::new());
        } else if text.starts_with("Suppressed: ") {
            break;
        } else if let (Some(place), Some(frames)) = (frame(text), chain.last_mut()) {
            frames.push(place);
        }
    }
    // The last cause in a chain is the original fault.
    chain.into_iter().rev().flatten().collect()
}

/// The frames with which a Node process died just above `verdict`, perhaps as TAP comments.
pub fn node_crash(verdict: Line) -> Vec<Place> {
    let above = verdict.preceding().take(40).map(|line| line.text().trim_start_matches(['#', ' ']));
    let stack = above.skip_while(|text| !text.starts_with("Node.js v")).skip_while(|text| !text.starts_with("at "));
    let mut places: Vec<Place> = stack.take_while(|text| text.starts_with("at ")).filter_map(frame).collect();
    places.reverse();
    places
}

/// The frames of a Python traceback, which prints the innermost last.
pub fn python(block: Block) -> Vec<Place> {
    block.texts().rev().filter_map(python_frame).collect()
}

pub fn python_frame(text: &str) -> Option<Place> {
    let pattern = regex!(r#"^[E|]?\s*File "(?<path>[^"]+)", line (?<line>\d+)"#);
    Place::captured(&pattern.captures(text)?)
}

/// The place that one line of a trace names.
pub fn frame(text: &str) -> Option<Place> {
    let position = || regex!(r"\.\w+(?::\d|:line \d|\(\d)").is_match(text);
    if text.len() > 600 || !position() {
        return None;
    }
    jvm_frame(text).or_else(|| {
        let patterns = [
            // JavaScript: `at f (a.js:1:2)`
            regex!(r"^(?:at .*? |[^ ]+ (?:\[as \w+\] )?)\((?:file://)?(?<path>.+?)(?:\?[^:]*)?:(?<line>\d+):(?<column>\d+)\)(?: \{)?$"),
            // .NET: `at A.F() in a.cs:line 1`
            regex!(r"^at .*\) in (?<path>.+):(?:line )?(?<line>\d+)$"),
            // Sanitizers, and Vitest with a function name
            regex!(r"^(?:#\d+ (?:0x\w+ in )?|❯ ).* (?<path>\S+?):(?<line>\d+)(?::(?<column>\d+))?(?: \(.*\))?$"),
            // PHP: `#0 a.php(1): f()`
            regex!(r"^#\d+ (?<path>.+?)\((?<line>\d+)\): "),
            // Go, Ruby, Rust, PHPUnit, and JavaScript without a function name
            regex!(r"^(?:at async |at |from |# |❯ |› )?(?:file://)?(?<path>\S+?):(?<line>\d+)(?::(?<column>\d+))?(?:$|:in | \+0x| \{$)"),
        ];
        patterns.iter().find_map(|pattern| Place::captured(&pattern.captures(text)?))
    })
}

/// `at app//com.shop.Cart.load(Cart.java:5)`
fn jvm_frame(text: &str) -> Option<Place> {
    let (call, position) = text.rsplit_once('(')?;
    let (file, line) = position.split_once(')')?.0.split_once(':')?;
    let (_, extension) = file.rsplit_once('.')?;
    if !["java", "kt", "kts", "scala", "groovy", "clj"].contains(&extension) {
        return None;
    }
    let method = call.strip_prefix("at ").unwrap_or(call).rsplit('/').next()?;
    let package = method.rsplitn(3, '.').nth(2);
    Some(Place {
        package: Some(package.map_or(String::new(), |name| name.replace('.', "/") + "/")),
        ..Place::new(file, Some(line.parse().ok()?), None)
    })
}

/// Whether a line only says where the code was, in a form that needs no parsing to see.
pub fn is_stack_line(text: &str) -> bool {
    starts_with_any(text, &["at ", "File \"", "from ", "... ", "# /"])
}

/// The line that names the exception of the last Python traceback in `block`.
pub fn python_exception<'w>(block: Block<'w>) -> Option<&'w str> {
    let frame = block.lines().rev().find(|line| line.text().starts_with("File \""))?;
    let exception = frame.with_indented().last.next()?;
    (exception.number() <= block.last.number()).then(|| exception.text())
}
