//! Weighted least squares, with a ridge.

use nalgebra::{DMatrix, DVector};

use super::design::{Column, Examples, dot};

/// As a number of imagined rows, of mean weight, that show no effect of any covariate.
const RIDGE: f64 = 10.0;

pub fn predict(columns: &[&Column], examples: &Examples) -> Vec<f64> {
    let ones = vec![1.0; examples.rates.len()];
    let design: Vec<&[f64]> = columns
        .iter()
        .map(|column| column.standard.as_slice())
        .chain([ones.as_slice()])
        .collect();
    let mean_weight = examples.weights.iter().sum::<f64>()
        / examples
            .weights
            .iter()
            .filter(|weight| **weight > 0.0)
            .count() as f64;
    let (mut gram, mut moments) = (
        DMatrix::zeros(design.len(), design.len()),
        DVector::zeros(design.len()),
    );
    for (index, column) in design.iter().enumerate() {
        let weighted: Vec<f64> = column
            .iter()
            .zip(examples.weights)
            .map(|(value, weight)| value * weight)
            .collect();
        // The solver reads only the lower triangle.
        (0..=index).for_each(|other| gram[(index, other)] = dot(&weighted, design[other]));
        gram[(index, index)] += if index < columns.len() {
            RIDGE * mean_weight
        } else {
            0.0
        };
        moments[index] = dot(&weighted, examples.rates);
    }
    let Some(factors) = gram.cholesky() else {
        return vec![examples.mean_rate(); ones.len()];
    };
    let mut predictions = vec![0.0; ones.len()];
    for (column, slope) in design.iter().zip(&factors.solve(&moments)) {
        predictions
            .iter_mut()
            .zip(*column)
            .for_each(|(prediction, value)| *prediction += slope * value);
    }
    predictions
}
