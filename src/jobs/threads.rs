//! Lists a pull request's unresolved threads.

use anyhow::Result;

use super::Setup;
use crate::consensus::signals::Exit;
use crate::github::{GitHub, Thread};
use crate::local;
use crate::render::threads::{Reply, ThreadView};
use crate::render::{self, Format, plain};
use crate::report::marker::Marker;
use crate::report::{Status, VERSION};

pub async fn run(setup: &Setup, number: Option<u64>) -> Result<Exit> {
    let github = setup.connect()?;
    let number = setup.pull_request(&github, number).await?.number;
    let threads = list(setup, &github, number).await?;
    local::print(&match setup.output.format {
        Format::Json | Format::Sarif => render::json(&serde_json::json!({ "version": VERSION, "threads": threads })),
        Format::Markdown => plain::inert(&render::threads::markdown(&threads, usize::MAX)),
        Format::Text => render::threads::text(&threads),
    })?;
    if let Some(runner) = &setup.output.runner {
        runner.add_to_summary(&render::threads::markdown(&threads, crate::runner::MAX_SUMMARY_BYTES))?;
    }
    setup.output.ended_without_report(Status::Complete).map(|()| Exit::Done)
}

pub async fn list(setup: &Setup, github: &GitHub, number: u64) -> Result<Vec<ThreadView>> {
    let hide = |text: &str| setup.redactor.redact(text).into_owned();
    let view = |Thread { state, comments }: Thread| ThreadView {
        id: state.id,
        comment_id: state.first_comment,
        url: format!("{}#discussion_r{}", github.pull_url(number), state.first_comment),
        path: comments[0].path.clone(),
        line: comments[0].line,
        outdated: state.outdated,
        hunk: hide(&comments[0].diff_hunk),
        comments: (comments.iter())
            .map(|comment| Reply {
                author: comment.user.as_ref().map_or("ghost", |user| &user.login).to_owned(),
                body: hide(Marker::strip(&comment.body)),
            })
            .collect(),
    };
    Ok(github.unresolved_threads(number).await?.into_iter().map(view).collect())
}
