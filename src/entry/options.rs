//! The options that every command takes. One definition serves flags, `CURIAM_*` variables and inputs.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use secrecy::SecretString;
use serde::Deserialize;

use super::environment::{Environment, web_url};
use crate::consensus::signals::FailOn;
use crate::error::bad_input;
use crate::jobs::{Output, Setup};
use crate::model::{self, Choice, Models, Provider};
use crate::net::Network;
use crate::render::Format;
use crate::runner::Runner;
use crate::settings::Level;

const DEFAULT_MAX_COST: f64 = 3.0;

#[derive(Default, Args, Deserialize)]
#[command(next_help_heading = "Common options")]
pub struct Options {
    /// A checkout or a bare repository [default: the current folder]
    #[arg(long, global = true, value_name = "DIR")]
    repo_dir: Option<PathBuf>,
    /// The repository on GitHub [default: the checkout's]
    #[arg(long, global = true, value_name = "OWNER/NAME")]
    repo: Option<String>,
    /// provider/name, or `none` for the gates alone [default: by the key that is set]
    #[arg(long, global = true)]
    model: Option<String>,
    /// Never a flag: a command line is visible to every process.
    #[arg(skip)]
    api_key: Option<SecretString>,
    /// The address of the model's API [default: the provider's]
    #[arg(long, global = true, value_name = "URL")]
    base_url: Option<String>,
    /// light, balanced or thorough [default: from the settings]
    #[arg(long, global = true)]
    level: Option<Level>,
    /// US dollars for one run [default: 3]
    #[arg(long, global = true, value_name = "USD")]
    max_cost: Option<f64>,
    /// The verdict that fails the run: block, hold or never [default: block]
    #[arg(long, global = true, value_name = "VERDICT")]
    fail_on: Option<FailOn>,
    /// text, markdown, json or sarif [default: text]
    #[arg(long, global = true)]
    format: Option<Format>,
    /// The longest wait for one answer [default: 300]
    #[arg(long, global = true, value_name = "SECONDS")]
    timeout: Option<f64>,
    /// PEM certificates to trust besides the system's
    #[arg(long, global = true, value_name = "FILE")]
    ca_file: Option<PathBuf>,
}

impl Options {
    /// These options, with those of `fallback` where none is given.
    pub fn or(self, fallback: Self) -> Self {
        Self {
            repo_dir: self.repo_dir.or(fallback.repo_dir),
            repo: self.repo.or(fallback.repo),
            model: self.model.or(fallback.model),
            api_key: self.api_key.or(fallback.api_key),
            base_url: self.base_url.or(fallback.base_url),
            level: self.level.or(fallback.level),
            max_cost: self.max_cost.or(fallback.max_cost),
            fail_on: self.fail_on.or(fallback.fail_on),
            format: self.format.or(fallback.format),
            timeout: self.timeout.or(fallback.timeout),
            ca_file: self.ca_file.or(fallback.ca_file),
        }
    }

    pub fn into_setup(self, environment: &Environment, runner: Option<Runner>, publish: bool) -> Result<Setup> {
        let max_cost =
            Some(self.max_cost.unwrap_or(DEFAULT_MAX_COST)).filter(|dollars| dollars.is_finite() && *dollars >= 0.0);
        let timeout = self
            .timeout
            .map_or(Ok(Network::DEFAULT_TIMEOUT), Duration::try_from_secs_f64)
            .ok()
            .filter(|it| !it.is_zero());
        let network = Network {
            ca_file: self.ca_file.clone(),
            timeout: timeout.ok_or_else(|| bad_input!("`timeout` must be a number of seconds above zero"))?,
        };
        Ok(Setup {
            models: self.models(environment, network.clone())?,
            repo_dir: self
                .repo_dir
                .or(runner.as_ref().map(|runner| runner.workspace.clone()))
                .unwrap_or_else(|| ".".into()),
            repo: self.repo.as_deref().or(environment.get("GITHUB_REPOSITORY")).map(str::parse).transpose()?,
            github: environment.github()?,
            network,
            fetcher: Default::default(),
            redactor: environment.redactor(),
            level: self.level,
            fail_on: self.fail_on.unwrap_or_default(),
            max_cost: max_cost.ok_or_else(|| bad_input!("`max-cost` must be an amount of dollars, zero or more"))?,
            publish,
            output: Output { format: self.format.unwrap_or_default(), runner },
            run_url: environment.run_url(),
        })
    }

    fn models(&self, environment: &Environment, network: Network) -> Result<Models> {
        let accounts = Provider::ALL.iter().map(|provider| Ok((*provider, environment.account(*provider)?)));
        let mut accounts: BTreeMap<_, _> = accounts.collect::<Result<_>>()?;
        let choice = match &self.model {
            Some(name) if name.eq_ignore_ascii_case(model::NONE) => Choice::None,
            Some(name) => Choice::Model(name.parse()?),
            None if self.api_key.is_some() => {
                return Err(bad_input!(
                    "`api-key` needs `model`, so that the key goes to no guessed host. Set it as provider/name."
                ));
            }
            None => {
                let with_key = accounts.iter().filter(|(_, account)| account.key.is_some());
                match &with_key.filter_map(|(provider, _)| provider.default_model()).collect::<Vec<_>>()[..] {
                    [] => Choice::Unset,
                    [_, _, ..] if self.base_url.is_some() => {
                        return Err(bad_input!(
                            "`base-url` needs `model` when several providers' keys are set, so that no guessed key goes to it."
                        ));
                    }
                    [first, ..] => Choice::Model(first.clone()),
                }
            }
        };
        // `api-key` and `base-url` are for the run's own provider. A seat on another one never gets them.
        if let Choice::Model(model) = &choice {
            let account = accounts.entry(model.provider).or_default();
            let base_url =
                self.base_url.as_deref().map(web_url).transpose().map_err(|error| bad_input!("`base-url`: {error}"))?;
            account.base_url = base_url.or(account.base_url.take());
            account.key = self.api_key.clone().or(account.key.take());
        }
        Ok(Models::new(choice, accounts, network))
    }
}
