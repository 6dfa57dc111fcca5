//! What a gate saw, and the result that follows from it.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use itertools::Itertools;

use crate::redact::Redactor;
use crate::report::{Comparison, GateItem, GateOutcome, GateResult};
use crate::settings::GateMode;
use crate::text;

/// More objections than this from one gate tell a reader nothing new.
const MAX_ITEMS: usize = 200;
const MAX_TEXT_BYTES: usize = 500;
/// Each file's work is bounded, and a change can have any number of files.
const MAX_TIME: Duration = Duration::from_secs(30);

pub struct Observations {
    pub objections: Vec<GateItem>,
    /// Files that the gate should have judged and could not.
    pub unread: Vec<String>,
    /// It could judge nothing that it should have.
    pub is_blind: bool,
    pub remark: Option<String>,
    pub deadline: Instant,
}

impl Default for Observations {
    fn default() -> Self {
        let deadline = Instant::now() + MAX_TIME;
        Self { objections: Vec::new(), unread: Vec::new(), is_blind: false, remark: None, deadline }
    }
}

impl Observations {
    pub fn failure(error: anyhow::Error) -> Self {
        Self { is_blind: true, remark: Some(format!("{error:#}")), ..Self::default() }
    }

    /// Judges each file, named by its path. One that cannot be judged is noted, and the rest still are.
    pub fn of_each<'a, File>(
        files: impl IntoIterator<Item = (&'a str, File)>,
        mut judge: impl FnMut(File) -> Result<Vec<GateItem>>,
    ) -> Self {
        let mut observed = Self::default();
        let mut judged_any = false;
        for (path, file) in files {
            match if observed.is_late() { Err(anyhow!("out of time")) } else { judge(file) } {
                Ok(objections) => {
                    judged_any = true;
                    observed.objections.extend(objections);
                }
                Err(reason) => observed.unread.push(format!("{path} ({reason})")),
            }
        }
        observed.is_blind = !judged_any && !observed.unread.is_empty();
        observed
    }

    pub fn is_late(&self) -> bool {
        Instant::now() > self.deadline
    }

    pub fn into_result(self, name: &str, mode: GateMode, redactor: &Redactor) -> GateResult {
        let Self { objections, unread, is_blind, remark, .. } = self;
        let result = match (objections.is_empty(), is_blind, unread.is_empty()) {
            (false, _, _) => GateOutcome::Fail,
            (true, true, _) => GateOutcome::Unavailable,
            (true, false, false) => GateOutcome::Partial,
            (true, false, true) => GateOutcome::Pass,
        };
        let notes = [
            (!unread.is_empty()).then(|| format!("could not read {}", text::and_list(&unread))),
            (objections.len() > MAX_ITEMS).then(|| format!("the first {MAX_ITEMS} of {} are listed", objections.len())),
            remark,
        ];
        let note = notes.iter().flatten().map(|note| publishable_text(note, redactor)).join("; ");
        GateResult {
            name: name.to_owned(),
            result,
            gated: mode == GateMode::Gated,
            note: Some(note).filter(|note| !note.is_empty()),
            items: objections.into_iter().take(MAX_ITEMS).map(|item| publishable(item, redactor)).collect(),
        }
    }
}

pub fn publishable(mut item: GateItem, redactor: &Redactor) -> GateItem {
    item.message = publishable_text(&item.message, redactor);
    if let Some(Comparison::Text { before, after }) = &mut item.comparison {
        *before = publishable_text(before, redactor);
        *after = publishable_text(after, redactor);
    }
    item
}

/// Redacted first: a credential that is cut in two is no longer recognised.
fn publishable_text(text: &str, redactor: &Redactor) -> String {
    text::clip(&redactor.redact(text), MAX_TEXT_BYTES).into_owned()
}
