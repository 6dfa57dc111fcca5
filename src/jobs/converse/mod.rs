//! Answers a comment: a `/curiam` command, or a reply in one of curiam's threads.

mod decisions;
mod reply;

use anyhow::Result;
use serde_json::json;

use super::diagnose::{self, DEFAULT_DIGEST_TOKENS, Runs};
use super::{Author, Review, Setup, Target, Trigger, checks, remember, threads};
use crate::consensus::signals::Exit;
use crate::error::bad_input;
use crate::github::{GitHub, ReviewComment};
use crate::render::{MAX_BODY_BYTES, markdown};
use crate::report::marker::{self, Marker, MarkerKind};
use crate::report::{Finding, FindingId, Status};
use crate::settings::Level;
use crate::{local, render, templates};

#[derive(Debug, Clone, PartialEq)]
pub enum Verb {
    Review { level: Option<Level>, reviewers: Vec<String>, focus: Option<String> },
    Diagnose { run: Option<u64> },
    Checks,
    Threads,
    Ask(String),
    Dismiss { id: Option<FindingId>, reason: Option<String> },
    Override(String),
    Pause,
    Resume,
    Remember(String),
    Author(Author),
    Help,
}

pub enum Request {
    Verb(Verb),
    /// A command that could not be read, and why.
    Unclear(String),
    /// Words in a thread, which matter only if the thread is ours.
    Reply,
}

pub struct Converse {
    /// Of the pull request or the issue.
    pub number: u64,
    pub on_pull_request: bool,
    /// The first comment of the review thread that the comment is in.
    pub thread: Option<u64>,
    pub comment_id: u64,
    pub written_at: Option<jiff::Timestamp>,
    pub author: String,
    pub request: Request,
}

enum Outcome {
    /// Markdown to answer with.
    Answer(String),
    /// The same from an author's verb, which has shown it and has an exit code of its own.
    Shown(String, Exit),
    /// A job of its own has run, and posted its result.
    Posted(Exit),
}

#[derive(Clone, Copy)]
enum Ending {
    Done,
    /// A re-run tries again.
    Unfinished,
}

/// A comment by someone with write access, and what it was written under.
struct Exchange<'a> {
    setup: &'a Setup,
    github: &'a GitHub,
    comment: &'a Converse,
    /// Its review thread, oldest first; empty in the conversation.
    thread: Vec<ReviewComment>,
    /// The finding that the thread is about, if the thread is ours.
    finding: Option<Finding>,
    /// Our answer from a run that did not finish. Another such answer takes its place.
    last_try: Option<u64>,
}

impl Converse {
    pub async fn run(self, setup: &Setup) -> Result<Exit> {
        let skip = |reason: &str| setup.output.skipped(reason).map(|()| Exit::Done);
        let github = setup.connect()?;
        let (thread, finding) = self.read_thread(&github).await?;
        if matches!(self.request, Request::Reply) && finding.is_none() {
            return skip("the reply is in a thread that is not curiam's");
        }
        if !github.can_write(&self.author).await? {
            return skip(&format!("`{}` has no write access", self.author));
        }
        if !setup.publish && !matches!(self.request, Request::Verb(Verb::Review { .. } | Verb::Diagnose { .. })) {
            return skip("`publish` is `manual`, so no comment is answered");
        }
        let react =
            async { if setup.publish { github.react(self.comment_id, self.thread.is_some()).await } else { Ok(()) } };
        let (reacted, answers) = tokio::join!(react, self.own_answers(&github, &thread));
        match reacted {
            Err(error) if error.is_status(403) && self.thread.is_some() => {
                return skip(
                    "the token cannot answer here. On a fork's pull request, write in the conversation and not in a thread",
                );
            }
            result => result.unwrap_or_else(|error| tracing::debug!("{error}")),
        }
        let answers = answers?;
        let answer_on = |occasion: String| answers.iter().find(|(_, it)| *it == occasion).map(|(id, _)| *id);
        // A re-run must not answer twice, nor repeat an override on a later head.
        if answer_on(self.occasion(Ending::Done)).is_some() {
            return skip("the comment has been answered already");
        }
        let last_try = answer_on(self.occasion(Ending::Unfinished));
        Exchange { setup, github: &github, comment: &self, thread, finding, last_try }.answer().await
    }

    fn occasion(&self, ending: Ending) -> String {
        match ending {
            Ending::Done => self.comment_id.to_string(),
            Ending::Unfinished => format!("{}-failed", self.comment_id),
        }
    }

    /// The ids of our answers in the comment's thread or conversation, each with its occasion.
    async fn own_answers(&self, github: &GitHub, thread: &[ReviewComment]) -> Result<Vec<(u64, String)>> {
        let entry = |id, body: &str| Some((id, Marker::parse(body)?.payload.to_owned()));
        Ok(if self.thread.is_some() {
            let answers = github.ours_among(thread.to_vec(), MarkerKind::Answer).await?;
            answers.iter().filter_map(|it| entry(it.id, &it.body)).collect()
        } else {
            let answers = github.own_comments(self.number, MarkerKind::Answer).await?;
            answers.iter().filter_map(|it| entry(it.id, &it.body)).collect()
        })
    }

    async fn read_thread(&self, github: &GitHub) -> Result<(Vec<ReviewComment>, Option<Finding>)> {
        let Some(first) = self.thread else { return Ok((Vec::new(), None)) };
        let mut thread = github.review_comments(self.number).await?;
        thread.retain(|comment| comment.in_reply_to_id.unwrap_or(comment.id) == first);
        let opening = github.ours_among(thread.first().cloned(), MarkerKind::Finding).await?;
        let finding = opening.first().and_then(|opening| marker::finding_in(&opening.body));
        Ok((thread, finding))
    }
}

impl Exchange<'_> {
    async fn answer(&self) -> Result<Exit> {
        let error = match self.act().await {
            Ok(Outcome::Posted(exit)) => return Ok(exit),
            Ok(Outcome::Answer(text)) => {
                local::print(&render::plain::inert(&text))?;
                self.say(Ending::Done, &text).await?;
                return self.setup.output.ended_without_report(Status::Complete).map(|()| Exit::Done);
            }
            Ok(Outcome::Shown(text, exit)) => {
                let ending = if exit == Exit::Incomplete { Ending::Unfinished } else { Ending::Done };
                return self.say(ending, &text).await.map(|()| exit);
            }
            Err(error) => error,
        };
        let apology =
            markdown::inline(&format!("That did not work: {}", self.setup.redactor.redact(&format!("{error:#}"))));
        if self.setup.publish
            && let Err(unsaid) = self.say(Ending::Unfinished, &apology).await
        {
            tracing::debug!("{unsaid:#}");
        }
        Err(error)
    }

    async fn act(&self) -> Result<Outcome> {
        let Self { setup, github, comment, .. } = *self;
        let help = |problem: Option<&str>| {
            templates::render("comments/help.md", json!({ "problem": problem.map(markdown::inline) }))
        };
        let verb = match &comment.request {
            Request::Unclear(problem) => return Ok(Outcome::Answer(help(Some(problem)))),
            Request::Reply => return self.reply(None).await.map(Outcome::Answer),
            Request::Verb(verb) => verb,
        };
        Ok(Outcome::Answer(match verb {
            Verb::Help => help(None),
            Verb::Remember(rule) => {
                self.remember(rule, self.thread.first().map(|opening| opening.path.as_str())).await?
            }
            Verb::Author(verb @ Author::Implement { .. }) => return self.help_author(verb).await,
            _ if !comment.on_pull_request => {
                return Err(bad_input!("this command works on a pull request, not on an issue."));
            }
            Verb::Review { level, reviewers, focus } => {
                let target = Target::PullRequest { number: comment.number, trigger: Trigger::Asked };
                let review = Review {
                    level: *level,
                    reviewers: reviewers.clone(),
                    focus: focus.clone(),
                    keeps_fail_on: true,
                    ..Review::of(target)
                };
                return review.run(setup).await.map(Outcome::Posted);
            }
            Verb::Diagnose { run } => {
                let runs = run.map_or(Runs::OfPullRequest(comment.number), Runs::Id);
                let (exit, diagnosis) = diagnose::diagnose_runs(setup, &runs, DEFAULT_DIGEST_TOKENS).await?;
                if !diagnosis.failures.is_empty() || !setup.publish {
                    return Ok(Outcome::Posted(exit));
                }
                // Without failures a diagnosis posts nothing, and whoever asked should still hear why.
                render::diagnosis::page::standalone(&diagnosis, None)
            }
            Verb::Author(verb) => return self.help_author(verb).await,
            Verb::Checks => {
                let pull = setup.pull_request(github, Some(comment.number)).await?;
                render::check_table::markdown(&checks::table(setup, github, &pull).await?)
            }
            Verb::Threads => {
                render::threads::markdown(&threads::list(setup, github, comment.number).await?, MAX_BODY_BYTES - 200)
            }
            Verb::Ask(question) => self.reply(Some(question)).await?,
            Verb::Dismiss { id, reason } => self.dismiss(*id, reason.as_deref()).await?,
            Verb::Override(reason) => self.pass_head(reason).await?,
            Verb::Pause => self.set_paused(true).await?,
            Verb::Resume => self.set_paused(false).await?,
        }))
    }

    async fn help_author(&self, verb: &Author) -> Result<Outcome> {
        let mut answer = verb.under(self.comment.number, self.comment.thread).answer(self.setup).await?;
        let exit = answer.show(self.setup)?;
        Ok(Outcome::Shown(answer.markdown, exit))
    }

    /// Proposes a rule for the folder of `path`, or for every file.
    async fn remember(&self, rule: &str, path: Option<&str>) -> Result<String> {
        let scope = |path: &str| match path.rsplit_once('/') {
            Some((folder, _)) => format!("{}/**", globset::escape(folder)),
            None => globset::escape(path),
        };
        let (by, pull_request) = (self.comment.author.clone(), self.comment.number);
        let rule =
            remember::Rule { text: rule.to_owned(), paths: path.map(scope).into_iter().collect(), by, pull_request };
        remember::propose(self.setup, self.github, rule).await
    }

    async fn say(&self, ending: Ending, text: &str) -> Result<()> {
        let Self { github, comment, .. } = *self;
        let (occasion, body) =
            (comment.occasion(ending), templates::render("comments/answer.md", json!({ "text": text })));
        let marked = Marker::new(MarkerKind::Answer, &occasion).above(&body);
        Ok(match (comment.thread, self.last_try, ending) {
            (Some(_), Some(id), Ending::Unfinished) => github.edit_review_comment(id, &marked).await,
            (None, Some(id), Ending::Unfinished) => github.edit_comment(id, &marked).await,
            (Some(first), ..) => github.reply_in_thread(comment.number, first, &occasion, &body).await,
            (None, ..) => github.answer(comment.number, &occasion, &body).await,
        }?)
    }
}
