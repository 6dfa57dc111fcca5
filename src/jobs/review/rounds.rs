//! The panel's two rounds, over what is new since the last result.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::carry;
use crate::change::FileChange;
use crate::consensus::{cluster, reconcile, votes};
use crate::panel::{Failure, Panel, Reading};
use crate::report::{Memory, Report};
use crate::settings::Settings;

/// What the rounds leave besides findings.
#[derive(Default)]
pub struct Proceedings {
    /// The files that had anything new in them. Earlier runs have read the others.
    pub due: BTreeSet<String>,
    pub readings: Vec<Reading>,
    pub failed_votes: Vec<(String, Failure)>,
}

pub struct Rounds<'a> {
    pub panel: &'a Panel,
    pub settings: &'a Settings,
    pub earlier: Option<&'a Report>,
}

impl Rounds<'_> {
    pub async fn hold(
        &self,
        report: &mut Report,
        before_second_round: impl AsyncFn() -> Result<()>,
    ) -> Result<Proceedings> {
        let panel = self.panel;
        let (memory, news) = self.what_is_new();
        let subject = &panel.bench.subject;
        if let Some(earlier) = self.earlier.cloned() {
            let news = news.clone();
            report.findings = subject.run(move |subject| carry::follow(subject, earlier, &news)).await;
        }
        let briefs = panel.briefs(news.iter());
        report.notices.extend(panel.background.notices(&briefs));
        if subject.change.to_review().next().is_some() {
            report.panel = panel.roster.models();
        }

        let earlier_walkthrough = self.earlier.and_then(|earlier| earlier.walkthrough.as_deref());
        let walkthrough = async {
            let Some(first) = briefs.first() else { return Ok(None) };
            let written = panel.walkthrough(first, earlier_walkthrough).await;
            Ok(written.inspect_err(|failure| tracing::debug!("no walkthrough: {failure}")).ok())
        };
        let rounds = async {
            let readings = panel.find(&briefs, &report.findings).await;
            let raised = cluster::merge(readings.iter().flat_map(Reading::findings).cloned().collect());
            report.findings = reconcile::add_raised(std::mem::take(&mut report.findings), raised, report.carried_up_to);

            let hearings = panel.hearings(&report.findings, &readings);
            if !hearings.is_empty() {
                before_second_round().await?;
            }
            let examination = panel.examine(hearings).await;
            report.findings =
                votes::tally(std::mem::take(&mut report.findings), examination.ballots, report.carried_up_to);
            let due = news.iter().map(|file| file.path().to_owned()).collect();
            anyhow::Ok(Proceedings { due, readings, failed_votes: examination.failures })
        };
        // The walkthrough needs only the diff, so a change without findings takes one round.
        let (proceedings, walkthrough) = tokio::try_join!(biased; rounds, walkthrough)?;
        report.walkthrough = walkthrough.or(earlier_walkthrough.map(str::to_owned));
        report.memory = report.pull_request.is_some().then_some(memory);
        Ok(proceedings)
    }

    fn what_is_new(&self) -> (Memory, Arc<[FileChange]>) {
        let Panel { bench, background, .. } = self.panel;
        let files = || bench.subject.change.to_review();
        let rules_for = |path: &str| background.guidelines.for_paths(&[path]).iter().map(|rule| rule.text()).collect();
        let memory = Memory::of(self.panel.fingerprint(self.settings), files(), rules_for);
        let news = memory.news(self.earlier.and_then(|earlier| earlier.memory.as_ref()), files());
        (memory, news.into())
    }
}
