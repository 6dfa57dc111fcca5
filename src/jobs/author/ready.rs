//! `ready`: from draft to ready for review.

use anyhow::Result;
use serde_json::json;

use super::{Answer, open_pull};
use crate::jobs::Setup;

pub async fn run(setup: &Setup, number: Option<u64>) -> Result<Answer> {
    let github = setup.connect()?;
    let pull = open_pull(setup, &github, number).await?;
    let changed = pull.draft && setup.publish;
    if changed {
        github.mark_ready(&pull).await?;
    }
    let state = match (pull.draft, changed) {
        (false, _) => "is already ready for review",
        (true, true) => "is now ready for review",
        (true, false) => "stays a draft, as `publish` is `manual`",
    };
    let data = json!({ "number": pull.number, "url": github.pull_url(pull.number), "changed": changed });
    Ok(Answer::new(format!("#{} {state}.", pull.number), data))
}
