//! `open`: pushes the checked-out branch with the user's own git, and opens its pull request.

use std::sync::Arc;

use anyhow::{Context, Result};
use console::style;
use itertools::Itertools;
use serde_json::json;

use super::desk::Desk;
use super::show::preview;
use super::{Answer, branch_of, describe, working_copy};
use crate::change::Sha;
use crate::context::Subject;
use crate::error::bad_input;
use crate::github::{GitHub, MergeRules, NewPull, RepoName};
use crate::jobs::Setup;
use crate::jobs::pin::{self, Pinned};
use crate::local::{Git, picker};
use crate::render::own_section::Body;
use crate::render::plain;
use crate::repo::Repo;
use crate::text;

pub async fn run(setup: &Setup, base: Option<&str>) -> Result<Answer> {
    let (checkout, git) = working_copy(setup)?;
    let (branch, (settings, _)) = (branch_of(&checkout)?, pin::working_tree_settings(setup, &checkout)?);
    let remote = push_remote(&git, &branch)?;
    let github = setup.connect()?;
    // A fork takes the push, and the repository that it was forked from takes the pull request.
    let fork =
        checkout.remote_url(&remote).as_deref().and_then(RepoName::from_remote_url).filter(|repo| *repo != github.repo);
    let fork = fork.map(|repo| setup.connect_to(repo)).transpose()?;
    let home = fork.as_ref().unwrap_or(&github);
    let head = home.own_head(&branch);

    let (default_branch, existing, pushed) =
        tokio::try_join!(github.default_branch(), github.pull_request_from(&head), home.branch(&branch))?;
    let base = base.or(settings.pr.named_base());
    let base = base.map(String::from).or_else(|| started_from(&git, &branch)).unwrap_or(default_branch.clone());
    if branch == base || branch == default_branch {
        return Err(bad_input!("you are on the base branch, `{branch}`. Move your work first: `git switch -c NAME`."));
    }
    if let Some(pull) = existing {
        let url = github.pull_url(pull.number);
        let hint = if pull.head.sha == checkout.resolve("HEAD")? {
            ""
        } else {
            "\nYour branch differs from it; `git push` updates it."
        };
        let data = json!({ "number": pull.number, "url": url, "created": false });
        return Ok(Answer::new(format!("A pull request for `{branch}` already exists: {url}{hint}"), data));
    }
    if pushed.is_some_and(|branch| branch.protected) {
        return Err(bad_input!(
            "`{branch}` is a protected branch, so nothing was pushed. Use another: `git switch -c NAME`."
        ));
    }

    let base_commit = tip_of(&github, &checkout, &base).await?;
    let (mut pinned, _) = pin::local(setup, Some(base_commit.as_str()), Some("HEAD"))?;
    (pinned.settings, pinned.trusted) = (settings, checkout.snapshot(pinned.head.clone()));
    let (desk, subject) = (Desk::new(setup, &pinned), pinned.subject(setup).await?);
    if subject.change.files.is_empty() {
        return Err(bad_input!("`{branch}` has no committed changes against `{base}`. Commit first: `curiam commit`."));
    }
    stop_at_secret(&desk, &git, &subject).await?;
    let (written, rules) =
        tokio::try_join!(describe::write(&desk, subject), async { Ok(github.merge_rules(&base).await?) })?;

    let (title, body) = (style(&written.title).bold(), plain::inert(&written.body));
    preview(
        setup,
        &format!("{title}\n\n{body}\n\n{}", plain::inert(&format!("Into `{base}`, which {}.", demands(&rules)))),
    )?;
    if git.has_staged_changes()? || !git.unstaged()?.is_empty() {
        tracing::warn!("uncommitted changes are not part of it");
    }
    let mut title = written.title;
    if picker::confirm_line("Push and open it?", ["Submit", "Edit title", "Cancel"], &mut title)? != Some(true) {
        return Ok(Answer {
            usage: desk.usage(),
            ..Answer::new("Cancelled. Nothing was pushed.", json!({ "created": false }))
        });
    }

    if checkout.resolve(&format!("refs/heads/{branch}"))? != pinned.head {
        return Err(bad_input!(
            "`{branch}` moved while it was being described, so nothing was pushed. Run this again."
        ));
    }
    git.push(&remote, &branch, setup.network.git_patience()).context("no pull request was opened")?;
    let (body, draft) = (Body::parse("").with(&describe::section(&written.body, None)), pinned.settings.pr.draft);
    let opened = github.open_pull_request(&NewPull { head, base: &base, title: &title, body: &body, draft }).await;
    let number = opened.with_context(|| format!("`{branch}` was pushed, but has no pull request yet"))?.number;
    let url = github.pull_url(number);
    let data = json!({ "number": number, "url": url, "created": true, "title": title, "body": written.body, "base": base, "draft": draft });
    let kind = if draft { "a draft" } else { "a pull request" };
    Ok(Answer { usage: desk.usage(), ..Answer::new(format!("Opened {kind}: {url}"), data) })
}

/// A push sends every commit, so a credential that a later one takes out still leaks.
async fn stop_at_secret(desk: &Desk<'_>, git: &Git, change: &Arc<Subject>) -> Result<()> {
    let refusal = |holder: String, places: String| {
        let remedy = "Take it out of the branch's history, as with `git rebase -i`";
        bad_input!("nothing was pushed, as {holder} holds a secret: {places}. {remedy}.")
    };
    if let Some(places) = desk.secrets_in(change).await {
        return Err(refusal("the change".into(), places));
    }
    let Pinned { repo, merge_base, head, settings, .. } = desk.pinned;
    for (commit, parent) in git.unpushed(merge_base, head)? {
        let step = desk.setup.subject(repo, &parent, &commit, settings.ignore.clone()).await?;
        if let Some(places) = desk.secrets_in(&step).await {
            return Err(refusal(format!("the commit {}", commit.short()), places));
        }
    }
    Ok(())
}

fn push_remote(git: &Git, branch: &str) -> Result<String> {
    let configured = git.config(&format!("branch.{branch}.pushRemote")).or_else(|| git.config("remote.pushDefault"));
    match (configured, &git.remotes()?[..]) {
        (Some(remote), _) => Ok(remote),
        (None, []) => Err(bad_input!("this repository has no remote. Add one: `git remote add origin URL`.")),
        (None, [only]) => Ok(only.clone()),
        (None, several) if several.iter().any(|name| name == "origin") => Ok("origin".into()),
        (None, _) => {
            Err(bad_input!("cannot tell which remote to push to. Set it: `git config remote.pushDefault NAME`."))
        }
    }
}

/// The other branch that this one tracks, as it does after `git switch -c NAME origin/develop`.
fn started_from(git: &Git, branch: &str) -> Option<String> {
    let tracked = git.config(&format!("branch.{branch}.merge"))?;
    let is_itself = tracked.ends_with(&format!("/{branch}"));
    tracked.strip_prefix("refs/heads/").filter(|_| !is_itself).map(String::from)
}

/// The newest commit of the base that the checkout has.
async fn tip_of(github: &GitHub, checkout: &Repo, base: &str) -> Result<Sha> {
    let unknown =
        || bad_input!("{} has no branch `{base}`. Name the base with `--base`, or set `pr.base`.", github.repo);
    let tip = github.branch(base).await?.ok_or_else(unknown)?.commit.sha;
    let names = [tip.to_string(), format!("upstream/{base}"), format!("origin/{base}"), format!("refs/heads/{base}")];
    let known = names.iter().find_map(|name| checkout.resolve(name).ok());
    known.ok_or_else(|| bad_input!("this clone does not have `{base}`. Fetch it first."))
}

/// Completes "which …".
fn demands(rules: &MergeRules) -> String {
    let demands = [
        (rules.approvals > 0).then(|| text::count(rules.approvals as usize, "approving review")),
        rules.code_owners.then(|| "a code owner's review".to_owned()),
        rules.signed_commits.then(|| "signed commits".to_owned()),
        (!rules.checks.is_empty()).then(|| format!("passing checks ({})", rules.checks.iter().join(", "))),
    ];
    match &demands.into_iter().flatten().collect::<Vec<_>>()[..] {
        [] => "has no rules that this token can see".to_owned(),
        demands => format!("requires {}", text::and_list(demands)),
    }
}
