//! Turns rates into counts, with a range and each theme's part.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::backtest::{Backtest, Predicted};
use super::tiers::Child;
use crate::learning::with_region_effects;

/// The range holds this share of held-out villages' counts.
const COVERAGE: f64 = 0.8;
const AREAS_PER_SIZE_BAND: usize = 200;
const MOST_SIZE_BANDS: usize = 10;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Prediction {
    pub size: f64,
    pub predicted: f64,
    /// Eight in ten held-out villages of this size fell between these.
    pub low: f64,
    pub high: f64,
    /// What each kept theme, on its own, adds to the count that size alone predicts.
    pub themes: BTreeMap<String, f64>,
}

pub fn predictions(
    backtest: &Backtest,
    used: &Predicted,
    by_size: &Predicted,
    children: &[Child],
) -> Vec<Prediction> {
    let bands = misses_by_size(backtest, &used.held_out);
    let rates = with_region_effects(used.fitted.clone(), &backtest.examples(&backtest.weights));
    let ceiling = backtest.rates.iter().copied().fold(1.0, f64::max);
    let predict = |(row, size): (usize, &f64)| {
        let (_, under, over) = bands[bands
            .partition_point(|(largest, ..)| largest < size)
            .min(bands.len() - 1)];
        let [low, predicted, high] =
            [under, 0.0, over].map(|miss| size * (rates[row] + miss).clamp(0.0, ceiling));
        let part = |child: &Child| {
            (
                child.theme.clone(),
                size * (child.predicted.fitted[row] - by_size.fitted[row]),
            )
        };
        Prediction {
            size: *size,
            predicted,
            low,
            high,
            themes: children
                .iter()
                .filter(|child| child.is_kept)
                .map(part)
                .collect(),
        }
    };
    backtest.sizes.iter().enumerate().map(predict).collect()
}

/// For each band of size: its largest, and how far under and over the held-out rates the true ones fell.
fn misses_by_size(backtest: &Backtest, held_out: &[f64]) -> Vec<(f64, f64, f64)> {
    let mut known: Vec<usize> = (0..held_out.len())
        .filter(|row| backtest.weights[*row] > 0.0)
        .collect();
    known.sort_by(|a, b| backtest.sizes[*a].total_cmp(&backtest.sizes[*b]));
    let band = |rows: &[usize]| {
        let mut misses: Vec<f64> = rows
            .iter()
            .map(|row| backtest.rates[*row] - held_out[*row])
            .collect();
        misses.sort_by(f64::total_cmp);
        let tail = ((1.0 - COVERAGE) / 2.0 * rows.len() as f64) as usize;
        let scale = share_beyond_sampling(backtest, held_out, rows).sqrt();
        let (under, over) = (
            misses[tail].min(0.0),
            misses[rows.len() - 1 - tail].max(0.0),
        );
        (
            backtest.sizes[rows[rows.len() - 1]],
            scale * under,
            scale * over,
        )
    };
    let bands = (known.len() / AREAS_PER_SIZE_BAND).clamp(1, MOST_SIZE_BANDS);
    known
        .chunks(known.len().div_ceil(bands))
        .map(band)
        .collect()
}

/// The share of the squared misses that would remain had every village been checked in full.
fn share_beyond_sampling(backtest: &Backtest, held_out: &[f64], rows: &[usize]) -> f64 {
    let (mut squares, mut sampling, mut least) = (0.0, 0.0, 0.0);
    for &row in rows {
        let chance = held_out[row].min(1.0);
        let (checked, variance) = (backtest.weights[row], chance * (1.0 - chance));
        let size = backtest.sizes[row].max(checked);
        squares += (backtest.rates[row] - held_out[row]).powi(2);
        sampling += variance / checked - variance / size;
        least += variance / size;
    }
    ((squares - sampling).max(least) / squares).min(1.0)
}
