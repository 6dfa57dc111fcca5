//! Talks to one model. Each call is one attempt: retries belong to the caller, who pays for them.

mod adapters;
mod bedrock;
mod catalog;
mod error;
mod exchange;
mod ollama;
mod provider;
mod reply;
mod transcript;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use secrecy::SecretString;
use url::Url;

use crate::error::bad_input;
use crate::net::Network;
use crate::settings::{self, ModelSettings};
pub use catalog::Spec;
pub use error::ModelError;
pub use exchange::Request;
pub use provider::{ModelId, Provider};
pub use reply::{Ending, Reply, Tokens};
pub use transcript::{ToolCall, ToolSpec, Transcript};

/// The word that stands for "run the gates alone" where a model is named.
pub const NONE: &str = "none";

pub const HOW_TO_CHOOSE: &str = "Set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY, or name a `model`.";

/// Where one provider is reached, and with which key.
#[derive(Clone, Default)]
pub struct Account {
    pub key: Option<SecretString>,
    pub base_url: Option<Url>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Choice {
    Model(ModelId),
    /// The user wants no model.
    None,
    /// The user named none, and no provider's key is set.
    Unset,
}

/// The run's model, and the accounts for it and for any other model that a seat names.
pub struct Models {
    pub choice: Choice,
    accounts: BTreeMap<Provider, Account>,
    network: Network,
    clients: Mutex<HashMap<Provider, reqwest::Client>>,
}

impl Models {
    pub fn new(choice: Choice, accounts: BTreeMap<Provider, Account>, network: Network) -> Self {
        Self { choice, accounts, network, clients: Mutex::default() }
    }

    /// Whether the run's model lacks the key that it needs, as it does in a run without secrets.
    pub fn lacks_key(&self) -> bool {
        match &self.choice {
            Choice::Model(id) => id.provider.needs_key() && self.account(id.provider).key.is_none(),
            Choice::None => false,
            Choice::Unset => true,
        }
    }

    fn account(&self, provider: Provider) -> Account {
        self.accounts.get(&provider).cloned().unwrap_or_default()
    }

    pub fn open(&self, id: &ModelId, overrides: &BTreeMap<String, ModelSettings>) -> Result<Arc<Model>> {
        let provider = id.provider;
        let Account { key, base_url } = self.account(provider);
        if provider.needs_key() && key.is_none() {
            return Err(bad_input!(
                "`{id}` needs a key. Set {}, or `api-key` beside `model`.",
                provider.key_variables()[0]
            ));
        }
        let base_url = (provider.api_root(base_url))
            .ok_or_else(|| bad_input!("`{id}` needs `base-url`: the address before `/chat/completions`."))?;
        let mut clients = self.clients.lock().expect("no panic under this lock");
        let http = match clients.get(&provider) {
            Some(client) => client.clone(),
            // A redirect would carry the key's header to a host that nobody configured.
            None => self
                .network
                .client(&base_url, self.network.timeout)?
                .redirect(reqwest::redirect::Policy::none())
                .build()?,
        };
        clients.insert(provider, http.clone());
        let spec = Spec::of(id, described_models(overrides)?.get(id).copied());
        let chat = genai::Client::builder().with_reqwest(http.clone()).build()?;
        Ok(Arc::new(Model { id: id.clone(), spec, key, base_url, http, chat, timeout: self.network.timeout }))
    }
}

/// The `[models]` table by id. An entry that can match no model is a mistake, and would silently do nothing.
pub fn described_models(table: &BTreeMap<String, ModelSettings>) -> Result<HashMap<ModelId, &ModelSettings>> {
    let id = |name: &str| name.parse().map_err(|error| bad_input!("{}, `models`: {error}", settings::PATH));
    table.iter().map(|(name, model)| Ok((id(name)?, model))).collect()
}

pub struct Model {
    pub id: ModelId,
    pub spec: Spec,
    key: Option<SecretString>,
    base_url: Url,
    http: reqwest::Client,
    chat: genai::Client,
    timeout: std::time::Duration,
}
