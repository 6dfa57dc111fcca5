//! GraphQL's objects and operations. A plain field is a key of the object's JSON; a field with
//! arguments, and each mutation, is an arm of [`resolve`].

use serde_json::{Value, json};

use super::{Error, branches, survey};
use crate::github::auth::is_bot;
use crate::github::call::Call;
use crate::github::rest::threads;
use crate::github::world::{DEFAULT_BRANCH, NAME, OWNER};
use crate::github::{Access, GitHub, ReviewComment, Scope, World, shapes};
use crate::{items, text};

type Resolved<T = Value> = Result<T, Error>;

const MAX_PAGE: u64 = 100;

pub fn resolve(world: &mut World, call: &Call, object: &Value, field: &str, args: &Value) -> Resolved {
    match (text(&object["__typename"]), field) {
        ("Query", "viewer") => Ok(json!({ "__typename": "User", "login": call.login() })),
        ("Query", "repository") => repository(world, args),
        ("Query", "node") => node(world, call, text(&args["id"])),
        ("Query", "nodes") => items(&args["ids"]).iter().map(|id| node(world, call, text(id))).collect(),
        ("Repository", "pullRequests") => survey::pull_requests(world, call, args),
        ("Repository", "pullRequest") => node(world, call, &format!("PR_{}", args["number"])),
        ("PullRequest", "reviewThreads") => review_threads(world, object, args),
        ("PullRequest", _) if object.get(field).is_none() => survey::of_pull(world, object, field, args),
        ("Commit", "statusCheckRollup" | "status") => survey::of_commit(world, call, text(&object["oid"]), field),
        ("Status", "context") => Ok(object["contexts"][text(&args["name"])].clone()),
        ("PullRequestReviewThread", "comments") => connection(items(&object["comments"]), args),
        ("Mutation", "resolveReviewThread") => resolve_thread(world, call, &args["input"]),
        ("Mutation", "markPullRequestReadyForReview") => mark_ready(world, call, &args["input"]),
        ("Mutation", "createCommitOnBranch") => branches::commit(world, call, &args["input"]),
        ("Mutation", "deleteRef") => branches::delete(world, call, &args["input"]),
        (kind, _) => object.get(field).cloned().ok_or_else(|| undefined(kind, field)),
    }
}

pub fn undefined(kind: &str, field: &str) -> Error {
    Error { kind: "UNDEFINED_FIELD", message: format!("The fake has no field '{field}' on type '{kind}'") }
}

pub fn not_found(what: &str) -> Error {
    Error { kind: "NOT_FOUND", message: format!("Could not resolve to {what}.") }
}

pub fn needs(world: &World, call: &Call, scope: Scope, access: Access) -> Resolved<()> {
    call.needs(world, scope, access)
        .map_err(|refusal| Error { kind: "FORBIDDEN", message: text(&refusal.body["message"]).to_owned() })
}

/// The REST id inside a node id such as `PR_7`.
fn rest_id(node_id: &str, prefix: &str) -> Option<u64> {
    node_id.strip_prefix(prefix)?.parse().ok()
}

pub fn connection(nodes: &[Value], args: &Value) -> Resolved {
    let size = args["first"].as_u64().or(args["last"].as_u64());
    let size = size.filter(|size| *size <= MAX_PAGE).ok_or_else(|| Error {
        kind: "MISSING_PAGINATION_BOUNDARIES",
        message: "You must provide a `first` or `last` value of at most 100.".to_owned(),
    })? as usize;
    let start = match args["last"] {
        Value::Null => text(&args["after"]).parse().unwrap_or(0).min(nodes.len()),
        _ => nodes.len().saturating_sub(size),
    };
    let end = nodes.len().min(start + size);
    Ok(json!({
        "nodes": nodes[start..end], "totalCount": nodes.len(),
        "pageInfo": {
            "hasNextPage": end < nodes.len(), "hasPreviousPage": start > 0,
            "endCursor": (end > start).then(|| end.to_string()),
        },
    }))
}

/// Unlike REST, GraphQL names a bot without `[bot]`.
pub fn actor(login: &str) -> Value {
    let kind = if is_bot(login) { "Bot" } else { "User" };
    json!({ "__typename": kind, "login": login.trim_end_matches("[bot]") })
}

fn repository(world: &World, args: &Value) -> Resolved {
    if args["owner"] != OWNER || args["name"] != NAME {
        return Err(not_found("a Repository with that name"));
    }
    let target = json!({ "__typename": "Commit", "oid": world.store().tip(DEFAULT_BRANCH) });
    Ok(json!({
        "__typename": "Repository", "id": format!("R_{OWNER}"), "name": NAME,
        "nameWithOwner": GitHub::REPOSITORY, "isPrivate": world.private,
        "defaultBranchRef": { "__typename": "Ref", "name": DEFAULT_BRANCH, "target": target },
    }))
}

fn node(world: &World, call: &Call, id: &str) -> Resolved {
    needs(world, call, Scope::PullRequests, Access::Read)?;
    let as_pull = || pull_request(world, rest_id(id, "PR_")?);
    let as_thread = || Some(thread(world, threads::find(world, rest_id(id, "PRRT_")?).ok()?));
    as_pull().or_else(as_thread).ok_or_else(|| not_found(&format!("a node with the id '{id}'")))
}

pub fn pull_request(world: &World, number: u64) -> Option<Value> {
    let (pull, issue) = (world.pulls.get(&number)?, &world.issues[&number]);
    Some(json!({
        "__typename": "PullRequest", "id": format!("PR_{number}"), "number": number,
        "title": issue.title, "body": issue.body.as_deref().unwrap_or_default(),
        "state": survey::state(world, number), "isDraft": pull.draft,
        "author": actor(&issue.author), "url": world.urls.page(format!("pull/{number}")),
        "baseRefName": pull.base, "baseRefOid": pull.base_sha,
        "headRefName": pull.head, "headRefOid": pull.head_sha,
        "isCrossRepository": pull.head_owner != OWNER,
        "authorAssociation": shapes::association(world, &issue.author),
        "createdAt": issue.created_at, "updatedAt": issue.updated_at,
    }))
}

fn review_threads(world: &World, pull: &Value, args: &Value) -> Resolved {
    let comments = threads::published(world, pull["number"].as_u64().unwrap_or_default());
    let firsts = comments.filter(|comment| comment.in_reply_to.is_none());
    connection(&firsts.map(|first| thread(world, first)).collect::<Vec<_>>(), args)
}

fn thread(world: &World, first: &ReviewComment) -> Value {
    let comments = world.review_comments.iter();
    let comments = comments.filter(|it| it.in_reply_to.unwrap_or(it.id) == first.id);
    json!({
        "__typename": "PullRequestReviewThread", "id": format!("PRRT_{}", first.id),
        "isResolved": first.resolved_by.is_some(), "isOutdated": first.line.is_none(),
        "resolvedBy": first.resolved_by.as_ref().map(|it| json!({ "__typename": "User", "login": it })),
        "path": first.path, "diffSide": first.side, "line": first.line, "startLine": first.start_line,
        "originalLine": first.original_line, "originalStartLine": first.original_start_line,
        "comments": comments.map(|it| thread_comment(world, it)).collect::<Value>(),
    })
}

fn thread_comment(world: &World, comment: &ReviewComment) -> Value {
    let ReviewComment { id, pull, .. } = comment;
    json!({
        "__typename": "PullRequestReviewComment", "id": format!("PRRC_{id}"),
        "fullDatabaseId": id.to_string(), "body": comment.body, "author": actor(&comment.author),
        "authorAssociation": shapes::association(world, &comment.author),
        "path": comment.path, "diffHunk": comment.diff_hunk, "outdated": comment.line.is_none(),
        "line": comment.line, "originalLine": comment.original_line,
        "originalCommit": { "__typename": "Commit", "oid": comment.original_commit_id },
        "url": world.urls.page(format!("pull/{pull}#discussion_r{id}")),
        "createdAt": comment.created_at, "updatedAt": comment.updated_at,
    })
}

/// Both mutations need `contents: write` too.
fn may_mutate(world: &World, call: &Call) -> Resolved<()> {
    needs(world, call, Scope::PullRequests, Access::Write)?;
    needs(world, call, Scope::Contents, Access::Write)
}

fn resolve_thread(world: &mut World, call: &Call, input: &Value) -> Resolved {
    may_mutate(world, call)?;
    let id = text(&input["threadId"]);
    let first = rest_id(id, "PRRT_").and_then(|id| threads::find_mut(world, id).ok());
    first.ok_or_else(|| not_found("a review thread"))?.resolved_by = Some(call.login().to_owned());
    Ok(json!({ "thread": node(world, call, id)?, "clientMutationId": input["clientMutationId"] }))
}

fn mark_ready(world: &mut World, call: &Call, input: &Value) -> Resolved {
    may_mutate(world, call)?;
    let id = text(&input["pullRequestId"]);
    let pull = rest_id(id, "PR_").and_then(|number| world.pulls.get_mut(&number));
    pull.ok_or_else(|| not_found("a pull request"))?.draft = false;
    Ok(json!({ "pullRequest": node(world, call, id)?, "clientMutationId": input["clientMutationId"] }))
}
