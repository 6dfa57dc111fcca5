//! The `git` program, cut off from the user's configuration.

use std::path::Path;
use std::process::Command;

/// A fixed identity and date, so that equal histories have equal SHAs.
const ENVIRONMENT: [(&str, &str); 8] = [
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_AUTHOR_NAME", "Test Author"),
    ("GIT_AUTHOR_EMAIL", "author@example.com"),
    ("GIT_AUTHOR_DATE", "2026-01-01T12:00:00Z"),
    ("GIT_COMMITTER_NAME", "Test Author"),
    ("GIT_COMMITTER_EMAIL", "author@example.com"),
    ("GIT_COMMITTER_DATE", "2026-01-01T12:00:00Z"),
];

pub(crate) fn command(dir: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(dir).env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default()).envs(ENVIRONMENT);
    git
}

/// Standard output, or standard error if git failed.
pub(crate) fn bytes(dir: &Path, args: &[&str]) -> Result<Vec<u8>, String> {
    let output = command(dir).args(args).output().expect("run git");
    if output.status.success() { Ok(output.stdout) } else { Err(String::from_utf8_lossy(&output.stderr).into_owned()) }
}

/// Standard output as text, without its last line break.
pub(crate) fn attempt(dir: &Path, args: &[&str]) -> Result<String, String> {
    let output = bytes(dir, args)?;
    let text = String::from_utf8_lossy(&output);
    Ok(text.strip_suffix('\n').unwrap_or(&text).to_owned())
}

#[track_caller]
pub(crate) fn run(dir: &Path, args: &[&str]) -> String {
    match attempt(dir, args) {
        Ok(output) => output,
        Err(error) => panic!("git {args:?} failed: {error}"),
    }
}
