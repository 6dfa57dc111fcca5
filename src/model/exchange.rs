//! One request and its reply, in each provider's wire format.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{ChatMessage, ChatOptions, ChatStreamEvent, ReasoningEffort, StopReason};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use secrecy::ExposeSecret;
use serde_json::json;

use super::{Model, ModelError, Provider, ToolCall, Transcript};

pub struct Request<'a> {
    pub transcript: &'a Transcript,
    pub task: &'a str,
    pub seat: &'a str,
    pub max_output_tokens: u32,
    /// Called as the answer arrives, where the provider streams it.
    pub on_streaming: Arc<dyn Fn() + Send + Sync>,
}

impl Request<'_> {
    /// They let a gateway attribute cost.
    pub(super) fn headers(&self) -> [(&'static str, String); 2] {
        [("X-Curiam-Task", self.task.to_owned()), ("X-Curiam-Seat", self.seat.to_owned())]
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Tokens {
    /// Cache reads and writes included.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// Reasoning included.
    pub output: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// Cut off at the output limit, so even a call that parses may be incomplete.
    Truncated,
    Refused,
}

pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub ending: Ending,
    /// Absent when the server reported none.
    pub tokens: Option<Tokens>,
    /// The reply as it must be sent back, with any signatures.
    pub(super) turn: Option<ChatMessage>,
}

impl Reply {
    pub(super) fn new(
        text: String,
        turn: Option<ChatMessage>,
        stop: Option<StopReason>,
        tokens: Option<Tokens>,
    ) -> Self {
        let calls = turn.iter().flat_map(|turn| turn.content.tool_calls());
        let calls = calls.map(|call| ToolCall {
            id: call.call_id.clone(),
            name: call.fn_name.clone(),
            arguments: call.fn_arguments.clone(),
        });
        let ending = match stop {
            Some(StopReason::MaxTokens(_)) => Ending::Truncated,
            Some(StopReason::ContentFilter(_)) => Ending::Refused,
            Some(StopReason::Other(why)) if why == "guardrail_intervened" || why == "content_filtered" => {
                Ending::Refused
            }
            _ => Ending::Finished,
        };
        Self { text, calls: calls.collect(), ending, tokens, turn }
    }
}

impl Model {
    pub async fn send(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        let exchange = async {
            match self.id.provider {
                Provider::Ollama => self.send_to_ollama(&request).await,
                provider if provider.cache_needs_head_start() => self.send_streamed(&request).await,
                _ => self.send_whole(&request).await,
            }
        };
        tokio::time::timeout(self.timeout, exchange).await.unwrap_or(Err(ModelError::TimedOut(self.timeout)))
    }

    async fn send_whole(&self, request: &Request<'_>) -> Result<Reply, ModelError> {
        let chat = request.transcript.to_request(self.id.provider);
        let answer = self.chat.exec_chat(self.target(), chat, Some(&self.options(request))).await;
        let answer = answer.map_err(|error| self.explain(error))?;
        let (text, stop, tokens) = (answer.texts().join("\n"), answer.stop_reason.clone(), self.tokens(&answer.usage));
        Ok(Reply::new(text, answer.into_assistant_message_for_tool_use(), stop, tokens))
    }

    async fn send_streamed(&self, request: &Request<'_>) -> Result<Reply, ModelError> {
        let (on_streaming, refused) = (request.on_streaming.clone(), Arc::new(AtomicBool::new(false)));
        let saw_refusal = refused.clone();
        // Only raw frames tell: genai's `Start` comes before the request is sent, and it drops OpenAI's refusals.
        let options = self.options(request).with_raw_frame_fn(move |_, frame| {
            on_streaming();
            saw_refusal.fetch_or(frame.event == Some("response.refusal.delta"), Ordering::Relaxed);
        });
        let options = options.with_capture_usage(true).with_capture_content(true).with_capture_tool_calls(true);
        let chat = request.transcript.to_request(self.id.provider);
        let started = self.chat.exec_chat_stream(self.target(), chat, Some(&options)).await;
        let mut stream = started.map_err(|error| self.explain(error))?.stream;
        while let Some(event) = stream.next().await {
            // A stream that breaks off also gets an `End`, but no stop reason.
            if let ChatStreamEvent::End(end) = event.map_err(|error| self.explain(error))?
                && let Some(stop) = end.captured_stop_reason.clone()
            {
                let text = end.captured_texts().unwrap_or_default().join("\n");
                let tokens = end.captured_usage.as_ref().and_then(|usage| self.tokens(usage));
                let reply = Reply::new(text, end.into_assistant_message_for_tool_use(), Some(stop), tokens);
                let ending = if refused.load(Ordering::Relaxed) { Ending::Refused } else { reply.ending };
                return Ok(Reply { ending, ..reply });
            }
        }
        Err(ModelError::broke_off())
    }

    fn target(&self) -> ServiceTarget {
        let adapter = match self.id.provider {
            Provider::Anthropic => AdapterKind::Anthropic,
            Provider::OpenAi => AdapterKind::OpenAIResp,
            Provider::Gemini => AdapterKind::Gemini,
            Provider::Bedrock => AdapterKind::BedrockApi,
            Provider::Ollama | Provider::Compatible => AdapterKind::OpenAI,
        };
        ServiceTarget {
            endpoint: Endpoint::from_owned(self.base_url.as_str()),
            auth: AuthData::from_single(self.key.as_ref().map_or("", |key| key.expose_secret())),
            model: ModelIden::new(adapter, self.id.name.as_str()),
        }
    }

    fn options(&self, request: &Request<'_>) -> ChatOptions {
        let name = self.id.name.as_str();
        // Reasoning must be captured to be sent back, and OpenAI's older models refuse to be asked for it.
        let mut options = ChatOptions::default()
            .with_max_tokens(request.max_output_tokens)
            .with_extra_headers(request.headers())
            .with_capture_reasoning_content(!name.starts_with("gpt-4"));
        // Without a key or a mark, genai switches OpenAI's automatic caching off.
        if self.id.provider == Provider::OpenAi || name.starts_with("gpt-") {
            options = options.with_prompt_cache_key(request.transcript.cache_key());
        }
        if self.id.provider == Provider::OpenAi && !name.starts_with("gpt-4") {
            options = options.with_extra_body(self.openai_extras());
        }
        options
    }

    /// Fields that take the place of those that genai would send.
    fn openai_extras(&self) -> serde_json::Value {
        let name = self.id.name.as_str();
        // genai asks for a summary of the reasoning, which OpenAI refuses to an unverified organisation.
        let effort = ReasoningEffort::from_model_name(name).0.and_then(|effort| effort.as_keyword());
        let mut extras = json!({ "reasoning": effort.map_or(json!({}), |effort| json!({ "effort": effort })) });
        // With a mark it caches up to the mark alone, unless told to go on into the tool loop.
        let takes_cache_marks = name
            .strip_prefix("gpt-")
            .is_some_and(|version| version.starts_with(|c: char| c.is_ascii_digit()) && version >= "5.6");
        if takes_cache_marks && self.base_url.host_str() == Some("api.openai.com") {
            extras["prompt_cache_options"] = json!({ "mode": "implicit" });
        }
        extras
    }

    fn tokens(&self, usage: &genai::chat::Usage) -> Option<Tokens> {
        let count = |reported: Option<i32>| reported.unwrap_or(0).max(0) as u64;
        let details = usage.prompt_tokens_details.as_ref();
        let mut tokens = Tokens {
            input: count(usage.prompt_tokens),
            cache_read: count(details.and_then(|details| details.cached_tokens)),
            cache_write: count(details.and_then(|details| details.cache_creation_tokens)),
            output: count(usage.completion_tokens),
        };
        // genai counts cached tokens as input for every provider but this one.
        if self.id.provider == Provider::Bedrock {
            tokens.input += tokens.cache_read + tokens.cache_write;
        }
        (tokens.input > 0).then_some(tokens)
    }
}
