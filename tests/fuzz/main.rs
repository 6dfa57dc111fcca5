//! Fuzzes our own parsers with mutations of real inputs, and checks what each must promise.
//!
//! `cargo test` plays 256 fixed cases of each target. For a long run with other cases:
//! `PROPTEST_CASES=50000 PROPTEST_RNG_SEED=1 cargo test --test fuzz`.

mod anchors;
mod commands;
mod guidelines;
mod logs;
mod markdown;
mod markers;
mod mutate;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
