//! Small helpers for text.

use std::hash::{DefaultHasher, Hasher};

/// The pattern with ASCII classes, which build and run far faster than Unicode ones.
pub fn in_ascii(pattern: &str) -> String {
    pattern
        .replace(r"\w", "[[:word:]]")
        .replace(r"\d", "[0-9]")
        .replace(r"\s", r"[\x20\t]")
        .replace(r"\S", r"[^\x20\t]")
        .replace(r"\b", r"(?-u:\b)")
}

/// The number at the start of `text`, and what follows it.
pub fn leading_number(text: &str) -> Option<(u32, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let (number, rest) = text.split_at(digits);
    Some((number.parse().ok()?, rest))
}

/// The title of a list entry such as `3) title`.
pub fn numbered(text: &str) -> Option<&str> {
    leading_number(text)?.1.strip_prefix(") ")
}

pub fn is_numbered(text: &str) -> bool {
    numbered(text).is_some()
}

pub fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    // Comparing one byte first saves most calls to `memcmp`.
    let first = text.bytes().next();
    starts.iter().any(|start| (start.bytes().next() == first || start.is_empty()) && text.starts_with(start))
}

/// False for blank lines and for rules drawn with punctuation.
pub fn has_words(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}

/// Equal for texts that differ only in their numbers and spacing.
pub fn shape(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    for piece in text.split(|c: char| c.is_ascii_digit() || c == ' ') {
        hasher.write(piece.as_bytes());
    }
    hasher.finish()
}

/// Equal for texts that say the same about different files.
pub fn gist(text: &str) -> u64 {
    let words: Vec<&str> = text.split(' ').filter(|word| !word.contains(['/', '\\'])).collect();
    shape(&words.concat())
}
