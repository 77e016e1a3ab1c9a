//! Learns a linkage model by expectation–maximisation over the pairs that blocking finds.
//!
//! Every other pair is taken to be of strangers, so the estimates hold for the whole population.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::blocking::candidate_pairs;
use super::compare::{self, BANDS, COARSER, DIFFERENT, LEVELS, PARTLY, SLIP};
use super::people::{Attribute, People};
use super::weights::{FieldWeights, LinkModel};
use crate::values::Kind;

const ROUNDS: usize = 30;
const RANDOM_PAIRS: usize = 60_000;
/// With many fields, nearly every pair has a pattern of its own, and a sample must stand for them all.
const MANY_FIELDS: usize = 16;
const SAMPLED_PAIRS: usize = 150_000;
/// Imagined pairs that hold a small set of records to sensible weights.
const IMAGINED_STRANGERS: f64 = 10_000.0;
const IMAGINED_MATCHES: f64 = 20.0;
/// However few the data shows, there are this many pairs of relatives for each matching pair.
const FEWEST_RELATIVES: f64 = 0.05;
/// The chance that relatives agree, and nearly agree, in something personal: twins, Gita and Sita.
const RELATIVES_AGREE: [f64; 2] = [0.003, 0.015];

/// Each field's level, or `None` where either record lacks it.
type Pattern = SmallVec<[Option<u8>; 8]>;
type ByLevel = [f64; LEVELS];

/// `scale` is how many times larger the whole population is, if `people` are only some of its villages.
pub fn fit(people: &People, scale: f64) -> LinkModel {
    let mut fields: Vec<FieldFit> = people.attributes.iter().map(FieldFit::new).collect();
    let patterns = candidate_patterns(people, &fields);
    let at_random = count_patterns(people, &fields, &random_pairs(people.len()));
    fields
        .iter_mut()
        .enumerate()
        .for_each(|(index, field)| field.learn_strangers(&at_random, index));

    let all_pairs = pairs_among(people.len() as f64) + IMAGINED_STRANGERS;
    let mut found = [
        people.len() as f64 / 2.0 + 1.0,
        people.len() as f64 / 20.0 + 0.1,
    ];
    for _ in 0..ROUNDS {
        let ratios: Vec<_> = fields.iter().map(FieldFit::ratios).collect();
        let prior_odds = found.map(|pairs| pairs / all_pairs);
        fields
            .iter_mut()
            .for_each(|field| field.counts = [[0.0; LEVELS]; 2]);
        found = [1.0, 0.0];
        for (pattern, count) in &patterns {
            let levels = || {
                pattern
                    .iter()
                    .enumerate()
                    .filter_map(|(field, level)| Some((field, usize::from((*level)?))))
            };
            let odds: [f64; 2] = std::array::from_fn(|class| {
                levels()
                    .map(|(field, level)| ratios[field][level][class])
                    .product::<f64>()
                    * prior_odds[class]
            });
            for class in 0..2 {
                let pairs = count * odds[class] / (1.0 + odds[0] + odds[1]);
                found[class] += pairs;
                levels().for_each(|(field, level)| fields[field].counts[class][level] += pairs);
            }
        }
        found[1] = found[1].max(FEWEST_RELATIVES * found[0]);
    }
    LinkModel {
        prior_odds: found.map(|pairs| pairs / all_pairs / scale),
        fields: fields
            .iter()
            .map(|field| (field.attribute.name.clone(), field.weights(scale)))
            .collect(),
        matches: found[0] - 1.0,
    }
}

fn candidate_patterns(people: &People, fields: &[FieldFit]) -> Vec<(Pattern, f64)> {
    let pairs = candidate_pairs(people, &vec![true; people.len()]);
    if fields.len() <= MANY_FIELDS || pairs.len() <= SAMPLED_PAIRS {
        return count_patterns(people, fields, &pairs);
    }
    let step = pairs.len().div_ceil(SAMPLED_PAIRS);
    let sample: Vec<(u32, u32)> = pairs.into_iter().step_by(step).collect();
    let mut patterns = count_patterns(people, fields, &sample);
    patterns
        .iter_mut()
        .for_each(|(_, count)| *count *= step as f64);
    patterns
}

fn pairs_among(records: f64) -> f64 {
    (records * (records - 1.0) / 2.0).max(0.0)
}

fn random_pairs(records: usize) -> Vec<(u32, u32)> {
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
    let mut pick = || random.random_range(0..records as u32);
    let wanted = RANDOM_PAIRS.min(pairs_among(records as f64) as usize);
    std::iter::repeat_with(|| (pick(), pick()))
        .filter(|(a, b)| a != b)
        .take(wanted)
        .collect()
}

fn count_patterns(
    people: &People,
    fields: &[FieldFit],
    pairs: &[(u32, u32)],
) -> Vec<(Pattern, f64)> {
    let count_some = |pairs: &[(u32, u32)]| {
        let mut counts = HashMap::<Pattern, f64>::default();
        for (a, b) in pairs {
            let levels = fields.iter().enumerate().map(|(index, field)| {
                Some(compare::level(
                    field.attribute,
                    &field.bands,
                    people.cell(*a, index)?,
                    people.cell(*b, index)?,
                ) as u8)
            });
            *counts.entry(levels.collect()).or_default() += 1.0;
        }
        counts
    };
    let mut counts = BTreeMap::<Pattern, f64>::new();
    for (pattern, count) in pairs
        .par_chunks(1 << 18)
        .map(count_some)
        .collect::<Vec<_>>()
        .into_iter()
        .flatten()
    {
        *counts.entry(pattern).or_default() += count;
    }
    counts.into_iter().collect()
}

struct FieldFit<'a> {
    attribute: &'a Attribute,
    /// By value.
    bands: Vec<u8>,
    /// How many pairs of records have the field, and how many of those are at each level.
    pairs: f64,
    pairs_by_level: ByLevel,
    /// Each band's share of the records.
    band_shares: [f64; BANDS],
    /// The expected pairs at each level: of one person, and of relatives.
    counts: [ByLevel; 2],
}

impl<'a> FieldFit<'a> {
    fn new(attribute: &'a Attribute) -> Self {
        let bands: Vec<u8> = attribute
            .counts
            .iter()
            .map(|count| compare::band(attribute.field.kind, *count) as u8)
            .collect();
        let records: f64 = attribute.counts.iter().map(|count| f64::from(*count)).sum();
        let (mut pairs_by_level, mut band_shares) = ([0.0; LEVELS], [1e-9; BANDS]);
        band_shares[0] = 1.0 / (records + 1.0);
        for (band, count) in bands.iter().zip(&attribute.counts) {
            pairs_by_level[usize::from(*band)] += pairs_among((*count).into());
            band_shares[usize::from(*band)] += f64::from(*count) / (records + 1.0);
        }
        Self {
            attribute,
            bands,
            pairs: pairs_among(records),
            pairs_by_level,
            band_shares,
            counts: [[0.0; LEVELS]; 2],
        }
    }

    /// Equal pairs are counted exactly. The other levels are estimated from random pairs.
    fn learn_strangers(&mut self, at_random: &[(Pattern, f64)], index: usize) {
        let mut counts = [0.0; LEVELS];
        at_random
            .iter()
            .filter_map(|(pattern, count)| Some((pattern[index]?, count)))
            .for_each(|(level, count)| counts[usize::from(level)] += count);
        let total = counts.iter().sum::<f64>() + 1.0;
        for (pairs, count) in self.pairs_by_level.iter_mut().zip(counts).skip(BANDS) {
            *pairs = self.pairs * (count + 0.25) / total;
        }
    }

    /// What is expected of strangers before any data is seen.
    fn usual_for_strangers(&self, level: usize) -> f64 {
        let agree: f64 = match self.attribute.field.kind {
            Kind::Identifier | Kind::Phone => 1e-7,
            Kind::Date => 1e-4,
            Kind::Name | Kind::Text | Kind::Set => 2e-3,
            Kind::Place | Kind::Number => 2e-2,
            Kind::Category | Kind::Boolean => 0.45,
        };
        match level {
            COARSER | SLIP => (3.0 * agree).clamp(1e-5, 0.01),
            PARTLY => 0.05,
            DIFFERENT => 0.93 - agree,
            _ => agree * self.band_shares[level],
        }
    }

    fn for_strangers(&self, level: usize) -> f64 {
        let all = self.pairs_by_level[level];
        // Until the first round has found the matches, most rare equal values are taken to be such.
        let is_first_round = self.counts[0].iter().all(|count| *count == 0.0);
        let strangers = match level {
            0 if is_first_round && self.attribute.field.kind != Kind::Place => {
                (0.3 * all - 1.0).max(0.0)
            }
            // One pair is left out, so that a lone doubtful pair is no evidence against itself.
            ..BANDS => (all - self.counts[0][level] - self.counts[1][level] - 1.0).max(0.0),
            _ => all,
        };
        let usual = self.usual_for_strangers(level);
        ((strangers + IMAGINED_STRANGERS * usual) / (self.pairs + IMAGINED_STRANGERS))
            .max(usual / 100.0)
    }

    fn for_one_person(&self, level: usize) -> f64 {
        let usual = match level {
            COARSER | PARTLY => 0.02,
            SLIP => 0.06,
            DIFFERENT => 0.05,
            _ => 0.85 * self.band_shares[level],
        };
        self.estimate(0, level, usual)
    }

    fn for_relatives(&self, level: usize) -> f64 {
        let strangers = self.for_strangers(level);
        match (
            self.attribute.is_personal(),
            self.attribute.field.kind,
            level,
        ) {
            (false, kind, _) => {
                let usual = 0.7 * self.for_one_person(level) + 0.3 * strangers;
                let learned = self.estimate(1, level, usual);
                // Left to itself, the class drifts to strangers whose fathers are namesakes. Siblings
                // with one phone would then pass for one person.
                if matches!(kind, Kind::Phone | Kind::Identifier) {
                    (usual + learned) / 2.0
                } else {
                    learned
                }
            }
            (true, Kind::Name | Kind::Date, ..BANDS) => {
                strangers.max(RELATIVES_AGREE[0] * self.band_shares[level])
            }
            (true, Kind::Name, COARSER | SLIP) => strangers.max(RELATIVES_AGREE[1]),
            (true, Kind::Name, _) => self.estimate(1, level, 0.48),
            (true, ..) => strangers,
        }
    }

    fn estimate(&self, class: usize, level: usize, usual: f64) -> f64 {
        (self.counts[class][level] + IMAGINED_MATCHES * usual)
            / (self.counts[class].iter().sum::<f64>() + IMAGINED_MATCHES)
    }

    fn ratios(&self) -> [[f64; 2]; LEVELS] {
        std::array::from_fn(|level| {
            [self.for_one_person(level), self.for_relatives(level)]
                .map(|chance| chance / self.for_strangers(level))
        })
    }

    fn weights(&self, scale: f64) -> FieldWeights {
        let mut ratios = self.ratios();
        if self.attribute.field.kind == Kind::Place {
            ratios[0] = ratios[0].map(|ratio| ratio * scale);
        }
        let banded = self
            .attribute
            .values
            .iter()
            .zip(&self.bands)
            .filter(|(_, band)| **band > 0);
        FieldWeights {
            ratios,
            bands: banded
                .map(|(value, band)| (value.fingerprint(), *band))
                .collect(),
        }
    }
}
