//! Tells from the diff and the new version alone whether the old one is worth parsing.

use itertools::Itertools;

use crate::change::anchor::touches;
use crate::change::{FileChange, LineKind};
use crate::contract::{Shape, Surface};
use crate::syntax::Language;
use crate::syntax::words::indentation;

/// Most changes add whole declarations, or stay inside the bodies of functions.
pub fn may_change_a_declaration(file: &FileChange, language: Language, new: &Surface) -> bool {
    // A line of its own, such as `private`, changes the declarations below it.
    if matches!(language, Language::Ruby | Language::Cpp) || new.has_gaps {
        return true;
    }
    let added = file.numbers(LineKind::Added);
    let removed =
        file.lines().filter(|line| line.kind == LineKind::Removed && !line.text.trim().is_empty()).collect_vec();
    let gaps = removed.iter().map(|line| line.new).collect_vec();

    let alters_a_header = new.declarations.iter().any(|declaration| {
        let (first, last) = declaration.header_lines.clone().into_inner();
        let is_all_new = || {
            added.partition_point(|line| *line <= last) - added.partition_point(|line| *line < first)
                > (last - first) as usize
        };
        touches(&gaps, &(first + 1..=last)) || (touches(&added, &(first..=last)) && !is_all_new())
    });

    let lines = new.source.lines().collect_vec();
    let functions = new.declarations.iter().filter(|it| matches!(it.shape, Shape::Callable(_))).collect_vec();
    let was_in_a_body = |position: u32, text: &str| {
        let above = functions[..functions.partition_point(|it| *it.header_lines.end() < position)].last();
        above.is_some_and(|function| {
            let header = lines.get(*function.header_lines.start() as usize - 1).unwrap_or(&"");
            position <= function.last_line + 1 && indentation(text) > indentation(header)
        })
    };
    alters_a_header
        || removed.iter().any(|line| could_declare(language, file, line.text) && !was_in_a_body(line.new, line.text))
}

fn could_declare(language: Language, file: &FileChange, line: &str) -> bool {
    let starts_with = |openers: &[&str]| openers.iter().any(|opener| line.trim_start().starts_with(opener));
    match language {
        Language::Python => {
            starts_with(&["def ", "async ", "class ", "@"])
                || line.contains(" as ")
                || file.path().ends_with("__init__.py")
        }
        _ => !starts_with(&["//", "/*", "* ", "*/", "import ", "use ", "using "]),
    }
}
