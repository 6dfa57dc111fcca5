//! The files: a folder for each conversation, and `NN.request.json`, `NN.request.md` and
//! `NN.answer.json` for each turn.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use curiam_testkit::{Reply, Request, Usage, Value};
use serde::Deserialize;
use tempfile::NamedTempFile;

use crate::render::Rendering;

const POLL: Duration = Duration::from_millis(200);
const BYTES_PER_TOKEN: usize = 4;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    content: Option<String>,
    #[serde(default)]
    tool_calls: Vec<Call>,
}

#[derive(Deserialize)]
struct Call {
    name: String,
    arguments: Value,
}

impl Answer {
    pub fn parse(text: &str) -> Result<Self> {
        const SHAPE: &str =
            r#"an answer is {"tool_calls": [{"name": "...", "arguments": {...}}]} or {"content": "..."}"#;
        let answer: Self = serde_json::from_str(text).context(SHAPE)?;
        ensure!(answer.content.is_some() || !answer.tool_calls.is_empty(), SHAPE);
        Ok(answer)
    }

    /// Whether it asks for no tool's result.
    pub fn is_final(&self) -> bool {
        self.tool_calls.is_empty() || self.tool_calls.iter().any(|it| it.name.starts_with("submit_"))
    }

    /// Its usage counts the whole request, as a provider bills tool schemas and earlier answers too.
    pub fn into_reply(self, request: &Request) -> Reply {
        let text = self.content.unwrap_or_default();
        let arguments: usize = self.tool_calls.iter().map(|call| call.arguments.to_string().len()).sum();
        let tokens = |bytes: usize| bytes.div_ceil(BYTES_PER_TOKEN) as u64;
        let usage =
            Usage { input: tokens(request.body.to_string().len()), cached: 0, output: tokens(text.len() + arguments) };
        let prose = Reply::prose(&text).usage(usage);
        let calls = self.tool_calls.into_iter();
        calls.fold(prose, |reply, call| reply.and_call(&call.name, call.arguments))
    }
}

pub struct Turn {
    conversation: PathBuf,
    number: usize,
}

/// The waiting request of each conversation.
pub fn pending(dir: &Path) -> Result<Vec<Turn>> {
    let entries = fs::read_dir(dir).with_context(|| format!("cannot read {}", dir.display()))?;
    let mut folders: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    folders.sort();
    Ok(folders.iter().filter_map(|it| Turn::unanswered(it)).collect())
}

impl Turn {
    /// Writes a request down. The folder's name depends only on how the conversation opens, so a
    /// repeated request finds its earlier answer, even after a restart.
    pub fn record(dir: &Path, request: &Request) -> Result<Self> {
        let opening = request.conversation.fingerprint(request.conversation.opening().len());
        let parts = [&request.task, &request.seat, &opening[..8]];
        let name: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        let name = name.join("-").replace(['/', '\\', '.'], "_");
        let turn = Self { conversation: dir.join(name), number: request.turn };
        fs::create_dir_all(&turn.conversation)?;

        let raw = serde_json::to_string_pretty(&request.body)?;
        if fs::read_to_string(turn.raw()).is_ok_and(|earlier| earlier != raw) {
            turn.forget_from_here()?;
        }
        turn.write(&turn.raw(), &raw)?;
        turn.write(&turn.rendering(), &Rendering(request).to_string())?;
        Ok(turn)
    }

    pub fn unanswered(conversation: &Path) -> Option<Self> {
        let first = Self { conversation: conversation.to_owned(), number: 1 };
        first.onwards().find(|turn| !turn.answer().exists())
    }

    pub fn place_answer(&self, text: &str) -> Result<()> {
        self.write(&self.answer(), text)
    }

    /// A file that does not parse may be half written, so it is waited out, with one complaint.
    pub fn await_answer(&self) -> Result<Answer> {
        let mut has_complained = false;
        loop {
            ensure!(self.rendering().exists(), "the request was removed");
            match fs::read_to_string(self.answer()).map(|text| Answer::parse(&text)) {
                Ok(Ok(answer)) => return Ok(answer),
                Ok(Err(error)) if !has_complained => {
                    eprintln!("{}: {error:#}", self.answer().display());
                    has_complained = true;
                }
                _ => sleep(POLL),
            }
        }
    }

    pub fn await_next(&self, patience: Duration) -> Option<Self> {
        let (next, started) = (self.next(), Instant::now());
        while !next.rendering().exists() && started.elapsed() < patience {
            sleep(POLL);
        }
        next.rendering().exists().then_some(next)
    }

    /// The conversation has taken another course, so the old answers no longer fit.
    fn forget_from_here(&self) -> Result<()> {
        let files = self.onwards().flat_map(|turn| [turn.answer(), turn.raw(), turn.rendering()]);
        Ok(files.filter(|file| file.exists()).try_for_each(fs::remove_file)?)
    }

    /// This turn and the later ones, as far as they were requested.
    fn onwards(&self) -> impl Iterator<Item = Self> + use<> {
        let conversation = self.conversation.clone();
        let turns = (self.number..).map(move |number| Self { conversation: conversation.clone(), number });
        turns.take_while(|turn| turn.rendering().exists())
    }

    fn next(&self) -> Self {
        Self { conversation: self.conversation.clone(), number: self.number + 1 }
    }

    pub fn rendering(&self) -> PathBuf {
        self.file("request.md")
    }

    fn raw(&self) -> PathBuf {
        self.file("request.json")
    }

    fn answer(&self) -> PathBuf {
        self.file("answer.json")
    }

    fn file(&self, suffix: &str) -> PathBuf {
        self.conversation.join(format!("{:02}.{suffix}", self.number))
    }

    /// Whoever watches the folder never sees half a file.
    fn write(&self, path: &Path, text: &str) -> Result<()> {
        let draft = NamedTempFile::new_in(&self.conversation)?;
        fs::write(&draft, text)?;
        draft.persist(path)?;
        Ok(())
    }
}
