//! A conversation so far. It only grows: providers sign their reasoning against all that came before.

use std::sync::Arc;

use genai::chat::{CacheControl, ChatMessage, ChatRequest, Tool, ToolResponse};
use serde_json::Value;

use super::{ModelId, Provider, Reply};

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
    pub(super) tools: Arc<[ToolSpec]>,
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
        let turns = self.turns.iter().map(|turn| {
            // genai counts a part that it does not know as nothing.
            turn.size() + turn.content.custom_parts().iter().map(|part| part.data.to_string().len()).sum::<usize>()
        });
        let bytes = tools.chain(turns).sum::<usize>() + self.rules.len() + self.material.len() + self.task.len();
        (bytes / Self::BYTES_PER_TOKEN) as u64
    }

    /// Adds a reply that called tools, and one result for each call.
    pub fn push_results(&mut self, reply: Reply, results: Vec<String>) {
        let responses = (reply.calls.iter().zip(results))
            .map(|(call, result)| ToolResponse::new(&call.id, result).with_fn_name(&call.name));
        let responses = ChatMessage::from(responses.collect::<Vec<_>>());
        self.turns.extend([reply.turn, responses]);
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

    /// The first cache mark ends the shared opening. The second moves on with the conversation, so that
    /// tool results are paid for once.
    pub(super) fn messages(&self, marked: bool) -> Vec<ChatMessage> {
        let mut messages = vec![ChatMessage::user(&*self.material), ChatMessage::user(&self.task)];
        messages.extend(self.turns.iter().cloned());
        if marked {
            for place in [0, messages.len() - 1] {
                messages[place].options = Some(CacheControl::Ephemeral.into());
            }
        }
        messages
    }

    pub(super) fn to_request(&self, id: &ModelId) -> ChatRequest {
        let mut messages = self.messages(id.is_marked_for_cache());
        let mut tools: Vec<_> = (self.tools.iter())
            .map(|tool| {
                Tool::new(tool.name.as_str()).with_description(&tool.description).with_schema(tool.schema.clone())
            })
            .collect();
        if id.provider == Provider::OpenAi {
            // It moves a mark of its own along.
            messages.iter_mut().skip(1).for_each(|message| message.options = None);
            // Unless told otherwise, it makes every optional argument a required one.
            tools.iter_mut().for_each(|tool| tool.strict = Some(false));
        }
        ChatRequest::new(messages).with_system(&*self.rules).with_tools(tools).with_store(false)
    }
}
