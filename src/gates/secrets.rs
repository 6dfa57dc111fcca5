//! Fails on a credential that the change adds. No comment can switch it off: the author writes those.

use std::collections::HashSet;

use anyhow::Result;

use super::{Input, Observations};
use crate::change::LineKind;
use crate::change::anchor::touches;
use crate::redact;
use crate::report::GateItem;
use crate::text::LineCounter;

pub fn check(input: &Input<'_>) -> Result<Observations> {
    let mut observed = input.with_oversized_unread();
    for file in input.text_files().filter(|file| file.has_credentials) {
        let (old, new) = (input.bytes(&file.old)?, input.bytes(&file.new)?);
        let (old, new) = (String::from_utf8_lossy(&old), String::from_utf8_lossy(&new));
        let held_before: HashSet<&str> = redact::find(&old).into_iter().map(|secret| &old[secret.range]).collect();
        let added = file.numbers(LineKind::Added);
        let mut lines = LineCounter::new(&new);
        for secret in redact::find(&new).into_iter().filter(|secret| secret.certain) {
            let value = &new[secret.range.clone()];
            let first = lines.line_at(secret.range.start);
            let is_added = touches(&added, &(first..=first + value.matches('\n').count() as u32));
            let is_repeat =
                observed.objections.last().is_some_and(|last| last.path == file.path() && last.line == Some(first));
            if is_added && !is_repeat && !held_before.contains(value) {
                observed.objections.push(GateItem {
                    path: file.path().to_owned(),
                    line: Some(first),
                    message: format!("{} added. Revoke it, and take it out of the branch's history.", secret.name),
                    comparison: None,
                });
            }
        }
    }
    Ok(observed)
}
