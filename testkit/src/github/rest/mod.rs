//! The REST API: which handler serves which path, and the permission that it needs.

pub mod actions;
mod checks;
pub mod comments;
pub mod issues;
pub mod pulls;
mod repository;
pub mod reviews;
mod statuses;
pub mod threads;

pub use actions::stored_log;

use super::call::{Answer, Call, Handled};
use super::world::{NAME, OWNER};
use super::{Access, Role, Scope, World};

pub fn route(world: &mut World, call: &Call) -> Handled {
    let path = percent_encoding::percent_decode_str(&call.path).decode_utf8_lossy();
    let segments: Vec<_> = path.split('/').skip(1).collect();
    match segments[..] {
        ["user"] => repository::viewer(world, call),
        ["repos", owner, name, ref rest @ ..]
            if owner.eq_ignore_ascii_case(OWNER) && name.eq_ignore_ascii_case(NAME) =>
        {
            if names_a_missing_issue(world, rest) {
                return Err(Answer::not_found());
            }
            authorize(world, call, rest)?;
            route_in_repository(world, call, rest)
        }
        _ => Err(Answer::not_found()),
    }
}

/// Checked once here, so that handlers may index by number.
fn names_a_missing_issue(world: &World, path: &[&str]) -> bool {
    match path {
        ["pulls", n, ..] => id(n).is_ok_and(|n| !world.pulls.contains_key(&n)),
        ["issues", n, ..] => id(n).is_ok_and(|n| !world.issues.contains_key(&n)),
        _ => false,
    }
}

fn authorize(world: &World, call: &Call, path: &[&str]) -> Handled<()> {
    let is_member =
        call.token.as_ref().is_some_and(|token| !token.is_personal() || world.role(&token.login) > Role::None);
    if world.private && !is_member {
        return Err(Answer::not_found());
    }
    let scope = match path {
        ["pulls", ..] => Scope::PullRequests,
        ["issues", ..] if concerns_a_pull(world, path) => Scope::PullRequests,
        ["issues", ..] => Scope::Issues,
        ["check-runs", ..] | ["commits", .., "check-runs"] => Scope::Checks,
        ["statuses", ..] | ["commits", .., "status" | "statuses"] => Scope::Statuses,
        ["actions", ..] => Scope::Actions,
        ["compare" | "git" | "branches" | "commits" | "contents", ..] => Scope::Contents,
        _ => Scope::Metadata,
    };
    let access = if call.method == "GET" { Access::Read } else { Access::Write };
    call.needs(world, scope, access)
}

fn concerns_a_pull(world: &World, path: &[&str]) -> bool {
    let issue = match path {
        ["issues", "comments", comment, ..] => {
            let comment = id(comment).and_then(|id| comments::find(world, id));
            comment.map(|comment| comment.issue)
        }
        ["issues", number, ..] => id(number),
        _ => return false,
    };
    issue.is_ok_and(|number| world.pulls.contains_key(&number))
}

fn id(segment: &str) -> Handled<u64> {
    segment.parse().map_err(|_| Answer::not_found())
}

#[rustfmt::skip]
fn route_in_repository(world: &mut World, call: &Call, path: &[&str]) -> Handled {
    match (call.method.as_str(), path) {
        ("GET", []) => repository::get(world),
        ("GET", ["languages"]) => repository::languages(world),
        ("GET", ["collaborators", login, "permission"]) => repository::permission(world, login),
        ("GET", ["branches"]) => repository::branches(world, call),
        ("GET", ["branches", _, "protection"]) => Err(Answer::error(403, "Resource not accessible by integration")),
        ("GET", ["branches", name @ ..]) => repository::branch(world, &name.join("/")),
        ("GET", ["rules", "branches", name @ ..]) => repository::rules(world, &name.join("/")),
        ("GET", ["git", "ref", "heads", name @ ..]) => repository::reference(world, &name.join("/")),
        ("POST", ["git", "refs"]) => repository::create_reference(world, call),
        ("GET", ["compare", range @ ..]) => repository::compare(world, call, &range.join("/")),
        ("GET", ["contents", file @ ..]) => repository::contents(world, call, &file.join("/")),

        ("POST", ["statuses", sha]) => statuses::create(world, call, sha),
        ("GET", ["commits", revision @ .., "status"]) => statuses::combined(world, call, &revision.join("/")),
        ("GET", ["commits", revision @ .., "statuses"]) => statuses::list(world, call, &revision.join("/")),
        ("GET", ["commits", revision @ .., "check-runs"]) => checks::list(world, call, &revision.join("/")),
        ("GET", ["commits", revision, "pulls"]) => pulls::with_commit(world, call, revision),
        ("GET", ["commits", revision @ ..]) => repository::commit(world, &revision.join("/")),
        ("POST", ["check-runs"]) => checks::create(world, call),
        ("GET", ["check-runs", run]) => checks::get(world, id(run)?),
        ("PATCH", ["check-runs", run]) => checks::update(world, call, id(run)?),
        ("GET", ["check-runs", run, "annotations"]) => checks::annotations(world, call, id(run)?),

        ("GET", ["pulls", "comments", comment]) => threads::get(world, id(comment)?),
        ("PATCH", ["pulls", "comments", comment]) => threads::update(world, call, id(comment)?),
        ("POST", ["pulls", "comments", comment, "reactions"]) => threads::react(world, call, id(comment)?),
        ("GET", ["pulls"]) => pulls::list(world, call),
        ("POST", ["pulls"]) => pulls::create(world, call),
        ("GET", ["pulls", n]) => pulls::get(world, call, id(n)?),
        ("PATCH", ["pulls", n]) => pulls::update(world, call, id(n)?),
        ("GET", ["pulls", n, "files"]) => pulls::files(world, call, id(n)?),
        ("GET", ["pulls", n, "commits"]) => pulls::commits(world, call, id(n)?),
        ("GET", ["pulls", n, "reviews"]) => reviews::list(world, call, id(n)?),
        ("POST", ["pulls", n, "reviews"]) => reviews::create(world, call, id(n)?),
        ("DELETE", ["pulls", _, "reviews", review]) => reviews::delete_pending(world, call, id(review)?),
        ("PUT", ["pulls", _, "reviews", review, "dismissals"]) => reviews::dismiss(world, call, id(review)?),
        ("GET", ["pulls", _, "reviews", review, "comments"]) => threads::of_review(world, call, id(review)?),
        ("GET", ["pulls", n, "comments"]) => threads::list(world, call, id(n)?),
        ("POST", ["pulls", _, "comments", comment, "replies"]) => threads::reply(world, call, id(comment)?),

        ("GET", ["issues", "comments", comment]) => comments::get(world, id(comment)?),
        ("PATCH", ["issues", "comments", comment]) => comments::update(world, call, id(comment)?),
        ("DELETE", ["issues", "comments", comment]) => comments::delete(world, id(comment)?),
        ("POST", ["issues", "comments", comment, "reactions"]) => comments::react(world, call, id(comment)?),
        ("GET", ["issues"]) => issues::list(world, call),
        ("POST", ["issues"]) => issues::create(world, call),
        ("GET", ["issues", n]) => issues::get(world, id(n)?),
        ("PATCH", ["issues", n]) => issues::update(world, call, id(n)?),
        ("GET", ["issues", n, "labels"]) => issues::labels(world, call, id(n)?),
        ("POST" | "PUT", ["issues", n, "labels"]) => issues::add_labels(world, call, id(n)?),
        ("DELETE", ["issues", n, "labels", name @ ..]) => issues::remove_label(world, call, id(n)?, &name.join("/")),
        ("GET", ["issues", n, "comments"]) => comments::list(world, call, id(n)?),
        ("POST", ["issues", n, "comments"]) => comments::create(world, call, id(n)?),

        ("GET", ["actions", "runs"]) => actions::list(world, call, None),
        ("GET", ["actions", "workflows", workflow, "runs"]) => actions::list(world, call, Some(workflow)),
        ("GET", ["actions", "runs", run]) => actions::get(world, id(run)?, None),
        ("GET", ["actions", "runs", run, "attempts", n]) => actions::get(world, id(run)?, Some(id(n)?)),
        ("GET", ["actions", "runs", run, "jobs"]) => actions::jobs(world, call, id(run)?, None),
        ("GET", ["actions", "runs", run, "attempts", n, "jobs"]) => actions::jobs(world, call, id(run)?, Some(id(n)?)),
        ("GET", ["actions", "jobs", job, "logs"]) => actions::log(world, id(job)?),

        _ => Err(Answer::error(404, "Not Found (the fake has no such endpoint)")),
    }
}
