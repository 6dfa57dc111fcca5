//! The code that bears on a change: the definitions around it, what it uses, what uses it, its tests,
//! its twins, and what tends to change with it.
//!
//! Parsing a repository is too slow for every review. So the change is boiled down to `terms`, one
//! `scan` of the files looks those up, `rank` weighs the result with the `history`, and a grammar reads
//! only the places that become `excerpts`.

mod excerpts;
mod history;
mod leads;
mod names;
mod rank;
mod scan;
mod signs;
mod symbol;
mod terms;

use std::sync::OnceLock;

use serde::Serialize;

use super::Subject;
use crate::globs::Globs;
pub use excerpts::Excerpt;
use scan::{Scan, Scanned};
pub use symbol::{Occurrences, find_symbol};
use terms::Terms;

/// About 6,000 tokens: the definitions around a usual change, and a dozen callers and callees.
pub const USUAL_EXCERPT_BYTES: usize = 24_000;
const MAX_RELATED_FILES: usize = 20;

#[derive(Debug, Clone, Serialize)]
pub struct RelatedFile {
    pub path: String,
    pub reason: String,
}

#[derive(Default)]
pub struct Related {
    /// The best first, without the changed files.
    pub files: Vec<RelatedFile>,
    /// What could not be looked at.
    pub notices: Vec<String>,
    terms: Terms,
    /// Every file that was searched: the changed ones, then the others by rank.
    scanned: Vec<Scanned>,
}

impl Related {
    /// Blocks, and uses two threads. What cannot be read is left out, with a notice.
    pub fn find(subject: &Subject, ignore: &Globs) -> Self {
        if subject.change.to_review().next().is_none() {
            return Self::default();
        }
        let scan = match Scan::plan(subject, ignore) {
            Ok(scan) => scan,
            Err(error) => {
                return Self {
                    notices: vec![format!("Related code was not looked for: {error:#}.")],
                    ..Self::default()
                };
            }
        };
        let terms = OnceLock::new();
        let search = || scan.take_share(terms.get_or_init(|| Terms::of(subject)));
        let (commits, mut scanned) = std::thread::scope(|scope| {
            let helper = scope.spawn(|| (history::read(subject), search()));
            let mut scanned = search();
            let (commits, more) = helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            scanned.extend(more);
            (commits, scanned)
        });
        scanned.sort_unstable_by(|a, b| a.path.cmp(&b.path));

        let mut terms = terms.into_inner().unwrap_or_default();
        terms.count(&scanned);
        let files = rank::sort(&mut scanned, &terms, &commits, MAX_RELATED_FILES);
        let notices = terms.notice().into_iter().chain(scan.notice()).collect();
        Self { files, notices, terms, scanned }
    }

    /// What to show beside the diff of `paths`, in at most `max_bytes`: the rest of the definitions that it
    /// changes, then other code by its bearing on them. Blocks.
    pub fn excerpts<'a>(
        &self,
        subject: &Subject,
        paths: impl IntoIterator<Item = &'a str>,
        max_bytes: usize,
    ) -> Vec<Excerpt> {
        excerpts::choose(self, subject, paths.into_iter().collect(), max_bytes)
    }
}
