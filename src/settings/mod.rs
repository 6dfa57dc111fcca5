//! The settings file, `.github/curiam.toml`. Field comments are its reference documentation.

mod parse;

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::change::Checklist;
use crate::globs::Globs;
use crate::keyword::keywords;

pub const PATH: &str = ".github/curiam.toml";

/// The reviewers that need no `brief`, in the order in which the levels add them.
pub const BUILT_IN_SEATS: [&str; 5] = ["engineer", "qa", "architect", "security", "performance"];

/// The seat that writes the walkthrough, and examines a finding when no other seat can.
pub const LEAD: &str = "lead";

keywords! {
    #[derive(Default)]
    pub enum Level {
        Light = "light",
        #[default]
        Balanced = "balanced",
        Thorough = "thorough",
    }
}

impl Level {
    pub fn seats(self) -> &'static [&'static str] {
        match self {
            Self::Light => &BUILT_IN_SEATS[..1],
            Self::Balanced => &BUILT_IN_SEATS[..3],
            Self::Thorough => &BUILT_IN_SEATS,
        }
    }
}

keywords! {
    pub enum GateMode { Gated = "gated", Advisory = "advisory", Off = "off" }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Which seats sit, and what is shown up front.
    pub level: Level,
    /// The language of everything that a model writes.
    pub language: String,
    /// Approve a pull request when a complete review says Ship.
    pub approve_on_ship: bool,
    /// Review a stranger's fork without a maintainer's label or command.
    pub review_forks: bool,
    /// Model requests in one conversation.
    pub max_iterations: NonZeroU32,
    /// Conversations with a model at one time.
    pub max_concurrency: NonZeroUsize,
    /// Inline comments in one review, besides P0 and P1.
    pub max_inline: usize,
    /// US dollars for all automatic runs on one pull request.
    #[serde(deserialize_with = "parse::dollars")]
    pub max_cost_per_pr: f64,
    /// Paths that no model reviews, on top of the built-in rules.
    pub ignore: Globs,
    /// Pull requests that get the gates only, and a passing status that says so.
    pub skip: Skip,
    /// Each gate is `gated`, `advisory` or `off`.
    pub gates: Gates,
    /// A file of the repository to append to a language's checklist.
    pub instructions: BTreeMap<Checklist, String>,
    /// New seats, or changes to built-in ones.
    pub seats: BTreeMap<String, SeatSettings>,
    /// Windows and prices, by `provider/name`.
    pub models: BTreeMap<String, ModelSettings>,
    pub diagnose: Diagnose,
    pub pr: PullRequests,
    pub triage: Triage,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            level: Level::default(),
            language: "en".into(),
            approve_on_ship: false,
            review_forks: false,
            max_iterations: const { NonZeroU32::new(20).unwrap() },
            max_concurrency: const { NonZeroUsize::new(16).unwrap() },
            max_inline: 5,
            max_cost_per_pr: 15.0,
            ignore: Globs::default(),
            skip: Skip::default(),
            gates: Gates::default(),
            instructions: BTreeMap::new(),
            seats: BTreeMap::new(),
            models: BTreeMap::new(),
            diagnose: Diagnose::default(),
            pr: PullRequests::default(),
            triage: Triage::default(),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Skip {
    /// Logins, such as `dependabot[bot]`.
    pub authors: Vec<String>,
    /// Label names.
    pub labels: Vec<String>,
    /// Branch names or patterns, such as `release/*`.
    #[serde(deserialize_with = "parse::patterns")]
    pub base_branches: Vec<String>,
}

impl Skip {
    /// The rule that applies to such a pull request, in words.
    pub fn reason(&self, author: &str, labels: &[&str], base_branch: &str) -> Option<String> {
        let listed = |list: &[String], name: &str| list.iter().any(|it| it.eq_ignore_ascii_case(name));
        if listed(&self.authors, author) {
            return Some(format!("the settings skip the author `{author}`"));
        }
        if let Some(label) = labels.iter().find(|label| listed(&self.labels, label)) {
            return Some(format!("the settings skip the label `{label}`"));
        }
        let mut branches = self.base_branches.iter().filter_map(|it| globset::Glob::new(it).ok());
        let skipped = branches.any(|branch| branch.compile_matcher().is_match(base_branch));
        skipped.then(|| format!("the settings skip the base branch `{base_branch}`"))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gates {
    /// A credential on an added line.
    pub secrets: GateMode,
    /// An unresolved merge conflict.
    pub conflict_markers: GateMode,
    /// A file that parsed before the change and does not now.
    pub syntax: GateMode,
    /// A breaking change to a schema or a public signature.
    pub api_contract: GateMode,
    /// A changed image or snapshot.
    pub visual: GateMode,
    /// An error from your own linters on a changed line.
    pub linters: GateMode,
}

impl Default for Gates {
    fn default() -> Self {
        Self {
            secrets: GateMode::Gated,
            conflict_markers: GateMode::Gated,
            syntax: GateMode::Advisory,
            api_contract: GateMode::Advisory,
            visual: GateMode::Advisory,
            linters: GateMode::Advisory,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SeatSettings {
    /// What the seat looks for. For a built-in seat it is added to the persona.
    pub brief: Option<String>,
    /// `provider/name`, when it is not the run's model.
    pub model: Option<String>,
    /// The seat sits only when one of these paths changes.
    pub paths: Globs,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSettings {
    /// The context window, in tokens.
    pub context: Option<NonZeroUsize>,
    /// US dollars for a million tokens.
    pub price: Option<Price>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    #[serde(deserialize_with = "parse::dollars")]
    pub input: f64,
    /// Input that is read from the provider's cache; by default, the price of other input.
    #[serde(default, deserialize_with = "parse::optional_dollars")]
    pub cached: Option<f64>,
    #[serde(deserialize_with = "parse::dollars")]
    pub output: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Diagnose {
    /// Diagnose failed workflow runs.
    pub enabled: bool,
    /// Patterns for the names of the jobs to diagnose.
    pub job_filter: Vec<String>,
    /// Spend model tokens on a fork's failure.
    pub explain_forks: bool,
}

impl Default for Diagnose {
    fn default() -> Self {
        Self { enabled: true, job_filter: vec!["*".into()], explain_forks: false }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PullRequests {
    /// Open pull requests as drafts.
    pub draft: bool,
    /// The branch to open them against, or `auto`.
    pub base: String,
    /// `auto`, `ignore`, or the path of a pull request template.
    pub template: String,
}

impl PullRequests {
    pub fn named_base(&self) -> Option<&str> {
        Some(self.base.trim()).filter(|name| !name.eq_ignore_ascii_case("auto"))
    }
}

impl Default for PullRequests {
    fn default() -> Self {
        Self { draft: true, base: "auto".into(), template: "auto".into() }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Triage {
    /// Days without activity after which a pull request is stale.
    pub stale_days: u32,
    /// Also review the pull requests that have no review yet.
    pub review_unreviewed: bool,
    /// The issue that holds the digest.
    pub digest_issue: Option<u64>,
}

impl Default for Triage {
    fn default() -> Self {
        Self { stale_days: 3, review_unreviewed: false, digest_issue: None }
    }
}
