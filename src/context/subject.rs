//! The code under review, with credentials hidden. All text that reaches a model comes from here.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::prepare;
use crate::change::anchor::{self, Anchor, Side, Versions};
use crate::change::evidence::is_evidence;
use crate::change::{Change, LineKind, Sha, suggestion};
use crate::globs::Globs;
use crate::redact::Redactor;
use crate::repo::{Repo, Snapshot};
use crate::report::{Evidence, Finding};

type Texts = HashMap<(Side, String), Option<Arc<str>>>;

/// Its methods read git objects, and so block.
pub struct Subject {
    pub base: Snapshot,
    pub head: Snapshot,
    pub change: Change,
    pub redactor: Redactor,
    texts: Mutex<Texts>,
}

impl Subject {
    pub fn new(repo: &Repo, merge_base: Sha, head: Sha, ignore: Globs, redactor: Redactor) -> Result<Self> {
        let (base, head) = (repo.snapshot(merge_base), repo.snapshot(head));
        let change = prepare::change(&base, &head, ignore, &redactor)?;
        Ok(Self { base, head, change, redactor, texts: Mutex::default() })
    }

    /// Runs blocking work on the subject off the async threads.
    pub async fn run<T: Send + 'static>(self: &Arc<Self>, work: impl FnOnce(&Self) -> T + Send + 'static) -> T {
        let subject = self.clone();
        let task = tokio::task::spawn_blocking(move || work(&subject));
        task.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }

    /// A text file at the head (`Right`) or at the merge base (`Left`). Read once.
    pub fn text(&self, side: Side, path: &str) -> Option<Arc<str>> {
        let key = (side, path.to_owned());
        if let Some(known) = self.texts.lock().expect("no panic under this lock").get(&key) {
            return known.clone();
        }
        let snapshot = if side == Side::Right { &self.head } else { &self.base };
        let text = snapshot.read(path).ok().flatten().and_then(|bytes| self.readable(&bytes)).map(Arc::from);
        self.texts.lock().expect("no panic under this lock").insert(key, text.clone());
        text
    }

    /// A file's bytes as a model may see them; a binary file has no such form.
    pub fn readable(&self, bytes: &[u8]) -> Option<String> {
        (!prepare::is_binary(bytes)).then(|| self.redactor.redact(&String::from_utf8_lossy(bytes)).into_owned())
    }

    /// The path that a model meant: it may write the old name of a file, or a diff's prefix.
    pub fn normalise_path(&self, written: &str) -> String {
        let written = written.trim().trim_start_matches("./").trim_start_matches('/');
        let spellings = [Some(written), written.strip_prefix("a/"), written.strip_prefix("b/")];
        let known = spellings.into_iter().flatten().find_map(|path| match self.change.file(path) {
            Some(file) => Some(file.path()),
            None => self.head.entry(path).ok().flatten().map(|_| path),
        });
        known.unwrap_or(written).to_owned()
    }

    /// The finding on the lines that it quotes, with its suggestion fitted to them.
    pub fn anchor(&self, mut finding: Finding, hint: Option<u32>) -> Finding {
        finding.path = self.normalise_path(&finding.path);
        let anchor = self.locate(&finding.path, &finding.original_code, hint);
        finding.replacement = anchor.as_ref().filter(|anchor| anchor.side == Side::Right).and_then(|anchor| {
            let text = self.text(Side::Right, &finding.path)?;
            let lines = text.lines().take(*anchor.lines.end() as usize).skip(*anchor.lines.start() as usize - 1);
            suggestion::replacement(
                &lines.collect::<Vec<_>>(),
                &finding.original_code,
                finding.suggested_code.as_deref()?,
            )
        });
        finding.set_anchor(anchor);
        finding
    }

    pub fn locate(&self, path: &str, quoted: &str, hint: Option<u32>) -> Option<Anchor> {
        let diff = self.change.file(path);
        let old = diff.and_then(|diff| self.text(Side::Left, &diff.old.as_ref()?.path)).unwrap_or_default();
        let new = self.text(Side::Right, path).unwrap_or_default();
        anchor::locate(quoted, hint, Versions { old: &old, new: &new, diff })
    }

    /// The evidence with its path corrected, if it is code that the head has.
    pub fn verify(&self, evidence: Evidence) -> Option<Evidence> {
        let path = self.normalise_path(&evidence.path);
        let added = self.change.file(&path).map(|file| file.numbers(LineKind::Added)).unwrap_or_default();
        let text = self.text(Side::Right, &path)?;
        is_evidence(&path, &text, &added, &evidence.quote).then_some(Evidence { path, ..evidence })
    }
}
