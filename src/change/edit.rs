//! A replacement of text in one file. It applies in exactly one place or not at all, and leaves the
//! file's line endings, byte order mark and final newline as they were.

use std::collections::BTreeMap;

use anyhow::Context;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::redact::MASK;
use crate::text;

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct Edit {
    /// From the root of the repository.
    pub path: String,
    /// Text that is in the file exactly once, copied with its indentation and without line numbers or diff signs. Empty to create a file.
    pub old: String,
    /// What stands in its place.
    pub new: String,
}

/// What is wrong with an edit's file.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misfit {
    #[error("is not a path inside the repository")]
    Outside,
    #[error("does not exist")]
    NoFile,
    #[error("exists already")]
    Exists,
    #[error("is not a plain UTF-8 text file, or lies behind a link or in a submodule")]
    NotText,
    #[error("does not hold the text to replace: {0:?}")]
    NoMatch(String),
    #[error("holds the text to replace more than once: {0:?}")]
    Ambiguous(String),
    #[error("would get the word {MASK}, which only stands for hidden text")]
    Masked,
}

/// The whole content of each file after the edits. `read` gives a file as it is before them.
pub fn apply_all(
    edits: &[Edit],
    read: impl Fn(&str) -> anyhow::Result<Option<String>>,
) -> anyhow::Result<BTreeMap<String, String>> {
    let mut files = BTreeMap::new();
    for edit in edits {
        let mut apply = || {
            let path = edit.checked_path()?;
            let file = files.remove(path).map_or_else(|| read(path), |edited| Ok(Some(edited)))?;
            anyhow::Ok(files.insert(path.to_owned(), edit.apply(file.as_deref())?))
        };
        apply().with_context(|| text::printable_path(&edit.path).into_owned())?;
    }
    Ok(files)
}

impl Edit {
    fn checked_path(&self) -> Result<&str, Misfit> {
        let path = self.path.trim_start_matches("./");
        // Windows and macOS take several other spellings for `.git`.
        let is_gits = |name: &str| matches!(name.to_lowercase().trim_end_matches(['.', ' ']), ".git" | "git~1");
        let is_odd = |letter: char| {
            letter.is_control() || matches!(letter, '\\' | ':' | '\u{200c}'..='\u{206f}' | BYTE_ORDER_MARK)
        };
        let is_plain = |name: &str| !matches!(name, "" | "." | "..") && !is_gits(name) && !name.contains(is_odd);
        path.split('/').all(is_plain).then_some(path).ok_or(Misfit::Outside)
    }

    /// The file after this edit.
    fn apply(&self, file: Option<&str>) -> Result<String, Misfit> {
        let [old, new] = [&self.old, &self.new].map(|it| it.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n"));
        if new.matches(MASK).count() > old.matches(MASK).count() {
            return Err(Misfit::Masked);
        }
        match file {
            None | Some("") if old.is_empty() => Ok(with_final_newline(new, "\n")),
            None => Err(Misfit::NoFile),
            Some(_) if old.is_empty() => Err(Misfit::Exists),
            Some(file) => replace(file, &old, &new),
        }
    }
}

fn replace(file: &str, old: &str, new: &str) -> Result<String, Misfit> {
    let plain = file.replace("\r\n", "\n");
    let quoted = || text::clip(old, 120).into_owned();
    let start = plain.find(old).ok_or_else(|| Misfit::NoMatch(quoted()))?;
    if plain.rfind(old) != Some(start) {
        return Err(Misfit::Ambiguous(quoted()));
    }
    // An offset in `plain` moves right by one for each carriage return that was dropped before it.
    let dropped = || file.match_indices("\r\n").enumerate().map(|(earlier, (at, _))| at - earlier);
    let in_file = |offset: usize| offset + dropped().take_while(|at| *at < offset).count();
    let (before, after) = (&file[..in_file(start)], &file[in_file(start + old.len())..]);

    let nearest_break = file[before.len()..].find('\n').map(|at| before.len() + at).or(before.rfind('\n'));
    let ending = if nearest_break.is_some_and(|at| file[..at].ends_with('\r')) { "\r\n" } else { "\n" };
    let edited = format!("{before}{}{after}", new.replace('\n', ending));
    Ok(match file.ends_with('\n') {
        true => with_final_newline(edited, ending),
        false => edited.trim_end_matches(['\r', '\n']).to_owned(),
    })
}

fn with_final_newline(text: String, ending: &str) -> String {
    if text.is_empty() || text.ends_with('\n') { text } else { text + ending }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn apply(file: &str, old: &str, new: &str) -> Result<String, Misfit> {
        Edit { path: "a".into(), old: old.into(), new: new.into() }.apply(Some(file))
    }

    #[test]
    fn an_edit_fits_once_or_not_at_all() {
        assert_eq!(apply("a\nb\n", "c", "d"), Err(Misfit::NoMatch("c".into())));
        assert_eq!(apply("aaa\n", "aa", "b"), Err(Misfit::Ambiguous("aa".into())));
        assert_eq!(apply("a\n", "", "b"), Err(Misfit::Exists));
        assert_eq!(apply("a\n", "a", "key = [REDACTED]"), Err(Misfit::Masked));
    }

    #[test]
    fn the_form_of_the_file_stays() {
        assert_eq!(apply("\u{feff}a\r\nb\r\nc\n", "\u{feff}a\nb", "x\ny\nz").unwrap(), "\u{feff}x\r\ny\r\nz\r\nc\n");
        assert_eq!(apply("a\r\nb\r\n", "b\n", "c").unwrap(), "a\r\nc\r\n");
        assert_eq!(apply("a\r\nb", "b", "c\nd\n").unwrap(), "a\r\nc\r\nd");
    }

    #[test]
    fn a_path_stays_in_the_working_tree() {
        let check = |path: &str| Edit { path: path.into(), old: "".into(), new: "".into() }.checked_path().is_ok();
        for path in
            ["", "/etc/a", "../a", "a/../../b", ".git/config", "a/.GIT./hooks/x", "C:/a", "a\\..\\b", "a/", "a\nb"]
        {
            assert!(!check(path), "{path}");
        }
        assert!(check("./docs/my café.md") && check(".gitignore"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_file_with_crlf_is_edited_like_its_twin(file in "[abé\n]{0,20}\n[ab]?", old in "[abé\n]{1,3}", new in "[xé\n]{0,4}") {
            let expected = apply(&file, &old, &new).map(|edited| edited.replace('\n', "\r\n"));
            prop_assert_eq!(apply(&file.replace('\n', "\r\n"), &old, &new), expected);
        }
    }
}
