//! One request, and the way that it takes to each provider.

use std::sync::Arc;

use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Model, ModelError, Provider, Reply, Transcript};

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

impl Model {
    pub async fn send(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        use genai::adapter::AdapterKind as Adapter;
        let exchange = async {
            match self.id.provider {
                Provider::Anthropic => self.send_streamed(Adapter::Anthropic, &request).await,
                Provider::OpenAi => self.send_streamed(Adapter::OpenAIResp, &request).await,
                Provider::Gemini => self.send_whole(Adapter::Gemini, &request).await,
                Provider::Compatible => self.send_whole(Adapter::OpenAI, &request).await,
                Provider::Bedrock => self.send_to_bedrock(&request).await,
                Provider::Ollama => self.send_to_ollama(&request).await,
            }
        };
        tokio::time::timeout(self.timeout, exchange).await.unwrap_or(Err(ModelError::TimedOut(self.timeout)))
    }

    /// For the formats that we write ourselves.
    pub(super) async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        request: &Request<'_>,
        body: &Value,
    ) -> Result<T, ModelError> {
        let mut url = self.base_url.clone();
        url.path_segments_mut().expect("an HTTP address").pop_if_empty().extend(path);
        let mut post = self.http.post(url).json(body);
        for (name, value) in request.headers() {
            post = post.header(name, value);
        }
        if let Some(key) = &self.key {
            post = post.bearer_auth(key.expose_secret());
        }
        let response = post.send().await.map_err(|error| self.explain_transport(&error))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = response.text().await.map_err(|error| self.explain_transport(&error))?;
        if !status.is_success() {
            return Err(self.explain_status(status.as_u16(), &headers, &body));
        }
        serde_json::from_str(&body).map_err(|error| match serde_json::from_str::<Value>(&body) {
            Ok(json) => self.failure_within(&json).unwrap_or_else(|| self.not_this_api()),
            Err(_) if error.is_eof() => ModelError::broke_off(),
            Err(_) => self.not_this_api(),
        })
    }
}
