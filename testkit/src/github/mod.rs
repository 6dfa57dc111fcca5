//! A fake GitHub for one repository and its forks.
//!
//! [`World`] is the state and [`GitHub`] the test's handle on it. `http` takes each request past the
//! faults and the log to `rest`, `graphql` or `smart_http`. Everything about commits and diffs
//! comes from real bare repositories, in `store`.

mod auth;
mod call;
mod events;
mod faults;
mod graphql;
mod http;
mod inspect;
mod patch;
mod people;
mod records;
mod rest;
mod shapes;
mod smart_http;
mod store;
mod traffic;
mod world;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

pub use auth::{Access, Role, Scope, Token};
pub use events::Event;
pub use faults::{Fault, When};
pub use inspect::Posted;
pub use people::NewPull;
pub use records::*;
pub use traffic::{Exchange, Origin};
pub use world::World;

use crate::server::Server;
use crate::{Repo, Tls};

/// A handle on the fake. Clones share it, so a model's script can hold one.
///
/// The repository is `acme/widgets`, private, with `main` as its default branch. `admin`, `author`
/// and `maintainer` may write to it; everyone else is a stranger.
#[derive(Clone)]
pub struct GitHub {
    state: Arc<http::State>,
    servers: Arc<Servers>,
}

struct Servers {
    web: Server,
    api: Server,
    storage: Server,
}

impl GitHub {
    /// The workflow's token: `github-actions[bot]`, with every permission.
    pub const TOKEN: &str = "ghs_15368_workflow.token-of_the.fake-0123456789abcdefghij";
    pub const REPOSITORY: &str = "acme/widgets";

    /// Serves the repository's branches like github.com: the API and git on different origins.
    pub fn start(repo: &Repo) -> Self {
        let github = Self::empty();
        github.world(|world| world.store().import(repo.path(), "refs/heads/*", "refs/heads/*"));
        github
    }

    /// Like [`Self::start`], with no branch yet.
    pub fn empty() -> Self {
        let state = Arc::new(http::State {
            world: Mutex::new(World::new()),
            faults: Mutex::default(),
            latency: Mutex::default(),
            traffic: Mutex::new(traffic::Traffic::new()),
        });
        let serve = |origin| Server::http(0, http::router(state.clone(), origin));
        let servers =
            Arc::new(Servers { web: serve(Origin::Git), api: serve(Origin::Api), storage: serve(Origin::Storage) });
        let github = Self { state, servers };
        github.set_origins(Server::origin);
        github
    }

    /// Serves like Enterprise Server: one origin, with `/api/v3` and `/api/graphql`.
    pub fn enterprise(self) -> Self {
        self.world(|world| world.urls.enterprise = true);
        self
    }

    /// Serves over HTTPS, with a certificate from the private CA.
    pub fn behind(self, tls: &Tls) -> Self {
        self.set_origins(|server| tls.front(server));
        self
    }

    fn set_origins(&self, origin: impl Fn(&Server) -> String) {
        self.world(|world| {
            world.urls.web = origin(&self.servers.web);
            world.urls.api_origin = origin(&self.servers.api);
            world.urls.storage = origin(&self.servers.storage);
        });
    }

    /// Reads or changes the state directly. Do not call the handle from inside the closure.
    pub fn world<T>(&self, action: impl FnOnce(&mut World) -> T) -> T {
        action(&mut self.state.world.lock())
    }

    pub fn api_url(&self) -> String {
        self.world(|world| world.urls.api())
    }

    pub fn graphql_url(&self) -> String {
        self.world(|world| world.urls.graphql())
    }

    pub fn server_url(&self) -> String {
        self.world(|world| world.urls.web.clone())
    }

    /// The repository's git URL, without credentials.
    pub fn git_url(&self) -> String {
        format!("{}/{}.git", self.server_url(), Self::REPOSITORY)
    }

    /// The repository's git URL, with a token in it.
    pub fn git_url_with(&self, token: &str) -> String {
        let credentials = format!("://x-access-token:{token}@");
        self.git_url().replacen("://", &credentials, 1)
    }

    /// The variables by which a runner tells a job where GitHub is.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        vec![
            ("GITHUB_API_URL", self.api_url()),
            ("GITHUB_GRAPHQL_URL", self.graphql_url()),
            ("GITHUB_SERVER_URL", self.server_url()),
            ("GITHUB_REPOSITORY", Self::REPOSITORY.to_owned()),
        ]
    }

    /// A real `git clone`, with flags such as `--depth=1`. Its `origin` keeps no credentials.
    pub fn checkout(&self, flags: &[&str]) -> Repo {
        let repo = Repo::cloned(&self.git_url_with(Self::TOKEN), flags);
        repo.git(&["remote", "set-url", "origin", &self.git_url()]);
        repo
    }

    /// Registers a token and returns its secret.
    pub fn issue_token(&self, token: Token) -> String {
        self.world(|world| {
            let prefix = if token.is_personal() { "ghp" } else { "ghs" };
            let secret = format!("{prefix}_{:036}", world.next_id());
            world.tokens.insert(secret.clone(), token);
            secret
        })
    }

    pub fn set_role(&self, login: &str, role: Role) {
        self.world(|world| world.roles.insert(login.to_owned(), role));
    }

    /// Delays every answer.
    pub fn set_latency(&self, latency: Duration) {
        *self.state.latency.lock() = latency;
    }

    /// Makes the matching requests go wrong. The earliest rule that is due wins.
    pub fn fail(&self, when: When, fault: Fault) {
        self.state.faults.lock().add(when, fault);
    }

    pub fn clear_faults(&self) {
        *self.state.faults.lock() = faults::Faults::default();
    }

    /// Every request so far, git and log storage included.
    pub fn requests(&self) -> Vec<Exchange> {
        self.state.traffic.lock().exchanges.clone()
    }

    /// The REST and GraphQL requests so far.
    pub fn api_requests(&self) -> Vec<Exchange> {
        let requests = self.requests().into_iter();
        requests.filter(|it| it.origin == Origin::Api).collect()
    }

    /// The API requests that tried to change something.
    pub fn writes(&self) -> Vec<Exchange> {
        let requests = self.api_requests().into_iter();
        requests.filter(Exchange::is_write).collect()
    }

    pub fn forget_requests(&self) {
        self.state.traffic.lock().exchanges.clear();
    }
}
