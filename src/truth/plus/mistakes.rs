//! What the two accounts of mistakes, for labels and for open values, have in common.

use smallvec::SmallVec;

use super::shape::{Shape, Voice};
use crate::learning::logit;
use crate::learning::sigmoid;
use crate::truth::point::SourceId;

/// The accuracy of a source that nothing is known about: too low to pass a default threshold alone.
pub const FIRST_ACCURACY: f64 = 0.75;
/// How many claims' worth of weight the expected accuracy has against a source's own record.
const ACCURACY_PRIOR_WEIGHT: f64 = 10.0;

/// One number for each hypothesis: the candidates, then the ways in which all can be wrong.
pub type PerHypothesis = SmallVec<[f64; 10]>;

/// One claim, seen under one hypothesis about the truth.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub shape: &'a Shape,
    pub hypothesis: usize,
    pub voice: Voice,
    /// How many independent voices came earlier, for each candidate and in all.
    pub heard: &'a [f64],
    pub heard_in_all: f64,
}

/// The chance of a claim if it is up to date, and if the truth has changed since.
#[derive(Clone, Copy)]
pub struct Chance {
    pub fresh: f64,
    pub stale: f64,
}

/// An account of what a source says, given the truth, that can be fitted by EM.
pub trait Mistakes {
    /// Expected counts, gathered in one pass and then turned into new parameters.
    type Counts;

    fn priors(&self, shape: &Shape) -> PerHypothesis;

    fn chance(&self, case: Case) -> Chance;

    fn accuracy(&self, source: SourceId) -> f64;

    fn new_counts(&self) -> Self::Counts;

    fn count_truth(&self, counts: &mut Self::Counts, shape: &Shape, hypothesis: usize, weight: f64);

    /// `weights` says how much of the claim is taken to be fresh, and how much stale.
    fn count_claim(&self, counts: &mut Self::Counts, case: Case, weights: Chance);

    /// `accuracies` holds one for each source, then one for newcomers.
    fn update(&mut self, counts: Self::Counts, accuracies: &[f64]);
}

/// How often a source's own, fresh claims were right.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record {
    pub right: f64,
    pub claims: f64,
}

impl Record {
    pub fn shrunk_towards(self, expected: f64) -> f64 {
        (self.right + ACCURACY_PRIOR_WEIGHT * expected) / (self.claims + ACCURACY_PRIOR_WEIGHT)
    }
}

/// The accuracy of a typical source of this field. Every source counts about equally.
pub fn typical_accuracy(records: &[Record]) -> f64 {
    let mut pooled = Record {
        right: FIRST_ACCURACY,
        claims: 1.0,
    };
    for record in records.iter().filter(|record| record.claims > 0.0) {
        let weight = 1.0 / (record.claims + ACCURACY_PRIOR_WEIGHT);
        pooled.right += weight * record.right;
        pooled.claims += weight * record.claims;
    }
    pooled.right / pooled.claims
}

/// Each source's accuracy, then a newcomer's. `standings` are log-odds learned across all fields.
pub fn accuracies(records: &[Record], standings: &[f64]) -> Vec<f64> {
    let typical = typical_accuracy(records);
    let known = records.iter().zip(standings);
    let shrunk =
        known.map(|(record, standing)| record.shrunk_towards(sigmoid(logit(typical) + standing)));
    shrunk
        .chain([typical.min(FIRST_ACCURACY)])
        .map(|accuracy| accuracy.clamp(0.01, 0.9995))
        .collect()
}

/// Counts as shares, with `weight` imagined counts spread as `expected` says.
pub fn smoothed(counts: &[f64], weight: f64, expected: impl Fn(usize) -> f64) -> Vec<f64> {
    let total = counts.iter().sum::<f64>() + weight;
    let shares = counts
        .iter()
        .enumerate()
        .map(|(index, count)| (count + weight * expected(index)) / total);
    shares.collect()
}
