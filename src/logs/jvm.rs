//! What the test runners of the JVM have in common: how they name a test, and how they report one.

use super::text::starts_with_any;
use super::window::{Block, Line};

/// `package.Class.method` from `method(package.Class)`, or from `method` within `class`.
pub fn qualify(title: &str, class: &str) -> String {
    let method_first = regex!(r"^([^.(\[]+(?:\[.*\])?)\(((?:[\w$]+\.)+[\w$]+|\w*Test\w*)\)");
    if let Some(parts) = method_first.captures(title) {
        let method = parts[1].split(" on ").next().unwrap_or_default();
        return format!("{}.{method}", &parts[2]);
    }
    let is_qualified = title.split(['(', '[', '{', ' ']).next().is_some_and(|name| name.contains('.'));
    if is_qualified || class.is_empty() || title.starts_with(class) {
        title.to_owned()
    } else {
        format!("{class}.{title}")
    }
}

/// A heading, the message of a JVM exception, which may have blank lines, and its frames.
pub fn report(heading: Line) -> Block {
    let mut seen_frame = false;
    heading.until(|line| {
        let text = line.text();
        let is_frame = starts_with_any(text, &["at ", "... "]);
        let in_cause = || {
            line.preceding()
                .take(8)
                .take_while(|l| !l.text().starts_with("at "))
                .any(|l| l.text().starts_with("Caused by"))
        };
        let is_trace = is_frame || starts_with_any(text, &["Caused by", "Suppressed: "]);
        let is_next_report = text.contains("<<< ")
            || starts_with_any(text, &["Testcase: ", "Tests run:", "Results", "Running "])
            || !seen_frame && line.number() - heading.number() > 200;
        let ends = is_next_report || seen_frame && !is_trace && !in_cause();
        seen_frame |= is_frame;
        ends
    })
}
