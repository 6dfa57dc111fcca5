//! Workflow runs, their jobs and their logs.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::pulls;
use crate::github::call::{Answer, Call, Handled};
use crate::github::world::OWNER;
use crate::github::{Job, JobLog, WorkflowRun, World, shapes};
use crate::merged;

const BLOB_NOT_FOUND: &str = "<?xml version=\"1.0\" encoding=\"utf-8\"?><Error>\
    <Code>BlobNotFound</Code><Message>The specified blob does not exist.</Message></Error>";

pub fn workflow_file(run: &WorkflowRun) -> String {
    format!("{}.yml", run.workflow.to_lowercase().replace(' ', "-"))
}

/// The worst of the jobs' conclusions, once they all have one.
fn conclusion(jobs: &[Job]) -> Option<&'static str> {
    let ended: Vec<_> = jobs.iter().map(|job| job.conclusion.as_deref()).collect::<Option<_>>()?;
    let worst = ["failure", "timed_out", "cancelled"].into_iter().find(|it| ended.contains(it));
    worst.or(Some("success"))
}

fn status(conclusion: Option<&str>) -> &'static str {
    conclusion.map_or("in_progress", |_| "completed")
}

/// Attempts count from 1.
pub fn shape(world: &World, run: &WorkflowRun, attempt: usize) -> Value {
    let (id, workflow_id) = (run.id, shapes::id_of(&run.workflow));
    let url = world.urls.rest(format!("actions/runs/{id}"));
    let conclusion = conclusion(&run.attempts[attempt - 1]);
    let commit = world.store().commit(&run.head_sha);
    let person = json!({ "name": commit.name, "email": commit.email });
    let actor = shapes::user(world, &run.actor);
    let fields = json!({
        "id": id, "node_id": format!("WFR_{id}"), "name": run.workflow, "event": run.event,
        "display_title": commit.message.lines().next().unwrap_or_default(),
        "path": format!(".github/workflows/{}", workflow_file(run)), "workflow_id": workflow_id,
        "run_number": world.runs.iter().filter(|it| it.workflow == run.workflow && it.id <= id).count(),
        "run_attempt": attempt, "status": status(conclusion), "conclusion": conclusion,
        "head_branch": run.head_branch, "head_sha": run.head_sha,
        "actor": actor, "triggering_actor": actor, "check_suite_id": id,
        "url": url, "html_url": world.urls.page(format!("actions/runs/{id}")),
        "workflow_url": world.urls.rest(format!("actions/workflows/{workflow_id}")),
        "created_at": run.created_at, "updated_at": run.created_at, "run_started_at": run.created_at,
    });
    let related = json!({
        "repository": shapes::repository(world, OWNER),
        "head_repository": shapes::repository(world, &run.head_owner),
        "pull_requests": pulls::references(world, &run.head_sha),
        "head_commit": {
            "id": commit.sha, "tree_id": commit.tree, "message": commit.message,
            "timestamp": commit.date, "author": person, "committer": person,
        },
    });
    let links = shapes::links(&url, "jobs logs check_suite cancel rerun artifacts");
    merged(merged(fields, related), links)
}

fn job_shape(world: &World, run: &WorkflowRun, attempt: usize, job: &Job) -> Value {
    let (id, time) = (job.id, &run.created_at);
    let steps = job.steps.iter().zip(1..).map(|((name, conclusion), number)| {
        json!({
            "name": name, "number": number, "status": "completed", "conclusion": conclusion,
            "started_at": time, "completed_at": time,
        })
    });
    json!({
        "id": id, "node_id": format!("CR_{id}"), "name": job.name, "workflow_name": run.workflow,
        "run_id": run.id, "run_attempt": attempt, "head_sha": run.head_sha, "head_branch": run.head_branch,
        "status": status(job.conclusion.as_deref()), "conclusion": job.conclusion,
        "steps": steps.collect::<Value>(), "labels": ["ubuntu-latest"],
        "runner_id": null, "runner_name": null, "runner_group_id": null, "runner_group_name": null,
        "created_at": time, "started_at": time, "completed_at": job.conclusion.as_ref().map(|_| time),
        "url": world.urls.rest(format!("actions/jobs/{id}")),
        "run_url": world.urls.rest(format!("actions/runs/{}", run.id)),
        "check_run_url": world.urls.rest(format!("check-runs/{id}")),
        "html_url": world.urls.page(format!("actions/runs/{}/job/{id}", run.id)),
    })
}

/// A run, and the given or else the latest attempt.
pub fn find(world: &World, id: u64, attempt: Option<u64>) -> Handled<(&WorkflowRun, usize)> {
    let run = world.runs.iter().find(|run| run.id == id).ok_or_else(Answer::not_found)?;
    let attempt = attempt.map_or(run.attempts.len(), |attempt| attempt as usize);
    if (1..=run.attempts.len()).contains(&attempt) { Ok((run, attempt)) } else { Err(Answer::not_found()) }
}

pub fn get(world: &World, id: u64, attempt: Option<u64>) -> Handled {
    let (run, attempt) = find(world, id, attempt)?;
    Ok(Answer::ok(shape(world, run, attempt)))
}

/// `workflow` is an id or a file name.
pub fn list(world: &World, call: &Call, workflow: Option<&str>) -> Handled {
    let runs = world.runs.iter().rev().filter(|run| {
        let names = [shapes::id_of(&run.workflow).to_string(), workflow_file(run)];
        let conclusion = run.attempts.last().and_then(|jobs| conclusion(jobs));
        workflow.is_none_or(|wanted| names.iter().any(|name| name == wanted))
            && call.admits("head_sha", &run.head_sha)
            && call.admits("branch", &run.head_branch)
            && call.admits("event", &run.event)
            && (call.admits("status", status(conclusion)) || call.param("status") == conclusion)
    });
    let runs = runs.map(|run| shape(world, run, run.attempts.len()));
    Ok(call.counted_page(world, "workflow_runs", runs.collect()))
}

pub fn jobs(world: &World, call: &Call, id: u64, attempt: Option<u64>) -> Handled {
    let (run, last) = find(world, id, attempt)?;
    let first = if call.param("filter") == Some("all") { 1 } else { last };
    let jobs = (first..=last)
        .flat_map(|attempt| run.attempts[attempt - 1].iter().map(move |job| job_shape(world, run, attempt, job)));
    Ok(call.counted_page(world, "jobs", jobs.collect()))
}

fn log_of(world: &World, id: u64) -> Option<&JobLog> {
    let mut jobs = world.runs.iter().flat_map(|run| &run.attempts).flatten();
    jobs.find(|job| job.id == id).map(|job| &job.log)
}

pub fn log(world: &World, job: u64) -> Handled {
    if let JobLog::Expired = log_of(world, job).ok_or_else(Answer::not_found)? {
        return Err(Answer::error(410, "Gone"));
    }
    let location = format!("{}/logs/{job}?sig=signed-for-one-minute", world.urls.storage);
    Ok(Answer::new(302, Value::Null).header("location", &location))
}

/// Serves the storage origin.
pub fn stored_log(world: &World, path: &str) -> Response {
    let job = path.strip_prefix("/logs/").and_then(|id| id.parse().ok());
    match job.and_then(|id| log_of(world, id)) {
        Some(JobLog::Text(log)) => ([("content-type", "text/plain")], log.clone()).into_response(),
        _ => (StatusCode::NOT_FOUND, [("content-type", "application/xml")], BLOB_NOT_FOUND).into_response(),
    }
}
