//! The repository itself: its people, branches, rules, commits and files.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::github::call::{Answer, Call, Handled};
use crate::github::shapes::{self, LONG_AGO};
use crate::github::world::{DEFAULT_BRANCH, OWNER};
use crate::github::{Role, World};
use crate::{merged, text};

const MAX_COMPARED_FILES: usize = 300;
const MAX_COMPARED_COMMITS: usize = 250;

pub fn get(world: &World) -> Handled {
    Ok(Answer::ok(shapes::repository(world, OWNER)))
}

pub fn viewer(world: &World, call: &Call) -> Handled {
    match &call.token {
        None => Err(Answer::error(401, "Requires authentication")),
        Some(token) if !token.is_personal() => Err(Answer::error(403, "Resource not accessible by integration")),
        Some(token) => {
            let profile = json!({
                "user_view_type": "public", "name": null, "bio": null, "blog": null, "company": null, "email": null,
                "hireable": null, "location": null, "followers": 0, "following": 0,
                "public_gists": 0, "public_repos": 0, "created_at": LONG_AGO, "updated_at": LONG_AGO,
            });
            Ok(Answer::ok(merged(shapes::user(world, &token.login), profile)))
        }
    }
}

/// Bytes by language on the default branch, for a few common extensions.
pub fn languages(world: &World) -> Handled {
    let format = "--format=%(objectsize) %(path)";
    let tree = world.store().git(&["ls-tree", "-r", format, DEFAULT_BRANCH]).unwrap_or_default();
    let mut bytes = BTreeMap::<&str, u64>::new();
    for (size, path) in tree.lines().filter_map(|line| line.split_once(' ')) {
        let language = match path.rsplit('.').next() {
            Some("py") => "Python",
            Some("rs") => "Rust",
            Some("go") => "Go",
            Some("js") => "JavaScript",
            Some("ts") => "TypeScript",
            Some("java") => "Java",
            _ => continue,
        };
        *bytes.entry(language).or_default() += size.parse::<u64>().unwrap_or_default();
    }
    Ok(Answer::ok(json!(bytes)))
}

pub fn permission(world: &World, login: &str) -> Handled {
    let role = world.role(login);
    let permission = match role {
        Role::Admin => "admin",
        Role::Maintain | Role::Write => "write",
        Role::Triage | Role::Read => "read",
        Role::None => "none",
    };
    let role_name = format!("{role:?}").to_lowercase();
    let user = merged(shapes::user(world, login), json!({ "role_name": role_name }));
    Ok(Answer::ok(json!({ "permission": permission, "role_name": role_name, "user": user })))
}

fn is_protected(world: &World, branch: &str) -> bool {
    let checks = world.protection_checks.len() + world.ruleset_checks.len();
    let has_rules = branch == DEFAULT_BRANCH && (checks > 0 || world.required_approvals > 0);
    has_rules || world.protected_branches.iter().any(|name| name == branch)
}

pub fn branches(world: &World, call: &Call) -> Handled {
    let branches = world.store().branches().into_iter().map(|(name, sha)| {
        let commit = json!({ "sha": sha, "url": world.urls.rest(format!("commits/{sha}")) });
        json!({ "name": name, "commit": commit, "protected": is_protected(world, &name) })
    });
    Ok(call.page(world, branches))
}

pub fn branch(world: &World, name: &str) -> Handled {
    let tip = world.store().tip(name).ok_or_else(|| Answer::error(404, "Branch not found"))?;
    let contexts = if name == DEFAULT_BRANCH { &world.protection_checks[..] } else { &[] };
    let checks: Value = contexts.iter().map(|it| json!({ "context": it, "app_id": null })).collect();
    let level = if contexts.is_empty() { "off" } else { "non_admins" };
    let url = world.urls.rest(format!("branches/{name}"));
    Ok(Answer::ok(json!({
        "name": name, "commit": shapes::commit(world, &world.store().commit(&tip)),
        "protected": is_protected(world, name), "protection_url": format!("{url}/protection"),
        "protection": {
            "enabled": !contexts.is_empty(),
            "required_status_checks": { "enforcement_level": level, "contexts": contexts, "checks": checks },
        },
        "_links": { "self": url, "html": world.urls.page(format!("tree/{name}")) },
    })))
}

pub fn rules(world: &World, branch: &str) -> Handled {
    let rule = |kind: &str, parameters: Value| {
        json!({
            "type": kind, "parameters": parameters, "ruleset_id": 1,
            "ruleset_source_type": "Organization", "ruleset_source": OWNER,
        })
    };
    let mut rules = Vec::new();
    if branch == DEFAULT_BRANCH && !world.ruleset_checks.is_empty() {
        let checks: Value = world.ruleset_checks.iter().map(|it| json!({ "context": it })).collect();
        let parameters = json!({ "required_status_checks": checks, "strict_required_status_checks_policy": false });
        rules.push(rule("required_status_checks", parameters));
    }
    if branch == DEFAULT_BRANCH && world.required_approvals > 0 {
        let parameters = json!({
            "required_approving_review_count": world.required_approvals,
            "dismiss_stale_reviews_on_push": false, "require_code_owner_review": false,
            "require_last_push_approval": false, "required_review_thread_resolution": false,
        });
        rules.push(rule("pull_request", parameters));
    }
    Ok(Answer::ok(rules.into()))
}

pub fn reference(world: &World, branch: &str) -> Handled {
    let sha = world.store().tip(branch).ok_or_else(Answer::not_found)?;
    Ok(Answer::ok(json!({
        "ref": format!("refs/heads/{branch}"), "node_id": format!("REF_{branch}"),
        "url": world.urls.rest(format!("git/refs/heads/{branch}")),
        "object": { "type": "commit", "sha": sha, "url": world.urls.rest(format!("git/commits/{sha}")) },
    })))
}

pub fn create_reference(world: &World, call: &Call) -> Handled {
    let (name, sha) = (text(&call.body["ref"]), text(&call.body["sha"]));
    let branch = name.strip_prefix("refs/heads/").ok_or_else(|| Answer::error(422, "Reference name is invalid"))?;
    world.store().resolve(sha).ok_or_else(|| Answer::error(422, "Object does not exist"))?;
    world.store().git(&["update-ref", name, sha, ""]).ok_or_else(|| Answer::error(422, "Reference already exists"))?;
    Ok(Answer::created(reference(world, branch)?.body))
}

pub fn resolve(world: &World, revision: &str) -> Handled<String> {
    let unknown = || Answer::error(422, &format!("No commit found for SHA: {revision}"));
    world.store().resolve(revision).ok_or_else(unknown)
}

pub fn commit(world: &World, revision: &str) -> Handled {
    let commit = world.store().commit(&resolve(world, revision)?);
    Ok(Answer::ok(shapes::commit(world, &commit)))
}

pub fn compare(world: &World, call: &Call, range: &str) -> Handled {
    let store = world.store();
    let (base, head) = range.split_once("...").ok_or_else(Answer::not_found)?;
    let base = store.resolve(base).ok_or_else(Answer::not_found)?;
    let head = store.resolve(head).ok_or_else(Answer::not_found)?;
    let unrelated = || Answer::error(404, &format!("No common ancestor between {base} and {head}."));
    let merge_base = store.merge_base(&base, &head).ok_or_else(unrelated)?;
    let ahead = store.commits_between(&base, &head);
    let behind = store.commits_between(&head, &base).len();
    let status = match (ahead.len(), behind) {
        (0, 0) => "identical",
        (_, 0) => "ahead",
        (0, _) => "behind",
        _ => "diverged",
    };

    let commits = ahead.iter().map(|commit| shapes::commit(world, commit));
    let mut answer = if call.param("page").or(call.param("per_page")).is_some() {
        call.page(world, commits)
    } else {
        Answer::ok(commits.take(MAX_COMPARED_COMMITS).collect())
    };
    let page = world.urls.page(format!("compare/{base}...{head}"));
    answer.body = json!({
        "url": world.urls.rest(format!("compare/{base}...{head}")), "html_url": page,
        "permalink_url": page, "diff_url": format!("{page}.diff"), "patch_url": format!("{page}.patch"),
        "base_commit": shapes::commit(world, &store.commit(&base)),
        "merge_base_commit": shapes::commit(world, &store.commit(&merge_base)),
        "status": status, "ahead_by": ahead.len(), "behind_by": behind,
        "total_commits": ahead.len(), "commits": answer.body,
    });
    if call.admits("page", "1") {
        let files = store.changes(&base, &head).into_iter().take(MAX_COMPARED_FILES);
        answer.body["files"] = files.map(|file| shapes::file(world, &head, &file)).collect();
    }
    Ok(answer)
}

/// Files only: a folder is not listed.
pub fn contents(world: &World, call: &Call, path: &str) -> Handled {
    let store = world.store();
    let revision = call.param("ref").unwrap_or(DEFAULT_BRANCH);
    let sha = store.resolve(revision).ok_or_else(Answer::not_found)?;
    let bytes = store.blob(&sha, path).ok_or_else(Answer::not_found)?;
    let url = world.urls.rest(format!("contents/{}?ref={sha}", shapes::escaped(path)));
    Ok(Answer::ok(json!({
        "type": "file", "name": path.rsplit('/').next(), "path": path, "size": bytes.len(),
        "sha": store.git(&["rev-parse", &format!("{sha}:{path}")]),
        "encoding": "base64", "content": BASE64_STANDARD.encode(&bytes),
        "url": url, "git_url": null, "html_url": null, "download_url": null,
        "_links": { "self": url, "git": null, "html": null },
    })))
}
