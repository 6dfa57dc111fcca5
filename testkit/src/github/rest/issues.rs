//! Issues and their labels.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::github::call::{Answer, Call, Handled, at_most, fault_in_body};
use crate::github::world::{OWNER, now};
use crate::github::{Issue, World, shapes};
use crate::{items, merged};

const MAX_TITLE_CHARS: usize = 256;
const MAX_LABEL_CHARS: usize = 50;

/// What an issue and a pull request have in common.
pub fn shared_fields(world: &World, issue: &Issue) -> Value {
    json!({
        "number": issue.number, "title": issue.title, "body": issue.body,
        "user": shapes::user(world, &issue.author),
        "author_association": shapes::association(world, &issue.author),
        "labels": label_shapes(world, issue),
        "state": if issue.closed { "closed" } else { "open" }, "locked": false,
        "assignee": null, "assignees": [], "milestone": null,
        "created_at": issue.created_at, "updated_at": issue.updated_at,
        "closed_at": issue.closed.then_some(&issue.updated_at),
    })
}

fn label_shapes(world: &World, issue: &Issue) -> Vec<Value> {
    issue.labels.iter().map(|name| shapes::label(world, name)).collect()
}

pub fn shape(world: &World, number: u64) -> Value {
    let url = world.urls.rest(format!("issues/{number}"));
    let mut fields = json!({
        "id": 2000 + number, "node_id": format!("I_{number}"), "url": url,
        "html_url": world.urls.page(format!("issues/{number}")),
        "repository_url": shapes::repository(world, OWNER)["url"],
        "comments": world.comments.iter().filter(|it| it.issue == number).count(),
    });
    if let Some(pull) = world.pulls.get(&number) {
        let page = world.urls.page(format!("pull/{number}"));
        fields["draft"] = json!(pull.draft);
        fields["html_url"] = json!(page);
        fields["pull_request"] = json!({
            "url": world.urls.rest(format!("pulls/{number}")), "html_url": page, "merged_at": null,
            "diff_url": format!("{page}.diff"), "patch_url": format!("{page}.patch"),
        });
    }
    let fields = merged(fields, shapes::links(&url, "comments events labels"));
    merged(shared_fields(world, &world.issues[&number]), fields)
}

pub fn get(world: &World, number: u64) -> Handled {
    Ok(Answer::ok(shape(world, number)))
}

pub fn list(world: &World, call: &Call) -> Handled {
    let issues = world.issues.values().rev().filter(|it| call.admits_state(it.closed));
    Ok(call.page(world, issues.map(|issue| shape(world, issue.number))))
}

#[derive(Deserialize)]
struct Edit {
    title: Option<String>,
    body: Option<String>,
    state: Option<String>,
    labels: Option<Vec<String>>,
}

pub fn check_text(title: Option<&str>, body: Option<&str>) -> Handled<()> {
    at_most("title", title, MAX_TITLE_CHARS)?;
    if title.is_some_and(|title| title.trim().is_empty()) {
        return Err(Answer::invalid("Issue", "title", "Title cannot be blank"));
    }
    let fault = body.filter(|body| !body.trim().is_empty()).and_then(fault_in_body);
    fault.map_or(Ok(()), |reason| Err(Answer::invalid("Issue", "body", reason)))
}

pub fn create(world: &mut World, call: &Call) -> Handled {
    let Edit { title, body, labels, .. } = call.input()?;
    let (title, labels) = (title.unwrap_or_default(), labels.unwrap_or_default());
    check_text(Some(&title), body.as_deref())?;
    let author = call.login().to_owned();
    let number = world.add_issue(Issue { author, title, body, labels, ..Issue::default() });
    Ok(Answer::created(shape(world, number)))
}

pub fn update(world: &mut World, call: &Call, number: u64) -> Handled {
    let edit: Edit = call.input()?;
    check_text(edit.title.as_deref(), edit.body.as_deref())?;
    let issue = world.issue_mut(number);
    if let Some(title) = edit.title {
        issue.title = title;
    }
    if let Some(labels) = edit.labels {
        issue.labels = labels;
    }
    issue.body = edit.body.or(issue.body.take());
    issue.closed = edit.state.map_or(issue.closed, |state| state == "closed");
    issue.updated_at = now();
    get(world, number)
}

pub fn labels(world: &World, call: &Call, number: u64) -> Handled {
    Ok(call.page(world, label_shapes(world, &world.issues[&number])))
}

/// `POST` adds to the labels, and `PUT` replaces them.
pub fn add_labels(world: &mut World, call: &Call, number: u64) -> Handled {
    let given = items(call.body.get("labels").unwrap_or(&call.body)).iter();
    let names = given.filter_map(|label| label.get("name").unwrap_or(label).as_str());
    names.clone().try_for_each(|name| at_most("name", Some(name), MAX_LABEL_CHARS))?;
    let issue = world.issue_mut(number);
    if call.method == "PUT" {
        issue.labels.clear();
    }
    for name in names {
        if !issue.labels.iter().any(|it| it.eq_ignore_ascii_case(name)) {
            issue.labels.push(name.to_owned());
        }
    }
    issue.updated_at = now();
    labels(world, call, number)
}

pub fn remove_label(world: &mut World, call: &Call, number: u64, name: &str) -> Handled {
    let issue = world.issue_mut(number);
    let place = issue.labels.iter().position(|it| it.eq_ignore_ascii_case(name));
    issue.labels.remove(place.ok_or_else(|| Answer::error(404, "Label does not exist"))?);
    issue.updated_at = now();
    labels(world, call, number)
}
