//! Adds a model's explanation. Whatever goes wrong here, the diagnosis stands as it was, with a note.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::change::Sha;
use crate::jobs::Setup;
use crate::jobs::shutdown::unless_cancelled;
use crate::local::Progress;
use crate::model::Choice;
use crate::panel::{self, Bench, Budget};
use crate::repo::Repo;
use crate::report::diagnosis::{Diagnosis, Failure};
use crate::settings::{LEAD, Settings};

/// The failures are known already, and must not wait long for prose.
const PATIENCE: Duration = Duration::from_secs(120);

/// The code that failed.
pub struct Code {
    pub repo: Repo,
    /// Where the change begins; the head itself if that is not known.
    pub base: Sha,
    pub head: Sha,
    pub settings: Settings,
}

pub fn has_model(setup: &Setup) -> bool {
    matches!(setup.models.choice, Choice::Model(_))
}

/// `means` is only awaited if there is a model, and something for it to explain. Returns the most that
/// the explanation can have cost.
pub async fn add(setup: &Setup, diagnosis: &mut Diagnosis, means: impl Future<Output = Result<(Code, Budget)>>) -> f64 {
    if !has_model(setup) || !diagnosis.failures.iter().any(Failure::is_in_the_code) {
        return 0.0;
    }
    let (mut budget, progress) = (Arc::new(Budget::new(0.0)), Progress::on_terminal());
    let ask = async {
        let (Code { repo, base, head, settings }, granted) = means.await?;
        budget = granted.into();
        let seat = setup.seat(LEAD, &settings)?;
        let subject = setup.subject(&repo, &base, &head, settings.ignore.clone()).await?;
        let bench = Bench::new(subject, &settings, budget.clone(), progress.clone());
        Ok(panel::explain(&bench, &seat, &settings.language, diagnosis).await?)
    };
    let result = tokio::time::timeout(PATIENCE, unless_cancelled(ask)).await;
    progress.clear();
    diagnosis.usage = budget.usage();
    match result.unwrap_or_else(|_| Err(anyhow!("the model took over {} s.", PATIENCE.as_secs()))) {
        Ok(explanation) => diagnosis.explanation = Some(explanation),
        Err(error) => diagnosis.notices.push(setup.redactor.redact(&format!("No explanation: {error:#}")).into_owned()),
    }
    budget.spent()
}
