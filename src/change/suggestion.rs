//! Turns a model's suggested code into the exact lines that GitHub should put in place of the anchor.
//! A suggestion is applied with one click, so any doubt means that there is none.

use itertools::Itertools;

use super::quote::squeeze;
use crate::redact::MASK;

/// `original` is the anchored lines in full, and `quoted` the part of them that the model quoted.
pub fn replacement(original: &[&str], quoted: &str, suggested: &str) -> Option<String> {
    let original = original.join("\n");
    let (quoted, suggested) = (tidy(quoted), tidy(suggested));
    if suggested.is_empty() || original.contains(MASK) || suggested.contains(MASK) {
        return None;
    }
    let lines = if squeeze(&original) == squeeze(&quoted) {
        reindent(&original, &quoted, &suggested)?
    } else {
        splice(&original, quoted.trim(), suggested.trim())?
    };
    let indents_with = |code: &str, blank: char| code.lines().any(|line| line.starts_with(blank));
    let changes_style = [('\t', ' '), (' ', '\t')].into_iter().any(|(theirs, ours)| {
        indents_with(&original, theirs) && !indents_with(&original, ours) && indents_with(&lines, ours)
    });
    (lines != original && !changes_style).then_some(lines)
}

fn tidy(code: &str) -> String {
    code.trim_end().lines().skip_while(|line| line.trim().is_empty()).join("\n")
}

fn indent(code: &str) -> &str {
    &code[..code.len() - code.trim_start_matches([' ', '\t']).len()]
}

/// Replaces a fragment of a line.
fn splice(original: &str, fragment: &str, suggested: &str) -> Option<String> {
    let (before, after) = original.split(fragment).collect_tuple()?;
    // Given the whole line in place of the fragment, a splice would say the rest twice.
    let repeats = |rest: &str| rest.trim().len() > 1 && suggested.contains(rest.trim());
    (!suggested.contains('\n') && !repeats(before) && !repeats(after)).then(|| format!("{before}{suggested}{after}"))
}

fn reindent(original: &str, quoted: &str, suggested: &str) -> Option<String> {
    let (wanted, given) = (indent(original), indent(suggested));
    let moved_on_purpose = indent(quoted) == wanted && !given.is_empty();
    if given == wanted || moved_on_purpose {
        return Some(suggested.to_owned());
    }
    if !suggested.contains('\n') {
        return Some(format!("{wanted}{}", suggested.trim_start()));
    }
    // The first line lost its indentation. The others may or may not have lost theirs with it.
    let lost = wanted.strip_suffix(given)?;
    let shift = |code: &str| {
        code.lines().map(|line| if line.is_empty() { String::new() } else { format!("{lost}{line}") }).join("\n")
    };
    let all_shifted = (quoted.contains('\n') && shift(quoted) == original)
        || suggested.lines().skip(1).any(|line| !line.is_empty() && indent(line) == given);
    all_shifted.then(|| shift(suggested))
}

#[cfg(test)]
mod tests {
    use super::replacement;

    #[test]
    fn suggestions_take_the_indentation_of_the_file() {
        assert_eq!(replacement(&["\t\ta()"], "    a()", "    b()").unwrap(), "\t\tb()");
        assert_eq!(
            replacement(&["    a()"], "a()", "if x:\r\n    a()\r\nb()\r\n").unwrap(),
            "    if x:\n        a()\n    b()"
        );
        assert_eq!(replacement(&["  if x:", "    a()"], "if x:\n  a()", "if y:\n  a()").unwrap(), "  if y:\n    a()");
    }

    #[test]
    fn a_fragment_is_spliced_into_its_line() {
        assert_eq!(replacement(&["  for i in range(n + 1):"], "n + 1", "n").unwrap(), "  for i in range(n):");
        assert_eq!(replacement(&["  return total / n"], "total / n", "return total / max(n, 1)"), None);
    }

    #[test]
    fn doubt_means_no_suggestion() {
        assert_eq!(replacement(&["\ta()"], "\ta()", "    if x {\n        a()\n    }"), None);
        assert_eq!(replacement(&["    a()"], "a()", "if x:\n    a()"), None);
        assert_eq!(replacement(&["a()"], "a()", "a()"), None);
        assert_eq!(replacement(&["k = '[REDACTED]'"], "k = '[REDACTED]'", "key = '[REDACTED]'"), None);
    }
}
