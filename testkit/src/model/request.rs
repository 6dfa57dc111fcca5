//! A model request, the same for every provider.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Provider;

static LISTED_FINDING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^[#* -]*(F[0-9]+)\**: (.*)$").expect("a regex"));

#[derive(Clone, Debug)]
pub struct Request {
    /// Whose wire format it came in.
    pub provider: Provider,
    pub model: String,
    /// `X-Curiam-Task`, or empty.
    pub task: String,
    /// `X-Curiam-Seat`, or empty.
    pub seat: String,
    /// 1 for the first request of a conversation.
    pub turn: usize,
    pub streamed: bool,
    pub conversation: Conversation,
    pub path: String,
    /// By their lower-case names.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

#[derive(Clone, Debug, Default)]
pub struct Conversation {
    pub system: String,
    pub tools: Vec<Tool>,
    pub messages: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Speaker {
    /// Tool results count as the user's.
    #[default]
    User,
    Assistant,
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Message {
    pub speaker: Speaker,
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub results: Vec<ToolResult>,
    /// The signature of replayed thinking.
    pub signature: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct ToolCall {
    /// Empty in the formats that have no ids.
    pub id: String,
    pub name: String,
    /// An object, or a string that is not valid JSON.
    pub arguments: Value,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct ToolResult {
    pub call_id: String,
    pub content: String,
}

impl Conversation {
    /// Identifies the system prompt, the tools and the first `count` messages.
    pub fn fingerprint(&self, count: usize) -> String {
        let mut hasher = DefaultHasher::new();
        (&self.system, &self.tools, &self.messages[..count]).hash(&mut hasher);
        format!("{:016x}", hasher.finish())
    }

    /// The messages before the model first spoke.
    pub fn opening(&self) -> &[Message] {
        let mut runs = self.messages.split(Message::is_assistant);
        runs.next().unwrap_or_default()
    }

    /// The messages since the model last spoke.
    pub fn latest(&self) -> &[Message] {
        let mut runs = self.messages.rsplit(Message::is_assistant);
        runs.next().unwrap_or_default()
    }
}

impl Message {
    pub fn is_assistant(&self) -> bool {
        self.speaker == Speaker::Assistant
    }
}

impl Request {
    /// All that the model is told: the system prompt, the user's messages and tool results.
    pub fn text(&self) -> String {
        let mut parts = vec![self.conversation.system.as_str()];
        for message in self.conversation.messages.iter().filter(|it| !it.is_assistant()) {
            parts.extend(message.results.iter().map(|result| result.content.as_str()));
            parts.push(&message.text);
        }
        parts.join("\n")
    }

    /// The answers to the previous turn's calls, in order.
    pub fn tool_results(&self) -> Vec<&str> {
        let results = self.conversation.latest().iter().flat_map(|it| &it.results);
        results.map(|result| result.content.as_str()).collect()
    }

    pub fn offers(&self, tool: &str) -> bool {
        self.conversation.tools.iter().any(|it| it.name == tool)
    }

    /// The id and title of each finding to vote on, from lines such as `F1: title`.
    pub fn listed_findings(&self) -> Vec<(String, String)> {
        let texts = self.conversation.opening().iter().map(|it| &it.text);
        let lines = texts.flat_map(|text| LISTED_FINDING.captures_iter(text));
        lines.map(|line| (line[1].to_owned(), line[2].to_owned())).collect()
    }
}
