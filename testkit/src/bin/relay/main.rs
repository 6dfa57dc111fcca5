//! An OpenAI-compatible endpoint whose answers come from files, so that any model or person can
//! stand behind it.

mod folder;
mod render;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use curiam_testkit::{Model, Provider, Reply, block_on};

use folder::{Answer, Turn};

/// How long to wait for the next request after an answer that only calls reading tools.
const PATIENCE: Duration = Duration::from_secs(60);

/// An OpenAI-compatible endpoint whose answers come from files.
///
/// An answer is {"tool_calls": [{"name": "...", "arguments": {...}}]} or {"content": "..."}.
#[derive(Parser)]
enum Command {
    /// Write each request under DIR, and return the answer placed beside it
    Serve {
        dir: PathBuf,
        /// By default, a free port
        #[arg(long, default_value_t = 0)]
        port: u16,
    },
    /// List the requests that wait for an answer
    Pending { dir: PathBuf },
    /// Answer a conversation's latest request, and print its next one
    Answer {
        conversation_dir: PathBuf,
        /// The answer, or - for standard input
        file: PathBuf,
        /// Seconds to wait for an objection to an answer that should end the conversation
        #[arg(long, default_value_t = 3)]
        wait: u64,
    },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Serve { dir, port } => serve(dir, port),
        Command::Pending { dir } => {
            for turn in folder::pending(&dir)? {
                println!("{}", turn.rendering().display());
            }
            Ok(())
        }
        Command::Answer { conversation_dir, file, wait } => answer(&conversation_dir, &file, Duration::from_secs(wait)),
    }
}

fn serve(dir: PathBuf, port: u16) -> Result<()> {
    std::fs::create_dir_all(&dir)?;
    let model = Model::on_port(port, move |request| {
        let answer = Turn::record(&dir, request).and_then(|turn| turn.await_answer());
        answer.map_or_else(|error| Reply::status(400, &format!("relay: {error:#}")), |it| it.into_reply(request))
    });
    let model = model.keyless();
    println!("{}", model.base_url(Provider::OpenAiCompatible));
    Ok(block_on(tokio::signal::ctrl_c())?)
}

fn answer(conversation: &Path, file: &Path, wait: Duration) -> Result<()> {
    let text = if file == "-" {
        std::io::read_to_string(std::io::stdin())?
    } else {
        std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?
    };
    let is_final = Answer::parse(&text)?.is_final();
    let turn = Turn::unanswered(conversation)
        .with_context(|| format!("no request in {} waits for an answer", conversation.display()))?;
    turn.place_answer(&text)?;
    match turn.await_next(if is_final { wait } else { PATIENCE }) {
        Some(next) => print!("{}", std::fs::read_to_string(next.rendering())?),
        None if is_final => println!("The conversation has ended."),
        None => println!("No further request came: the client has given up on this conversation."),
    }
    Ok(())
}
