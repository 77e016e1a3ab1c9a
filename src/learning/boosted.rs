//! Gradient-boosted trees on binned covariates. Each level of a tree asks one question of all its rows
//! (an oblivious tree, as in CatBoost), which is quick and carries well to new regions.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::design::{BINS, Column, Examples};

const TREES_PER_COLUMN: usize = 8;
const MOST_TREES: usize = 240;
/// The steps of all the trees together.
const TOTAL_STEP: f32 = 20.0;
const LONGEST_STEP: f32 = 0.15;
const DEPTH: usize = 5;
/// Each tree looks for its questions in a sample of the rows, and each question among some of the columns.
const ROWS_PER_TREE: usize = 6000;
const COLUMNS_PER_QUESTION: usize = 5;
/// As a number of imagined rows, of mean weight, in each leaf.
const SHRINKAGE: f32 = 30.0;

/// A weighted residual, and its weight.
type Sum = [f32; 2];

pub fn predict(columns: &[&Column], examples: &Examples) -> Vec<f64> {
    let mut taught: Vec<usize> = (0..examples.rates.len())
        .filter(|row| examples.weights[*row] > 0.0)
        .collect();
    let mean_weight = examples.weights.iter().sum::<f64>() / taught.len() as f64;
    let weights: Vec<f32> = examples
        .weights
        .iter()
        .map(|weight| (weight / mean_weight) as f32)
        .collect();
    let mean_rate = examples.mean_rate();
    let mut residuals: Vec<f32> = examples
        .rates
        .iter()
        .map(|rate| (rate - mean_rate) as f32)
        .collect();
    let trees = (TREES_PER_COLUMN * columns.len()).min(MOST_TREES);
    let (step, mut dice, mut columns) = (
        LONGEST_STEP.min(TOTAL_STEP / trees as f32),
        Pcg64Mcg::seed_from_u64(0),
        columns.to_vec(),
    );
    let (sampled, mut leaves) = (ROWS_PER_TREE.min(taught.len()), vec![0_u8; weights.len()]);
    taught.shuffle(&mut dice);
    for _ in 0..trees {
        let sample = &taught[dice.random_range(0..=taught.len() - sampled)..][..sampled];
        let sums: Vec<Sum> = sample
            .iter()
            .map(|row| [weights[*row] * residuals[*row], weights[*row]])
            .collect();
        leaves.fill(0);
        for level in 0..DEPTH {
            let (offered, _) = columns.partial_shuffle(&mut dice, COLUMNS_PER_QUESTION);
            let cells: Vec<usize> = sample
                .iter()
                .map(|row| usize::from(leaves[*row]) * BINS)
                .collect();
            let questions = offered
                .iter()
                .map(|column| (best_cut(column, sample, &cells, &sums, 1 << level), *column));
            let Some(((_, cut), column)) = questions.max_by(|a, b| a.0.0.total_cmp(&b.0.0)) else {
                break;
            };
            leaves
                .iter_mut()
                .zip(&column.bins)
                .for_each(|(leaf, bin)| *leaf = 2 * *leaf + u8::from(*bin > cut));
        }
        let mut totals = [[0.0; 2]; 1 << DEPTH];
        for ((leaf, residual), weight) in leaves.iter().zip(&residuals).zip(&weights) {
            add(
                &mut totals[usize::from(*leaf)],
                [weight * residual, *weight],
            );
        }
        let values = totals.map(|[excess, weight]| step * excess / (weight + SHRINKAGE));
        residuals
            .iter_mut()
            .zip(&leaves)
            .for_each(|(residual, leaf)| *residual -= values[usize::from(*leaf)]);
    }
    examples
        .rates
        .iter()
        .zip(residuals)
        .map(|(rate, residual)| rate - f64::from(residual))
        .collect()
}

/// The gain of the best cut over all the leaves so far, and the last bin that lies under it.
fn best_cut(
    column: &Column,
    sample: &[usize],
    cells: &[usize],
    sums: &[Sum],
    leaves: usize,
) -> (f32, u8) {
    let mut histogram = vec![[0.0; 2]; leaves * BINS];
    for ((row, cell), sum) in sample.iter().zip(cells).zip(sums) {
        add(&mut histogram[cell + usize::from(column.bins[*row])], *sum);
    }
    let (mut gains, gain) = ([0.0; BINS], |[excess, weight]: Sum| {
        excess * excess / (weight + SHRINKAGE)
    });
    for bins in histogram.chunks(BINS) {
        let (mut under, mut all) = ([0.0; 2], [0.0; 2]);
        bins.iter().for_each(|bin| add(&mut all, *bin));
        for (bin, total) in bins.iter().zip(&mut gains) {
            add(&mut under, *bin);
            *total += gain(under) + gain([all[0] - under[0], all[1] - under[1]]);
        }
    }
    gains
        .into_iter()
        .zip(0..)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap_or_default()
}

fn add(total: &mut Sum, more: Sum) {
    *total = [total[0] + more[0], total[1] + more[1]];
}
