//! Check runs and their annotations.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{pulls, repository};
use crate::github::call::{Answer, Call, Handled, at_most, one_of};
use crate::github::shapes::{self, LONG_AGO};
use crate::github::world::{OWNER, now};
use crate::github::{Annotation, CheckRun, Token, World};
use crate::merged;

const MAX_ANNOTATIONS: usize = 50;
const MAX_TEXT_CHARS: usize = 65_535;
const MAX_TITLE_CHARS: usize = 255;
const CONCLUSIONS: [&str; 7] =
    ["success", "failure", "neutral", "cancelled", "skipped", "timed_out", "action_required"];

#[derive(Deserialize)]
struct Input {
    name: Option<String>,
    status: Option<String>,
    conclusion: Option<String>,
    external_id: Option<String>,
    details_url: Option<String>,
    output: Option<Output>,
}

#[derive(Deserialize)]
struct Output {
    title: String,
    summary: String,
    text: Option<String>,
    #[serde(default)]
    annotations: Vec<Annotation>,
}

fn shape(world: &World, run: &CheckRun) -> Value {
    let (id, slug) = (run.id, run.author.trim_end_matches("[bot]"));
    let url = world.urls.rest(format!("check-runs/{id}"));
    let app_page = format!("{}/apps/{slug}", world.urls.web);
    let app = json!({
        "id": shapes::id_of(slug), "node_id": format!("A_{slug}"), "slug": slug, "name": slug,
        "owner": shapes::user(world, OWNER), "description": null, "permissions": {}, "events": [],
        "external_url": app_page, "html_url": app_page, "created_at": LONG_AGO, "updated_at": LONG_AGO,
    });
    json!({
        "id": id, "node_id": format!("CR_{id}"), "name": run.name, "head_sha": run.head_sha,
        "status": run.status, "conclusion": run.conclusion, "external_id": run.external_id,
        "url": url, "html_url": world.urls.page(format!("runs/{id}")), "details_url": run.details_url,
        "started_at": run.started_at, "completed_at": run.completed_at,
        "check_suite": { "id": shapes::id_of(&run.head_sha) }, "app": app,
        "pull_requests": pulls::references(world, &run.head_sha),
        "output": {
            "title": run.title, "summary": run.summary, "text": run.text,
            "annotations_count": run.annotations.len(), "annotations_url": format!("{url}/annotations"),
        },
    })
}

fn place_of(world: &World, id: u64) -> Handled<usize> {
    world.check_runs.iter().position(|run| run.id == id).ok_or_else(Answer::not_found)
}

pub fn get(world: &World, id: u64) -> Handled {
    Ok(Answer::ok(shape(world, &world.check_runs[place_of(world, id)?])))
}

pub fn create(world: &mut World, call: &Call) -> Handled {
    let input = valid_input(call)?;
    let (Some(_), Some(sha)) = (&input.name, call.body["head_sha"].as_str()) else {
        return Err(Answer::error(422, "Invalid request.\n\n\"name\" and \"head_sha\" are required."));
    };
    let mut run = CheckRun {
        head_sha: repository::resolve(world, sha)?,
        id: world.next_id(),
        author: call.login().to_owned(),
        status: "queued".to_owned(),
        started_at: now(),
        ..CheckRun::default()
    };
    apply(&mut run, input);
    let answer = Answer::created(shape(world, &run));
    world.check_runs.push(run);
    Ok(answer)
}

pub fn update(world: &mut World, call: &Call, id: u64) -> Handled {
    let (input, place) = (valid_input(call)?, place_of(world, id)?);
    if world.check_runs[place].author != call.login() {
        return Err(Answer::error(403, "A check run can only be modified by the app that created it."));
    }
    apply(&mut world.check_runs[place], input);
    get(world, id)
}

fn apply(run: &mut CheckRun, input: Input) {
    if let Some(name) = input.name {
        run.name = name;
    }
    if input.conclusion.is_some() {
        (run.status, run.completed_at) = ("completed".to_owned(), Some(now()));
        run.conclusion = input.conclusion;
    } else if let Some(status) = input.status {
        run.status = status;
    }
    run.external_id = input.external_id.or(run.external_id.take());
    run.details_url = input.details_url.or(run.details_url.take());
    if let Some(output) = input.output {
        (run.title, run.summary, run.text) = (Some(output.title), Some(output.summary), output.text);
        run.annotations.extend(output.annotations);
    }
}

fn valid_input(call: &Call) -> Handled<Input> {
    if call.token.as_ref().is_some_and(Token::is_personal) {
        return Err(Answer::error(403, "You must authenticate via a GitHub App."));
    }
    let input: Input = call.input()?;
    if let Some(status) = &input.status {
        one_of("status", status, &["queued", "in_progress", "completed"])?;
    }
    if input.conclusion.is_some() || input.status.as_deref() == Some("completed") {
        one_of("conclusion", input.conclusion.as_deref().unwrap_or_default(), &CONCLUSIONS)?;
    }
    if let Some(output) = &input.output {
        at_most("summary", Some(&output.summary), MAX_TEXT_CHARS)?;
        at_most("text", output.text.as_deref(), MAX_TEXT_CHARS)?;
        let count = output.annotations.len();
        if count > MAX_ANNOTATIONS {
            let message = format!("Invalid request.\n\nNo more than 50 items are allowed; {count} were supplied.");
            return Err(Answer::error(422, &message));
        }
        output.annotations.iter().try_for_each(check_annotation)?;
    }
    Ok(input)
}

fn check_annotation(annotation: &Annotation) -> Handled<()> {
    let Annotation { start_line, end_line, .. } = *annotation;
    one_of("annotation_level", &annotation.annotation_level, &["notice", "warning", "failure"])?;
    at_most("title", annotation.title.as_deref(), MAX_TITLE_CHARS)?;
    at_most("message", Some(&annotation.message), MAX_TEXT_CHARS)?;
    at_most("raw_details", annotation.raw_details.as_deref(), MAX_TEXT_CHARS)?;
    let has_columns = annotation.start_column.or(annotation.end_column).is_some();
    let is_valid = !annotation.path.is_empty()
        && !annotation.message.is_empty()
        && start_line <= end_line
        && (!has_columns || start_line == end_line);
    if is_valid { Ok(()) } else { Err(Answer::invalid("CheckRun", "annotations", "invalid")) }
}

pub fn list(world: &World, call: &Call, revision: &str) -> Handled {
    let sha = repository::resolve(world, revision)?;
    let mut names = HashSet::new();
    let runs = world.check_runs.iter().rev().filter(|run| {
        run.head_sha == sha
            && (names.insert((&run.author, &run.name)) || call.param("filter") == Some("all"))
            && call.admits("check_name", &run.name)
            && call.admits("status", &run.status)
    });
    Ok(call.counted_page(world, "check_runs", runs.map(|run| shape(world, run)).collect()))
}

pub fn annotations(world: &World, call: &Call, id: u64) -> Handled {
    let run = &world.check_runs[place_of(world, id)?];
    let annotations = run.annotations.iter().map(|annotation| {
        let blob = world.urls.page(format!("blob/{}/{}", run.head_sha, annotation.path));
        merged(json!(annotation), json!({ "blob_href": blob }))
    });
    Ok(call.page(world, annotations))
}
