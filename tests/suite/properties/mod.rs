//! Seeded property tests, and tables of examples, for the parsers and the maths.

mod cells;
mod engine;
mod tables;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..Config::default()
    }
}
