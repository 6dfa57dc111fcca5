//! Valid code that the grammars reject. When a grammar catches up, its entry here can go.

use std::ops::RangeInclusive;

use itertools::Itertools;

use crate::syntax::Language;
use crate::text::regex;

/// An error is noticed within a few lines of the construct that causes it.
const MARGIN: usize = 2;

/// Whether an error on these rows, counted from 0, may be the grammar's fault.
pub fn may_explain(language: Language, source: &str, rows: RangeInclusive<usize>) -> bool {
    let nearby = source.lines().take(rows.end() + MARGIN + 1).skip(rows.start().saturating_sub(MARGIN)).join("\n");
    match language {
        // Any name can be a macro.
        Language::C | Language::Cpp => true,
        Language::CSharp => regex!(r"(?m)^\s*#").is_match(&nearby),
        Language::Go => regex!(r"(?m-u)\bnew\(|\w\[[\w ,.|~*]+\] = |^func \([\w *\[\],]+\) \w+\[").is_match(&nearby),
        Language::Java => java().is_match(&nearby),
        Language::JavaScript | Language::Tsx | Language::TypeScript => {
            // Flow's types, and a generic call signature after a member with no semicolon.
            let anywhere = regex!(r"(?m)@flow|^\s*<(?:$|(?:const )?[A-Z][A-Za-z0-9]*(?:,| extends | = |>\())");
            javascript().is_match(&nearby) || anywhere.is_match(source)
        }
        Language::Python => regex!(r"(?m)^\s*(?:lazy |(?:type|class|def|async def) \w+\[)|\.$").is_match(&nearby),
        Language::Ruby => false,
        Language::Rust => source.starts_with("#!/") || rust().is_match(&nearby),
    }
}

fn java() -> &'static regex::Regex {
    regex!(
        r"(?x)
          import\ module\           # a module import
        | (?:super|this)\(          # a statement before the constructor's call
        | instanceof\ | case\       # newer patterns
        | @.*\.\.\.                 # an annotation on varargs
        "
    )
}

fn javascript() -> &'static regex::Regex {
    regex!(
        r#"(?mx)
          export\ (?:type\ \*|[A-Za-z]+\ from)
        | import\ (?:defer|source)\  | (?:with|assert)\ \{   # import phases and attributes
        | import\(.*\)[.>]                                   # a type from `import()`
        | [<,]\s*(?:in|out)\                                 # variance
        | accessor\ | using | keyof\ readonly
        | <[A-Za-z/].*[^&]&[^&] | ^[^=;(){}&]*&[^=;(){}&]*$  # a bare ampersand in JSX
        | ="[^"]*&
        "#
    )
}

fn rust() -> &'static regex::Regex {
    regex!(
        r"(?mx)
          [$~] | (?:str|try|u8|u32|bool)!     # tokens in macros, and macros named as keywords
        | (?:^|\s)(?:safe|macro|where|become|yield|break)(?:\s|$)
        | (?:\)|Self\)):\                     # a bound on a tuple or on a macro
        | type\ [A-Za-z0-9_]+;                # a type in an `extern` block
        | (?:impl|\])\ const\ | const\ (?:impl|trait)
        | \#\[cfg                             # an attribute in a pattern
        | <- | ::<>
        "
    )
}
