//! A panel of model reviewers for pull requests.
//!
//! The modules are listed by layer, and imports point only down the list. `docs/architecture.md` says
//! what each layer must never know.

// Entry: every way in becomes one job.
pub mod entry;

// Jobs: each reads top to bottom as its steps.
pub mod jobs;

// Services: they use adapters, and know nothing of events or output formats.
pub mod context;
pub mod gates;
pub mod panel;

// Adapters: all input and output.
pub mod github;
pub mod local;
pub mod model;
pub mod net;
pub mod repo;
pub mod runner;

// Core: pure and synchronous.
pub mod change;
pub mod consensus;
pub mod contract;
pub mod error;
pub mod globs;
pub mod guideline;
pub mod keyword;
pub mod logs;
pub mod redact;
pub mod render;
pub mod report;
pub mod settings;
pub mod syntax;
pub mod templates;
pub mod text;
pub mod tree;
pub mod triage;

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
