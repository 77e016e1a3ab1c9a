//! TruthFinder (Yin, Han and Yu, KDD 2007), with the paper's settings or with Odisha's.
//!
//! ```text
//! τ(w) = −ln(1 − t(w))                    σ(f) = Σ τ(w) over the sources of f
//! σ*(f) = σ(f) + ρ · Σ σ(f′) · imp(f′ → f) over the point's other facts
//! s(f) = 1 / (1 + exp(−γ · σ*(f)))        t(w) = mean of s over w's facts
//! ```

use ordered_float::OrderedFloat;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::evidence::{Evidence, Tally};
use super::point::{Point, SourceId};
use super::scores::{Part, PerCandidate, Scores, Workings};
use crate::learning::sigmoid;
use crate::values::similarity;

const MAX_ROUNDS: u32 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Settings {
    /// Trust per source and field, learned from points with several sources. Rivals imply −1.
    Odisha,
    /// Trust per source. A rival implies its similarity, less one half.
    Paper,
}

struct Constants {
    first_trust: f64,
    highest_trust: f64,
    rho: f64,
    gamma: f64,
}

impl Settings {
    const fn constants(self) -> Constants {
        match self {
            Self::Odisha => Constants {
                first_trust: 0.5,
                highest_trust: 0.975,
                rho: 1.0,
                gamma: 1.0,
            },
            // The paper sets no ceiling; this one only keeps τ finite.
            Self::Paper => Constants {
                first_trust: 0.9,
                highest_trust: 1.0 - 1e-15,
                rho: 0.5,
                gamma: 0.3,
            },
        }
    }

    fn has_converged(self, before: &[f64], after: &[f64]) -> bool {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| x * y).sum::<f64>();
        match self {
            Self::Odisha => {
                before
                    .iter()
                    .zip(after)
                    .map(|(x, y)| (x - y).abs())
                    .sum::<f64>()
                    < 0.001
            }
            Self::Paper => {
                before.is_empty()
                    || 1.0 - dot(before, after) / (dot(before, before) * dot(after, after)).sqrt()
                        < 1e-5
            }
        }
    }
}

/// All of a point that its scores depend on.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Pattern {
    /// Each voice's source and fact.
    voices: SmallVec<[(SourceId, u32); 6]>,
    facts: usize,
    /// Row by row; empty under Odisha's settings.
    similarities: Vec<OrderedFloat<f64>>,
}

impl Pattern {
    fn of(point: &Point, settings: Settings) -> Self {
        let mut similarities = Vec::new();
        if settings == Settings::Paper && point.candidates.len() > 1 {
            for a in &point.candidates {
                let row = point
                    .candidates
                    .iter()
                    .map(|b| OrderedFloat(similarity(point.field.kind, a, b)));
                similarities.extend(row);
            }
        }
        let voices = point
            .voices
            .iter()
            .map(|voice| (voice.claim.source, voice.candidate as u32));
        Self {
            voices: voices.collect(),
            facts: point.candidates.len(),
            similarities,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TruthFinder {
    settings: Settings,
    /// τ, by source.
    weights: Vec<f64>,
    pub rounds: u32,
    pub converged: bool,
}

impl TruthFinder {
    pub fn untrained(settings: Settings) -> Self {
        Self {
            settings,
            weights: Vec::new(),
            rounds: 0,
            converged: true,
        }
    }

    /// Learns one trust per source from these fields together.
    pub fn fit(settings: Settings, evidence: &dyn Evidence, fields: &[usize]) -> Self {
        let patterns: Vec<_> = fields
            .par_iter()
            .map(|field| count_patterns(settings, evidence, *field))
            .collect();
        let mut trust = vec![settings.constants().first_trust; evidence.sources().len()];
        let mut model = Self::untrained(settings);
        loop {
            model.weights = trust.iter().map(|trust| tau(*trust)).collect();
            model.rounds += 1;
            let next = model.next_trust(&patterns);
            model.converged = settings.has_converged(&trust, &next);
            if model.converged || model.rounds == MAX_ROUNDS {
                return model;
            }
            trust = next;
        }
    }

    pub fn trust(&self, source: SourceId) -> f64 {
        1.0 - (-self.weight(source)).exp()
    }

    pub fn score(&self, point: &Point) -> Scores {
        self.score_pattern(&Pattern::of(point, self.settings))
    }

    pub fn explain(&self, point: &Point) -> Vec<Workings> {
        let pattern = Pattern::of(point, self.settings);
        let workings = |fact| {
            let parts = pattern.voices.iter().map(|(source, said)| Part {
                amount: self.weight(*source) * self.influence(&pattern, *said as usize, fact),
                ..Part::default()
            });
            Workings {
                parts: parts.collect(),
                ..Workings::default()
            }
        };
        (0..pattern.facts).map(workings).collect()
    }

    fn weight(&self, source: SourceId) -> f64 {
        let learned = self.weights.get(source as usize).copied();
        learned.unwrap_or_else(|| tau(self.settings.constants().first_trust))
    }

    /// How much of the support for `from` counts towards `to`.
    fn influence(&self, pattern: &Pattern, from: usize, to: usize) -> f64 {
        if from == to {
            return 1.0;
        }
        let implication = match self.settings {
            Settings::Odisha => -1.0,
            Settings::Paper => pattern.similarities[from * pattern.facts + to].0 - 0.5,
        };
        self.settings.constants().rho * implication
    }

    fn score_pattern(&self, pattern: &Pattern) -> Scores {
        let mut support: PerCandidate = smallvec![0.0; pattern.facts];
        for (source, fact) in &pattern.voices {
            support[*fact as usize] += self.weight(*source);
        }
        let adjusted = |to| {
            (0..pattern.facts)
                .map(|from| support[from] * self.influence(pattern, from, to))
                .sum()
        };
        let score: PerCandidate = (0..pattern.facts).map(adjusted).collect();
        let gamma = self.settings.constants().gamma;
        Scores {
            confidence: score.iter().map(|score| sigmoid(gamma * score)).collect(),
            score,
        }
    }

    fn next_trust(&self, fields: &[Vec<(Pattern, f64)>]) -> Vec<f64> {
        let by_field: Vec<_> = fields
            .par_iter()
            .map(|patterns| self.confidence_by_source(patterns))
            .collect();
        let constants = self.settings.constants();
        let mean_confidence = |source: usize| {
            let total: f64 = by_field.iter().map(|sums| sums[source].0).sum();
            let facts: f64 = by_field.iter().map(|sums| sums[source].1).sum();
            if facts > 0.0 {
                (total / facts).min(constants.highest_trust)
            } else {
                constants.first_trust
            }
        };
        (0..self.weights.len()).map(mean_confidence).collect()
    }

    /// For each source, the total confidence of its facts and their number.
    fn confidence_by_source(&self, patterns: &[(Pattern, f64)]) -> Vec<(f64, f64)> {
        let mut sums = vec![(0.0, 0.0); self.weights.len()];
        for (pattern, count) in patterns {
            let confidence = self.score_pattern(pattern).confidence;
            for (source, fact) in &pattern.voices {
                sums[*source as usize].0 += count * confidence[*fact as usize];
                sums[*source as usize].1 += count;
            }
        }
        sums
    }
}

fn tau(trust: f64) -> f64 {
    -(1.0 - trust).ln()
}

fn count_patterns(
    settings: Settings,
    evidence: &dyn Evidence,
    field: usize,
) -> Vec<(Pattern, f64)> {
    let mut tally = Tally::new();
    evidence.each_point(field, &mut |point| {
        if settings == Settings::Paper || point.has_several_sources() {
            tally.add(Pattern::of(point, settings), 1.0);
        }
    });
    tally.into_sorted()
}
