//! Times every command through the command line, the Action and the Action's container, against the
//! fake GitHub and a scripted model. A run that fails to do its work ends the program.

mod commands;
mod scene;

use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use curiam_testkit::{Container, Curiam};
use itertools::Itertools;

use commands::{COMMANDS, Stage, Trial};
use scene::{Input, Project, Scene};

#[derive(Parser)]
struct Options {
    binary: PathBuf,
    /// A repository, the commit whose change is the pull request, and the length of lists
    #[arg(required = true, value_name = "PATH,REV,ITEMS")]
    inputs: Vec<Input>,
    /// Also run the Action in this image
    #[arg(long)]
    image: Option<String>,
    #[arg(long, default_value = "docker")]
    engine: String,
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// Added to each of GitHub's answers
    #[arg(long, value_name = "MS", default_value_t = 0)]
    github_delay: u64,
    /// Just the rows with these names
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = commands::names())]
    only: Vec<String>,
    /// List each run's GitHub requests on standard error
    #[arg(long)]
    requests: bool,
}

enum Interface {
    Cli,
    Action,
    Container(Container),
}

impl Interface {
    fn name(&self) -> &'static str {
        match self {
            Self::Cli => "CLI",
            Self::Action => "Action",
            Self::Container(_) => "container",
        }
    }

    /// Nothing, if the command makes no sense here.
    fn start(&self, trial: &mut Trial) -> Option<Curiam> {
        match self {
            Self::Cli => trial.cli.take(),
            Self::Action => trial.action.take(),
            Self::Container(container) => trial.action.take().map(|action| action.in_container(container)),
        }
    }
}

struct Measure {
    time: Duration,
    requests: usize,
    calls: usize,
}

fn main() {
    let options = Options::parse();
    let container = options.image.clone().map(|image| Container { engine: options.engine.clone(), image });
    let interfaces = [Interface::Cli, Interface::Action].into_iter().chain(container.map(Interface::Container));
    let interfaces = interfaces.collect_vec();
    let projects = options.inputs.iter().map(|input| Project::new(&options.binary, input)).collect_vec();

    let columns = interfaces.iter().map(Interface::name).chain(["requests", "calls"]).join(" | ");
    let headings = options.inputs.iter().map(|input| format!("{}: {columns}", input.name()));
    println!("| command | {} |", headings.format(" | "));
    println!("|---|{}", "---|".repeat((interfaces.len() + 2) * projects.len()));
    for &(name, stage) in COMMANDS {
        if options.only.is_empty() || options.only.iter().any(|wanted| wanted == name) {
            let cells = projects.iter().map(|project| cells(&options, project, stage, &interfaces));
            println!("| {name} | {} |", cells.collect_vec().join(" | "));
        }
    }
}

/// The least time in each interface, then the counts. Where counts differ, the command line's come first.
fn cells(options: &Options, project: &Project, stage: Stage, interfaces: &[Interface]) -> String {
    let best = |interface| {
        let runs = (0..options.runs).map_while(|_| measure(options, project, stage, interface));
        runs.min_by_key(|run| run.time)
    };
    let measures = interfaces.iter().map(best).collect_vec();
    let seconds = |measure: &Measure| format!("{:.3}", measure.time.as_secs_f64());
    let times = measures.iter().map(|measure| measure.as_ref().map(seconds).unwrap_or_default());
    let count = |of: fn(&Measure) -> usize| measures.iter().flatten().map(of).dedup().join(", ");
    times.chain([count(|it| it.requests), count(|it| it.calls)]).join(" | ")
}

fn measure(options: &Options, project: &Project, stage: Stage, interface: &Interface) -> Option<Measure> {
    let (scene, model) = (Scene::new(project), scene::model());
    let mut trial = stage(&scene);
    let run = interface.start(&mut trial)?.model(&model);

    let github = &project.github;
    github.forget_requests();
    github.set_latency(Duration::from_millis(options.github_delay));
    let outcome = run.run().exits(0);
    github.set_latency(Duration::ZERO);

    assert!((trial.is_done)(&scene, &outcome), "the run did not do its work\n{}", outcome.printed());
    if options.requests {
        let requests = github.requests().into_iter().map(|it| format!("  {} {}", it.method, it.path));
        eprintln!("{}, {:.3?}\n{}", interface.name(), outcome.elapsed, requests.format("\n"));
    }
    Some(Measure { time: outcome.elapsed, requests: github.api_requests().len(), calls: model.requests().len() })
}
