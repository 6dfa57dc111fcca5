//! Shows what the reviewers would be given with a change, and why.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;

use super::pin::{self, Pinned};
use super::setup::first_look;
use super::{Setup, Target};
use crate::consensus::signals::Exit;
use crate::context::related::{Excerpt, Related, RelatedFile, USUAL_EXCERPT_BYTES};
use crate::context::{Subject, cohorts};
use crate::error::bad_input;
use crate::local;
use crate::redact::Redactor;
use crate::render::{self, Format, markdown, plain};
use crate::text::printable_path;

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
        Format::Sarif => {
            return Err(bad_input!("`context` has no SARIF form. Use `--format text`, `markdown` or `json`."));
        }
    };
    let (pinned, notices) = match target {
        Target::Local { base, head } => {
            let (pinned, report) = pin::local(setup, base.as_deref(), head.as_deref())?;
            (pinned, report.notices)
        }
        Target::MergeGroup(_) => {
            return Err(crate::error::bad_input!("name a pull request with `--pr N`, or two revisions"));
        }
        Target::PullRequest { number, .. } => {
            let github = setup.connect()?;
            (pin::pull_request(setup, &github, &first_look(&github, *number).await?).await?.0, Vec::new())
        }
    };
    let redactor = setup.redactor.clone();
    let context = tokio::task::spawn_blocking(move || Context::gather(pinned, redactor, notices)).await??;
    local::print(&setup.redactor.redact(&write(&context))).map(|()| Exit::Done)
}

impl Context {
    fn gather(pinned: Pinned, redactor: Redactor, mut notices: Vec<String>) -> Result<Self> {
        let Pinned { repo, merge_base, head, settings, .. } = pinned;
        let subject = Subject::new(&repo, merge_base, head, settings.ignore.clone(), redactor)?;
        let related = Related::find(&subject, &settings.ignore);
        let cohorts = cohorts::group(subject.change.to_review());
        let cohorts =
            cohorts.iter().map(|cohort| cohort.iter().map(|file| file.path().to_owned()).collect_vec()).collect_vec();
        let excerpts = related.excerpts(&subject, cohorts.iter().flatten().map(String::as_str), USUAL_EXCERPT_BYTES);
        notices.extend(related.notices);
        Ok(Self { version: 1, cohorts, related: related.files, excerpts, notices })
    }

    fn text(&self) -> String {
        let cohorts = self
            .cohorts
            .iter()
            .map(|cohort| format!("  {}", cohort.iter().map(|path| printable_path(path)).join(", ")));
        let related = self.related.iter().map(|file| format!("  {}: {}", printable_path(&file.path), file.reason));
        let excerpts = self
            .excerpts
            .iter()
            .map(|it| format!("\n{}: {}\n{}", printable_path(&it.path), it.reason, it.text.trim_end()));
        self.page(
            "",
            cohorts.collect(),
            related.collect(),
            excerpts.collect(),
            self.notices.iter().map(|it| format!("  {it}")).collect(),
        )
    }

    fn markdown(&self) -> String {
        let item = |path: &str, reason: &str| format!("{}: {}", markdown::code(path), markdown::inline(reason));
        let cohorts = self
            .cohorts
            .iter()
            .map(|cohort| format!("- {}", cohort.iter().map(|path| markdown::code(path)).join(", ")));
        let related = self.related.iter().map(|file| format!("1. {}", item(&file.path, &file.reason)));
        let excerpts = self
            .excerpts
            .iter()
            .map(|it| format!("\n{}\n\n{}", item(&it.path, &it.reason), markdown::fenced(&it.text, "")));
        let notices = self.notices.iter().map(|notice| format!("- {}", markdown::inline(notice)));
        self.page("## ", cohorts.collect(), related.collect(), excerpts.collect(), notices.collect())
    }

    fn page(
        &self,
        mark: &str,
        cohorts: Vec<String>,
        related: Vec<String>,
        excerpts: Vec<String>,
        notices: Vec<String>,
    ) -> String {
        let nothing = self.cohorts.is_empty().then(|| "The change has no file to review.".to_owned());
        let sections = [
            ("Cohorts, riskiest first", cohorts),
            ("Related files", related),
            ("Excerpts", excerpts),
            ("Notices", notices),
        ];
        let filled = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
        let written = filled.map(|(title, lines)| format!("{mark}{title}\n{}", lines.join("\n")));
        plain::inert(&nothing.into_iter().chain(written).join("\n\n"))
    }
}
