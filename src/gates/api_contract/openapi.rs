//! The OpenAPI documents among the changed JSON and YAML files.

use std::cell::OnceCell;

use anyhow::{Result, anyhow};

use super::Family;
use crate::change::{FileChange, Version};
use crate::contract::Break;
use crate::contract::openapi::{self, Document, is_openapi};
use crate::gates::{Input, regular};

/// Each is held in memory while the old documents are compared.
const MAX_ADDED_DOCUMENTS: usize = 8;

pub struct Documents<'a> {
    input: &'a Input<'a>,
    files: &'a [&'a FileChange],
    added: OnceCell<Vec<Document>>,
}

impl<'a> Documents<'a> {
    pub fn new(input: &'a Input<'a>, files: &'a [&'a FileChange]) -> Self {
        Self { input, files, added: OnceCell::new() }
    }

    pub fn is_document(&self, version: &Version) -> bool {
        self.input.text(version).is_ok_and(|text| is_openapi(&text))
    }

    pub fn breaks(&self, file: &FileChange, old: &Version) -> Result<Vec<Break>> {
        let before = self.load(old).map_err(|reason| anyhow!("at the merge base: {reason}"))?;
        let after = regular(&file.new).map(|new| self.load(new)).transpose()?;
        openapi::breaks(&before, after.as_ref(), self.added())
    }

    fn load(&self, version: &Version) -> Result<Document> {
        Document::parse(&version.path, &self.input.text(version)?)
    }

    /// The documents that the change adds: one that is split or converted lives on in them.
    fn added(&self) -> &[Document] {
        self.added.get_or_init(|| {
            let added = self.files.iter().filter(|file| file.old.is_none()).filter_map(|file| regular(&file.new));
            let documents = added.filter(|new| Family::of(&new.path) == Some(Family::OpenApi) && self.is_document(new));
            documents.take(MAX_ADDED_DOCUMENTS).filter_map(|new| self.load(new).ok()).collect()
        })
    }
}
