//! From pinned commits to a verdict. It is the same for a pull request and for a working tree.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::rounds::{Proceedings, Rounds};
use super::{Review, coverage};
use crate::consensus::verdict;
use crate::context::Subject;
use crate::gates;
use crate::jobs::Setup;
use crate::jobs::pin::Pinned;
use crate::local::Progress;
use crate::local::commands::Commands;
use crate::model::{self, Choice};
use crate::panel::{Bench, Budget, Failure, Panel, Roster};
use crate::report::{GateResult, Report};
use crate::settings::GateMode;
use crate::text;

pub struct Session<'a> {
    job: &'a Review,
    setup: &'a Setup,
    pinned: Pinned,
    seating: Seating,
    budget: Arc<Budget>,
    progress: Progress,
}

enum Seating {
    Panel(Arc<Roster>),
    /// No model is wanted, for this reason.
    Excused(String),
    Unset,
}

impl<'a> Session<'a> {
    /// Fails on a fault in the seats or their models, before anything is spent or announced.
    pub fn open(job: &'a Review, setup: &'a Setup, mut pinned: Pinned, budget: Budget) -> Result<Self> {
        pinned.settings.level = job.level.unwrap_or(pinned.settings.level);
        let names = Roster::names(&pinned.settings, &job.reviewers)?;
        let seating = match (&pinned.skip, &setup.models.choice) {
            (Some(rule), _) => Seating::Excused(rule.clone()),
            (None, Choice::None) => Seating::Excused("the model is `none`".into()),
            (None, Choice::Unset) => Seating::Unset,
            (None, Choice::Model(model)) => {
                Seating::Panel(Roster::new(&names, &pinned.settings, &setup.models, model)?.into())
            }
        };
        Ok(Self { job, setup, pinned, seating, budget: budget.into(), progress: Progress::on_terminal() })
    }

    /// Fills `report` as results come in, so that an interrupted run keeps what it has paid for.
    /// `earlier` is the last result on the same pull request. An error from `before_second_round`
    /// ends the review there.
    pub async fn review(
        &self,
        report: &mut Report,
        earlier: Option<&Report>,
        before_second_round: impl AsyncFn() -> Result<()>,
    ) -> Result<()> {
        let Pinned { merge_base, settings, .. } = &self.pinned;
        report.base = Some(merge_base.clone());
        report.presentation = settings.into();
        let subject = self.pinned.subject(self.setup).await?;

        let gate_settings = settings.gates.clone();
        let gates = self.inspect(&subject, move |input| gates::run(input, &gate_settings));
        let rounds = async {
            let Seating::Panel(roster) = &self.seating else { return Ok(self.without_a_panel(report, earlier)) };
            let panel = self.convene(&subject, roster).await?;
            Rounds { panel: &panel, settings, earlier }.hold(report, before_second_round).await
        };
        let (proceedings, gates) = tokio::join!(biased; rounds, gates);
        report.gates = gates;
        // A run without the linters' files, such as one for a comment, knows no better than the one that had them.
        let same_head = earlier.filter(|earlier| earlier.head == report.head && self.job.sarif.is_empty());
        for linters in same_head.iter().flat_map(|earlier| &earlier.gates).filter(|gate| gate.name == "linters") {
            report.gates.retain(|gate| gate.name != linters.name);
            report.gates.extend(
                (settings.gates.linters != GateMode::Off)
                    .then(|| GateResult { gated: settings.gates.linters == GateMode::Gated, ..linters.clone() }),
            );
        }
        self.conclude(report, &subject, &proceedings?);
        Ok(())
    }

    /// Records the usage, however the review ended, and returns the most that it can have cost.
    pub fn close(&self, report: &mut Report) -> f64 {
        self.progress.clear();
        report.usage = self.budget.usage();
        self.budget.spent()
    }

    /// Runs blocking work on what the gates look at.
    async fn inspect<T: Send + 'static>(
        &self,
        subject: &Arc<Subject>,
        work: impl FnOnce(&gates::Input<'_>) -> T + Send + 'static,
    ) -> T {
        let (sarif_files, workspace) = (self.job.sarif.clone(), self.setup.repo_dir.clone());
        subject
            .run(move |subject| work(&gates::Input { subject, sarif_files: &sarif_files, workspace: &workspace }))
            .await
    }

    async fn convene(&self, subject: &Arc<Subject>, roster: &Arc<Roster>) -> Result<Panel> {
        let mut background = self.pinned.background(subject).await?;
        background.focus = self.job.focus.as_deref().map(|focus| subject.redactor.redact(focus).into_owned());
        if !self.job.sarif.is_empty() && self.pinned.settings.gates.linters != GateMode::Off {
            background.linter_results = self.inspect(subject, gates::linter_results).await;
        }
        let mut bench = Bench::new(subject.clone(), &self.pinned.settings, self.budget.clone(), self.progress.clone());
        if let Some((permit, root)) = self.job.tools.clone().zip(self.pinned.repo.work_dir()?) {
            background.tool_scope = Some(permit.scope);
            bench.allow(Commands::new(permit, root, self.progress.clone()));
        }
        Ok(Panel { bench, roster: roster.clone(), background })
    }

    /// A missing key clears no earlier finding. A maintainer's choice to do without a model does.
    fn without_a_panel(&self, report: &mut Report, earlier: Option<&Report>) -> Proceedings {
        if let (Seating::Unset, Some(earlier)) = (&self.seating, earlier) {
            report.inherit(earlier);
        }
        Proceedings::default()
    }

    fn conclude(&self, report: &mut Report, subject: &Subject, proceedings: &Proceedings) {
        let Proceedings { readings, failed_votes, .. } = proceedings;
        let change = &subject.change;
        report.coverage = match &self.seating {
            Seating::Panel(_) => coverage::of_proceedings(change, proceedings),
            Seating::Excused(_) => coverage::excused(change),
            Seating::Unset => coverage::unread(change, "no model is set"),
        };
        if let Some(memory) = &mut report.memory
            && matches!(self.seating, Seating::Panel(_))
        {
            report.coverage.missed.iter().for_each(|file| memory.forget(&file.path));
        }
        report.not_reviewed = match &self.seating {
            _ if change.files.is_empty() => Some("there is no change to review".into()),
            _ if change.to_review().count() == 0 && report.coverage.missed.is_empty() => {
                Some("every changed file is set aside".into())
            }
            Seating::Excused(reason) => Some(reason.clone()),
            Seating::Panel(_) | Seating::Unset => None,
        };
        if matches!(self.seating, Seating::Unset) && report.not_reviewed.is_none() {
            let remedy = model::HOW_TO_CHOOSE;
            report
                .problems
                .push(format!("No model is set, so only the gates ran. {remedy} `none` asks for the gates alone."));
        }

        let failed_readings =
            readings.iter().filter_map(|reading| Some((&reading.seat, reading.result.as_ref().err()?)));
        report
            .problems
            .extend(self.problems(failed_readings.chain(failed_votes.iter().map(|(seat, failure)| (seat, failure)))));
        let silent_voters =
            failed_votes.iter().map(|(seat, _)| format!("{seat} could not vote")).unique().collect_vec();
        report.gates.push(gates::coverage::check(&report.coverage, &silent_voters));
        verdict::decide(report, !readings.is_empty() && readings.iter().all(|reading| reading.result.is_err()));
    }

    /// One message for each cause, however many conversations it ended.
    fn problems<'f>(&self, failures: impl Iterator<Item = (&'f String, &'f Failure)>) -> Vec<String> {
        let by_cause = failures.map(|(seat, failure)| (failure.to_string(), seat)).unique().into_group_map();
        let message = |(cause, seats): (String, Vec<&String>)| {
            format!("{} did not finish: {}", text::and_list(&seats), self.setup.redactor.redact(&cause))
        };
        by_cause.into_iter().map(message).sorted().collect()
    }
}
