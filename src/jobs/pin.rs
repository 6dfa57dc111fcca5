//! Fixes the commits of a change, so that nothing can move under it, and reads the trusted settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use futures::future::join_all;
use itertools::Itertools;

use crate::change::{Checklist, Sha};
use crate::context::Subject;
use crate::context::guidelines::Guidelines;
use crate::context::related::Related;
use crate::error::bad_input;
use crate::github::{GitHub, PullFile, PullRequest};
use crate::jobs::Setup;
use crate::panel::{Background, Description};
use crate::repo::{LogFilter, Repo, Snapshot};
use crate::report::Report;
use crate::settings::{self, Settings};
use crate::text::{self, regex};

/// Enough for `git_log` and for finding the files that change together.
const HISTORY_DEPTH: i32 = 200;
const MAX_LINKED_ISSUES: usize = 3;
const MAX_INSTRUCTION_BYTES: usize = 32_000;

#[derive(Clone)]
pub struct Pinned {
    pub repo: Repo,
    pub merge_base: Sha,
    pub head: Sha,
    /// Supplies the settings and all other text that the seats obey.
    pub trusted: Snapshot,
    pub settings: Settings,
    pub description: Option<Description>,
    pub issues: Vec<Description>,
    /// Why the settings keep the panel away from this change.
    pub skip: Option<String>,
}

impl Pinned {
    /// Reads the change.
    pub async fn subject(&self, setup: &Setup) -> Result<Arc<Subject>> {
        setup.subject(&self.repo, &self.merge_base, &self.head, self.settings.ignore.clone()).await
    }

    /// What the seats are told besides the diff, with credentials hidden.
    pub async fn background(&self, subject: &Arc<Subject>) -> Result<Background> {
        let ignore = self.settings.ignore.clone();
        let related = subject.run(move |subject| Related::find(subject, &ignore)).await;
        Ok(Background { related, ..self.background_without_code(subject).await? })
    }

    /// The same without the search for related code, for a task that the diff is enough for.
    pub async fn background_without_code(&self, subject: &Arc<Subject>) -> Result<Background> {
        let trusted = self.trusted.clone();
        let load = move |subject: &Subject| {
            Guidelines::load(&trusted, subject.change.to_review().map(|file| file.path()), &subject.redactor)
        };
        let guidelines = subject.run(load).await;
        let hide = |text: &str| subject.redactor.redact(text).into_owned();
        let hidden = |it: &Description| Description { title: hide(&it.title), body: hide(&it.body) };
        let instructions = instructions(&self.settings, &self.trusted)?;
        Ok(Background {
            language: self.settings.language.clone(),
            instructions: instructions.into_iter().map(|(language, text)| (language, hide(&text))).collect(),
            guidelines: guidelines?,
            description: self.description.as_ref().map(hidden),
            issues: self.issues.iter().map(hidden).collect(),
            ..Background::default()
        })
    }
}

/// The files that `[instructions]` names.
pub fn instructions(settings: &Settings, trusted: &Snapshot) -> Result<BTreeMap<Checklist, String>> {
    let read = |(language, path): (&Checklist, &String)| {
        let problem = |what: &str| bad_input!("{}, `instructions.{language}`: {path} {what}", settings::PATH);
        let file = trusted.read_through_links(path.trim_start_matches("./"))?;
        match file.ok_or_else(|| problem("is not a tracked file; correct the path, or add it to git"))? {
            file if file.len() > MAX_INSTRUCTION_BYTES => {
                Err(problem(&format!("is over {MAX_INSTRUCTION_BYTES} bytes; shorten it")))
            }
            file => Ok((*language, text::document(&file))),
        }
    };
    settings.instructions.iter().map(read).collect()
}

pub fn local(setup: &Setup, base: Option<&str>, head: Option<&str>) -> Result<(Pinned, Report)> {
    let checkout = setup.checkout()?;
    let tip = checkout.resolve(head.unwrap_or("HEAD"))?;
    let base = checkout.resolve(base.map_or_else(|| checkout.default_base(), Ok)?)?;
    let merge_base = checkout.merge_base(&base, &tip)?;
    let description = describe_commits(&checkout, &merge_base, &tip)?;
    let mut report = Report::new(tip.clone());

    let (repo, head, trusted, settings) = if head.is_some() {
        let trusted = checkout.snapshot(base);
        let settings = setup.settings_at(&trusted)?;
        (checkout, tip, trusted, settings)
    } else {
        let tree = checkout.freeze_working_tree(&tip)?;
        report.uncommitted = tree.commit != tip;
        if !tree.untracked.is_empty() {
            let names = text::clip(&tree.untracked.join(", "), 600).into_owned();
            report.notices.push(format!("Untracked, and so not reviewed until you `git add` them: {names}"));
        }
        let trusted = tree.repo.snapshot(tree.commit.clone());
        (tree.repo, tree.commit, trusted, working_tree_settings(setup, &checkout)?.0)
    };
    Ok((Pinned { repo, merge_base, head, trusted, settings, description, issues: Vec::new(), skip: None }, report))
}

/// The settings file as it is on disk, tracked or not, and whether there is one.
pub fn working_tree_settings(setup: &Setup, checkout: &Repo) -> Result<(Settings, bool)> {
    let path = checkout.work_dir()?.unwrap_or_default().join(settings::PATH);
    let file = path.exists().then(|| crate::local::read(&path, 1 << 20)).transpose()?;
    Ok((setup.settings_from(file.as_deref())?, file.is_some()))
}

/// Without a pull request, the commit messages say what the author meant.
fn describe_commits(repo: &Repo, merge_base: &Sha, head: &Sha) -> Result<Option<Description>> {
    let commits = repo.log(head, &LogFilter { not_in: Some(merge_base), ..LogFilter::default() }, 10)?;
    let messages: Vec<&str> = commits.iter().rev().map(|commit| commit.message.as_str()).collect();
    let all = messages.join("\n\n");
    let (title, body) = all.split_once('\n').unwrap_or((&all, ""));
    Ok((!all.is_empty()).then(|| Description { title: title.into(), body: body.into() }))
}

/// Also returns GitHub's own patches, which come with the merge base.
pub async fn pull_request(setup: &Setup, github: &GitHub, pull: &PullRequest) -> Result<(Pinned, Vec<PullFile>)> {
    let (comparison, trusted) =
        tokio::try_join!(github.compare(&pull.base.sha, &pull.head.sha), github.trusted_commit(Some(pull)))?;
    let description = Description { title: pull.title.clone(), body: pull.body.clone().unwrap_or_default() };
    let (pinned, issues) = tokio::join!(
        commits(setup, github, comparison.merge_base, pull.head.sha.clone(), trusted),
        linked_issues(github, pull)
    );
    Ok((Pinned { description: Some(description), issues, ..pinned? }, comparison.files))
}

/// Three commits of the repository on GitHub.
pub async fn commits(setup: &Setup, github: &GitHub, merge_base: Sha, head: Sha, trusted: Sha) -> Result<Pinned> {
    let repo = setup.repo_with(github, vec![head.clone(), merge_base.clone(), trusted.clone()], HISTORY_DEPTH).await?;
    let trusted = repo.snapshot(trusted);
    let settings = setup.settings_at(&trusted)?;
    Ok(Pinned { repo, merge_base, head, trusted, settings, description: None, issues: Vec::new(), skip: None })
}

/// The issues of this repository that the pull request names. One that cannot be read is done without.
async fn linked_issues(github: &GitHub, pull: &PullRequest) -> Vec<Description> {
    let text = format!("{}\n{}", pull.title, pull.body.as_deref().unwrap_or_default()).to_lowercase();
    let own = |form: String| form.to_lowercase();
    let text = text
        .replace(&own(format!("{}/issues/", github.web_url())), "#")
        .replace(&own(format!("{}#", github.repo)), "#");
    // Templates hold examples in comments.
    let mentions =
        regex!(r"(?s)<!--.*?-->|((?:close|fix|resolve)[a-z]*:? +)?(?-u:\B)#([0-9]{1,9})(?-u:\b)").captures_iter(&text);
    let numbers =
        mentions.filter_map(|mention| Some((mention.get(1).is_none(), mention.get(2)?.as_str().parse::<u64>().ok()?)));
    let closing_first = numbers.sorted_by_key(|(only_mentioned, _)| *only_mentioned).map(|(_, number)| number);
    let wanted = closing_first.filter(|number| *number != pull.number).unique().take(MAX_LINKED_ISSUES);
    let issues = join_all(wanted.map(|number| github.issue(number))).await.into_iter().flatten();
    issues.map(|issue| Description { title: issue.title, body: issue.body.unwrap_or_default() }).collect()
}
