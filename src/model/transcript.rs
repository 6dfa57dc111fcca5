//! A conversation so far. It only grows: providers sign their reasoning against all that came before.

use std::sync::Arc;

use genai::chat::{CacheControl, ChatMessage, ChatRequest, ChatRole, ContentPart, Tool, ToolResponse};
use serde_json::Value;

use super::{Provider, Reply};

#[derive(Debug, Clone)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

#[derive(Debug, Clone)]
pub struct ToolCall {
    pub(super) id: String,
    pub name: String,
    pub arguments: Value,
}

pub struct Transcript {
    /// These three are the same bytes in every conversation about one change, so that they are cached.
    tools: Arc<[ToolSpec]>,
    pub(super) rules: Arc<str>,
    material: Arc<str>,
    task: String,
    turns: Vec<ChatMessage>,
}

impl Transcript {
    /// Fewer than real code has, so that estimates of tokens and cost err on the high side.
    pub const BYTES_PER_TOKEN: usize = 3;

    pub fn new(tools: Arc<[ToolSpec]>, rules: Arc<str>, material: Arc<str>, task: String) -> Self {
        Self { tools, rules, material, task, turns: Vec::new() }
    }

    pub fn estimated_tokens(&self) -> u64 {
        let tools = self.tools.iter().map(|tool| tool.description.len() + tool.schema.to_string().len());
        let turns = self.turns.iter().map(ChatMessage::size);
        let bytes = tools.chain(turns).sum::<usize>() + self.rules.len() + self.material.len() + self.task.len();
        (bytes / Self::BYTES_PER_TOKEN) as u64
    }

    /// Adds a reply that called tools, and one result for each call.
    pub fn push_results(&mut self, reply: Reply, results: Vec<String>) {
        let responses = (reply.calls.iter().zip(results))
            .map(|(call, result)| ToolResponse::new(&call.id, result).with_fn_name(&call.name));
        let responses = ChatMessage::from(responses.collect::<Vec<_>>());
        self.turns.extend(reply.turn.into_iter().chain([responses]));
    }

    /// Adds a reply that was of no use, as plain text, and what we say to it.
    pub fn push_correction(&mut self, said: &str, correction: String) {
        let said = if said.trim().is_empty() { "(no answer)" } else { said.trim() };
        self.turns.extend([ChatMessage::assistant(said), ChatMessage::user(correction)]);
    }

    /// Routes requests with the same opening to the same cache.
    pub(super) fn cache_key(&self) -> String {
        format!("curiam-{}", crate::text::digest([&*self.rules, &*self.material]))
    }

    pub(super) fn tools(&self) -> &[ToolSpec] {
        &self.tools
    }

    pub(super) fn messages(&self, provider: Provider) -> Vec<ChatMessage> {
        let material = ChatMessage::user(&*self.material);
        let task = ChatMessage::user(&self.task);
        let mut messages = match provider {
            // Converse wants the roles to alternate.
            Provider::Bedrock => {
                let parts = [&*self.material, &self.task].map(|text| ContentPart::Text(text.to_owned()));
                vec![ChatMessage::new(ChatRole::User, parts.to_vec())]
            }
            Provider::Anthropic | Provider::OpenAi => vec![material.with_options(CacheControl::Ephemeral), task],
            _ => vec![material, task],
        };
        messages.extend(self.turns.iter().cloned());
        // The second mark moves on with the conversation, so that tool results are paid for once.
        if provider == Provider::Anthropic
            && let Some(last) = messages.pop()
        {
            messages.push(last.with_options(CacheControl::Ephemeral));
        }
        messages
    }

    pub(super) fn to_request(&self, provider: Provider) -> ChatRequest {
        let tools = self.tools.iter().map(|tool| {
            Tool::new(tool.name.as_str()).with_description(&tool.description).with_schema(tool.schema.clone())
        });
        ChatRequest::new(self.messages(provider)).with_system(&*self.rules).with_tools(tools).with_store(false)
    }
}
