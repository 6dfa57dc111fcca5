//! Triages the open pull requests: read them all, judge them, show the digest, bring GitHub into line.

mod posting;
mod reviews;

use anyhow::Result;

use super::Setup;
use super::posting::STATUS_CONTEXT;
use super::setup::blame_input;
use super::shutdown::{Cancelled, unless_cancelled};
use crate::consensus::signals::Exit;
use crate::error::{BadInput, bad_input};
use crate::github::GitHub;
use crate::local;
use crate::render::{self, Format, Links, plain};
use crate::repo::Snapshot;
use crate::report::{Status, Usage};
use crate::triage::{CODEOWNERS_PATHS, Digest, OpenPull, Reviewers};
use crate::{runner, text};
use reviews::Reviews;

const REPORT_FILE: &str = "curiam-triage.json";
/// GitHub does not load a larger one either.
const MAX_CODEOWNERS_BYTES: usize = 3 << 20;

pub async fn run(setup: &Setup) -> Result<Exit> {
    if setup.output.format == Format::Sarif {
        return Err(super::no_sarif());
    }
    let github = connect(setup)?;
    let (trusted, pulls, merged) =
        tokio::join!(default_branch(setup, &github), open_pulls(setup, &github), github.survey_merged());
    let trusted = trusted?;
    let settings = setup.settings_at(&trusted)?;
    let (pulls, merged) = (pulls?, merged?);
    let reviewers = Reviewers::new(&codeowners(setup, &trusted)?, &merged);

    let (mut reviews, mut problems) = (Reviews::default(), Vec::new());
    if settings.triage.review_unreviewed && setup.publish {
        problems.extend(reviews.run(setup, &github, &settings, &pulls).await.err());
    }
    let judge_and_post = async {
        // A verdict can change whose turn it is.
        let pulls = if reviews.any() { open_pulls(setup, &github).await? } else { pulls };
        let digest = Digest::new(&pulls, &reviewers, &settings, jiff::Timestamp::now());
        show(setup, &github, &digest)?;
        Ok(posting::deliver(setup, &github, &digest, settings.triage.digest_issue).await)
    };
    if !problems.iter().any(anyhow::Error::is::<Cancelled>) {
        problems.extend(unless_cancelled(judge_and_post).await.unwrap_or_else(|error| vec![error]));
    }
    conclude(setup, &problems, reviews.usage)
}

fn connect(setup: &Setup) -> Result<GitHub> {
    let github = setup.connect()?;
    if setup.github.token.is_none() {
        return Err(bad_input!("triage needs a token even to read. Set GITHUB_TOKEN or GH_TOKEN."));
    }
    Ok(github)
}

async fn default_branch(setup: &Setup, github: &GitHub) -> Result<Snapshot> {
    let commit = github.trusted_commit(None).await.map_err(|error| blame_input(error, &github.repo))?;
    Ok(setup.repo_with(github, vec![commit.clone()], 1).await?.snapshot(commit))
}

async fn open_pulls(setup: &Setup, github: &GitHub) -> Result<Vec<OpenPull>> {
    let mut pulls = github.survey_open(STATUS_CONTEXT).await?;
    pulls.iter_mut().for_each(|pull| pull.title = setup.redactor.redact(&pull.title).into_owned());
    Ok(pulls)
}

fn codeowners(setup: &Setup, trusted: &Snapshot) -> Result<String> {
    for path in CODEOWNERS_PATHS {
        match trusted.read_through_links(path)? {
            Some(file) if file.len() <= MAX_CODEOWNERS_BYTES => return Ok(text::decode(&file).into_owned()),
            Some(_) => {
                setup.output.tell(&format!("{path} is over GitHub's limit of 3 MB, so it was not read. Shorten it."));
                break;
            }
            None => {}
        }
    }
    Ok(String::new())
}

fn show(setup: &Setup, github: &GitHub, digest: &Digest) -> Result<()> {
    let links = Links { repo_url: github.web_url() };
    let page = |max_bytes| render::triage::page(digest, Some(&links), max_bytes);
    local::print(&match setup.output.format {
        Format::Json => render::json(digest),
        Format::Markdown => plain::inert(&page(usize::MAX)),
        _ => render::triage::terminal(digest),
    })?;
    let Some(runner) = &setup.output.runner else { return Ok(()) };
    runner.add_to_summary(&page(runner::MAX_SUMMARY_BYTES))?;
    runner.set_outputs(&[("report", runner.save(REPORT_FILE, &render::json(digest))?)])
}

fn conclude(setup: &Setup, problems: &[anyhow::Error], usage: Usage) -> Result<Exit> {
    problems.iter().for_each(|problem| setup.output.complain(&setup.redactor.redact(&format!("{problem:#}"))));
    let (status, exit) = match problems {
        [] => (Status::Complete, Exit::Done),
        _ if problems.iter().any(anyhow::Error::is::<BadInput>) => (Status::Partial, Exit::BadInput),
        _ => (Status::Partial, Exit::Incomplete),
    };
    // In place of those that the last review set.
    let outputs = [
        ("status", status.to_string()),
        ("verdict", String::new()),
        ("findings", "0".into()),
        ("cost", usage.known_cost()),
    ];
    setup.output.runner.iter().try_for_each(|runner| runner.set_outputs(&outputs))?;
    Ok(exit)
}
