//! From pinned commits to a verdict. It is the same for a pull request and for a working tree.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::{Review, coverage};
use crate::consensus::{cluster, verdict, votes};
use crate::context::Subject;
use crate::gates;
use crate::jobs::Setup;
use crate::jobs::pin::Pinned;
use crate::local::Progress;
use crate::model::{self, Choice};
use crate::panel::{Background, Bench, Budget, Description, Failure, Panel, Reading, Roster};
use crate::report::{FindingId, Report};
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

/// What the panel's rounds leave besides findings.
#[derive(Default)]
struct Proceedings {
    readings: Vec<Reading>,
    failed_votes: Vec<(String, Failure)>,
}

impl<'a> Session<'a> {
    /// Fails on a fault in the seats or their models, before anything is spent or announced.
    pub fn open(job: &'a Review, setup: &'a Setup, pinned: Pinned, max_cost: f64) -> Result<Self> {
        let names = Roster::names(&pinned.settings, &job.reviewers)?;
        let seating = match (&pinned.skip, &setup.models.choice) {
            (Some(rule), _) => Seating::Excused(rule.clone()),
            (None, Choice::None) => Seating::Excused("the model is `none`".into()),
            (None, Choice::Unset) => Seating::Unset,
            (None, Choice::Model(model)) => {
                Seating::Panel(Roster::new(&names, &pinned.settings, &setup.models, model)?.into())
            }
        };
        Ok(Self {
            job,
            setup,
            pinned,
            seating,
            budget: Budget::new(max_cost).into(),
            progress: Progress::on_terminal(),
        })
    }

    /// Fills `report` as results come in, so that an interrupted run keeps what it has paid for.
    /// An error from `before_second_round` ends the review there.
    pub async fn review(&self, report: &mut Report, before_second_round: impl AsyncFn() -> Result<()>) -> Result<()> {
        let Pinned { merge_base, settings, .. } = &self.pinned;
        report.base = Some(merge_base.clone());
        report.presentation = settings.into();
        let subject = self.pinned.subject(self.setup).await?;

        let (gate_settings, sarif_files, workspace) =
            (settings.gates.clone(), self.job.sarif.clone(), self.setup.repo_dir.clone());
        let gates = subject.run(move |subject| {
            gates::run(&gates::Input { subject, sarif_files: &sarif_files, workspace: &workspace }, &gate_settings)
        });
        let (gates, proceedings) = tokio::join!(gates, self.hold_rounds(&subject, report, before_second_round));
        report.gates = gates;
        self.conclude(report, &subject, &proceedings?);
        Ok(())
    }

    /// Records what was spent, however the review ended.
    pub fn close(&self, report: &mut Report) {
        self.progress.clear();
        report.usage = self.budget.usage();
    }

    fn convene(&self, subject: &Arc<Subject>, roster: &Arc<Roster>) -> Result<Panel> {
        let settings = &self.pinned.settings;
        let hide = |text: &str| self.setup.redactor.redact(text).into_owned();
        let background = Background {
            language: settings.language.clone(),
            focus: self.job.focus.as_deref().map(hide),
            instructions: self
                .pinned
                .instructions()?
                .into_iter()
                .map(|(language, text)| (language, hide(&text)))
                .collect(),
            description: self
                .pinned
                .description
                .as_ref()
                .map(|it| Description { title: hide(&it.title), body: hide(&it.body) }),
        };
        let bench = Bench::new(subject.clone(), settings, self.budget.clone(), self.progress.clone());
        Ok(Panel { bench, roster: roster.clone(), background })
    }

    async fn hold_rounds(
        &self,
        subject: &Arc<Subject>,
        report: &mut Report,
        before_second_round: impl AsyncFn() -> Result<()>,
    ) -> Result<Proceedings> {
        let Seating::Panel(roster) = &self.seating else { return Ok(Proceedings::default()) };
        let panel = self.convene(subject, roster)?;
        let briefs = panel.briefs(subject.change.to_review());
        let Some(first_brief) = briefs.first() else { return Ok(Proceedings::default()) };
        report.panel = roster.models();

        let rounds = async {
            let readings = panel.find(&briefs).await;
            let raised = readings.iter().flat_map(Reading::findings).cloned().collect();
            let findings = cluster::merge(raised, FindingId(1));
            report.findings = findings.clone();

            let hearings = panel.hearings(&findings, &readings);
            if !hearings.is_empty() {
                before_second_round().await?;
            }
            let examination = panel.examine(hearings).await;
            report.findings = votes::tally(findings, examination.ballots);
            anyhow::Ok(Proceedings { readings, failed_votes: examination.failures })
        };
        // The walkthrough needs only the diff, so a change without findings takes one round.
        let (proceedings, walkthrough) =
            tokio::try_join!(biased; rounds, async { Ok(panel.walkthrough(first_brief).await) })?;
        report.walkthrough = walkthrough.inspect_err(|failure| tracing::debug!("no walkthrough: {failure}")).ok();
        Ok(proceedings)
    }

    fn conclude(&self, report: &mut Report, subject: &Subject, proceedings: &Proceedings) {
        let Proceedings { readings, failed_votes } = proceedings;
        let change = &subject.change;
        report.coverage = match &self.seating {
            Seating::Panel(_) => coverage::of_readings(change, readings),
            Seating::Excused(_) => coverage::excused(change),
            Seating::Unset => coverage::unread(change, "no model is set"),
        };
        report.not_reviewed = match &self.seating {
            _ if change.files.is_empty() => Some("there is no change to review".into()),
            _ if change.to_review().count() == 0 && report.coverage.missed.is_empty() => {
                Some("every changed file is set aside".into())
            }
            Seating::Excused(reason) => Some(reason.clone()),
            Seating::Panel(_) | Seating::Unset => None,
        };
        if matches!(self.seating, Seating::Unset) && report.not_reviewed.is_none() {
            report.problems.push(format!(
                "No model is set, so only the gates ran. {} `none` asks for the gates alone.",
                model::HOW_TO_CHOOSE
            ));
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
