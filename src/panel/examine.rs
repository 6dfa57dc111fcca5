//! The second round: seats vote on the findings that they did not raise.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use itertools::Itertools;
use serde_json::json;

use super::tasks::{CastVote, Votes};
use super::{Brief, Failure, Panel, Reading, Seat};
use crate::consensus::assign::{Examiner, assign};
use crate::consensus::cluster::{Wording, are_near, is_repeat};
use crate::consensus::votes::Ballot;
use crate::context::shards::Shard;
use crate::model::ModelError;
use crate::report::{Evidence, Finding, FindingId, Stance, Vote};
use crate::templates;

/// More in one conversation would get less care each, and could pass the output limit.
const MAX_FINDINGS_IN_A_HEARING: usize = 20;

/// One seat's conversation about findings from one shard.
pub struct Hearing<'a> {
    seat: &'a Seat,
    brief: Arc<Brief>,
    findings: Vec<&'a Finding>,
    /// Not put to this seat, but listed so that it can call them the same as one that is.
    neighbours: Vec<&'a Finding>,
}

#[derive(Default)]
pub struct Examination {
    pub ballots: Vec<Ballot>,
    /// The seats that could not vote, and why.
    pub failures: Vec<(String, Failure)>,
}

impl Panel {
    /// Who examines what. When this is empty there is no second round.
    pub fn hearings<'a>(&'a self, findings: &'a [Finding], readings: &[Reading]) -> Vec<Hearing<'a>> {
        let has_only_failed = |seat: &Seat| {
            let mut own = readings.iter().filter(|reading| reading.seat == seat.name).peekable();
            own.peek().is_some() && own.all(|reading| reading.result.is_err())
        };
        let able = self.roster.seats.iter().filter(|seat| !has_only_failed(seat));
        let examiners =
            able.map(|seat| Examiner { name: &seat.name, vendor: seat.model.id.vendor(), paths: &seat.paths });

        let mut of_files: HashMap<&str, Arc<Brief>> = HashMap::new();
        let mut hearings: Vec<Hearing> = Vec::new();
        for (finding, seats) in findings.iter().zip(assign(findings, &examiners.collect_vec())) {
            for seat in seats {
                let brief = brief_for(finding, readings).unwrap_or_else(|| {
                    of_files.entry(&finding.path).or_insert_with(|| self.brief_of_file(&finding.path)).clone()
                });
                let open = hearings.iter_mut().find(|hearing| {
                    hearing.seat.name == seat
                        && Arc::ptr_eq(&hearing.brief, &brief)
                        && hearing.findings.len() < MAX_FINDINGS_IN_A_HEARING
                });
                match open {
                    Some(hearing) => hearing.findings.push(finding),
                    None => hearings.push(Hearing {
                        seat: self.roster.seat(seat),
                        brief: brief.clone(),
                        findings: vec![finding],
                        neighbours: Vec::new(),
                    }),
                }
            }
        }
        let wordings = findings.iter().map(|finding| (finding.id, Wording::of(finding))).collect();
        let neighbours =
            hearings.iter().map(|it| unpaired_neighbours(it, &hearings, findings, &wordings)).collect_vec();
        hearings.into_iter().zip(neighbours).map(|(hearing, neighbours)| Hearing { neighbours, ..hearing }).collect()
    }

    /// For an earlier finding in a file that this run has not read: its diff, and so its guidelines.
    fn brief_of_file(&self, path: &str) -> Arc<Brief> {
        let file = self.bench.subject.change.to_review().find(|file| file.path() == path);
        self.briefs(file).into_iter().next().unwrap_or_else(|| self.brief(Shard::default()))
    }

    pub async fn examine(&self, hearings: Vec<Hearing<'_>>) -> Examination {
        let mut examination = Examination::default();
        let results = join_all(hearings.iter().map(|hearing| self.hear(hearing))).await;
        for (hearing, result) in hearings.iter().zip(results) {
            let failed = result.is_err();
            let mut votes = result.unwrap_or_else(|failure| {
                examination.failures.push((hearing.seat.name.clone(), failure));
                Vec::new()
            });
            for finding in &hearing.findings {
                let cast =
                    votes.iter().position(|vote| vote.id.parse().ok() == Some(finding.id)).map(|at| votes.remove(at));
                examination.ballots.push(Ballot { failed, ..self.ballot(hearing, finding, cast).await });
            }
        }
        examination
    }

    async fn hear(&self, hearing: &Hearing<'_>) -> Result<Vec<CastVote>, Failure> {
        let task = templates::render(
            "prompts/votes.md",
            json!({ "findings": hearing.findings, "neighbours": hearing.neighbours }),
        );
        let vote = async |brief: &Brief| {
            self.bench.converse(hearing.seat, &brief.opening, task.clone()).await.submission::<Votes>().await
        };
        let votes = match vote(&hearing.brief).await {
            // Without the diff the seat still has the quotes, and its tools.
            Err(Failure::Model(ModelError::TooLong)) => vote(&self.brief(Shard::default())).await,
            result => result,
        };
        Ok(votes?.votes)
    }

    async fn ballot(&self, hearing: &Hearing<'_>, finding: &Finding, cast: Option<CastVote>) -> Ballot {
        let seat = hearing.seat.name.clone();
        let Some(cast) = cast else {
            let vote = Vote { seat, vote: Stance::Unsure, reason: "It gave no vote.".into(), evidence: None };
            return Ballot { finding: finding.id, vote, same_as: None, failed: false };
        };
        let quoted = cast.evidence.map(|evidence| Evidence {
            quote: self.bench.subject.redactor.redact(&evidence.quote).into_owned(),
            ..evidence
        });
        let evidence = self.bench.subject.run(|subject| subject.verify(quoted?)).await;
        let evidence = evidence.map(|evidence| Evidence { quote: self.bench.tidy(&evidence.quote, 600), ..evidence });
        let was_listed = |id: &_| hearing.findings.iter().chain(&hearing.neighbours).any(|listed| listed.id == *id);
        Ballot {
            finding: finding.id,
            vote: Vote { seat, vote: cast.vote, reason: self.bench.tidy(&cast.reason, 600), evidence },
            same_as: cast.same_as.and_then(|id| id.parse().ok()).filter(was_listed),
            failed: false,
        }
    }
}

/// The brief under which the finding was raised, or else one with its file. The provider has those cached.
fn brief_for(finding: &Finding, readings: &[Reading]) -> Option<Arc<Brief>> {
    let fit = |reading: &&Reading| {
        (reading.findings().iter().any(|raised| is_repeat(raised, finding)), reading.paths.contains(&finding.path))
    };
    readings
        .iter()
        .rev()
        .filter(|reading| reading.result.is_ok() && fit(reading) != (false, false))
        .max_by_key(fit)
        .map(|reading| reading.brief.clone())
}

/// The findings beside or like those of `hearing` that no seat gets to see together with them.
fn unpaired_neighbours<'a>(
    hearing: &Hearing<'a>,
    all: &[Hearing<'a>],
    findings: &'a [Finding],
    wordings: &HashMap<FindingId, Wording>,
) -> Vec<&'a Finding> {
    // One fault is often raised both where it arises and where it shows.
    let may_be_one = |a: &Finding, b: &Finding| {
        a.distance(b) == Some(0)
            || (a.line.is_none() && are_near(a, b))
            || (a.path == b.path && wordings[&a.id].says_the_same(&wordings[&b.id]))
    };
    let holds = |hearing: &Hearing, finding: &Finding| hearing.findings.iter().any(|it| it.id == finding.id);
    let is_unpaired_neighbour = |other: &&Finding| {
        let mut beside = hearing.findings.iter().filter(|own| may_be_one(own, other));
        beside.any(|own| !all.iter().any(|hearing| holds(hearing, own) && holds(hearing, other)))
    };
    // An earlier run's finding counts too, as its repeat in other words must not open a second thread.
    let examined = findings.iter().filter(|other| {
        (other.due.is_none() && (other.stands() || other.settled_by.is_some()))
            || all.iter().any(|hearing| holds(hearing, other))
    });
    examined
        .filter(|other| !holds(hearing, other))
        .filter(is_unpaired_neighbour)
        .take(MAX_FINDINGS_IN_A_HEARING)
        .collect()
}
