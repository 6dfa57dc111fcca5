//! The user's terminal and files.

pub mod commands;
mod git;
pub mod log_file;
pub mod picker;
mod progress;
mod rewrite;

use std::io::{ErrorKind, Read, Write};
use std::path::Path;

use anyhow::Result;

use crate::error::bad_input;
pub use git::{Git, copy_index};
pub use progress::{Progress, ProgressLine};
pub use rewrite::rewrite;

/// Prints a result. A reader that has seen enough, such as `head`, is no error.
pub fn print(result: &str) -> Result<()> {
    match writeln!(std::io::stdout().lock(), "{}", result.trim_end()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// A file that the user named, refused past `max_bytes`.
pub fn read(path: &Path, max_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    (std::fs::File::open(path).and_then(|file| file.take(max_bytes as u64 + 1).read_to_end(&mut bytes)))
        .map_err(|error| bad_input!("cannot read {}: {error}", path.display()))?;
    if bytes.len() > max_bytes {
        return Err(bad_input!("{} is larger than the limit of {} MiB", path.display(), max_bytes >> 20));
    }
    Ok(bytes)
}
