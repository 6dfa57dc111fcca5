//! Makes edits in a working tree: all of them or none, and never through a link.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use crate::change::edit::{self, Edit, Misfit};

/// The edits are matched against the files as they are now, so nothing typed meanwhile is lost.
pub fn rewrite(root: &Path, edits: &[Edit]) -> Result<()> {
    let files = edit::apply_all(edits, |path| read_plain(root, path))?;
    let mut undo = BTreeMap::new();
    let mut staged = Vec::new();
    for (path, content) in &files {
        let target = root.join(path);
        let stage = |content: &str| beside(&target, content).with_context(|| format!("cannot write {path}"));
        undo.insert(target.clone(), read_plain(root, path)?.as_deref().map(stage).transpose()?);
        staged.push((stage(content)?, target));
    }

    // Only renames are left, which seldom fail.
    let mut done = Vec::new();
    for (file, target) in staged {
        let moved = fs::create_dir_all(target.parent().unwrap_or(root)).and_then(|()| Ok(file.persist(&target)?));
        if let Err(error) = moved {
            for target in done {
                match undo.remove(&target).flatten() {
                    Some(original) => drop(original.persist(&target)?),
                    None => fs::remove_file(&target)?,
                }
            }
            return Err(error).with_context(|| format!("cannot write {}", target.display()));
        }
        done.push(target);
    }
    Ok(())
}

fn read_plain(root: &Path, path: &str) -> Result<Option<String>> {
    let is_link = |part: &Path| !part.as_os_str().is_empty() && root.join(part).is_symlink();
    if Path::new(path).ancestors().any(is_link) {
        return Err(Misfit::NotText.into());
    }
    match fs::read_to_string(root.join(path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => Ok(Some(read?)),
    }
}

/// A temporary file that can take the place of `target`, with its permissions.
fn beside(target: &Path, content: &str) -> std::io::Result<NamedTempFile> {
    let folder = target.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(target);
    let mut file = tempfile::Builder::new().prefix(".curiam-").make_in(folder, |path| File::create_new(path))?;
    if let Ok(original) = target.metadata() {
        file.as_file().set_permissions(original.permissions())?;
    }
    file.write_all(content.as_bytes())?;
    Ok(file)
}
