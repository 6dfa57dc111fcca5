//! What the spelling of a name or a path gives away.

use std::sync::LazyLock;

use foldhash::HashSet;

use crate::change::{file_name, folder, stem, subject_of_test};
use crate::syntax::words::words;

/// Of the languages and of English. In a large repository their rarity would say as much.
const KEYWORDS: &str = "False None Self Some True abstract and any are assert async await bool boolean break byte case \
    catch char class const continue crate def default defer define double elif else elsif end endif enum err except \
    export extends false final finally float for from func function impl implements import include int interface lambda \
    len let long match module mut namespace new nil not null override package pass private protected pub public raise \
    range require return self sizeof static str string struct super switch that the then this throw throws true try type \
    typeof undefined unless unsigned use using var void when while with yield";

pub fn is_keyword(word: &str) -> bool {
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| KEYWORDS.split(' ').collect());
    SET.contains(word)
}

/// Such as `max_age` or `maxAge`, which no sentence has by chance.
pub fn is_compound(word: &str) -> bool {
    let has_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    word.contains('_') || word.as_bytes().windows(2).any(has_hump)
}

/// The word by which other code imports a file.
pub fn module_name(path: &str) -> &str {
    let stem = match file_name(path).split('.').next().unwrap_or_default() {
        "index" | "mod" | "__init__" => file_name(folder(path)),
        stem => stem,
    };
    words(stem).map(|(_, word)| word).max_by_key(|word| word.len()).unwrap_or_default()
}

/// The parts of a file's name in lower case: `http` and `client` for `HttpClient.java`.
pub fn name_parts(path: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lowercase = false;
    for letter in file_name(path).split('.').next().unwrap_or_default().chars() {
        if after_lowercase && letter.is_uppercase() {
            spaced.push('_');
        }
        after_lowercase = letter.is_lowercase();
        spaced.extend(letter.to_lowercase());
    }
    spaced
        .split(['_', '-'])
        .filter(|part| !matches!(*part, "" | "test" | "tests" | "spec"))
        .map(str::to_owned)
        .collect()
}

/// The same for a file, its header and its test.
pub fn subject_name(path: &str) -> String {
    let name = subject_of_test(path).unwrap_or_else(|| stem(path));
    match name.trim_start_matches("spec_") {
        "index" | "mod" | "__init__" | "main" | "lib" | "" => format!("{}/{name}", folder(path)),
        name => name.to_owned(),
    }
}
