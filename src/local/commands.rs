//! Runs programs for a seat, in the user's own working tree. Only `--tools` on the command line leads here.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::sync::Mutex;

use super::Progress;
use crate::keyword::keywords;
use crate::render::plain;

const TIME_LIMIT: Duration = Duration::from_secs(180);
const MAX_STREAM_BYTES: u64 = 14_000;

keywords! {
    pub enum ToolScope { Linters = "linters", Shell = "shell" }
}

keywords! {
    pub enum Linter { Ruff = "ruff", Mypy = "mypy", Bandit = "bandit", Eslint = "eslint", Clippy = "clippy", GoVet = "go vet" }
}

impl Linter {
    /// The command, which changes no source file, and whether it takes files.
    fn command(self) -> (&'static str, &'static [&'static str], bool) {
        match self {
            Self::Ruff => {
                ("ruff", &["check", "--no-fix", "--no-fix-only", "--no-cache", "--output-format=concise"], true)
            }
            Self::Mypy => ("mypy", &["--cache-dir=/dev/null"], true),
            Self::Bandit => ("bandit", &["--quiet", "--recursive"], true),
            Self::Eslint => ("eslint", &[], true),
            Self::Clippy => ("cargo", &["clippy", "--quiet", "--all-targets", "--message-format=short"], false),
            Self::GoVet => ("go", &["vet", "./..."], false),
        }
    }
}

/// What the user has allowed.
#[derive(Debug, Clone)]
pub struct Permit {
    pub scope: ToolScope,
    /// Variables that hold credentials, which no program gets to see.
    pub hidden_variables: Vec<String>,
}

pub struct Commands {
    pub permit: Permit,
    root: PathBuf,
    progress: Progress,
    /// One question at a time.
    terminal: Mutex<()>,
}

impl Commands {
    pub fn new(permit: Permit, root: PathBuf, progress: Progress) -> Self {
        Self { permit, root, progress, terminal: Mutex::default() }
    }

    /// `paths` are files of the repository.
    pub async fn lint(&self, linter: Linter, paths: &[String]) -> Result<String> {
        let (program, arguments, takes_files) = linter.command();
        let in_project = ["node_modules/.bin", ".venv/bin"]
            .iter()
            .map(|folder| self.root.join(folder).join(program))
            .find(|it| it.exists());
        let mut command = Command::new(in_project.unwrap_or(program.into()));
        command.args(arguments);
        if takes_files {
            // The prefix keeps a file's name from being read as an option.
            command.args(paths.iter().map(|path| format!("./{path}")).chain(paths.is_empty().then(|| ".".into())));
        }
        self.run(command).await.with_context(|| format!("cannot run {linter}"))
    }

    pub async fn shell(&self, line: &str) -> Result<String> {
        // What the user approves must be all that runs, so nothing in it may be hidden or disguised.
        if line.contains('\n') || plain::inert(line) != line || line.len() > 1_000 {
            bail!("a command must be one line of at most 1,000 printable characters");
        }
        let turn = self.terminal.lock().await;
        let (progress, question) = (self.progress.clone(), format!("A reviewer wants to run:\n\n    {line}\n"));
        let approved =
            tokio::task::spawn_blocking(move || progress.suspend(|| super::picker::approve(&question))).await??;
        drop(turn);
        if !approved {
            bail!("the user did not allow this command");
        }
        let mut command = Command::new("sh");
        command.args(["-c", line]);
        self.run(command).await
    }

    async fn run(&self, mut command: Command) -> Result<String> {
        command
            .current_dir(&self.root)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        self.permit.hidden_variables.iter().for_each(|name| _ = command.env_remove(name));
        let mut child = command.spawn()?;
        let streams = (opening(child.stdout.take()), opening(child.stderr.take()));
        let finished =
            tokio::time::timeout(TIME_LIMIT, async { tokio::try_join!(streams.0, streams.1, child.wait()) }).await;
        let (out, errors, status) = finished.with_context(|| format!("stopped after {} s", TIME_LIMIT.as_secs()))??;
        Ok(format!("{out}{errors}\n({status})"))
    }
}

/// The start of a stream. The rest is read too, so that the program can finish.
async fn opening(stream: Option<impl AsyncRead + Unpin>) -> std::io::Result<String> {
    let mut stream = stream.expect("piped above");
    let mut bytes = Vec::new();
    (&mut stream).take(MAX_STREAM_BYTES).read_to_end(&mut bytes).await?;
    let rest = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
    let note = if rest > 0 { format!("\n({rest} more bytes)\n") } else { String::new() };
    Ok(format!("{}{note}", String::from_utf8_lossy(&bytes)))
}
