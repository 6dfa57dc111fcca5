//! A model server that follows a script, in every provider's wire format.
//!
//! `wire` turns a provider's request into a neutral [`Request`], `rules` rejects what the provider
//! would, the script returns a neutral [`Reply`], and `wire` writes it out again.

mod panel;
mod reply;
mod request;
mod rules;
mod serve;
mod wire;

use std::sync::Arc;

use parking_lot::Mutex;

pub use panel::{Finding, Panel, Vote};
pub use reply::{Failure, Reply, Usage};
pub use request::{Conversation, Message, Request, Speaker, Tool, ToolCall, ToolResult};

use crate::Tls;
use crate::server::Server;

/// The providers that curiam supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Anthropic,
    /// The Responses API.
    OpenAi,
    Gemini,
    Bedrock,
    Ollama,
    /// Chat Completions.
    OpenAiCompatible,
}

impl Provider {
    pub const ALL: [Self; 6] =
        [Self::Anthropic, Self::OpenAi, Self::Gemini, Self::Bedrock, Self::Ollama, Self::OpenAiCompatible];

    /// A value for the `model` input.
    pub fn model(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic/claude-sonnet-5-5",
            Self::OpenAi => "openai/gpt-6.2-sol",
            Self::Gemini => "gemini/gemini-3.8-flash",
            Self::Bedrock => "bedrock/us.anthropic.claude-sonnet-5-5",
            Self::Ollama => "ollama/scripted",
            Self::OpenAiCompatible => "openai-compatible/scripted",
        }
    }

    fn api_root(self) -> &'static str {
        match self {
            Self::Anthropic | Self::OpenAi | Self::OpenAiCompatible => "/v1",
            Self::Gemini => "/v1beta",
            Self::Bedrock | Self::Ollama => "",
        }
    }
}

/// A running model server. If its script panicked, so does dropping it.
pub struct Model {
    state: Arc<serve::State>,
    server: Server,
    origin: String,
}

impl Model {
    /// The only key that is accepted. Ollama needs none.
    pub const KEY: &str = "key-of-the-scripted-model-0123456789";

    /// The script runs on a thread of its own for each request, so it may block.
    pub fn start(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::on_port(0, script)
    }

    pub fn on_port(port: u16, script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let state = Arc::new(serve::State {
            script: Box::new(script),
            key: Mutex::new(Some(Self::KEY)),
            requests: Mutex::default(),
            rejections: Mutex::default(),
            panic: Mutex::default(),
        });
        let server = Server::http(port, serve::router(state.clone()));
        Self { origin: server.origin(), state, server }
    }

    pub fn panel(panel: Panel) -> Self {
        Self::start(move |request| panel.reply(request))
    }

    /// A panel that finds nothing.
    pub fn content() -> Self {
        Self::panel(Panel::default())
    }

    /// Accepts any key, or none.
    pub fn keyless(self) -> Self {
        *self.state.key.lock() = None;
        self
    }

    /// Serves over HTTPS, with a certificate from the private CA.
    pub fn behind(mut self, tls: &Tls) -> Self {
        self.origin = tls.front(&self.server);
        self
    }

    /// A value for the `base-url` input.
    pub fn base_url(&self, provider: Provider) -> String {
        format!("{}{}", self.origin, provider.api_root())
    }

    /// Every request so far, in order of arrival, the rejected ones included.
    pub fn requests(&self) -> Vec<Request> {
        self.state.requests.lock().clone()
    }

    pub fn requests_for(&self, task: &str) -> Vec<Request> {
        let requests = self.requests().into_iter();
        requests.filter(|request| request.task == task).collect()
    }

    /// Why requests were rejected before they reached the script.
    pub fn rejections(&self) -> Vec<String> {
        self.state.rejections.lock().clone()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        if let Some(panic) = self.state.panic.lock().take()
            && !std::thread::panicking()
        {
            panic!("the model's script failed: {panic}");
        }
    }
}
