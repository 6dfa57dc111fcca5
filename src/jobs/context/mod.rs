//! Shows what the reviewers would be given with a change, and why.

mod page;

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::setup::first_look;
use super::{Setup, Target, pin};
use crate::consensus::signals::Exit;
use crate::context::related::{Excerpt, Related, RelatedFile, USUAL_EXCERPT_BYTES};
use crate::context::{Subject, cohorts};
use crate::error::bad_input;
use crate::globs::Globs;
use crate::local;
use crate::render::{self, Format};

#[derive(Serialize)]
struct Context {
    version: u32,
    cohorts: Vec<Vec<String>>,
    related: Vec<RelatedFile>,
    excerpts: Vec<Excerpt>,
    notices: Vec<String>,
}

pub async fn run(setup: &Setup, target: &Target) -> Result<Exit> {
    let write = match setup.output.format {
        Format::Text => Context::text,
        Format::Markdown => Context::markdown,
        Format::Json => |context: &Context| render::json(context),
        Format::Sarif => return Err(super::no_sarif()),
    };
    let (pinned, notices) = match target {
        Target::Local { base, head } => {
            let (pinned, report) = pin::local(setup, base.as_deref(), head.as_deref())?;
            (pinned, report.notices)
        }
        Target::MergeGroup(_) => {
            return Err(bad_input!("name a pull request with `--pr N`, or two revisions"));
        }
        Target::PullRequest { number, .. } => {
            let github = setup.connect()?;
            (pin::pull_request(setup, &github, &first_look(&github, *number).await?).await?.0, Vec::new())
        }
    };
    let subject = pinned.subject(setup).await?;
    let context = subject.run(move |subject| Context::gather(subject, &pinned.settings.ignore, notices)).await;
    local::print(&setup.redactor.redact(&write(&context))).map(|()| Exit::Done)
}

impl Context {
    fn gather(subject: &Subject, ignore: &Globs, mut notices: Vec<String>) -> Self {
        let related = Related::find(subject, ignore);
        let cohorts = cohorts::group(subject.change.to_review());
        let cohorts =
            cohorts.iter().map(|cohort| cohort.iter().map(|file| file.path().to_owned()).collect_vec()).collect_vec();
        let excerpts = related.excerpts(subject, cohorts.iter().flatten().map(String::as_str), USUAL_EXCERPT_BYTES);
        notices.extend(related.notices);
        Self { version: 1, cohorts, related: related.files, excerpts, notices }
    }
}
