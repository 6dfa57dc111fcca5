//! The mutations that move a branch.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Error;
use super::fields::{needs, not_found};
use crate::github::call::Call;
use crate::github::store::Store;
use crate::github::{Access, GitHub, Scope, World};
use crate::{git, items, text};

pub fn delete(world: &mut World, call: &Call, input: &Value) -> Result<Value, Error> {
    needs(world, call, Scope::Contents, Access::Write)?;
    let branch = text(&input["refId"]).strip_prefix("REF_");
    branch.and_then(|name| world.store().git(&["branch", "-D", name])).ok_or_else(|| not_found("a ref"))?;
    Ok(json!({ "clientMutationId": input["clientMutationId"] }))
}

pub fn commit(world: &mut World, call: &Call, input: &Value) -> Result<Value, Error> {
    needs(world, call, Scope::Contents, Access::Write)?;
    let (branch, expected) = (text(&input["branch"]["branchName"]), text(&input["expectedHeadOid"]));
    let store = world.store();
    let tip = store.tip(branch).filter(|_| input["branch"]["repositoryNameWithOwner"] == GitHub::REPOSITORY);
    if tip.ok_or_else(|| not_found("a ref"))? != expected {
        let message = format!("Expected branch to point to \"{expected}\" but it did not. Pull and try again.");
        return Err(Error { kind: "STALE_DATA", message });
    }
    let message = format!("{}\n\n{}", text(&input["message"]["headline"]), text(&input["message"]["body"]));
    let tree = tree_with(store, expected, items(&input["fileChanges"]["additions"]))?;
    let oid = git::run(store.path(), &["commit-tree", &tree, "-p", expected, "-m", message.trim()]);
    git::run(store.path(), &["update-ref", &format!("refs/heads/{branch}"), &oid]);
    world.follow_pushes();
    Ok(json!({ "commit": { "__typename": "Commit", "oid": oid }, "clientMutationId": input["clientMutationId"] }))
}

/// The mutation takes no mode, so each file that it writes is a plain one.
fn tree_with(store: &Store, parent: &str, additions: &[Value]) -> Result<String, Error> {
    let invalid = |message: String| Error { kind: "UNPROCESSABLE", message };
    let git = |args: &[&str]| git::attempt(store.path(), args).map_err(invalid);
    git(&["read-tree", parent])?;
    for addition in additions {
        let content = BASE64_STANDARD.decode(text(&addition["contents"])).map_err(|it| invalid(it.to_string()))?;
        fs::write(store.path().join("addition"), content).expect("write a file");
        let blob = git(&["hash-object", "-w", "--no-filters", "addition"])?;
        git(&["update-index", "--add", "--cacheinfo", "100644", &blob, text(&addition["path"])])?;
    }
    git(&["write-tree"])
}
