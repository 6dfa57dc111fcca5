//! The JSON objects that many answers embed: users, repositories, commits, files and labels.

use serde_json::{Value, json};

use super::auth::is_bot;
use super::store::{Commit, FileChange};
use super::world::{DEFAULT_BRANCH, NAME, OWNER};
use super::{Role, World};
use crate::merged;

pub const LONG_AGO: &str = "2025-01-01T00:00:00Z";

const USER_LINKS: &str = "events followers following gists organizations received_events repos starred subscriptions";
const REPOSITORY_LINKS: &str = "archive assignees blobs branches collaborators comments commits \
    compare contents contributors deployments downloads events forks git_commits git_refs git_tags \
    hooks issue_comment issue_events issues keys labels languages merges milestones notifications \
    pulls releases stargazers statuses subscribers subscription tags teams trees";

/// A stable id for something that is known by name.
pub fn id_of(name: &str) -> u32 {
    crc32fast::hash(name.as_bytes())
}

/// A `<name>_url` field under `base` for each of the names.
pub fn links(base: &str, names: &str) -> Value {
    let fields = names.split_whitespace();
    fields.map(|name| (format!("{name}_url"), format!("{base}/{name}"))).collect()
}

pub fn user(world: &World, login: &str) -> Value {
    let slug = login.replace('[', "%5B").replace(']', "%5D");
    let url = format!("{}/users/{slug}", world.urls.api());
    let kind = match login {
        OWNER => "Organization",
        _ if is_bot(login) => "Bot",
        _ => "User",
    };
    let fields = json!({
        "login": login, "id": id_of(login), "node_id": format!("U_{}", id_of(login)),
        "type": kind, "site_admin": false, "gravatar_id": "", "url": url,
        "html_url": format!("{}/{slug}", world.urls.web),
        "avatar_url": format!("{}/{slug}.png", world.urls.web),
    });
    merged(fields, links(&url, USER_LINKS))
}

pub fn association(world: &World, login: &str) -> &'static str {
    match world.roles.get(login) {
        Some(role) if *role > Role::None => "COLLABORATOR",
        _ => "NONE",
    }
}

pub fn repository(world: &World, owner: &str) -> Value {
    let full_name = format!("{owner}/{NAME}");
    let url = format!("{}/repos/{full_name}", world.urls.api());
    let page = format!("{}/{full_name}", world.urls.web);
    let identity = json!({
        "id": id_of(&full_name), "node_id": format!("R_{owner}"), "name": NAME,
        "full_name": full_name, "owner": user(world, owner), "fork": owner != OWNER,
        "private": world.private, "visibility": if world.private { "private" } else { "public" },
        "default_branch": DEFAULT_BRANCH, "url": url, "html_url": page, "svn_url": page,
        "clone_url": format!("{page}.git"), "git_url": format!("{page}.git"),
        "ssh_url": format!("git@127.0.0.1:{full_name}.git"),
    });
    let details = json!({
        "description": null, "homepage": null, "language": null, "license": null,
        "mirror_url": null, "archived": false, "disabled": false,
        "has_issues": true, "has_projects": false, "has_wiki": false, "has_pages": false,
        "has_downloads": false, "has_discussions": false,
        "forks": 0, "forks_count": 0, "open_issues": 0, "open_issues_count": 0, "size": 1,
        "stargazers_count": 0, "watchers": 0, "watchers_count": 0, "network_count": 0,
        "subscribers_count": 0, "created_at": LONG_AGO, "updated_at": LONG_AGO, "pushed_at": LONG_AGO,
    });
    merged(merged(identity, details), links(&url, REPOSITORY_LINKS))
}

pub fn commit(world: &World, commit: &Commit) -> Value {
    let (urls, sha) = (&world.urls, &commit.sha);
    let person = json!({ "name": commit.name, "email": commit.email, "date": commit.date });
    let pointer = |kind, sha| json!({ "sha": sha, "url": urls.rest(format!("{kind}/{sha}")) });
    json!({
        "sha": sha, "node_id": format!("C_{sha}"), "author": null, "committer": null,
        "url": urls.rest(format!("commits/{sha}")),
        "html_url": urls.page(format!("commit/{sha}")),
        "comments_url": urls.rest(format!("commits/{sha}/comments")),
        "parents": commit.parents.iter().map(|it| pointer("commits", it)).collect::<Value>(),
        "commit": {
            "author": person, "committer": person, "message": commit.message, "comment_count": 0,
            "tree": pointer("git/trees", &commit.tree), "url": urls.rest(format!("git/commits/{sha}")),
        },
    })
}

pub fn escaped(path: &str) -> String {
    percent_encoding::utf8_percent_encode(path, percent_encoding::NON_ALPHANUMERIC).to_string()
}

pub fn file(world: &World, head: &str, change: &FileChange) -> Value {
    let (urls, path) = (&world.urls, escaped(&change.path));
    let mut file = json!({
        "sha": change.blob, "filename": change.path, "status": change.status,
        "additions": change.additions, "deletions": change.deletions,
        "changes": change.additions + change.deletions,
        "blob_url": urls.page(format!("blob/{head}/{path}")),
        "raw_url": urls.page(format!("raw/{head}/{path}")),
        "contents_url": urls.rest(format!("contents/{path}?ref={head}")),
    });
    if let Some(patch) = &change.patch {
        file["patch"] = json!(patch);
    }
    if let Some(previous) = &change.previous_path {
        file["previous_filename"] = json!(previous);
    }
    file
}

pub fn label(world: &World, name: &str) -> Value {
    json!({
        "id": id_of(name), "node_id": format!("LA_{}", id_of(name)), "name": name,
        "url": world.urls.rest(format!("labels/{}", escaped(name))),
        "description": "", "color": "ededed", "default": false,
        "archived_at": null, "archived_by": null,
    })
}
