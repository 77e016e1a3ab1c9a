//! A straight line, and an effect for each region that is shrunk towards none.

use super::design::{Column, Examples};
use super::linear;

/// A region with this many rows keeps half of its own effect. One with none is left to the line.
const HALFWAY_ROWS: f64 = 10.0;

pub fn predict(columns: &[&Column], examples: &Examples) -> Vec<f64> {
    with_region_effects(linear::predict(columns, examples), examples)
}

/// Adds to each prediction the shrunken mean of what its region's rows have beyond theirs.
pub fn with_region_effects(mut predictions: Vec<f64>, examples: &Examples) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0, 0.0); examples.regions.iter().max().map_or(0, |last| last + 1)];
    for (row, weight) in examples
        .weights
        .iter()
        .enumerate()
        .filter(|(_, weight)| **weight > 0.0)
    {
        let (excess, weights, rows) = &mut sums[examples.regions[row]];
        *excess += weight * (examples.rates[row] - predictions[row]);
        *weights += weight;
        *rows += 1.0;
    }
    for (prediction, region) in predictions.iter_mut().zip(examples.regions) {
        let (excess, weights, rows) = sums[*region];
        *prediction += if rows > 0.0 {
            excess / weights * rows / (rows + HALFWAY_ROWS)
        } else {
            0.0
        };
    }
    predictions
}
