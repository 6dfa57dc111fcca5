//! Text for a terminal or a workflow log, where escape codes and workflow commands would be obeyed.

use itertools::Itertools;

pub fn inert(text: &str) -> String {
    let defuse = |line: &str| {
        let line: String = line.chars().map(|letter| if is_dangerous(letter) { '\u{fffd}' } else { letter }).collect();
        let line = line.replace("##[", "## [");
        if line.trim_start().starts_with("::") { line.replacen("::", ": :", 1) } else { line }
    };
    text.lines().map(defuse).join("\n")
}

/// Control characters, and those that reorder the text around them.
pub(super) fn is_dangerous(letter: char) -> bool {
    (letter.is_control() && !matches!(letter, '\t' | '\n'))
        || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_and_workflow_commands_are_broken() {
        let text = "\x1b[2Ja\r::add-mask::x\r\n  ::error::y\nsee ##[error]z and a::b";
        assert_eq!(super::inert(text), "\u{fffd}[2Ja\u{fffd}::add-mask::x\n  : :error::y\nsee ## [error]z and a::b");
    }
}
