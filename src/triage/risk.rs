//! How much harm a mistake in a pull request could do, judged by the names of its files.

use super::{OpenPull, Size};
use crate::change::set_aside::is_lock_file;
use crate::change::{FileKind, file_name, subject_of_test};
use crate::globs::Globs;
use crate::keyword::keywords;
use crate::settings;
use crate::text::regex;

keywords! {
    pub enum Risk { Low = "low", Medium = "medium", High = "high" }
}

/// Words in a path, and what they suggest.
const SENSITIVE: [(&str, &str); 4] = [
    (
        "auth authn authz authentication authorization oauth login password passwords credentials secrets crypto \
         permissions acl rbac security",
        "touches security",
    ),
    ("payment payments billing", "touches payments"),
    ("migration migrations migrate", "has a migration"),
    ("deploy deployment terraform tf helm k8s", "touches deployment"),
];

/// The risk, and the reason for it.
pub fn of(pull: &OpenPull, size: Size, ignore: &Globs) -> (Risk, &'static str) {
    let paths = || pull.files.iter().map(|file| file.path.as_str());
    let is_test = |path: &str| subject_of_test(path).is_some();
    let is_live = |path: &&str| !is_test(path) && !ignore.matches(path);
    let is_code = |path: &&str| FileKind::of(path) <= FileKind::Configuration && !is_lock_file(path);
    let code = || paths().filter(is_live).filter(is_code);

    if paths().any(governs_the_repository) {
        (Risk::High, "changes workflows or review rules")
    } else if let Some(reason) = code().find_map(sensitive_subject) {
        (Risk::High, reason)
    } else if pull.file_count > pull.files.len() {
        (Risk::High, "has over 100 files")
    } else if size == Size::Huge && code().next().is_some() {
        (Risk::High, "is very large")
    } else if paths().any(|path| is_lock_file(path) || file_name(path) == "requirements.txt") {
        (Risk::Medium, "changes dependencies")
    } else if code().next().is_none() {
        (Risk::Low, "changes no code outside tests")
    } else if !paths().any(is_test) {
        (Risk::Medium, "changes code and no test")
    } else if size > Size::Small {
        (Risk::Medium, "is sizeable, with tests")
    } else {
        (Risk::Low, "is small, with tests")
    }
}

fn governs_the_repository(path: &str) -> bool {
    [".github/workflows/", ".github/actions/"].iter().any(|folder| path.starts_with(folder))
        || path == settings::PATH
        || super::CODEOWNERS_PATHS.contains(&path)
}

fn sensitive_subject(path: &str) -> Option<&'static str> {
    regex!("[A-Z]?[a-z0-9]+|[A-Z]+").find_iter(path).find_map(|word| {
        let has_it = |words: &str| words.split(' ').any(|known| known.eq_ignore_ascii_case(word.as_str()));
        SENSITIVE.iter().find(|(words, _)| has_it(words)).map(|(_, reason)| *reason)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_words_of_a_path_are_sensitive() {
        for (path, expected) in [
            ("src/auth/token.py", Some("touches security")),
            ("app/UserLoginForm.java", Some("touches security")),
            ("db/migrate/001.rb", Some("has a migration")),
            ("infra/main.tf", Some("touches deployment")),
            ("src/authors.py", None),
            ("src/oracle/utf8.rs", None),
        ] {
            assert_eq!(super::sensitive_subject(path), expected, "{path}");
        }
    }
}
