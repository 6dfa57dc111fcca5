//! Writes the starter files. It never replaces one.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};

use super::Setup;
use crate::consensus::signals::Exit;
use crate::error::bad_input;
use crate::{local, settings, templates};

/// Where each file goes, and its name in `templates/starters`.
const STARTERS: [(&str, &str); 2] = [(".github/workflows/curiam.yml", "review.yml"), (settings::PATH, "curiam.toml")];

pub fn run(setup: &Setup) -> Result<Exit> {
    let root = setup
        .checkout()?
        .work_dir()?
        .ok_or_else(|| bad_input!("a bare repository has nowhere to put files. Run this in a checkout."))?;
    for (path, starter) in STARTERS {
        let content = templates::source(&format!("starters/{starter}")).expect("a file for each starter");
        let target = root.join(path);
        let create = || {
            fs::create_dir_all(target.parent().unwrap_or(&root))?;
            File::create_new(&target)?.write_all(content.as_bytes())
        };
        let outcome = match create() {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && target.symlink_metadata().is_ok() => "kept ",
            written => written.map(|()| "wrote").with_context(|| format!("cannot write {path}"))?,
        };
        local::print(&format!("{outcome} {path}"))?;
    }
    setup
        .output
        .tell("Next: add the repository secret ANTHROPIC_API_KEY, and commit these files to the default branch.");
    Ok(Exit::Done)
}
