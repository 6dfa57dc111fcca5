//! Serves the fake GitHub and the scripted model for one real change, until it is interrupted.

mod defects;
mod script;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use curiam_testkit::{Event, GitHub, Job, Model, NewPull, Provider, Repo, block_on, json};
use tokio::signal::unix::{SignalKind, signal};

use script::Script;

const BRANCH: &str = "change";
const REFRESH: Duration = Duration::from_millis(500);

/// Serve a fake GitHub with one pull request, and a scripted model, until interrupted.
///
/// The folder gets event.json and action.env (the Action's variables) at once, posted.json and
/// posted.md as things are posted, and requests.json at the end.
#[derive(Parser)]
struct Options {
    /// A local repository; it is only read
    #[arg(long)]
    repo: PathBuf,
    /// Becomes the default branch
    #[arg(long)]
    base: String,
    /// Becomes pull request 1
    #[arg(long)]
    head: String,
    /// The folder to write to
    #[arg(long)]
    out: PathBuf,
    /// By default, the subject of the head commit
    #[arg(long)]
    title: Option<String>,
    #[arg(long, default_value = "")]
    body: String,
    /// Serve like Enterprise Server, under /api/v3
    #[arg(long)]
    enterprise: bool,
    /// Milliseconds before each answer of GitHub
    #[arg(long, default_value_t = 0)]
    github_delay: u64,
    /// Milliseconds before each answer of the model
    #[arg(long, default_value_t = 0)]
    model_delay: u64,
    /// Name this OpenAI-compatible endpoint in action.env, in place of the scripted model
    #[arg(long)]
    model_url: Option<String>,
    /// Serve this file as the log of a failed run on the pull request, and make that run the event
    #[arg(long)]
    failed_log: Option<PathBuf>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let (out, repo) = (&std::path::absolute(&options.out)?, Repo::at(&options.repo));
    fs::create_dir_all(out)?;
    let (base, head) = (resolve(&repo, &options.base)?, resolve(&repo, &options.head)?);

    let github = if options.enterprise { GitHub::empty().enterprise() } else { GitHub::empty() };
    github.set_latency(Duration::from_millis(options.github_delay));
    github.push_as(&repo, &base, "main");
    github.push_as(&repo, &head, BRANCH);
    let title = options.title.unwrap_or_else(|| repo.git(&["log", "-1", "--format=%s", &head]));
    let pull = github.open(NewPull::from_branch(BRANCH).title(&title).body(&options.body));
    let event = match &options.failed_log {
        Some(log) => failed_run(&github, pull, log)?,
        None => github.pull_request_event(pull, "opened"),
    };

    let defects = defects::invent(&repo, &base, &head);
    let titles: Vec<_> = defects.iter().map(|defect| defect.title).collect();
    let script = Arc::new(Script::new(defects, Duration::from_millis(options.model_delay)));
    let shared = script.clone();
    let model = Model::start(move |request| shared.reply(request)).keyless();
    let model_url = options.model_url.unwrap_or_else(|| model.base_url(Provider::OpenAiCompatible));

    let variables = write_action_files(&github, &event, &model_url, out)?;
    let setup = json!({
        "api_url": github.api_url(), "git_url": github.git_url(), "model_url": model_url,
        "token": GitHub::TOKEN, "pull_request": pull, "findings": titles, "variables": variables,
    });
    block_on(serve(&github, pull, out, &setup.to_string()))?;

    let requests = json!({ "github": github.requests(), "model": script.calls() });
    Ok(fs::write(out.join("requests.json"), requests.to_string())?)
}

fn resolve(repo: &Repo, revision: &str) -> Result<String> {
    let sha = repo.try_git(&["rev-parse", "--verify", &format!("{revision}^{{commit}}")]).ok();
    sha.with_context(|| format!("{} has no commit `{revision}`", repo.path().display()))
}

fn failed_run(github: &GitHub, pull: u64, log: &Path) -> Result<Event> {
    let log = fs::read(log).with_context(|| format!("cannot read {}", log.display()))?;
    let run = github.run_on_pull(pull, "CI", vec![Job::new("tests", "failure", log)]);
    Ok(github.workflow_run_event(run))
}

/// Writes what a runner would provide, and returns the variables.
fn write_action_files(
    github: &GitHub,
    event: &Event,
    model_url: &str,
    out: &Path,
) -> Result<BTreeMap<&'static str, String>> {
    let mut variables: BTreeMap<_, _> = event.variables().into_iter().chain(github.variables()).collect();
    for (variable, name, content) in [
        ("GITHUB_EVENT_PATH", "event.json", event.payload.to_string()),
        ("GITHUB_OUTPUT", "output.txt", String::new()),
        ("GITHUB_STEP_SUMMARY", "step-summary.md", String::new()),
    ] {
        fs::write(out.join(name), content)?;
        variables.insert(variable, out.join(name).display().to_string());
    }
    fs::create_dir_all(out.join("workspace"))?;
    variables.extend([
        ("GITHUB_WORKSPACE", out.join("workspace").display().to_string()),
        ("INPUT_GITHUB-TOKEN", GitHub::TOKEN.to_owned()),
        ("INPUT_MODEL", Provider::OpenAiCompatible.model().to_owned()),
        ("INPUT_BASE-URL", model_url.to_owned()),
    ]);
    let lines = variables.iter().map(|(name, value)| format!("{name}={value}\n"));
    fs::write(out.join("action.env"), lines.collect::<String>())?;
    Ok(variables)
}

/// Prints the setup as the sign of readiness, then keeps the posted files fresh until a signal.
async fn serve(github: &GitHub, pull: u64, out: &Path, setup: &str) -> Result<()> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    println!("{setup}");
    let mut written = String::new();
    loop {
        let is_over = tokio::select! {
            _ = interrupt.recv() => true,
            _ = terminate.recv() => true,
            () = tokio::time::sleep(REFRESH) => false,
        };
        let posted = github.posted(pull);
        let json = serde_json::to_string_pretty(&posted)?;
        if json != written {
            fs::write(out.join("posted.md"), posted.to_string())?;
            fs::write(out.join("posted.json"), &json)?;
            written = json;
        }
        if is_over {
            return Ok(());
        }
    }
}
