//! Finds sources that copy one another.
//!
//! Good sources agree too, so agreement alone proves nothing. The evidence is agreement on a rare
//! value that the point's other claims make surprising.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::lexicon::RAREST;
use super::mistakes::{Case, Mistakes};
use super::shape::Shape;
use super::story::{Account, Story};
use crate::truth::point::SourceId;

/// The rate of copying that is weighed against none.
const TRIAL_RATE: f64 = 0.3;
/// The natural logarithm of the likelihood ratio that makes a pair a suspect.
const CONVINCING: f64 = 20.0;
/// With enough data, any flaw in the model is convincing. Copiers also exceed chance by this much.
const TIMES_CHANCE: f64 = 4.0;
/// Bounds the pairs tried, which grow as the square of a point's voices.
const MOST_VOICES: usize = 100;

/// A source that is taken to copy another, with the evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Copying {
    /// Unless it was declared, the source with fewer records is taken to be the copier.
    pub copier: String,
    pub original: String,
    /// Whether an admin declared the pair.
    pub declared: bool,
    /// The share of the copier's values that are copies, where both sources have one.
    pub rate: f64,
    /// Sampled points at which the original gave a rare value and the copier also spoke.
    pub compared: u64,
    /// How many of those values were probably wrong, and repeated by the copier.
    pub shared_mistakes: u64,
    /// How many such repeats two independent sources would have.
    pub expected_by_chance: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Overlap {
    pub compared: f64,
    pub shared_mistakes: f64,
    pub expected_by_chance: f64,
    log_likelihood_ratio: f64,
}

impl Overlap {
    pub fn is_suspicious(&self) -> bool {
        self.log_likelihood_ratio > CONVINCING
            && self.shared_mistakes > TIMES_CHANCE * self.expected_by_chance
    }

    fn add(&mut self, other: Self, count: f64) {
        self.compared += count * other.compared;
        self.shared_mistakes += count * other.shared_mistakes;
        self.expected_by_chance += count * other.expected_by_chance;
        self.log_likelihood_ratio += count * other.log_likelihood_ratio;
    }
}

/// By copier and original.
pub type Overlaps = BTreeMap<(SourceId, SourceId), Overlap>;

pub fn pooled(by_field: Vec<Overlaps>) -> Overlaps {
    let mut pooled = Overlaps::new();
    for (pair, overlap) in by_field.into_iter().flatten() {
        pooled.entry(pair).or_default().add(overlap, 1.0);
    }
    pooled
}

/// Measures every pair of sources in one field, under a story in which nobody copies.
pub fn overlaps(story: &Story, patterns: &[(Shape, f64)]) -> Overlaps {
    let Account::Open(open) = &story.account else {
        return Overlaps::new();
    };
    let mut overlaps = HashMap::<_, Overlap>::default();
    for (shape, count) in patterns
        .iter()
        .filter(|(shape, _)| shape.voices.len() <= MOST_VOICES)
    {
        let posterior = story.posterior(open, shape);
        for (index, copier) in shape.voices.iter().enumerate() {
            let forecast = Forecast::of(open, shape, index, &posterior);
            let is_rare = |candidate| shape.class(candidate) == RAREST;
            for original in shape
                .voices
                .iter()
                .filter(|other| other.source != copier.source && is_rare(other.candidate()))
            {
                let agrees = f64::from(original.candidate() == copier.candidate());
                let overlap = Overlap {
                    compared: 1.0,
                    shared_mistakes: agrees * (1.0 - posterior[original.candidate()]),
                    expected_by_chance: forecast.wrongly_says[original.candidate()],
                    log_likelihood_ratio: (1.0 - TRIAL_RATE
                        + TRIAL_RATE * agrees / forecast.of_own_claim)
                        .ln(),
                };
                overlaps
                    .entry((copier.source, original.source))
                    .or_default()
                    .add(overlap, *count);
            }
        }
    }
    overlaps.into_iter().collect()
}

/// What a voice would be expected to say, given all the others.
struct Forecast {
    of_own_claim: f64,
    /// By candidate: the chance that it is wrong, and that the voice says it.
    wrongly_says: Vec<f64>,
}

impl Forecast {
    fn of(mistakes: &impl Mistakes, shape: &Shape, index: usize, posterior: &[f64]) -> Self {
        let voice = shape.voices[index];
        let mut heard = vec![0.0; shape.candidates()];
        shape
            .voices
            .iter()
            .for_each(|other| heard[other.candidate()] += 1.0);
        heard[voice.candidate()] -= 1.0;
        let heard_in_all = (shape.voices.len() - 1) as f64;
        let chance = |hypothesis, voice| {
            mistakes
                .chance(Case {
                    shape,
                    hypothesis,
                    voice,
                    heard: &heard,
                    heard_in_all,
                })
                .fresh
        };

        // Dividing out the voice's own claim leaves what the others alone suggest.
        let without: Vec<f64> = (0..posterior.len())
            .map(|truth| posterior[truth] / chance(truth, voice))
            .collect();
        let of_own_claim = 1.0 / without.iter().sum::<f64>();
        let wrongly_says = |candidate: usize| {
            let rivals = (0..posterior.len()).filter(|truth| *truth != candidate);
            rivals
                .map(|truth| of_own_claim * without[truth] * chance(truth, voice.saying(candidate)))
                .sum()
        };
        Self {
            of_own_claim,
            wrongly_says: (0..shape.candidates()).map(wrongly_says).collect(),
        }
    }
}
