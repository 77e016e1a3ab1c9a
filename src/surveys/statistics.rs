//! How well confidences match what a weighted sample of calls found.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

const BINS: usize = 10;
const RESAMPLES: u64 = 200;

/// One answered question.
#[derive(Clone, Copy)]
pub struct Observation {
    /// Both count from 0.
    pub farmer: usize,
    pub field: usize,
    pub weight: f64,
    pub confidence: f64,
    pub is_right: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Figures {
    /// The share of values that were right. This and all below are weighted to stand for the whole registry.
    pub accuracy: f64,
    /// The mean confidence in those values.
    pub confidence: f64,
    /// The mean squared gap between confidence and outcome.
    pub brier: f64,
    /// The gaps between confidence and accuracy, by field and tenth of confidence, over the number right.
    pub weighted_mape: f64,
    /// A 95% interval, from resampling farmers.
    #[schema(value_type = Vec<f64>)]
    pub weighted_mape_interval: [f64; 2],
    /// Between confidence and accuracy across those groups. Null if either never varies.
    pub correlation: Option<f64>,
    /// The reliability curve: each tenth of confidence that has answers.
    pub curve: Vec<CurvePoint>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct CurvePoint {
    pub confidence: f64,
    pub accuracy: f64,
    pub answers: u64,
}

#[derive(Clone, Copy, Default)]
struct Bin {
    answers: u64,
    weight: f64,
    confidence: f64,
    right: f64,
}

impl Bin {
    fn plus(self, other: &Self) -> Self {
        Self {
            answers: self.answers + other.answers,
            weight: self.weight + other.weight,
            confidence: self.confidence + other.confidence,
            right: self.right + other.right,
        }
    }

    fn point(&self) -> CurvePoint {
        CurvePoint {
            confidence: self.confidence / self.weight,
            accuracy: self.right / self.weight,
            answers: self.answers,
        }
    }
}

impl Figures {
    /// `None` without observations.
    pub fn of(observations: &[Observation]) -> Option<Self> {
        let farmers = observations
            .iter()
            .map(|observation| observation.farmer + 1)
            .max()?;
        let bins = binned(observations, &vec![1.0; farmers]);
        let all = bins.iter().fold(Bin::default(), Bin::plus);
        let squared_gap =
            |o: &Observation| o.weight * (o.confidence - f64::from(o.is_right)).powi(2);
        let tenths = (0..BINS).map(|tenth| {
            bins.iter()
                .skip(tenth)
                .step_by(BINS)
                .fold(Bin::default(), Bin::plus)
        });
        Some(Self {
            accuracy: all.point().accuracy,
            confidence: all.point().confidence,
            brier: observations.iter().map(squared_gap).sum::<f64>() / all.weight,
            weighted_mape: weighted_mape(&bins),
            weighted_mape_interval: interval(observations, farmers, weighted_mape(&bins)),
            correlation: correlation(&bins, &all),
            curve: tenths
                .filter(|tenth| tenth.answers > 0)
                .map(|tenth| tenth.point())
                .collect(),
        })
    }
}

/// By field and then by tenth of confidence, with each farmer counted `repeats` times.
fn binned(observations: &[Observation], repeats: &[f64]) -> Vec<Bin> {
    let mut bins = Vec::new();
    for observation in observations {
        let index = observation.field * BINS
            + ((observation.confidence * BINS as f64) as usize).min(BINS - 1);
        bins.resize(bins.len().max(index + 1), Bin::default());
        let weight = observation.weight * repeats[observation.farmer];
        let (confidence, right) = (
            weight * observation.confidence,
            weight * f64::from(observation.is_right),
        );
        bins[index] = bins[index].plus(&Bin {
            answers: 1,
            weight,
            confidence,
            right,
        });
    }
    bins
}

fn weighted_mape(bins: &[Bin]) -> f64 {
    let gaps: f64 = bins
        .iter()
        .map(|bin| (bin.confidence - bin.right).abs())
        .sum();
    gaps / bins.iter().map(|bin| bin.right).sum::<f64>().max(1.0)
}

/// Sampling noise only ever adds to absolute gaps, so the resamples are reflected about the
/// estimate (the basic bootstrap interval), which removes that bias.
fn interval(observations: &[Observation], farmers: usize, estimate: f64) -> [f64; 2] {
    let resample = |seed| {
        let (mut random, mut repeats) = (Pcg64Mcg::seed_from_u64(seed), vec![0.0; farmers]);
        (0..farmers).for_each(|_| repeats[random.random_range(0..farmers)] += 1.0);
        weighted_mape(&binned(observations, &repeats))
    };
    let mut resampled: Vec<f64> = (0..RESAMPLES).into_par_iter().map(resample).collect();
    resampled.sort_by(f64::total_cmp);
    let reflected = |share: f64| 2.0 * estimate - resampled[(share * RESAMPLES as f64) as usize];
    [
        reflected(0.975).clamp(0.0, estimate),
        reflected(0.025).max(estimate),
    ]
}

fn correlation(bins: &[Bin], all: &Bin) -> Option<f64> {
    let (mut covariance, mut confidence_variance, mut accuracy_variance) = (0.0, 0.0, 0.0);
    for bin in bins.iter().filter(|bin| bin.answers > 0) {
        let confidence = bin.point().confidence - all.point().confidence;
        let accuracy = bin.point().accuracy - all.point().accuracy;
        covariance += bin.weight * confidence * accuracy;
        confidence_variance += bin.weight * confidence * confidence;
        accuracy_variance += bin.weight * accuracy * accuracy;
    }
    let spread = (confidence_variance * accuracy_variance).sqrt();
    (spread > 1e-9).then(|| covariance / spread)
}
