//! Learns from verified answers: a conditional logit over the candidates and "none of them".
//!
//! It starts from the unverified model and is shrunk towards it. It models the truth given the
//! claims, so answers drawn mostly from doubtful points do not bias it. It is used only if it
//! clearly predicts held-out answers better.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use utoipa::ToSchema;

use super::shape::Shape;
use crate::learning::minimise;
use crate::truth::evidence::Answer;
use crate::truth::point::{Point, SourceId};
use crate::truth::scores::{PerCandidate, against_none};

const FEWEST_ANSWERS: usize = 30;
const FOLDS: usize = 4;
/// The precisions tried for the prior on each source's weight.
const SHRINKAGES: [f64; 3] = [0.3, 3.0, 300.0];
/// The prior precisions of the terms that all sources share, in the order of their weights.
const SHARED_SHRINKAGE: [f64; 3] = [2.0, 0.3, 0.1];
const SHARED: usize = SHARED_SHRINKAGE.len();
/// The held-out gain must be this many standard errors.
const CONVINCING: f64 = 1.5;
/// Log-odds against "none of them" past this say only that it is ruled out.
const RULED_OUT: f64 = 25.0;

/// How a field's confidences fared against verified answers that they were not fitted to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct CalibrationReport {
    pub answers: usize,
    /// Mean negative log-probability of the answers, without and with the adjustment.
    pub loss_before: f64,
    pub loss_after: f64,
    /// False when the answers showed no clear need to adjust.
    pub adjusted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    pub report: CalibrationReport,
    /// The position of each source's weight.
    slots: BTreeMap<SourceId, usize>,
    /// For the model's log-odds, for being a candidate at all, for the share of voices, and then
    /// for each source's voice. All zero, they change nothing.
    weights: Vec<f64>,
}

pub struct Example {
    shape: Shape,
    log_odds: PerCandidate,
    /// Whether the answer allows each candidate, and then "none of them".
    allowed: SmallVec<[bool; 8]>,
}

impl Example {
    /// `None` if the answer rules out nothing that is claimed.
    pub fn new(
        point: &Point,
        answer: &Answer,
        log_odds: PerCandidate,
        shape: Shape,
    ) -> Option<Self> {
        let none = point.candidates.len();
        let allowed = match answer {
            Answer::Is(value) => {
                let truth = point.candidate_for(value).unwrap_or(none);
                (0..=none).map(|hypothesis| hypothesis == truth).collect()
            }
            Answer::IsNot(value) => {
                let wrong = point.candidate_for(value)?;
                (0..=none).map(|hypothesis| hypothesis != wrong).collect()
            }
        };
        Some(Self {
            shape,
            log_odds,
            allowed,
        })
    }
}

impl Calibration {
    pub fn fit(examples: &[Example]) -> Option<Self> {
        if examples.len() < FEWEST_ANSWERS {
            return None;
        }
        let mut slots = BTreeMap::new();
        for voice in examples.iter().flat_map(|example| &example.shape.voices) {
            let next = SHARED + slots.len();
            slots.entry(voice.source).or_insert(next);
        }
        let logit = Logit { slots: &slots };
        let unchanged = vec![0.0; SHARED + slots.len()];
        let before: Vec<f64> = examples
            .iter()
            .map(|example| logit.loss(&unchanged, example, None))
            .collect();
        let trials: Vec<_> = SHRINKAGES
            .par_iter()
            .map(|shrinkage| (*shrinkage, logit.held_out_losses(examples, *shrinkage)))
            .collect();
        let (shrinkage, after) = trials
            .into_iter()
            .min_by(|a, b| mean(&a.1).total_cmp(&mean(&b.1)))?;

        let adjusted = is_clearly_lower(&after, &before);
        let report = CalibrationReport {
            answers: examples.len(),
            loss_before: mean(&before),
            loss_after: mean(if adjusted { &after } else { &before }),
            adjusted,
        };
        let weights = if adjusted {
            logit.train(examples.iter().collect(), shrinkage)
        } else {
            unchanged
        };
        Some(Self {
            report,
            slots,
            weights,
        })
    }

    pub fn adjust(&self, shape: &Shape, log_odds: &mut PerCandidate) {
        if self.report.adjusted {
            *log_odds = Logit { slots: &self.slots }.adjusted(&self.weights, shape, log_odds);
        }
    }
}

struct Logit<'a> {
    slots: &'a BTreeMap<SourceId, usize>,
}

impl Logit<'_> {
    /// Visits each candidate's non-zero features, as candidate, weight's position and value.
    fn each_feature(
        &self,
        shape: &Shape,
        log_odds: &[f64],
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        // Scaling the model's log-odds must not bring back a "none" that cannot be.
        let best = log_odds.iter().copied().fold(f64::MIN, f64::max);
        let origin = if best > RULED_OUT { best } else { 0.0 };
        for (candidate, log_odds) in log_odds.iter().enumerate() {
            visit(candidate, 0, log_odds - origin);
            visit(candidate, 1, 1.0);
        }
        for voice in &shape.voices {
            visit(voice.candidate(), 2, 1.0 / shape.voices.len() as f64);
            if let Some(slot) = self.slots.get(&voice.source) {
                visit(voice.candidate(), *slot, 1.0);
            }
        }
    }

    fn adjusted(&self, weights: &[f64], shape: &Shape, log_odds: &[f64]) -> PerCandidate {
        let mut adjusted = PerCandidate::from_slice(log_odds);
        self.each_feature(shape, log_odds, |candidate, slot, value| {
            adjusted[candidate] += weights[slot] * value
        });
        adjusted
    }

    /// The negative log-probability of an example's answer. Adds its slope to `gradient`.
    fn loss(&self, weights: &[f64], example: &Example, gradient: Option<&mut [f64]>) -> f64 {
        let mut chances = against_none(&self.adjusted(weights, &example.shape, &example.log_odds));
        chances.push((1.0 - chances.iter().sum::<f64>()).max(0.0));
        let allowed =
            |hypothesis: usize| chances[hypothesis] * f64::from(example.allowed[hypothesis]);
        // Rounding can leave "none of them" no chance at all.
        let of_answer = (0..chances.len()).map(allowed).sum::<f64>();
        let floored = of_answer + 1e-13;
        if let Some(gradient) = gradient {
            self.each_feature(
                &example.shape,
                &example.log_odds,
                |candidate, slot, value| {
                    gradient[slot] +=
                        value * (chances[candidate] * of_answer - allowed(candidate)) / floored;
                },
            );
        }
        -floored.ln()
    }

    fn train(&self, examples: Vec<&Example>, shrinkage: f64) -> Vec<f64> {
        minimise(vec![0.0; SHARED + self.slots.len()], |weights, gradient| {
            let mut loss = 0.0;
            for (slot, weight) in weights.iter().enumerate() {
                let precision = SHARED_SHRINKAGE.get(slot).copied().unwrap_or(shrinkage);
                loss += 0.5 * precision * weight * weight;
                gradient[slot] += precision * weight;
            }
            loss + examples
                .iter()
                .map(|example| self.loss(weights, example, Some(gradient)))
                .sum::<f64>()
        })
    }

    fn held_out_losses(&self, examples: &[Example], shrinkage: f64) -> Vec<f64> {
        let without_fold = |fold: usize| {
            let others = examples
                .iter()
                .enumerate()
                .filter(|(index, _)| index % FOLDS != fold);
            self.train(others.map(|(_, example)| example).collect(), shrinkage)
        };
        let weights: Vec<Vec<f64>> = (0..FOLDS).map(without_fold).collect();
        examples
            .iter()
            .enumerate()
            .map(|(index, example)| self.loss(&weights[index % FOLDS], example, None))
            .collect()
    }
}

fn mean(numbers: &[f64]) -> f64 {
    numbers.iter().sum::<f64>() / numbers.len() as f64
}

fn is_clearly_lower(after: &[f64], before: &[f64]) -> bool {
    let gains: Vec<f64> = before
        .iter()
        .zip(after)
        .map(|(before, after)| before - after)
        .collect();
    let gain = mean(&gains);
    let variance = mean(
        &gains
            .iter()
            .map(|each| (each - gain).powi(2))
            .collect::<Vec<_>>(),
    );
    gain > CONVINCING * (variance / gains.len() as f64).sqrt()
}
