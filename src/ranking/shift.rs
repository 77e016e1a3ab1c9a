//! How far the villages to be predicted lie from those that taught the model.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::backtest::Backtest;
use crate::learning::{Column, Examples, Learner};

/// No village counts for more than this many times the usual one, or for less than that share of it.
const MOST_LEANING: f64 = 10.0;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Shift {
    /// How well the covariates tell a target from a known village: 0.5 not at all, and 1 always.
    pub separation: f64,
    /// The share of the known villages that they are worth, once weighted to resemble the targets.
    pub effective_share: f64,
}

/// For each area: how much commoner its like is among the targets than among those with weight.
pub fn density_ratios(
    backtest: &Backtest,
    columns: &[&Column],
    weights: &[f64],
    is_target: impl Fn(usize) -> bool,
) -> Vec<f64> {
    let labels: Vec<f64> = (0..weights.len())
        .map(|row| f64::from(is_target(row)))
        .collect();
    let targets: f64 = labels.iter().sum();
    let known = weights
        .iter()
        .zip(&labels)
        .filter(|(weight, label)| **weight > 0.0 && **label == 0.0)
        .count() as f64;
    if targets == 0.0 || known == 0.0 {
        return vec![1.0; weights.len()];
    }
    let balance = |(weight, label): (&f64, &f64)| {
        if *label > 0.0 {
            known / targets
        } else {
            f64::from(*weight > 0.0)
        }
    };
    let balanced: Vec<f64> = weights.iter().zip(&labels).map(balance).collect();
    let chances = Learner::Binomial.predict(
        columns,
        &Examples {
            rates: &labels,
            weights: &balanced,
            regions: &backtest.regions,
        },
    );
    chances
        .into_iter()
        .map(|chance| chance / (1.0 - chance).max(1e-9))
        .collect()
}

/// Where the targets lie far off, raw ratios would rest the model on a few villages. So their logarithms are
/// centred, and drawn in until their standard deviation is at most 1.
pub fn reweighted(weights: &[f64], ratios: &[f64]) -> Vec<f64> {
    let logs: Vec<f64> = ratios
        .iter()
        .map(|ratio| ratio.max(f64::MIN_POSITIVE).ln())
        .collect();
    let known = || {
        logs.iter()
            .zip(weights)
            .filter(|(_, weight)| **weight > 0.0)
            .map(|(log, _)| *log)
    };
    let count = known().count().max(1) as f64;
    let mean = known().sum::<f64>() / count;
    let spread = (known().map(|log| (log - mean).powi(2)).sum::<f64>() / count).sqrt();
    let leaning = |log: &f64| {
        ((log - mean) / spread.max(1.0))
            .exp()
            .clamp(1.0 / MOST_LEANING, MOST_LEANING)
    };
    weights
        .iter()
        .zip(&logs)
        .map(|(weight, log)| weight * leaning(log))
        .collect()
}

impl Shift {
    /// The targets are the areas without weight.
    pub fn of(weights: &[f64], ratios: &[f64]) -> Self {
        let ratios_where = |is_known: bool| {
            ratios
                .iter()
                .zip(weights)
                .filter(move |(_, weight)| (**weight > 0.0) == is_known)
                .map(|(ratio, _)| *ratio)
        };
        let mut known: Vec<f64> = ratios_where(true).collect();
        known.sort_by(f64::total_cmp);
        let beaten = |ratio: f64| {
            (known.partition_point(|other| *other < ratio)
                + known.partition_point(|other| *other <= ratio)) as f64
                / 2.0
        };
        let pairs = (known.len() * ratios_where(false).count()) as f64;
        Self {
            separation: if pairs > 0.0 {
                ratios_where(false).map(beaten).sum::<f64>() / pairs
            } else {
                0.5
            },
            effective_share: known.iter().sum::<f64>().powi(2)
                / known.iter().map(|ratio| ratio * ratio).sum::<f64>()
                / known.len() as f64,
        }
    }
}
