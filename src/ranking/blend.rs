//! Ensemble selection, after Caruana and others (2004).

use super::backtest::Backtest;

const PARTS: usize = 10;
/// A few folds cannot tell close rivals apart, so this many of the best get a part each to begin with.
const SEEDED: usize = 4;
/// But only those whose error is within this factor of the lowest.
const CLOSE: f64 = 1.15;

/// Takes each model's held-out rates, and returns the model that each equal part of the blend goes to.
pub fn blend(backtest: &Backtest, models: &[&[f64]]) -> Vec<usize> {
    let error_of = |parts: &[usize]| {
        let mean = |row: usize| {
            parts.iter().map(|part| models[*part][row]).sum::<f64>() / parts.len() as f64
        };
        backtest.error(&(0..backtest.rates.len()).map(mean).collect::<Vec<_>>())
    };
    let errors: Vec<f64> = models.iter().map(|rates| backtest.error(rates)).collect();
    let mut parts: Vec<usize> = (0..models.len()).collect();
    parts.sort_by(|a, b| errors[*a].total_cmp(&errors[*b]));
    let lowest = errors[parts[0]];
    parts.truncate(SEEDED);
    parts.retain(|model| errors[*model] <= CLOSE * lowest);
    while parts.len() < PARTS {
        let with_each =
            (0..models.len()).map(|model| (error_of(&[&parts[..], &[model]].concat()), model));
        let (_, best) = with_each
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or_default();
        parts.push(best);
    }
    parts
}
