//! Parses each version of a source file once, for both `syntax` and `api_contract`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Context, Result};

use super::Input;
use crate::change::{FileChange, LineKind, Sha, Version};
use crate::contract::Surface;
use crate::syntax::errors::{self, SyntaxError};
use crate::syntax::{self, Language, signatures};

/// What the gates need of a tree, which is too large to keep.
pub struct Outline {
    pub error: Option<SyntaxError>,
    pub surface: Rc<Surface>,
}

type Key = (String, Sha);

#[derive(Default)]
pub struct Outlines(RefCell<HashMap<Key, Option<Rc<Outline>>>>);

impl Outlines {
    pub fn of(&self, input: &Input<'_>, version: &Version) -> Result<Rc<Outline>> {
        let mut known = self.0.borrow_mut();
        let key = (version.path.clone(), version.id.clone());
        if !known.contains_key(&key) {
            known.insert(key.clone(), outline(&version.path, input.text(version)?).map(Rc::new));
        }
        known[&key].clone().context("too large or too deeply nested")
    }
}

fn outline(path: &str, mut source: String) -> Option<Outline> {
    // Some grammars want a last line to end, where their language does not.
    if !source.ends_with('\n') {
        source.push('\n');
    }
    let (language, tree) = (Language::of(path)?, syntax::parse(path, &source)?);
    let error = errors::in_source(language, &tree, &source);
    Some(Outline { error, surface: signatures::surface(path, language, &tree, source).into() })
}

/// Whether the change to a source file is more than blank lines and whole-line comments.
pub fn touches_code(file: &FileChange, language: Language) -> bool {
    let opener = if matches!(language, Language::Python | Language::Ruby) { "#" } else { "//" };
    // What looks like a comment may be the last line of a string or of a block comment.
    let is_comment = |line: &str| line.starts_with(opener) && !line.contains(['"', '\'', '`', '*', '{', '}', '\\']);
    let mut changed = file.lines().filter(|line| line.kind != LineKind::Context).map(|line| line.text.trim());
    file.hunks.is_empty() || changed.any(|line| !line.is_empty() && !is_comment(line))
}
