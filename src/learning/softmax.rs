//! Multinomial logistic regression on sparse rows.

use serde::{Deserialize, Serialize};

use super::minimise;

/// Each feature's position, with its value.
pub type SparseRow = Vec<(u32, f32)>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Softmax {
    classes: usize,
    /// By feature, and then by class.
    weights: Vec<f64>,
}

impl Softmax {
    /// `shrinkage` is the precision of the prior on each weight.
    pub fn fit(
        examples: &[(&SparseRow, usize)],
        features: usize,
        classes: usize,
        shrinkage: f64,
    ) -> Self {
        let weights = minimise(vec![0.0; features * classes], |weights, gradient| {
            gradient
                .iter_mut()
                .zip(weights)
                .for_each(|(slope, weight)| *slope = shrinkage * weight);
            let mut loss =
                0.5 * shrinkage * weights.iter().map(|weight| weight * weight).sum::<f64>();
            for (row, class) in examples {
                let mut excess = chances(weights, classes, row);
                loss -= excess[*class].max(f64::MIN_POSITIVE).ln();
                excess[*class] -= 1.0;
                for (feature, value) in *row {
                    let slopes = &mut gradient[*feature as usize * classes..][..classes];
                    slopes
                        .iter_mut()
                        .zip(&excess)
                        .for_each(|(slope, excess)| *slope += excess * f64::from(*value));
                }
            }
            loss
        });
        Self { classes, weights }
    }

    pub fn chances(&self, row: &SparseRow) -> Vec<f64> {
        chances(&self.weights, self.classes, row)
    }
}

fn chances(weights: &[f64], classes: usize, row: &SparseRow) -> Vec<f64> {
    let score = |class: usize| {
        row.iter()
            .map(|(feature, value)| {
                weights[*feature as usize * classes + class] * f64::from(*value)
            })
            .sum()
    };
    let mut scores: Vec<f64> = (0..classes).map(score).collect();
    let highest = scores.iter().copied().fold(f64::MIN, f64::max);
    scores
        .iter_mut()
        .for_each(|score| *score = (*score - highest).exp());
    let total: f64 = scores.iter().sum();
    scores.into_iter().map(|odds| odds / total).collect()
}
