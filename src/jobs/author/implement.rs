//! `implement`: from an issue to a patch in the working tree, or to a draft that the panel reviews.

use anyhow::Result;
use itertools::Itertools;
use serde_json::json;

use super::desk::Desk;
use super::landing::{self, Landing};
use super::patch::Patch;
use super::workshop::{Order, Workshop};
use super::{Answer, describe, discussion, show};
use crate::change::Sha;
use crate::error::bad_input;
use crate::github::{GitHub, Issue, NewPull};
use crate::globs::Globs;
use crate::jobs::pin::{self, Pinned};
use crate::jobs::setup::wrong_name;
use crate::jobs::shutdown::unless_cancelled;
use crate::jobs::{Review, Setup, Target, Trigger};
use crate::panel::Description;
use crate::render::own_section::Body;
use crate::render::{description, markdown};
use crate::{templates, text};

const MAX_ISSUE_BYTES: usize = 16_000;
const MAX_COMMENTS: usize = 8;

pub async fn run(setup: &Setup, number: u64) -> Result<Answer> {
    let github = setup.connect()?;
    let (mut answer, opened) = unless_cancelled(draft(setup, &github, number)).await?;
    let Some(number) = opened else { return Ok(answer) };

    let max_cost = Some((setup.max_cost - answer.usage.cost_usd).max(0.0));
    let review = Review { max_cost, ..Review::of(Target::PullRequest { number, trigger: Trigger::Asked }) };
    match review.run_for_cost(setup).await {
        Ok((exit, usage)) => {
            answer.review = Some(exit);
            answer.usage += usage;
        }
        Err(error) => {
            let problem = markdown::inline(&setup.redactor.redact(&format!("{error:#}")));
            (answer.markdown, answer.is_complete) =
                (format!("{}\n\nIts review failed: {problem}", answer.markdown), false);
        }
    }
    Ok(answer)
}

/// Also returns the number of the pull request, if one was opened.
async fn draft(setup: &Setup, github: &GitHub, number: u64) -> Result<(Answer, Option<u64>)> {
    let branch = format!("curiam/issue-{number}");
    let earlier_try = async {
        let head = github.own_head(&branch);
        if setup.publish {
            tokio::try_join!(github.pull_request_from(&head), github.branch(&branch))
        } else {
            Ok((None, None))
        }
    };
    let (issue, earlier_try) = tokio::join!(github.issue(number), earlier_try);
    let issue = issue.map_err(|error| wrong_name(github, error))?;
    if issue.pull_request.is_some() || issue.state != "open" {
        return Err(bad_input!("#{number} is not an open issue. Name one with `--issue N`."));
    }
    let (existing, left_over) = earlier_try?;
    if let Some(pull) = existing {
        let url = github.pull_url(pull.number);
        return Ok((
            Answer::new(format!("A pull request for this issue already exists: {url}"), json!({ "url": url })),
            None,
        ));
    }
    let (code, order) = tokio::join!(pin_base(setup, github), order(setup, github, number, &issue));
    let (mut pinned, base) = code?;
    if left_over.as_ref().is_some_and(|it| it.commit.sha != pinned.head) {
        return Err(bad_input!("the branch `{branch}` exists already. Open a pull request from it, or delete it."));
    }
    pinned.description = Some(Description { title: issue.title.clone(), body: String::new() });

    let desk = Desk::new(setup, &pinned);
    let (summary, patch) = Workshop::new(&desk)?.fill(&order?).await?;
    let proposal = Proposal { desk: &desk, github, issue: number, base: &base, branch: &branch };
    let (answer, opened) = match patch {
        None => (Answer::no_change(&summary), None),
        Some(patch) if !show::is_approved(setup, &patch)? => return Ok((Answer::cancelled(), None)),
        Some(patch) if landing::is_local(setup) => {
            (Answer::of_patch(setup, &patch, &summary, &landing::in_working_tree(setup, &patch)?, None)?, None)
        }
        Some(patch) => {
            proposal.open(&patch, &summary, left_over.is_some()).await.inspect_err(|_| show::rescue(setup, &patch))?
        }
    };
    // A pull request that names the issue shows on its page already.
    Ok((Answer { usage: desk.usage(), concerns: opened.is_none().then_some(number), ..answer }, opened))
}

/// The tip of the branch that pull requests go into, and its name. A working tree has no such name.
async fn pin_base(setup: &Setup, github: &GitHub) -> Result<(Pinned, String)> {
    if landing::is_local(setup) {
        return Ok((pin::local(setup, Some("HEAD"), None)?.0, String::new()));
    }
    let tip_of = async |name: &str| {
        let branch = github.branch(name).await?;
        anyhow::Ok(
            branch.ok_or_else(|| bad_input!("{} has no branch `{name}`. Check `pr.base`.", github.repo))?.commit.sha,
        )
    };
    let default_branch = github.default_branch().await?;
    let trusted = tip_of(&default_branch).await?;
    let at = |tip: Sha| pin::commits(setup, github, tip.clone(), tip, trusted.clone());
    let pinned = at(trusted.clone()).await?;
    Ok(match pinned.settings.pr.named_base().filter(|name| *name != default_branch) {
        Some(base) => (at(tip_of(base).await?).await?, base.to_owned()),
        None => (pinned, default_branch),
    })
}

/// The issue, with what people who have write access said about it.
async fn order(setup: &Setup, github: &GitHub, number: u64, issue: &Issue) -> Result<Order> {
    let comments = github.comments(number).await?;
    let comments = comments.iter().tail(MAX_COMMENTS * 4).collect_vec();
    let writers = discussion::writers(setup, github, comments.iter().map(|it| &it.user)).await?;
    let heard = comments.iter().filter(|it| writers.include(&it.user)).tail(MAX_COMMENTS);
    let remarks = heard.map(|it| writers.remark(&it.user, &it.body)).collect_vec();
    // What a comment in the Markdown hides, whoever asked for this has not seen.
    let visible = text::regex!(r"(?s)<!--.*?(?:-->|\z)").replace_all(issue.body.as_deref().unwrap_or_default(), "");
    let (title, body) = (text::one_line(&issue.title), text::clip(&visible, MAX_ISSUE_BYTES));
    Ok(Order::new("issue", json!({ "title": title, "body": body, "remarks": remarks })))
}

struct Proposal<'a> {
    desk: &'a Desk<'a>,
    github: &'a GitHub,
    issue: u64,
    base: &'a str,
    branch: &'a str,
}

impl Proposal<'_> {
    async fn open(&self, patch: &Patch, summary: &str, has_branch: bool) -> Result<(Answer, Option<u64>)> {
        let Self { desk, github, issue, base, branch } = *self;
        let offered = |landing: Landing| Ok((Answer::of_patch(desk.setup, patch, summary, &landing, None)?, None));
        if let Some(obstacle) = landing::obstacle(desk.setup, patch)? {
            return offered(Landing::Offered(obstacle));
        }
        let change = desk.subject(patch.before.commit(), &patch.after, Globs::default()).await?;
        // The patch is paid for, and is worth more than its description.
        let written = describe::write(desk, change).await.unwrap_or_else(|error| {
            tracing::warn!("no description: {error:#}");
            Description { title: format!("Implement issue #{issue}"), body: markdown::block(summary) }
        });

        if !has_branch && let Err(error) = github.create_branch(branch, patch.before.commit()).await {
            return offered(landing::refused(error)?);
        }
        let message = landing::commit_message(&format!("Implement issue #{issue}"), &[summary]);
        if let refused @ Landing::Offered(_) = landing::commit(github, branch, patch, &message).await? {
            github.delete_branch(branch).await.unwrap_or_else(|error| tracing::warn!("{error}"));
            return offered(refused);
        }
        let preface = templates::render(
            "comments/author/implemented.md",
            json!({ "issue": issue, "summary": markdown::block(summary) }),
        );
        let body = Body::parse(&preface).with(&describe::section(&written.body, None));
        let title = description::title(&written.title);
        match github
            .open_pull_request(&NewPull {
                head: github.own_head(branch),
                base,
                title: &title,
                body: &body,
                draft: true,
            })
            .await
        {
            Ok(pull) => {
                let url = github.pull_url(pull.number);
                let said = format!("Opened a draft for #{issue}: {url}\n\nNothing in it was built or run.");
                Ok((Answer::new(said, json!({ "number": pull.number, "url": url })), Some(pull.number)))
            }
            Err(error) => {
                let url = format!("{}/compare/{base}...{branch}?expand=1", github.web_url());
                let reason = markdown::inline(&error.to_string());
                let said = format!(
                    "The patch is on `{branch}`, neither run nor reviewed, but curiam {reason}\n\nOpen it yourself: {url}"
                );
                Ok((Answer { is_complete: false, ..Answer::new(said, json!({ "branch": branch, "url": url })) }, None))
            }
        }
    }
}
