//! Starts the binary as the command line or as the Action, in a cleared environment.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use wait_timeout::ChildExt;

use crate::{Event, GitHub, Model, Outcome, Provider, Proxy, Repo, Tls};

/// Long enough for a busy machine; it only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(180);

/// One run of the binary, being set up. A later call overrides an earlier one.
///
/// Requests for any host but 127.0.0.1 are refused by a proxy, and listed in
/// [`Outcome::outside_requests`].
pub struct Curiam {
    binary: PathBuf,
    args: Vec<OsString>,
    env: BTreeMap<String, OsString>,
    workspace: PathBuf,
    is_action: bool,
    scratch: TempDir,
    fence: Proxy,
    repo: Option<Repo>,
    container: Option<Container>,
}

/// An image of curiam, and the `docker` or `podman` that runs it.
#[derive(Clone)]
pub struct Container {
    pub engine: String,
    pub image: String,
}

impl Curiam {
    /// The command line with these arguments, in an empty folder.
    pub fn cli(binary: impl AsRef<Path>, args: &[&str]) -> Self {
        let scratch = TempDir::new().expect("create a temporary folder");
        let [home, temp, workspace] = ["home", "temp", "workspace"].map(|name| {
            let folder = scratch.path().join(name);
            fs::create_dir(&folder).expect("create a folder");
            folder
        });
        let fence = Proxy::start();
        let fence_url = fence.url();
        let run = Self {
            binary: std::path::absolute(binary).expect("an absolute path"),
            args: args.iter().map(Into::into).collect(),
            env: BTreeMap::new(),
            workspace,
            is_action: false,
            scratch,
            fence,
            repo: None,
            container: None,
        };
        run.stdin("")
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("HOME", home)
            .env("TMPDIR", temp)
            .env("HTTP_PROXY", &fence_url)
            .env("HTTPS_PROXY", &fence_url)
            .env("NO_PROXY", "127.0.0.1")
    }

    /// The Action on this event, with the workflow's token and no checkout.
    pub fn action(binary: impl AsRef<Path>, github: &GitHub, event: &Event) -> Self {
        let mut run = Self::cli(binary, &[]);
        run.is_action = true;
        let payload = event.payload.to_string();
        for (variable, name, content) in [
            ("GITHUB_EVENT_PATH", "event.json", payload.as_str()),
            ("GITHUB_OUTPUT", "output", ""),
            ("GITHUB_STEP_SUMMARY", "summary", ""),
        ] {
            let path = run.scratch.path().join(name);
            fs::write(&path, content).expect("write a runner file");
            run = run.env(variable, path);
        }
        let (workspace, temp) = (run.workspace.clone(), run.scratch.path().join("temp"));
        run.envs(event.variables()).env("GITHUB_WORKSPACE", workspace).env("RUNNER_TEMP", temp).github(github)
    }

    pub fn args(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(Into::into));
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.insert(name.to_owned(), value.as_ref().to_owned());
        self
    }

    pub fn without_env(mut self, name: &str) -> Self {
        self.env.remove(name);
        self
    }

    fn envs(self, variables: Vec<(&str, String)>) -> Self {
        variables.into_iter().fold(self, |run, (name, value)| run.env(name, value))
    }

    /// An input such as `fail-on`: `INPUT_FAIL-ON` for the Action, else `CURIAM_FAIL_ON`.
    pub fn input(self, name: &str, value: &str) -> Self {
        let name = name.to_uppercase();
        if self.is_action {
            self.env(&format!("INPUT_{name}"), value)
        } else {
            self.env(&format!("CURIAM_{}", name.replace('-', "_")), value)
        }
    }

    /// Runs in this checkout, which is the Action's workspace too.
    pub fn in_repo(mut self, repo: &Repo) -> Self {
        self.workspace = repo.path().to_owned();
        self.repo = Some(repo.clone());
        if self.is_action {
            self = self.env("GITHUB_WORKSPACE", repo.path());
        }
        self
    }

    /// Sets the fake's URLs, its repository's name and the workflow's token.
    pub fn github(self, github: &GitHub) -> Self {
        self.envs(github.variables()).token(GitHub::TOKEN)
    }

    pub fn token(self, token: &str) -> Self {
        if self.is_action { self.input("github-token", token) } else { self.env("GITHUB_TOKEN", token) }
    }

    /// Uses the scripted model as an OpenAI-compatible endpoint.
    pub fn model(self, model: &Model) -> Self {
        self.model_as(model, Provider::OpenAiCompatible)
    }

    /// Sets `model`, `base-url` and `api-key` for one provider.
    pub fn model_as(self, model: &Model, provider: Provider) -> Self {
        self.input("model", provider.model()).input("base-url", &model.base_url(provider)).input("api-key", Model::KEY)
    }

    /// Sends everything through this proxy, loopback included.
    pub fn proxy(self, proxy: &Proxy) -> Self {
        self.env("HTTP_PROXY", proxy.url()).env("HTTPS_PROXY", proxy.url()).without_env("NO_PROXY")
    }

    pub fn trusting(self, tls: &Tls) -> Self {
        self.env("SSL_CERT_FILE", tls.ca_file())
    }

    /// Runs the image in place of the binary, on the host's network and with this run's folders mounted.
    pub fn in_container(self, container: &Container) -> Self {
        Self { container: Some(container.clone()), ..self }
    }

    pub fn stdin(self, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.scratch.path().join("stdin"), content).expect("write standard input");
        self
    }

    pub fn run(self) -> Outcome {
        self.spawn().wait()
    }

    /// Starts the run without waiting: to cancel it, or to have two at once.
    pub fn spawn(self) -> Running {
        let file = |name| self.scratch.path().join(name);
        let mut command = self.command();
        command
            .args(&self.args)
            .stdin(File::open(file("stdin")).expect("open standard input"))
            .stdout(File::create(file("stdout")).expect("create standard output"))
            .stderr(File::create(file("stderr")).expect("create standard error"));
        let started = Instant::now();
        let child =
            command.spawn().unwrap_or_else(|error| panic!("cannot start {}: {error}", command.get_program().display()));
        Running { child, started, setup: self }
    }

    fn command(&self) -> Command {
        let Some(Container { engine, image }) = &self.container else {
            let mut command = Command::new(&self.binary);
            command.current_dir(&self.workspace).env_clear().envs(&self.env);
            return command;
        };
        let mut command = Command::new(engine);
        command
            .args(["run", "--rm", "--interactive", "--network=host", "--pull=never", "--workdir"])
            .arg(&self.workspace);
        for folder in [self.scratch.path(), &self.workspace] {
            command.arg(format!("--volume={0}:{0}", folder.display()));
        }
        command.args(self.env.iter().map(|(name, value)| format!("--env={name}={}", value.display()))).arg(image);
        command
    }
}

/// A run in progress.
pub struct Running {
    child: Child,
    started: Instant,
    setup: Curiam,
}

impl Running {
    /// Sends a signal by name. A runner cancels a job with `INT`, then `TERM`.
    pub fn signal(&self, name: &str) {
        assert!(self.signaller()(name), "cannot send {name}");
    }

    /// Sends signals from any thread, until the run is waited for. It returns whether one was sent.
    pub fn signaller(&self) -> impl Fn(&str) -> bool + Send + Sync + use<> {
        let id = self.child.id();
        move |name| {
            let status = Command::new("sh").args(["-c", &format!("kill -s {name} {id}")]).status();
            status.is_ok_and(|status| status.success())
        }
    }

    pub fn wait(mut self) -> Outcome {
        let status = self.child.wait_timeout(PATIENCE).expect("wait for the run");
        let Some(status) = status else {
            self.child.kill().expect("end the run");
            panic!("the run did not end within {PATIENCE:?}");
        };
        let Curiam { scratch, workspace, fence, repo, .. } = self.setup;
        Outcome::collect(status, self.started.elapsed(), scratch, workspace, repo, &fence)
    }
}
