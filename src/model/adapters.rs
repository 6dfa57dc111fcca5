//! The providers that genai speaks to. It drops some errors and refusals, so the raw answer is read too.

use std::sync::{Arc, OnceLock};

use futures::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatStreamEvent, ContentPart, MessageContent, ReasoningEffort, Usage};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::{Ending, Model, ModelError, Provider, Reply, Request, Tokens, error};

impl Model {
    pub(super) async fn send_whole(&self, adapter: AdapterKind, request: &Request<'_>) -> Result<Reply, ModelError> {
        let chat = request.transcript.to_request(&self.id);
        let options = self.options(request).with_capture_raw_body(true);
        let mut answer = match self.chat.exec_chat(self.target(adapter), chat, Some(&options)).await {
            Err(genai::Error::ChatResponseGeneration { response_body, cause, .. }) => {
                return self.correct(Err(self.malformed(&cause)), &response_body);
            }
            answer => answer.map_err(|error| self.explain(error))?,
        };
        let reply = if answer.content.is_empty() && answer.stop_reason.is_none() {
            Err(ModelError::Interrupted("the answer was empty. Check `base-url`, or run again later.".into()))
        } else {
            // Some compatible servers insist on getting their reasoning back.
            answer.content.extend(answer.reasoning_content.map(ContentPart::ReasoningContent));
            Ok(Reply::new(answer.content.into_parts(), answer.stop_reason, tokens(&answer.usage)))
        };
        self.correct(reply, &answer.captured_raw_body.unwrap_or_default())
    }

    pub(super) async fn send_streamed(&self, adapter: AdapterKind, request: &Request<'_>) -> Result<Reply, ModelError> {
        let bad_news = Arc::new(OnceLock::new());
        let (on_streaming, first_bad_frame) = (request.on_streaming.clone(), bad_news.clone());
        // Only raw frames show that the answer has begun: genai's `Start` comes before the request is sent.
        let options = self.options(request).with_raw_frame_fn(move |_, frame| {
            on_streaming();
            if let Some(frame) = frame.json().filter(|frame| is_refusal(frame) || error::within(frame).is_some()) {
                first_bad_frame.get_or_init(|| frame);
            }
        });
        let reply = self.read_stream(adapter, request, options).await;
        self.correct(reply, bad_news.get().unwrap_or(&Value::Null))
    }

    async fn read_stream(
        &self,
        adapter: AdapterKind,
        request: &Request<'_>,
        options: ChatOptions,
    ) -> Result<Reply, ModelError> {
        let options = options.with_capture_usage(true).with_capture_content(true).with_capture_tool_calls(true);
        let chat = request.transcript.to_request(&self.id);
        let started = self.chat.exec_chat_stream(self.target(adapter), chat, Some(&options)).await;
        let mut stream = started.map_err(|error| self.explain(error))?.stream;
        while let Some(event) = stream.next().await {
            // A stream that breaks off also gets an `End`, but no stop reason.
            if let ChatStreamEvent::End(end) = event.map_err(|error| self.explain(error))?
                && end.captured_stop_reason.is_some()
            {
                let parts = end.captured_content.map(MessageContent::into_parts).unwrap_or_default();
                let usage = end.captured_usage.unwrap_or_default();
                return Ok(Reply::new(parts, end.captured_stop_reason, tokens(&usage)));
            }
        }
        Err(ModelError::broke_off())
    }

    /// Lets an error or a refusal in the raw answer overrule what genai made of it.
    fn correct(&self, reply: Result<Reply, ModelError>, raw: &Value) -> Result<Reply, ModelError> {
        if is_refusal(raw) {
            let reply = reply.unwrap_or_else(|_| Reply::new(Vec::new(), None, Tokens::default()));
            return Ok(Reply { ending: Ending::Refused, ..reply });
        }
        self.failure_within(raw).map_or(reply, Err)
    }

    fn target(&self, adapter: AdapterKind) -> ServiceTarget {
        ServiceTarget {
            endpoint: Endpoint::from_owned(self.base_url.as_str()),
            auth: AuthData::from_single(self.key.as_ref().map_or("", |key| key.expose_secret())),
            model: ModelIden::new(adapter, self.id.name.as_str()),
        }
    }

    fn options(&self, request: &Request<'_>) -> ChatOptions {
        let name = self.id.name.as_str();
        let options =
            ChatOptions::default().with_max_tokens(request.max_output_tokens).with_extra_headers(request.headers());
        let with_cache_key = |options: ChatOptions| options.with_prompt_cache_key(request.transcript.cache_key());
        match self.id.provider {
            // Streamed reasoning must be captured to be sent back.
            Provider::Anthropic => options.with_capture_reasoning_content(true),
            // These models refuse to be asked for their reasoning.
            Provider::OpenAi if name.starts_with("gpt-4") => with_cache_key(options),
            Provider::OpenAi => {
                with_cache_key(options).with_capture_reasoning_content(true).with_extra_body(self.openai_extras())
            }
            Provider::Compatible => {
                // A budget is never sent. It keeps genai from cutting an "effort" off `mistral-medium` or `qwen-max`.
                let options = options.with_reasoning_effort(ReasoningEffort::Budget(0));
                // Without a key genai switches these models' caching off. Other servers may reject the field.
                if takes_cache_marks(name) { with_cache_key(options) } else { options }
            }
            _ => options,
        }
    }

    /// Fields that take the place of those that genai would send.
    fn openai_extras(&self) -> Value {
        let name = self.id.name.as_str();
        // genai asks for a summary of the reasoning, which OpenAI refuses to an unverified organisation.
        let effort = ReasoningEffort::from_model_name(name).0.and_then(|effort| effort.as_keyword());
        let mut extras = json!({ "reasoning": effort.map_or(json!({}), |effort| json!({ "effort": effort })) });
        // With a mark it caches up to the mark alone, unless told to go on into the tool loop.
        if takes_cache_marks(name) && self.base_url.host_str() == Some("api.openai.com") {
            extras["prompt_cache_options"] = json!({ "mode": "implicit" });
        }
        extras
    }
}

/// GPT-5.6 and later.
fn takes_cache_marks(name: &str) -> bool {
    let version = name.strip_prefix("gpt-").and_then(|rest| rest.split('-').next()?.parse::<f64>().ok());
    // Azure spells GPT-3.5 `gpt-35`.
    version.is_some_and(|version| (5.6..35.0).contains(&version))
}

fn is_refusal(raw: &Value) -> bool {
    let says = |at: &str| raw.pointer(at).and_then(Value::as_str).filter(|text| !text.is_empty());
    says("/type") == Some("response.refusal.delta")
        || says("/response/incomplete_details/reason") == Some("content_filter")
        || says("/choices/0/message/refusal").is_some()
        || says("/promptFeedback/blockReason").is_some()
}

fn tokens(usage: &Usage) -> Tokens {
    let count = |reported: Option<i32>| reported.unwrap_or(0).max(0) as u64;
    let details = usage.prompt_tokens_details.as_ref();
    let input = count(usage.prompt_tokens);
    Tokens {
        input,
        cache_read: count(details.and_then(|details| details.cached_tokens)),
        cache_write: count(details.and_then(|details| details.cache_creation_tokens)),
        // Reasoning is sometimes in the total alone, as when Gemini spends its whole allowance on it.
        output: count(usage.completion_tokens).max(count(usage.total_tokens).saturating_sub(input)),
    }
}
