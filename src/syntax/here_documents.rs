//! Hides Ruby's here-documents from its grammar, whose scanner aborts the process when the open ones
//! outgrow its buffer. Every byte keeps its place, so the tree fits the text as it was written.

use std::collections::{HashMap, VecDeque};

use regex::Captures;

use crate::text::regex;

/// Each opener becomes a name and each body blank. No `<<` that could open another is left.
pub fn hidden(source: &str) -> String {
    let lines = || source.split_inclusive('\n').enumerate();
    let last_line_with: HashMap<&str, usize> = lines().map(|(number, line)| (line.trim(), number)).collect();
    let opener = regex!(r#"<<[-~]?(?:((?-u:\w)+)|'([^'\n]+)'|"([^"\n]+)"|`([^`\n]+)`)"#);
    let mut open = VecDeque::new();
    let mut text = String::with_capacity(source.len());
    for (number, line) in lines() {
        if open.is_empty() {
            let rename = |found: &Captures<'_>| {
                let (written, [name]) = found.extract();
                let is_closed = name != "self" && last_line_with.get(name).is_some_and(|last| *last > number);
                open.extend(is_closed.then(|| name.to_owned()));
                if is_closed { "_".repeat(written.len()) } else { written.to_owned() }
            };
            // A comment may show an example.
            text += &if line.trim_start().starts_with('#') { line.into() } else { opener.replace_all(line, rename) };
        } else {
            open.pop_front_if(|name| name == line.trim());
            text.extend(line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        }
    }
    with_operators_set_apart(&text)
}

/// `class <<self` becomes `class<< self`, and `a<<b` becomes `a< b`. With no space to move,
/// `class<<self` gives up a letter.
fn with_operators_set_apart(text: &str) -> String {
    let text = regex!(r"(?-u)class<<\w(\w)").replace_all(text, "class<< $1");
    let set_apart = |found: &Captures<'_>| {
        let (_, [space, signs, next]) = found.extract();
        format!("{} {next}", if space.is_empty() { &signs[1..] } else { signs })
    };
    regex!(r#"( ?)(<{2,})([-~_'"`[:alnum:][:^ascii:]])"#).replace_all(&text, set_apart).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::syntax::parse;

    #[test]
    fn valid_code_stays_valid_and_a_slip_stays_a_slip() {
        let valid = "class <<self\n  def a(b)\n    check(<<~ONE, <<-'T WO').strip\n  if é #{b}\n  ONE\n)\n  T WO\n    \
                     # c <<ONE\n    b <<\"<<\" if 1<<b\n    self\n  end\nend\nclass<<self; end\n";
        assert!(!parse("a.rb", &valid.repeat(300)).unwrap().root_node().has_error());
        for slip in [valid.replace("  ONE\n", ""), valid.replace(").strip", "")] {
            assert!(parse("a.rb", &slip).unwrap().root_node().has_error(), "{slip}");
        }
    }

    #[test]
    fn what_would_abort_the_scanner_is_parsed() {
        for source in [
            format!("a = <<{0}\nb\n{0}\n", "A".repeat(300)),
            format!("a = <<'{}'\n", "A\n".repeat(150)),
            format!("a = {}<<ABCD\n", "\"#{'} ' + ".repeat(203)),
        ] {
            assert!(parse("a.rb", &source).is_some());
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_opener_is_left_and_no_line_moves(source in "(<<|<|~|-|A|é|'|\"| |#|\n|\nA\n|\r\n){0,20}") {
            let text = hidden(&source);
            let line_lengths = |text: &str| text.split('\n').map(str::len).collect::<Vec<_>>();
            prop_assert_eq!(line_lengths(&text), line_lengths(&source));
            prop_assert!(!regex!(r#"<<[-~]?[\w'"`]"#).is_match(&text), "{:?}", text);
        }
    }
}
