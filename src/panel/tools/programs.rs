//! `run_linter` and `run_command`, which a seat has only with `--tools`.

use std::sync::Arc;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{arguments, spec};
use crate::context::Subject;
use crate::local::commands::{Commands, Linter, ToolScope};
use crate::model::{ToolCall, ToolSpec};

const RUN_LINTER: &str = "run_linter";
const RUN_COMMAND: &str = "run_command";

/// Runs a linter on the working tree, if it is installed.
#[derive(Deserialize, JsonSchema)]
struct RunLinter {
    linter: Linter,
    /// Files to check. Clippy and go vet always check the whole project.
    #[serde(default)]
    paths: Vec<String>,
}

/// Runs one line of shell at the root of the working tree, such as a test that would prove a fault. The
/// user must approve each one, so ask seldom, and change no file.
#[derive(Deserialize, JsonSchema)]
struct RunCommand {
    command: String,
}

pub fn specs(scope: ToolScope) -> Vec<ToolSpec> {
    let shell = (scope == ToolScope::Shell).then(|| spec::<RunCommand>(RUN_COMMAND));
    [spec::<RunLinter>(RUN_LINTER)].into_iter().chain(shell).collect()
}

/// `None` for a call that is not one of the allowed tools.
pub async fn run(call: &ToolCall, commands: &Commands, subject: &Arc<Subject>) -> Option<Result<String>> {
    let lint = async {
        let RunLinter { linter, paths } = arguments(&call.arguments).map_err(anyhow::Error::msg)?;
        let paths = subject
            .run(|subject| paths.into_iter().map(|path| tracked_file(subject, &path)).collect::<Result<Vec<_>>>())
            .await?;
        commands.lint(linter, &paths).await
    };
    let shell =
        async { commands.shell(&arguments::<RunCommand>(&call.arguments).map_err(anyhow::Error::msg)?.command).await };
    match (call.name.as_str(), commands.permit.scope) {
        (RUN_LINTER, _) => Some(lint.await),
        (RUN_COMMAND, ToolScope::Shell) => Some(shell.await),
        _ => None,
    }
}

fn tracked_file(subject: &Subject, written: &str) -> Result<String> {
    match subject.head.entry(&subject.normalise_path(written))? {
        Some(file) if file.mode != crate::change::Mode::Symlink => Ok(file.path),
        _ => bail!("`{written}` is not a file of this repository"),
    }
}
