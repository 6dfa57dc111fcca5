//! The process's variables. An empty one counts as unset, which is how the runner passes a missing secret.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use secrecy::SecretString;
use serde::de::DeserializeOwned;
use url::Url;

use crate::error::{BadInput, bad_input};
use crate::github::Access;
use crate::model::{Account, Provider};
use crate::redact::Redactor;
use crate::runner::Runner;

/// GitHub's token is taken from the first that is set.
const TOKEN_VARIABLES: [&str; 6] = [
    "INPUT_GITHUB-TOKEN",
    "CURIAM_GITHUB_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITHUB_TOKEN",
    "GH_TOKEN",
];

pub struct Environment(BTreeMap<String, String>);

impl Environment {
    pub fn of_process() -> Self {
        let readable =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        Self(
            readable
                .map(|(name, value)| (name, value.trim().to_owned()))
                .filter(|(_, value)| !value.is_empty())
                .collect(),
        )
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    fn first_of(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.get(name))
    }

    /// The `CURIAM_*` variables as `T` and, in the Action, the inputs over them.
    pub fn options<T: DeserializeOwned>(&self, with_inputs: bool) -> Result<T> {
        let prefixes = ["CURIAM_", "INPUT_"].into_iter().take(if with_inputs { 2 } else { 1 });
        let given = prefixes.flat_map(|prefix| {
            self.0.iter().filter_map(move |(name, value)| Some((name.strip_prefix(prefix)?, value)))
        });
        let given: BTreeMap<String, String> =
            given.map(|(name, value)| (name.replace('-', "_"), value.clone())).collect();
        // One at a time first, because envy's errors do not always say which value they are about.
        for pair in &given {
            envy::from_iter::<_, T>([(pair.0.clone(), pair.1.clone())]).map_err(|error| {
                let problem = match error.to_string() {
                    words if words.contains("while parsing value") => format!("`{}` is not a valid number", pair.1),
                    words => words,
                };
                bad_input!("`{}` (or CURIAM_{}): {problem}", pair.0.to_lowercase().replace('_', "-"), pair.0)
            })?;
        }
        Ok(envy::from_iter(given)?)
    }

    /// Knows every credential that this process was given, used or not.
    pub fn redactor(&self) -> Redactor {
        let keys = Provider::ALL.iter().flat_map(|provider| provider.key_variables());
        let names = keys.chain(&TOKEN_VARIABLES).chain(&["INPUT_API-KEY", "CURIAM_API_KEY"]);
        Redactor::new(names.filter_map(|name| self.get(name)).map(SecretString::from))
    }

    /// The variables that hold a credential, to judge by their names.
    pub fn credential_names(&self) -> Vec<String> {
        let is_credential = |name: &&String| {
            ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|word| name.to_uppercase().contains(word))
        };
        self.0.keys().filter(is_credential).cloned().collect()
    }

    pub fn account(&self, provider: Provider) -> Result<Account> {
        let mut base_url = provider.url_variable().map(|name| self.url(name)).transpose()?.flatten();
        if provider == Provider::Bedrock
            && let Some(region) = self.first_of(&["AWS_REGION", "AWS_DEFAULT_REGION"])
        {
            base_url = Some(web_url(&format!("https://bedrock-runtime.{region}.amazonaws.com"))?);
        }
        Ok(Account { key: self.first_of(provider.key_variables()).map(SecretString::from), base_url })
    }

    /// Given any one of GitHub's addresses, the others follow, so that a token never strays to github.com.
    pub fn github(&self) -> Result<Access> {
        let (server, api) = (self.url("GITHUB_SERVER_URL")?, self.url("GITHUB_API_URL")?);
        let trimmed = |url: &Url| url.as_str().trim_end_matches('/').to_owned();
        let server = match (&server, &api) {
            (Some(server), _) => trimmed(server),
            (None, Some(api)) => trimmed(api).trim_end_matches("/api/v3").replacen("://api.", "://", 1),
            (None, None) => format!("https://{}", self.get("GH_HOST").unwrap_or("github.com")),
        };
        let is_cloud = server.ends_with("://github.com") || server.ends_with(".ghe.com");
        let api = match api {
            Some(api) => trimmed(&api),
            None if is_cloud => server.replacen("://", "://api.", 1),
            None => format!("{server}/api/v3"),
        };
        let graphql = self
            .url("GITHUB_GRAPHQL_URL")?
            .map_or_else(|| web_url(&format!("{}/graphql", api.trim_end_matches("/v3"))), Ok)?;
        // Someone who has both kinds keeps the Enterprise Server's apart, as `gh` asks them to.
        let mut names = TOKEN_VARIABLES.iter().filter(|name| !(is_cloud && name.contains("ENTERPRISE")));
        let token = names.find_map(|name| self.get(name)).map(SecretString::from);
        Ok(Access { api_url: web_url(&api)?, graphql_url: graphql, server_url: web_url(&server)?, token })
    }

    fn url(&self, name: &str) -> Result<Option<Url>> {
        self.get(name).map(web_url).transpose().map_err(|error| bad_input!("{name}: {error}"))
    }

    pub fn runner(&self) -> Runner {
        let path = |name: &str| self.get(name).map(PathBuf::from);
        Runner {
            workspace: path("GITHUB_WORKSPACE").unwrap_or_else(|| ".".into()),
            outputs_file: path("GITHUB_OUTPUT"),
            summary_file: path("GITHUB_STEP_SUMMARY"),
        }
    }

    pub fn run_url(&self) -> Option<String> {
        let [server, repo, run] =
            ["GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_RUN_ID"].map(|name| self.get(name));
        Some(format!("{}/{}/actions/runs/{}", server?, repo?, run?))
    }
}

pub fn web_url(typed: &str) -> Result<Url, BadInput> {
    let url = Url::parse(typed).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.has_host());
    url.ok_or_else(|| BadInput("expected an address that starts with https:// or http://".into()))
}

#[cfg(test)]
mod tests {
    use secrecy::ExposeSecret;

    use super::*;

    #[test]
    fn each_host_gets_its_own_token() {
        for (host, token) in [("github.com", "cloud"), ("acme.ghe.com", "cloud"), ("git.example.com", "server")] {
            let variables = [("GH_HOST", host), ("GH_TOKEN", "cloud"), ("GH_ENTERPRISE_TOKEN", "server")];
            let environment = Environment(variables.map(|(name, value)| (name.into(), value.into())).into());
            assert_eq!(environment.github().unwrap().token.unwrap().expose_secret(), token, "{host}");
        }
    }
}
