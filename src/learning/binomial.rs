//! Logistic regression on rates, by iteratively reweighted least squares.

use super::design::{Column, Examples};
use super::linear;

const ROUNDS: usize = 4;
/// Keeps a perfectly separated row from having no weight at all.
const LEAST_CHANCE: f64 = 1e-4;

pub fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

pub fn logit(probability: f64) -> f64 {
    (probability / (1.0 - probability)).ln()
}

pub fn predict(columns: &[&Column], examples: &Examples) -> Vec<f64> {
    let start = examples.mean_rate().clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE);
    let mut log_odds = vec![logit(start); examples.rates.len()];
    for _ in 0..ROUNDS {
        let linearised = log_odds
            .iter()
            .zip(examples.rates)
            .zip(examples.weights)
            .map(|((log_odds, rate), weight)| {
                let chance = sigmoid(*log_odds).clamp(LEAST_CHANCE, 1.0 - LEAST_CHANCE);
                let variance = chance * (1.0 - chance);
                (
                    log_odds + (rate.min(1.0) - chance) / variance,
                    weight * variance,
                )
            });
        let (rates, weights): (Vec<f64>, Vec<f64>) = linearised.unzip();
        log_odds = linear::predict(
            columns,
            &Examples {
                rates: &rates,
                weights: &weights,
                ..*examples
            },
        );
    }
    log_odds.into_iter().map(sigmoid).collect()
}
