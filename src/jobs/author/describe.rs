//! `describe`: a title and a body for a change. Publishing adds to what the author wrote, and replaces none of it.

use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use super::desk::Desk;
use super::{Answer, open_pull, template};
use crate::context::Subject;
use crate::error::bad_input;
use crate::github::{GitHub, PullRequest};
use crate::jobs::{Setup, pin};
use crate::panel::Description;
use crate::render::description::{self, DEFAULT_TEMPLATE, MAX_TITLE_CHARS};
use crate::render::own_section::Body;
use crate::render::{MAX_BODY_BYTES, markdown};
use crate::settings::LEAD;
use crate::{templates, text};

pub async fn run(setup: &Setup, number: Option<u64>, base: Option<&str>) -> Result<Answer> {
    if number.is_none() && !setup.publish {
        let (pinned, _) = pin::local(setup, base, None)?;
        let desk = Desk::new(setup, &pinned);
        let written = write(&desk, pinned.subject(setup).await?).await?;
        return Ok(Answer { usage: desk.usage(), ..shown(&written) });
    }

    let github = setup.connect()?;
    let mut pull = open_pull(setup, &github, number).await?;
    pull.body = pull.body.map(|body| Body::parse(&body).theirs());
    let (pinned, _) = pin::pull_request(setup, &github, &pull).await?;
    let desk = Desk::new(setup, &pinned);
    let written = write(&desk, pinned.subject(setup).await?).await?;
    let mut answer = Answer { usage: desk.usage(), ..shown(&written) };
    if setup.publish {
        match publish(&github, &pull, &written, template::read(&pinned)?.as_deref()).await {
            Ok(()) => {
                let (url, title) = (github.pull_url(pull.number), markdown::code(&written.title));
                answer.markdown = format!("Updated the description of {url}. Suggested title: {title}");
                answer.text = answer.text.map(|text| format!("{text}\n\nPublished to {url}"));
            }
            Err(error) => {
                let notice = format!("The description was left as it is: {error}");
                answer.markdown = format!("{}\n\n{}", markdown::inline(&notice), answer.markdown);
                answer.is_complete = false;
                setup.output.complain(&desk.hide(&notice));
            }
        }
    }
    Ok(answer)
}

/// The body is safe to post.
pub async fn write(desk: &Desk<'_>, subject: Arc<Subject>) -> Result<Description> {
    if subject.change.files.is_empty() {
        return Err(bad_input!("there is no change to describe. Make one, or name another base with `--base`."));
    }
    let template = template::read(desk.pinned)?.map(|template| desk.hide(&template));
    let task = templates::render("prompts/author/description.md", json!({ "template": template }));
    let written = desk.seat(LEAD, subject).await?.describe(task, faults).await?;
    desk.clear();
    let body = description::body(&written.body, template.as_deref().unwrap_or(DEFAULT_TEMPLATE));
    Ok(Description { title: description::title(&written.title), body })
}

pub fn faults(written: &Description) -> Vec<&'static str> {
    let long = written.title.chars().count() > MAX_TITLE_CHARS;
    let claim = written.body.lines().any(description::claims_a_run);
    [long.then_some("long"), claim.then_some("claim")].into_iter().flatten().collect()
}

/// Our section of a pull request's body.
pub fn section(body: &str, suggested_title: Option<&str>) -> String {
    templates::render(
        "comments/author/description.md",
        json!({ "body": body, "title": suggested_title.map(markdown::code) }),
    )
}

fn shown(written: &Description) -> Answer {
    let Description { title, body } = written;
    let answer = Answer::new(format!("# {}\n\n{body}", markdown::inline(title)), json!(written));
    Answer { text: Some(format!("{title}\n\n{body}")), ..answer }
}

async fn publish(github: &GitHub, pull: &PullRequest, written: &Description, template: Option<&str>) -> Result<()> {
    // The author may have typed or pushed while the model wrote.
    let now = github.pull_request(pull.number).await?;
    anyhow::ensure!(
        now.head.sha == pull.head.sha,
        "the head has moved on to {}. Run this again.",
        now.head.sha.short()
    );
    let current = now.body.as_deref().unwrap_or_default();
    let is_blank_form = template.is_some_and(|template| text::one_line(template) == text::one_line(current));
    let body = Body::parse(if is_blank_form { "" } else { current });
    anyhow::ensure!(
        !body.is_edited,
        "someone has edited the part that curiam wrote. Delete that part to get a new one."
    );

    let updated = body.with(&section(&written.body, Some(written.title.as_str()).filter(|title| *title != now.title)));
    anyhow::ensure!(updated.len() <= MAX_BODY_BYTES, "it would be too long for GitHub. Shorten it first.");
    if updated != current {
        github.set_pull_body(pull.number, &updated).await?;
    }
    Ok(())
}
