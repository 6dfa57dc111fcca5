//! What can go wrong with a request, and the hand that makes it go wrong.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use curiam_testkit::{Curiam, Exchange, Failure, Fault, GitHub, Model, Outcome, Reply, Request, When};
use itertools::Itertools;

use super::jobs::Script;

/// In seconds. It only makes a stall short.
const TIMEOUT_FOR_STALLS: &str = "4";
/// Lets a signal arrive while its request is still open.
const SIGNAL_LEAD: Duration = Duration::from_millis(200);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Trouble {
    ServerError,
    LandsThen502,
    PrimaryLimit,
    SecondaryLimit,
    /// A refusal that quotes the credential, as a careless proxy's does.
    Refusal,
    Stall,
    StallMidway,
    Cut,
    CutMidway,
    Sigterm,
    SigtermInAStall,
}

impl Trouble {
    pub const ALL: [Self; 11] = [
        Self::ServerError,
        Self::LandsThen502,
        Self::PrimaryLimit,
        Self::SecondaryLimit,
        Self::Refusal,
        Self::Stall,
        Self::StallMidway,
        Self::Cut,
        Self::CutMidway,
        Self::Sigterm,
        Self::SigtermInAStall,
    ];

    pub fn is_signal(self) -> bool {
        matches!(self, Self::Sigterm | Self::SigtermInAStall)
    }

    pub fn is_stall(self) -> bool {
        matches!(self, Self::Stall | Self::StallMidway)
    }

    fn at_github(self) -> Fault {
        match self {
            Self::ServerError => Fault::status(500),
            Self::LandsThen502 => Fault::LandsThen(502),
            Self::PrimaryLimit => Fault::primary_rate_limit(1),
            Self::SecondaryLimit => {
                Fault::error(429, "You have exceeded a secondary rate limit.", &[("retry-after", "1")])
            }
            // Far enough into the message that a limit on its length cuts the credential in two.
            Self::Refusal => Fault::error(400, &format!("{}Bearer {}", "Bad header. ".repeat(21), GitHub::TOKEN), &[]),
            Self::Stall | Self::SigtermInAStall => Fault::Stall,
            Self::StallMidway => Fault::StallsMidway,
            Self::Cut => Fault::Cut,
            Self::CutMidway => Fault::CutMidway,
            Self::Sigterm => Fault::Delay(SIGNAL_LEAD),
        }
    }

    fn at_model(self, usual: Reply) -> Reply {
        match self {
            Self::ServerError => Reply::status(500, "Server error"),
            Self::LandsThen502 => Reply::status(502, "Bad gateway"),
            Self::PrimaryLimit => Reply::failure(Failure::RateLimited),
            Self::SecondaryLimit => Reply::failure(Failure::RateLimited).header("retry-after", "1"),
            Self::Refusal => Reply::status(403, &format!("Bad header. Bearer {}", Model::KEY)),
            Self::Stall | Self::SigtermInAStall => Reply::stall(),
            Self::StallMidway => usual.stalling_midway(),
            Self::Cut => Reply::cut_connection(),
            Self::CutMidway => usual.cut_stream(),
            Self::Sigterm => usual.after(SIGNAL_LEAD),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Span {
    Once,
    /// Every later request of the same name too.
    Lasting,
    /// Every later request to GitHub too, or to the model.
    Outage,
}

/// The `nth` request of this name in a run, counted from 1.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub name: String,
    pub nth: usize,
}

impl Step {
    pub fn is_model(&self) -> bool {
        self.name.starts_with("model ")
    }
}

#[derive(Debug, Clone)]
pub struct Plan {
    pub step: Step,
    pub trouble: Trouble,
    pub span: Span,
}

impl fmt::Display for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} {:?} at {} #{}", self.trouble, self.span, self.step.name, self.step.nth)
    }
}

type Signaller = Box<dyn Fn(&str) -> bool + Send>;

pub struct Saboteur {
    plan: Option<Plan>,
    seen: Mutex<Vec<Step>>,
    /// Present during the run that is to be disturbed.
    victim: Mutex<Option<Signaller>>,
}

impl Saboteur {
    pub fn new(plan: Option<Plan>) -> Self {
        Self { plan, seen: Mutex::default(), victim: Mutex::default() }
    }

    /// Gets in the way of GitHub's requests, and of those to the model that it returns.
    pub fn infiltrate(self: &Arc<Self>, github: &GitHub, script: Script) -> Model {
        let trouble = self.plan.as_ref().map_or(Trouble::Cut, |plan| plan.trouble);
        let is_limit = matches!(trouble, Trouble::PrimaryLimit | Trouble::SecondaryLimit);
        for is_graphql in [true, false] {
            let saboteur = self.clone();
            let strikes = move |it: &Exchange| (it.path == "/graphql") == is_graphql && saboteur.strikes(name_of(it));
            let fault = if is_graphql && is_limit { trouble.at_github().in_band() } else { trouble.at_github() };
            github.fail(When::matching(strikes).always(), fault);
        }
        let saboteur = self.clone();
        Model::start(move |request: &Request| {
            let is_struck = saboteur.strikes(format!("model {} {}", request.task, request.seat));
            if is_struck { trouble.at_model(script(request)) } else { script(request) }
        })
    }

    pub fn run(&self, mut curiam: Curiam) -> Outcome {
        if self.plan.as_ref().is_some_and(|plan| plan.trouble.is_stall()) {
            curiam = curiam.input("timeout", TIMEOUT_FOR_STALLS);
        }
        let running = {
            let mut victim = self.victim.lock().unwrap();
            let running = curiam.spawn();
            *victim = Some(Box::new(running.signaller()));
            running
        };
        let outcome = running.wait();
        *self.victim.lock().unwrap() = None;
        outcome
    }

    /// Sorted, as requests that are sent together arrive in any order.
    pub fn steps(&self) -> Vec<Step> {
        self.seen.lock().unwrap().iter().cloned().sorted().collect()
    }

    pub fn has_struck(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| self.steps().contains(&plan.step))
    }

    fn strikes(&self, name: String) -> bool {
        let (victim, mut seen) = (self.victim.lock().unwrap(), self.seen.lock().unwrap());
        let Some(signal) = victim.as_ref() else { return false };
        let step = Step { nth: 1 + seen.iter().filter(|step| step.name == name).count(), name };
        seen.push(step.clone());
        let Some(plan) = self.plan.as_ref().filter(|plan| seen.contains(&plan.step)) else { return false };
        if step == plan.step && plan.trouble.is_signal() {
            signal("TERM");
        }
        match plan.span {
            Span::Once => step == plan.step,
            Span::Lasting => step.name == plan.step.name,
            Span::Outage => step.is_model() == plan.step.is_model(),
        }
    }
}

/// The same in every run: without ids, and with the start of a GraphQL operation.
fn name_of(request: &Exchange) -> String {
    let path = request.path.trim_start_matches("/repos").trim_start_matches("/acme/widgets");
    let path = path.split('/').map(|part| if part.contains(|it: char| it.is_ascii_digit()) { "*" } else { part });
    let fields = request.request["query"].as_str().and_then(|query| query.split_once('{')).unwrap_or_default().1;
    let words = fields.split(|it: char| !it.is_alphabetic()).filter(|word| word.len() > "name".len());
    let operation = words.filter(|word| !["repository", "owner", "states", "input"].contains(word)).take(2).join(" ");
    let service = request.query.get("service").map_or("", String::as_str);
    format!("{} {} {operation}{service}", request.method, path.format("/")).trim_end().to_owned()
}
