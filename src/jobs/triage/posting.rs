//! Writes what differs from what GitHub already shows, and nothing else.

use anyhow::Result;
use itertools::Itertools;

use crate::error::bad_input;
use crate::github::GitHub;
use crate::jobs::Setup;
use crate::jobs::setup::blame_input;
use crate::render::{self, Links};
use crate::triage::{self, Digest};
use crate::{settings, text};

/// GitHub lets one token make 500 things an hour, and reviews need their share.
const MAX_LABEL_WRITES: usize = 400;

/// Returns what went wrong. A failure of the one part does not keep the other from being done.
pub async fn deliver(setup: &Setup, github: &GitHub, digest: &Digest, issue: Option<u64>) -> Vec<anyhow::Error> {
    let mut problems = Vec::new();
    if !setup.publish {
        setup.output.tell("Nothing was written to GitHub. `curiam triage --publish` sets the labels.");
        return problems;
    }
    if let Some(number) = issue {
        problems.extend(update_issue(github, digest, number).await.err());
    }
    problems.extend(relabel(setup, github, digest).await.err());
    problems
}

/// The issue is read last thing before it is written, which gives an edit by a person the best chance.
async fn update_issue(github: &GitHub, digest: &Digest, number: u64) -> Result<()> {
    let setting = format!("{}, `triage.digest_issue`", settings::PATH);
    let issue = github.issue(number).await.map_err(|error| blame_input(error, &setting))?;
    let body = issue.pull_request.is_none().then(|| issue.body.unwrap_or_default());
    let body = body.ok_or_else(|| bad_input!("{setting}: {number} is a pull request. Name an issue."))?;
    let updated = render::triage::in_issue(&body, digest, &Links { repo_url: github.web_url() })
        .ok_or_else(|| bad_input!("{setting}: issue {number} has no room for the digest. Shorten its text."))?;
    // An edit in the browser turns every line break into CRLF.
    if !updated.lines().eq(body.lines()) {
        github.set_issue_body(number, &updated).await?;
    }
    Ok(())
}

/// The most urgent first. The client paces the writes.
async fn relabel(setup: &Setup, github: &GitHub, digest: &Digest) -> Result<()> {
    let due = digest.pull_requests.iter().filter(|pull| pull.labels.writes() > 0).collect_vec();
    let (now, later) = due.split_at(triage::within_writes(due.iter().map(|pull| &pull.labels), MAX_LABEL_WRITES));
    for pull in now {
        if !pull.labels.add.is_empty() {
            github.add_labels(pull.number, &pull.labels.add).await?;
        }
        for label in &pull.labels.remove {
            github.remove_label(pull.number, label).await?;
        }
    }
    setup.output.tell(&format!("Changed the labels of {}.", text::count(now.len(), "pull request")));
    if !later.is_empty() {
        setup.output.tell(&format!("To keep within GitHub's limits, {} more wait for the next run.", later.len()));
    }
    Ok(())
}
