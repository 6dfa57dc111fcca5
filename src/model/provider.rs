//! The providers, and the names of their models.

use std::fmt;
use std::str::FromStr;

use url::Url;

use crate::error::BadInput;
use crate::keyword::keywords;

keywords! {
    /// In the order in which their keys are tried when no model is named.
    pub enum Provider {
        Anthropic = "anthropic",
        OpenAi = "openai",
        Gemini = "gemini",
        Bedrock = "bedrock",
        Ollama = "ollama",
        Compatible = "openai-compatible",
    }
}

impl Provider {
    pub fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::Anthropic => &["ANTHROPIC_API_KEY"],
            Self::OpenAi => &["OPENAI_API_KEY"],
            Self::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            Self::Bedrock => &["AWS_BEARER_TOKEN_BEDROCK", "BEDROCK_API_KEY"],
            Self::Ollama => &["OLLAMA_API_KEY"],
            Self::Compatible => &[],
        }
    }

    /// The variable by which the provider's own SDK is sent to a gateway. A key set beside it is the gateway's.
    pub fn url_variable(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("ANTHROPIC_BASE_URL"),
            Self::OpenAi => Some("OPENAI_BASE_URL"),
            Self::Gemini => Some("GOOGLE_GEMINI_BASE_URL"),
            Self::Bedrock | Self::Ollama | Self::Compatible => None,
        }
    }

    pub fn needs_key(self) -> bool {
        !matches!(self, Self::Ollama | Self::Compatible)
    }

    pub fn default_model(self) -> Option<ModelId> {
        let name = match self {
            Self::Anthropic => "claude-sonnet-5-5",
            Self::OpenAi => "gpt-6.2-sol",
            Self::Gemini => "gemini-3.8-flash",
            Self::Bedrock => "global.anthropic.claude-sonnet-5-5",
            Self::Ollama | Self::Compatible => return None,
        };
        Some(ModelId { provider: self, name: name.to_owned() })
    }

    /// The URL, ending in a slash, that the API's paths are joined to.
    pub(super) fn api_root(self, given: Option<Url>) -> Option<Url> {
        let (default, version) = match self {
            Self::Anthropic => ("https://api.anthropic.com", "v1"),
            Self::OpenAi => ("https://api.openai.com", "v1"),
            Self::Gemini => ("https://generativelanguage.googleapis.com", "v1beta"),
            Self::Bedrock => ("https://bedrock-runtime.us-east-1.amazonaws.com", ""),
            Self::Ollama => ("http://localhost:11434", ""),
            Self::Compatible => ("", ""),
        };
        let mut url = given.or_else(|| default.parse().ok())?;
        // Providers' manuals often give the whole address of the endpoint.
        let mut path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        if self == Self::Ollama {
            // `/v1` is its imitation of OpenAI, which takes no window.
            path = path.trim_end_matches("/chat").trim_end_matches("/api").trim_end_matches("/v1");
        }
        let path = path.to_owned();
        // Anthropic's and Google's SDKs add the version to a base URL. OpenAI's expects it there.
        let has_version =
            path.ends_with("/v1") || path.ends_with(version) || (self == Self::OpenAi && !path.is_empty());
        url.set_path(&if has_version { format!("{path}/") } else { format!("{path}/{version}/") });
        Some(url)
    }
}

/// `provider/name`
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ModelId {
    pub provider: Provider,
    pub name: String,
}

impl ModelId {
    /// Whether prompts get cache marks. Such an entry can be read only once the first answer has begun.
    pub fn is_marked_for_cache(&self) -> bool {
        match self.provider {
            Provider::Anthropic | Provider::OpenAi => true,
            // A model that has no cache rejects the mark.
            Provider::Bedrock => self.name.contains("claude") && !self.name.contains("claude-3"),
            Provider::Gemini | Provider::Ollama | Provider::Compatible => false,
        }
    }

    /// Who made the model, as far as its name tells. Behind a gateway the provider does not say.
    pub fn vendor(&self) -> &str {
        let namespace = self.name.split_once('/').map(|(namespace, _)| namespace);
        self.family_vendor().or(namespace).unwrap_or(self.provider.word())
    }

    pub(super) fn family_vendor(&self) -> Option<&'static str> {
        let families = [("claude", "anthropic"), ("gpt", "openai"), ("gemini", "gemini")];
        families.into_iter().find(|(family, _)| self.name.contains(family)).map(|(_, vendor)| vendor)
    }
}

impl FromStr for ModelId {
    type Err = BadInput;

    fn from_str(typed: &str) -> Result<Self, BadInput> {
        let typed = typed.trim();
        let Some((provider, name)) = typed.split_once('/').filter(|(_, name)| !name.is_empty()) else {
            let vendor = Self { provider: Provider::Compatible, name: typed.into() }.vendor().to_owned();
            return Err(BadInput(format!(
                "the model `{typed}` must be written as provider/name, such as `{vendor}/{typed}`"
            )));
        };
        let provider =
            provider.parse().map_err(|error| BadInput(format!("the provider of the model `{typed}`: {error}")))?;
        Ok(Self { provider, name: name.to_owned() })
    }
}

impl fmt::Display for ModelId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.provider, self.name)
    }
}
