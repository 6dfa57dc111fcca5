//! Check runs and commit statuses.

use http::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::client::Call;
use super::{GitHub, Result, segment};
use crate::change::Sha;
use crate::consensus::signals::{CommitState, Conclusion};
use crate::render::check::{Annotation, CheckOutput};
use crate::text;

const ANNOTATIONS_PER_REQUEST: usize = 50;
const MAX_STATUS_DESCRIPTION: usize = 140;
const WRITE: &str = "checks: write";

#[derive(Debug, Clone, Deserialize)]
pub struct CheckRun {
    pub id: u64,
    external_id: Option<String>,
    #[serde(default)]
    status: String,
    #[serde(default)]
    output: Output,
}

#[derive(Debug, Clone, Default, Deserialize)]
struct Output {
    #[serde(default)]
    annotations_count: usize,
}

pub struct NewCheck {
    name: &'static str,
    head: Sha,
    /// Tells this check run from all others when we have to look whether it arrived.
    external_id: String,
}

impl NewCheck {
    pub fn new(name: &'static str, head: Sha) -> Self {
        Self { name, head, external_id: uuid::Uuid::new_v4().to_string() }
    }
}

impl CheckRun {
    pub fn is_completed(&self) -> bool {
        self.status == "completed"
    }
}

impl GitHub {
    /// The latest hundred.
    pub async fn check_runs_named(&self, name: &str, head: &Sha) -> Result<Vec<CheckRun>> {
        #[derive(Deserialize)]
        struct Listing {
            check_runs: Vec<CheckRun>,
        }
        let call =
            Call::get(format!("/commits/{head}/check-runs?check_name={}&filter=all&per_page=100", segment(name)));
        Ok(self.send::<Listing>(call.to("read the check runs", WRITE)).await?.check_runs)
    }

    /// The check run, if GitHub has it.
    pub async fn find_check(&self, check: &NewCheck) -> Result<Option<CheckRun>> {
        let runs = self.check_runs_named(check.name, &check.head).await?;
        Ok(runs.into_iter().find(|run| run.external_id.as_ref() == Some(&check.external_id)))
    }

    /// `None` with a personal token: only apps can have check runs.
    pub async fn start_check(&self, check: &NewCheck) -> Result<Option<CheckRun>> {
        let NewCheck { name, head, external_id } = check;
        let body = json!({ "name": name, "head_sha": head, "status": "in_progress", "external_id": external_id });
        let call = Call::write(Method::POST, "/check-runs".into(), body).to("create the check run", WRITE);
        match self.send_once(call, || self.find_check(check)).await {
            Err(error) if error.is_status(403) && !error.mentions("by integration") => Ok(None),
            result => result.map(Some),
        }
    }

    /// Completes the run even when some of its annotations are refused.
    pub async fn finish_check(&self, run: &CheckRun, conclusion: Conclusion, output: &CheckOutput) -> Result<()> {
        let mut batches: Vec<&[Annotation]> = output.annotations.chunks(ANNOTATIONS_PER_REQUEST).collect();
        let last = batches.pop().unwrap_or_default();
        let annotated = async {
            for (index, batch) in batches.iter().enumerate() {
                self.update_check(run, output, batch, (index + 1) * ANNOTATIONS_PER_REQUEST, None).await?;
            }
            self.update_check(run, output, last, output.annotations.len(), Some(conclusion)).await
        };
        let result = annotated.await;
        if result.is_err() && !last.is_empty() {
            self.update_check(run, output, &[], 0, Some(conclusion)).await?;
        }
        result
    }

    /// Each update appends its annotations, so `total`, the count after it, tells whether it arrived.
    async fn update_check(
        &self,
        run: &CheckRun,
        output: &CheckOutput,
        batch: &[Annotation],
        total: usize,
        conclusion: Option<Conclusion>,
    ) -> Result<()> {
        let annotations: Vec<Value> = batch.iter().map(annotation_json).collect();
        let mut body =
            json!({ "output": { "title": output.title, "summary": output.summary, "annotations": annotations } });
        if let Some(conclusion) = conclusion {
            body["status"] = json!("completed");
            body["conclusion"] = json!(conclusion);
        }
        let path = format!("/check-runs/{}", run.id);
        let arrived = || async {
            let now: CheckRun = self.send(Call::get(path.clone()).to("read the check run", WRITE)).await?;
            let finished =
                if conclusion.is_some() { now.is_completed() } else { now.output.annotations_count >= total };
            Ok(finished.then_some(IgnoredAny))
        };
        self.send_once(Call::write(Method::PATCH, path.clone(), body).to("update the check run", WRITE), arrived)
            .await
            .map(drop)
    }

    pub async fn set_status(
        &self,
        context: &str,
        head: &Sha,
        state: CommitState,
        description: &str,
        link: &str,
    ) -> Result<()> {
        // GitHub refuses a description with a four-byte character.
        let description: String = text::one_line(description).chars().filter(|letter| letter.len_utf8() < 4).collect();
        let description = text::clip(&description, MAX_STATUS_DESCRIPTION);
        let body = json!({ "context": context, "state": state, "description": description, "target_url": link });
        let call =
            Call::write(Method::POST, format!("/statuses/{head}"), body).to("set the commit status", "statuses: write");
        self.send::<IgnoredAny>(call).await.map(drop)
    }
}

fn annotation_json(annotation: &Annotation) -> Value {
    json!({
        "path": annotation.path,
        "start_line": annotation.lines.start(),
        "end_line": annotation.lines.end(),
        "annotation_level": annotation.level,
        "title": text::clip(&annotation.title, 255),
        "message": text::clip(&annotation.message, 8_000),
    })
}
