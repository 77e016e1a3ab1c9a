//! Plays random histories of loads, rollbacks, merges, splits, undos, passes, consents and corrections
//! against the real service, and compares what it serves with a reference model after every step.
//!
//! `HISTORIES=10000 FIRST_SEED=0 scripts/test --release random_histories_agree` plays more of them.

mod acts;
mod model;
mod stage;

use std::sync::atomic::{AtomicU64, Ordering};

use rand::{RngExt, SeedableRng};

use acts::{Act, Outcome};
use model::Model;
use stage::Stage;

const STEPS: usize = 14;
const SERVICES: usize = 2;

#[test]
fn random_histories_agree_with_the_reference_model() {
    let setting =
        |name: &str, usual: u64| std::env::var(name).map_or(usual, |n| n.parse().unwrap());
    let first = setting("FIRST_SEED", 0);
    let end = first + setting("HISTORIES", 60);
    let next = AtomicU64::new(first);
    std::thread::scope(|scope| {
        for _ in 0..SERVICES {
            scope.spawn(|| {
                let stage = Stage::new();
                let seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                for seed in seeds.take_while(|seed| *seed < end) {
                    play(&stage, seed);
                }
            });
        }
    });
}

/// In every other history, some steps are several acts at once.
fn play(stage: &Stage, seed: u64) {
    stage.clear();
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(seed);
    // Acts that ran at once may have had several orders that look alike so far.
    let mut possible = vec![Model::default()];
    let mut story = String::new();
    for step in 0..STEPS {
        let at_once = match step > 1 && seed % 2 == 1 && random.random_bool(0.4) {
            true => random.random_range(2..=3),
            false => 1,
        };
        let acts: Vec<Act> = (0..at_once)
            .map(|_| Act::random(&mut random, &possible[0], at_once > 1))
            .collect();
        let done: Vec<(&Act, Outcome)> = std::thread::scope(|scope| {
            let running: Vec<_> = acts
                .iter()
                .map(|act| scope.spawn(move || (act, stage.perform(act))))
                .collect();
            running.into_iter().map(|act| act.join().unwrap()).collect()
        });
        story += &format!("{step}: {done:?}\n");

        let served = stage.served();
        let reached: Vec<Model> = possible
            .iter()
            .flat_map(|model| in_any_order(model, &done, at_once > 1))
            .collect();
        possible.clear();
        for model in reached.iter().filter(|model| model.served() == served) {
            if !possible.contains(model) {
                possible.push(model.clone());
            }
        }
        assert!(
            !possible.is_empty(),
            "history {seed}:\n{story}served: {served:?}\nexpected one of: {:?}",
            Vec::from_iter(reached.iter().map(Model::served))
        );
    }
}

/// The model after each order of the acts in which they could have had these outcomes.
fn in_any_order(model: &Model, done: &[(&Act, Outcome)], is_contended: bool) -> Vec<Model> {
    if done.is_empty() {
        return vec![model.clone()];
    }
    let starting_with = |first: usize| {
        let mut rest = done.to_vec();
        let (act, outcome) = rest.remove(first);
        let next = model.after(act, &outcome, is_contended);
        next.map_or(Vec::new(), |next| in_any_order(&next, &rest, is_contended))
    };
    (0..done.len()).flat_map(starting_with).collect()
}
