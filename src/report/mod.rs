//! The result of a review. It is what `--format json` prints, and all that publishing needs.

pub mod board;
pub mod checks;
pub mod diagnosis;
mod finding;
mod gate;
pub mod marker;
mod memory;
mod packed;
mod state;

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::change::Sha;
use crate::error::BadInput;
use crate::keyword::keywords;
use crate::settings::Level;
use crate::text;
pub use finding::{Category, Due, Evidence, Finding, FindingId, FindingStatus, Kind, Priority, Rating, Stance, Vote};
pub use gate::{Comparison, GateItem, GateOutcome, GateResult};
pub use memory::Memory;
pub use state::State;

pub const VERSION: u32 = 1;
pub const COVERAGE_GATE: &str = "coverage";

keywords! {
    pub enum Status { Complete = "complete", Partial = "partial", Failed = "failed", Skipped = "skipped" }
}

keywords! {
    pub enum Verdict { Ship = "ship", Hold = "hold", Block = "block" }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    /// The merge base. A run that was skipped may not have come to know it.
    pub base: Option<Sha>,
    pub head: Sha,
    pub status: Status,
    pub verdict: Option<Verdict>,
    pub confidence: f64,
    /// Of the findings that stand.
    pub counts: BTreeMap<Priority, usize>,
    pub findings: Vec<Finding>,
    pub disagreements: Vec<Disagreement>,
    pub gates: Vec<GateResult>,
    pub coverage: Coverage,
    pub usage: Usage,
    /// Why no model read the change, when none did and that is no failure.
    #[serde(default)]
    pub not_reviewed: Option<String>,
    /// What went wrong, each with its remedy.
    #[serde(default)]
    pub problems: Vec<String>,
    /// What a reader should know, though it changes no verdict.
    #[serde(default)]
    pub notices: Vec<String>,
    #[serde(default)]
    pub walkthrough: Option<String>,
    /// Each seat's model.
    #[serde(default)]
    pub panel: BTreeMap<String, String>,
    #[serde(default)]
    pub presentation: Presentation,
    #[serde(default)]
    pub pull_request: Option<PullRequestRef>,
    /// The review includes edits that `head` does not have.
    #[serde(default)]
    pub uncommitted: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overridden: Option<Override>,
    /// Only for a pull request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory: Option<Memory>,
    /// Findings up to this id come from earlier runs.
    #[serde(default)]
    pub carried_up_to: FindingId,
}

/// A person's decision to pass this head, whatever its verdict.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Override {
    pub by: String,
    pub reason: String,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// The settings that decide what is posted, kept so that a saved report is posted the same way.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Presentation {
    pub level: Level,
    pub max_inline: usize,
    pub approve_on_ship: bool,
}

impl Default for Presentation {
    fn default() -> Self {
        Self::from(&crate::settings::Settings::default())
    }
}

impl From<&crate::settings::Settings> for Presentation {
    fn from(settings: &crate::settings::Settings) -> Self {
        Self { level: settings.level, max_inline: settings.max_inline, approve_on_ship: settings.approve_on_ship }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PullRequestRef {
    pub repo: String,
    pub number: u64,
}

impl PullRequestRef {
    pub fn is_same(&self, other: &Self) -> bool {
        self.number == other.number && self.repo.eq_ignore_ascii_case(&other.repo)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disagreement {
    pub findings: Vec<FindingId>,
    pub reason: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub reviewed: Vec<String>,
    pub ignored: Vec<LeftOut>,
    pub missed: Vec<LeftOut>,
    /// Of all the readings of a file by a seat that were due, the share that took place.
    #[serde(default)]
    pub share: f64,
    /// Reviewed files whose names a stored state had no room for.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unlisted_reviewed: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    pub path: String,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub requests: u64,
    /// The cached ones included.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: f64,
    /// A model's price is unknown, so `cost_usd` holds what was counted against `max-cost`.
    #[serde(default)]
    pub price_assumed: bool,
}

impl Usage {
    /// Dollars for the `cost` output. Empty when a price was assumed, so that nobody takes it for the bill.
    pub fn known_cost(&self) -> String {
        if self.price_assumed { String::new() } else { format!("{:.4}", self.cost_usd) }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.input_tokens += other.input_tokens;
        self.cached_tokens += other.cached_tokens;
        self.output_tokens += other.output_tokens;
        self.cost_usd += other.cost_usd;
        self.price_assumed |= other.price_assumed;
    }
}

impl Report {
    /// A report that has reached no result yet, and so passes nothing.
    pub fn new(head: Sha) -> Self {
        Self {
            version: VERSION,
            base: None,
            head,
            status: Status::Failed,
            verdict: None,
            confidence: 0.0,
            counts: Priority::ALL.iter().map(|priority| (*priority, 0)).collect(),
            findings: Vec::new(),
            disagreements: Vec::new(),
            gates: Vec::new(),
            coverage: Coverage::default(),
            usage: Usage::default(),
            not_reviewed: None,
            problems: Vec::new(),
            notices: Vec::new(),
            walkthrough: None,
            panel: BTreeMap::new(),
            presentation: Presentation::default(),
            pull_request: None,
            uncommitted: false,
            overridden: None,
            memory: None,
            carried_up_to: FindingId::default(),
        }
    }

    /// Keeps what later runs need of an earlier report, when this one has no reading of its own.
    pub fn inherit(&mut self, earlier: &Self) {
        self.findings = earlier.findings.clone();
        self.memory = earlier.memory.clone();
        self.walkthrough = earlier.walkthrough.clone();
        self.carried_up_to = earlier.findings.iter().map(|finding| finding.id).fold(self.carried_up_to, FindingId::max);
    }

    pub fn skip(&mut self, reason: impl Into<String>) {
        self.status = Status::Skipped;
        self.verdict = None;
        self.not_reviewed = Some(reason.into());
    }

    pub fn parse(file: &[u8]) -> Result<Self, BadInput> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let source = text::decode(file);
        let unreadable = |error: serde_json::Error| {
            BadInput(format!("not a review report ({error}); save one with `curiam review --format json`"))
        };
        match serde_json::from_str::<Versioned>(&source).map_err(unreadable)?.version {
            VERSION => serde_json::from_str(&source).map_err(unreadable),
            other => Err(BadInput(format!(
                "a report of version {other}, and this curiam reads version {VERSION}; upgrade curiam"
            ))),
        }
    }

    /// Whether the review got as far as accounting for its files.
    pub fn was_concluded(&self) -> bool {
        self.gates.iter().any(|gate| gate.name == COVERAGE_GATE)
    }

    pub fn standing(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.stands())
    }

    pub fn up_front(&self) -> impl Iterator<Item = &Finding> {
        self.standing().filter(|finding| !finding.withheld && finding.is_up_front(self.presentation.level))
    }

    /// The findings that deserve an inline comment: every confirmed P0 and P1, and the best few others.
    pub fn headline_findings(&self) -> Vec<&Finding> {
        let confirmed = self.up_front().filter(|finding| finding.status == FindingStatus::ConsensusReady);
        let (mut serious, mut others): (Vec<_>, Vec<_>) = confirmed.partition(|finding| finding.priority.is_serious());
        others.sort_by(|a, b| a.priority.cmp(&b.priority).then(b.confidence.total_cmp(&a.confidence)));
        serious.extend(others.into_iter().take(self.presentation.max_inline));
        serious
    }
}
