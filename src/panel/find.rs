//! The first round: each seat reads each shard, and sees nothing of the other seats.

use std::sync::Arc;

use futures::future::join_all;
use itertools::{Itertools, iproduct};
use serde_json::json;

use super::tasks::{Findings, RaisedFinding};
use super::{Brief, Failure, Panel, Seat};
use crate::context::Subject;
use crate::model::ModelError;
use crate::report::{Finding, Rating};
use crate::{templates, text};

const MAX_FINDINGS: usize = 200;
const MAX_CODE_BYTES: usize = 4_000;

/// One seat's pass over one shard.
pub struct Reading {
    pub seat: String,
    pub brief: Arc<Brief>,
    /// The shard's files that the seat answers for.
    pub paths: Vec<String>,
    pub result: Result<Vec<Finding>, Failure>,
}

impl Reading {
    pub fn findings(&self) -> &[Finding] {
        self.result.as_deref().unwrap_or_default()
    }
}

impl Panel {
    /// `known` holds the findings of earlier runs, which the seats need not raise again.
    pub async fn find(&self, briefs: &[Arc<Brief>], known: &[Finding]) -> Vec<Reading> {
        let passes = iproduct!(briefs, &self.roster.seats).map(|(brief, seat)| self.read(seat, brief.clone(), known));
        join_all(passes).await.into_iter().flatten().collect()
    }

    /// More than one reading when the model finds the shard too long.
    async fn read(&self, seat: &Seat, brief: Arc<Brief>, known: &[Finding]) -> Vec<Reading> {
        let paths = brief.shard.paths().filter(|path| seat.applies_to(path)).map(String::from).collect_vec();
        if paths.is_empty() {
            return Vec::new();
        }
        let result = self.raise(seat, &brief, &paths, known).await;
        if let Err(Failure::Model(ModelError::TooLong)) = result
            && let Some(parts) = brief.shard.split()
        {
            let passes = parts.into_iter().map(|part| Box::pin(self.read(seat, self.brief(part), known)));
            return join_all(passes).await.into_iter().flatten().collect();
        }
        vec![Reading { seat: seat.name.clone(), brief, paths, result }]
    }

    async fn raise(
        &self,
        seat: &Seat,
        brief: &Brief,
        paths: &[String],
        known: &[Finding],
    ) -> Result<Vec<Finding>, Failure> {
        let own_paths =
            (!seat.paths.is_empty()).then(|| paths.iter().map(|path| text::printable_path(path)).collect_vec());
        let known = known.iter().filter(|it| paths.contains(&it.path) && (it.stands() || it.settled_by.is_some()));
        let known = known.take(MAX_FINDINGS).map(|it| format!("{}: {}", it.place(), it.title)).collect_vec();
        let task = templates::render("prompts/findings.md", json!({ "paths": own_paths, "known": known }));
        let mut conversation = self.bench.converse(seat, &brief.opening, task).await;
        let raised = self.take_in(seat, conversation.submission().await?).await;
        let (mut findings, astray): (Vec<_>, Vec<_>) = raised.into_iter().partition(|finding| finding.line.is_some());
        if astray.is_empty() {
            return Ok(findings);
        }

        conversation.send_back(templates::render("prompts/unanchored.md", json!({ "findings": astray })));
        let mended = match conversation.submission().await {
            Ok(again) => self.take_in(seat, again).await,
            Err(_) => Vec::new(),
        };
        let mended =
            mended.into_iter().filter(|again| !findings.iter().any(|known| is_restated(known, again))).collect_vec();
        // Silence about a finding does not withdraw it: it stays, unanchored, for the voters to judge.
        let unanswered = astray.len().saturating_sub(mended.len());
        let left =
            astray.into_iter().filter(|first| mended.iter().all(|again| again.title != first.title)).take(unanswered);
        findings.extend(left.collect_vec());
        findings.extend(mended.into_iter().filter(|again| again.confidence > 0.0));
        Ok(findings)
    }

    async fn take_in(&self, seat: &Seat, submitted: Findings) -> Vec<Finding> {
        let worst_first = submitted.findings.into_iter().sorted_by_key(|finding| finding.priority).take(MAX_FINDINGS);
        let drafts = worst_first
            .map(|raised| (raised.line.and_then(|line| line.try_into().ok()), self.draft(seat, raised)))
            .collect_vec();
        let anchor_all =
            |subject: &Subject| drafts.into_iter().map(|(hint, draft)| subject.anchor(draft, hint)).collect();
        self.bench.subject.run(anchor_all).await
    }

    fn draft(&self, seat: &Seat, raised: RaisedFinding) -> Finding {
        let RaisedFinding { kind, priority, category, .. } = raised;
        let code = |code: &str| self.bench.subject.redactor.redact(code).into_owned();
        let fits = raised.original_code.len() <= MAX_CODE_BYTES;
        let quoted = code(&raised.original_code);
        Finding {
            kind,
            priority,
            category,
            path: self.bench.tidy(&raised.path, 4_096),
            title: self.bench.tidy(&text::one_line(&raised.title), 200),
            body: self.bench.tidy(&raised.body, 2_000),
            original_code: quoted[..quoted.floor_char_boundary(MAX_CODE_BYTES)].to_owned(),
            suggested_code: (raised.suggested_code.as_deref())
                .filter(|suggested| fits && !suggested.trim().is_empty() && suggested.len() <= MAX_CODE_BYTES)
                .map(code),
            confidence: raised.confidence.clamp(0.0, 1.0),
            raised_by: vec![seat.name.clone()],
            ratings: vec![Rating { seat: seat.name.clone(), priority, kind }],
            ..Finding::default()
        }
    }
}

fn is_restated(known: &Finding, again: &Finding) -> bool {
    known.path == again.path
        && (known.title == again.title || (known.anchor() == again.anchor() && known.body == again.body))
}
