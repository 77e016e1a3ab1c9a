//! Seeded property tests, and tables of examples, for the parsers and the maths.

mod cells;
mod engine;
mod learning;
mod strays;
mod tables;

use proptest::test_runner::{Config, RngSeed};

/// `FUZZ=1000` tries that many times more cases.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases: cases * std::env::var("FUZZ").map_or(1, |times| times.parse().unwrap()),
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..Config::default()
    }
}
