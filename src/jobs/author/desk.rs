//! What the model calls of one verb share: the trusted settings, the budget and the progress lines.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use crate::change::Sha;
use crate::context::Subject;
use crate::gates;
use crate::globs::Globs;
use crate::jobs::pin::Pinned;
use crate::jobs::{Review, Setup};
use crate::local::Progress;
use crate::panel::{Bench, Budget, Panel, Roster, Seat};
use crate::repo::Snapshot;
use crate::report::{Report, Usage};
use crate::settings::{GateMode, Gates, LEAD};
use crate::text;

pub struct Desk<'a> {
    pub setup: &'a Setup,
    pub pinned: &'a Pinned,
    budget: Arc<Budget>,
    progress: Progress,
}

impl<'a> Desk<'a> {
    pub fn new(setup: &'a Setup, pinned: &'a Pinned) -> Self {
        Self { setup, pinned, budget: Budget::new(setup.max_cost).into(), progress: Progress::on_terminal() }
    }

    /// A panel of one, which reads every file whatever `paths` its seat has.
    pub async fn seat(&self, name: &str, subject: Arc<Subject>) -> Result<Panel> {
        let (setup, settings) = (self.setup, &self.pinned.settings);
        let seat = Seat { paths: Globs::default(), ..setup.seat(name, settings)? };
        let roster = Roster { seats: vec![seat], lead: setup.seat(LEAD, settings)? };
        let background = match name {
            // The lead only describes.
            LEAD => self.pinned.background_without_code(&subject).await?,
            _ => self.pinned.background(&subject).await?,
        };
        let bench = Bench::new(subject, settings, self.budget.clone(), self.progress.clone());
        Ok(Panel { bench, roster: roster.into(), background })
    }

    /// The change from a commit to one that a patch made.
    pub async fn subject(&self, base: &Sha, head: &Snapshot, ignore: Globs) -> Result<Arc<Subject>> {
        self.setup.subject(head.repo(), base, head.commit(), ignore).await
    }

    /// What the whole panel finds in the pinned change, paid for from this budget.
    pub async fn review(&self) -> Result<Report> {
        self.setup.seat(LEAD, &self.pinned.settings)?;
        let report = Review::quietly(self.setup, self.pinned.clone()).await?;
        self.budget.charge(report.usage);
        anyhow::ensure!(report.problems.is_empty(), "the review did not finish: {}", report.problems.join(" "));
        Ok(report)
    }

    pub fn hide(&self, text: &str) -> String {
        self.setup.redactor.redact(text).into_owned()
    }

    /// Takes the progress lines away, before something is shown.
    pub fn clear(&self) {
        self.progress.clear();
    }

    pub fn usage(&self) -> Usage {
        self.budget.usage()
    }

    /// The places at which the change adds a credential, unless that gate is off.
    pub async fn secrets_in(&self, subject: &Arc<Subject>) -> Option<String> {
        let found = objections(subject, Gates { secrets: self.pinned.settings.gates.secrets, ..NO_GATES }).await;
        (!found.is_empty()).then(|| found.iter().map(|it| it.split(". ").next().unwrap_or_default()).join("; "))
    }
}

impl Drop for Desk<'_> {
    fn drop(&mut self) {
        self.clear();
    }
}

pub const NO_GATES: Gates = Gates {
    secrets: GateMode::Off,
    conflict_markers: GateMode::Off,
    syntax: GateMode::Off,
    api_contract: GateMode::Off,
    visual: GateMode::Off,
    linters: GateMode::Off,
};

/// What these gates hold against a change, each as `path:line: message`.
pub async fn objections(subject: &Arc<Subject>, wanted: Gates) -> Vec<String> {
    let run = move |subject: &Subject| {
        gates::run(&gates::Input { subject, sarif_files: &[], workspace: "".as_ref() }, &wanted)
    };
    let items = subject.run(run).await.into_iter().flat_map(|gate| gate.items);
    items
        .map(|item| format!("{}:{}: {}", text::printable_path(&item.path), item.line.unwrap_or(1), item.message))
        .collect()
}
