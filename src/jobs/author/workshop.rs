//! Has patches written and checked. A patch must apply, keep to its limits, pass the gates and
//! survive a second seat. Whatever stops one goes back to its writer.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use futures::future::join_all;
use itertools::Itertools;
use serde_json::{Value, json};

use super::desk::{self, Desk, NO_GATES};
use super::landing;
use super::off_limits::OffLimits;
use super::patch::Patch;
use crate::change::LineKind;
use crate::change::anchor::{Side, touches};
use crate::change::edit::Edit;
use crate::context::Subject;
use crate::globs::Globs;
use crate::panel::{Description, Draft};
use crate::repo::Snapshot;
use crate::report::Finding;
use crate::settings::{GateMode, Gates};
use crate::{templates, text};

const WRITER: &str = "engineer";
const CHECKER: &str = "qa";
const MAX_EDITS: usize = 200;
const MAX_ORDER_BYTES: usize = 40_000;

/// What a patch is asked for.
pub struct Order {
    kind: &'static str,
    /// Untrusted.
    text: String,
}

impl Order {
    /// `kind` names a case in `order.md` and in `edits.md`.
    pub fn new(kind: &'static str, mut values: Value) -> Self {
        values["kind"] = kind.into();
        Self { kind, text: templates::render("prompts/author/order.md", values) }
    }
}

pub struct Workshop<'a> {
    desk: &'a Desk<'a>,
    off_limits: Option<OffLimits>,
}

impl<'a> Workshop<'a> {
    pub fn new(desk: &'a Desk<'a>) -> Result<Self> {
        let off_limits = (!landing::is_local(desk.setup)).then(|| OffLimits::of(desk.pinned)).transpose()?;
        Ok(Self { desk, off_limits })
    }

    pub fn head(&self) -> Snapshot {
        self.desk.pinned.repo.snapshot(self.desk.pinned.head.clone())
    }

    /// The patch for one order and what its writer says of it, or only why none is needed.
    pub async fn fill(&self, order: &Order) -> Result<(String, Option<Patch>)> {
        match self.drafts(&self.head(), &[order]).await?.pop().expect("a draft for each order")? {
            Draft::Patch { summary, edits } => Ok((summary, Some(Patch::new(&self.head(), &edits)?))),
            Draft::NoChange { reason } => Ok((reason, None)),
            Draft::Rejected { objection } => {
                bail!("nothing was changed, as no patch held up. Of the last: {objection}")
            }
        }
    }

    /// A draft for each order, written side by side on the same commit.
    pub async fn drafts(&self, on: &Snapshot, orders: &[&Order]) -> Result<Vec<Result<Draft>>> {
        let Desk { pinned, .. } = self.desk;
        let change = self.desk.subject(&pinned.merge_base, on, pinned.settings.ignore.clone()).await?;
        let writer = self.desk.seat(WRITER, change).await?;
        let opening = writer.writers_opening();
        let drafts = orders.iter().map(async |order| {
            let wish = writer.bench.tidy(&order.text, MAX_ORDER_BYTES);
            let values = json!({ "kind": order.kind, "order": wish, "has_limits": self.off_limits.is_some() });
            let task = templates::render("prompts/author/edits.md", values);
            writer.patch(&opening, task, async |edits| self.objection(on, edits, &wish).await).await
        });
        let drafts = join_all(drafts).await;
        self.desk.clear();
        Ok(drafts)
    }

    /// The patch that these edits make, if it passes all that needs no model.
    pub async fn checked(&self, on: &Snapshot, edits: &[Edit]) -> Result<(Patch, Arc<Subject>)> {
        ensure!(edits.len() <= MAX_EDITS, "a patch may have at most {MAX_EDITS} edits.");
        let patch = Patch::new(on, edits)?;
        if let Some(path) = patch.files.keys().find(|path| self.off_limits.as_ref().is_some_and(|it| it.covers(path))) {
            bail!("{path} governs CI or curiam, and is patched only at a person's own checkout.");
        }
        let change = self.desk.subject(on.commit(), &patch.after, Globs::default()).await?;
        ensure!(!change.change.files.is_empty(), "the edits change nothing.");
        let on = GateMode::Gated;
        let objections =
            desk::objections(&change, Gates { secrets: on, conflict_markers: on, syntax: on, ..NO_GATES }).await;
        ensure!(objections.is_empty(), "{}", objections.join("\n"));
        Ok((patch, change))
    }

    async fn objection(&self, on: &Snapshot, edits: &[Edit], wish: &str) -> Result<Option<String>> {
        let change = match self.checked(on, edits).await {
            Ok((_, change)) => change,
            Err(error) => return Ok(Some(format!("{error:#}"))),
        };
        let mut checker = self.desk.seat(CHECKER, change.clone()).await?;
        checker.background.description =
            Some(Description { title: "A patch, for this request:".into(), body: wish.into() });
        checker.background.focus = Some(templates::render("prompts/author/check.md", ()));
        let mut faults = Vec::new();
        for reading in checker.find(&checker.briefs(&change.change.files), &[]).await {
            let findings = reading.result.context("nothing was changed, as the patch could not be checked")?;
            faults.extend(findings.into_iter().filter(|it| it.priority.is_serious() && is_in(&change, it)));
        }
        let tell = |it: &Finding| {
            format!(
                "the {CHECKER} seat found a {} at {}: {}. {}",
                it.priority,
                it.place(),
                it.title,
                text::one_line(&it.body)
            )
        };
        Ok((!faults.is_empty()).then(|| faults.iter().map(tell).join("\n")))
    }
}

/// Whether a finding is anchored on a line that the patch adds or removes.
fn is_in(patch: &Subject, finding: &Finding) -> bool {
    patch.change.file(&finding.path).zip(finding.anchor()).is_some_and(|(file, anchor)| {
        let kind = if anchor.side == Side::Right { LineKind::Added } else { LineKind::Removed };
        touches(&file.numbers(kind), &anchor.lines)
    })
}
