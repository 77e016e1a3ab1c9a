//! Mistakes among a few labels: each source has a confusion matrix (Dawid and Skene, 1979).
//!
//! A source with little evidence keeps the field's usual confusions, at its own accuracy.

use serde::{Deserialize, Serialize};

use super::lexicon::FIRST_COMMON;
use super::mistakes::{Case, Chance, FIRST_ACCURACY, Mistakes, PerHypothesis, smoothed};
use super::shape::Shape;
use crate::truth::point::SourceId;

/// Imagined claims, per label, that pull a source's row towards the field's.
const ROW_PRIOR_WEIGHT: f64 = 1.5;
/// The prior of a label that was added to the field after the fit.
const NEW_LABEL_SHARE: f64 = 0.01;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Labels {
    /// How often each label is the truth.
    shares: Vec<f64>,
    /// One for each source, then one for newcomers.
    accuracies: Vec<f64>,
    /// The chance of each label said, by source and then by true label.
    confusions: Vec<f64>,
}

pub struct Counts {
    truths: Vec<f64>,
    confusions: Vec<f64>,
}

impl Labels {
    pub fn new(labels: usize, sources: usize) -> Self {
        let mut model = Self {
            shares: vec![1.0 / labels as f64; labels],
            accuracies: Vec::new(),
            confusions: vec![0.0; (sources + 1) * labels * labels],
        };
        model.update(model.new_counts(), &vec![FIRST_ACCURACY; sources + 1]);
        model
    }

    /// Hypotheses past the candidates are the labels that nobody claims.
    fn label(&self, shape: &Shape, hypothesis: usize) -> Option<usize> {
        match hypothesis.checked_sub(shape.candidates()) {
            None => shape.class(hypothesis).checked_sub(FIRST_COMMON),
            Some(nth) => self.unclaimed(shape).nth(nth),
        }
    }

    fn unclaimed(&self, shape: &Shape) -> impl Iterator<Item = usize> {
        let claimed = (0..shape.candidates())
            .fold(0_u64, |bits, candidate| bits | 1 << shape.class(candidate));
        (0..self.shares.len()).filter(move |label| claimed & 1 << (FIRST_COMMON + label) == 0)
    }

    fn share(&self, label: Option<usize>) -> f64 {
        label.map_or(NEW_LABEL_SHARE, |label| self.shares[label])
    }

    fn cell(&self, case: Case) -> Option<usize> {
        let labels = self.shares.len();
        let source = (case.voice.source as usize).min(self.accuracies.len() - 1);
        let truth = self.label(case.shape, case.hypothesis)?;
        let said = self.label(case.shape, case.voice.candidate())?;
        Some((source * labels + truth) * labels + said)
    }

    /// For each true label, how the field's mistakes are spread. Popular labels attract them.
    fn usual_mistakes(&self, counts: &Counts) -> Vec<Vec<f64>> {
        let labels = self.shares.len();
        let row_for = |truth: usize| {
            let mut wrong = vec![0.0; labels];
            for row in counts.confusions.chunks(labels).skip(truth).step_by(labels) {
                wrong
                    .iter_mut()
                    .zip(row)
                    .for_each(|(total, count)| *total += count);
            }
            wrong[truth] = 0.0;
            let popularity = |said| {
                if said == truth {
                    0.0
                } else {
                    self.shares[said] / (1.0 - self.shares[truth])
                }
            };
            smoothed(&wrong, 2.0 * labels as f64, popularity)
        };
        (0..labels).map(row_for).collect()
    }
}

impl Mistakes for Labels {
    type Counts = Counts;

    fn priors(&self, shape: &Shape) -> PerHypothesis {
        let claimed =
            (0..shape.candidates()).map(|candidate| self.share(self.label(shape, candidate)));
        claimed
            .chain(self.unclaimed(shape).map(|label| self.shares[label]))
            .collect()
    }

    fn chance(&self, case: Case) -> Chance {
        let share = self.share(self.label(case.shape, case.voice.candidate()));
        let fresh = match self.cell(case) {
            Some(cell) => self.confusions[cell],
            None if case.hypothesis == case.voice.candidate() => self.accuracy(case.voice.source),
            None => (1.0 - self.accuracy(case.voice.source)) * share,
        };
        Chance {
            fresh,
            stale: share,
        }
    }

    fn accuracy(&self, source: SourceId) -> f64 {
        self.accuracies[(source as usize).min(self.accuracies.len() - 1)]
    }

    fn new_counts(&self) -> Counts {
        Counts {
            truths: vec![0.0; self.shares.len()],
            confusions: vec![0.0; self.confusions.len()],
        }
    }

    fn count_truth(&self, counts: &mut Counts, shape: &Shape, hypothesis: usize, weight: f64) {
        if let Some(label) = self.label(shape, hypothesis) {
            counts.truths[label] += weight;
        }
    }

    fn count_claim(&self, counts: &mut Counts, case: Case, weights: Chance) {
        if let Some(cell) = self.cell(case) {
            counts.confusions[cell] += weights.fresh;
        }
    }

    fn update(&mut self, counts: Counts, accuracies: &[f64]) {
        let labels = self.shares.len();
        self.shares = smoothed(&counts.truths, 2.0 * labels as f64, |_| 1.0 / labels as f64);
        self.accuracies = accuracies.to_vec();
        let usual = self.usual_mistakes(&counts);
        let rows = counts
            .confusions
            .chunks(labels)
            .enumerate()
            .flat_map(|(index, row)| {
                let (accuracy, truth) = (accuracies[index / labels], index % labels);
                let expected = |said| {
                    if said == truth {
                        accuracy
                    } else {
                        (1.0 - accuracy) * usual[truth][said]
                    }
                };
                smoothed(row, ROW_PRIOR_WEIGHT * labels as f64, expected)
            });
        self.confusions = rows.collect();
    }
}
