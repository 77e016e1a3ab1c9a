//! A fitted linkage model, and how it weighs two people against each other.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use utoipa::ToSchema;

use super::compare::{self, DIFFERENT, LEVELS, Level, PARTLY};
use super::people::{People, ValueId};
use crate::values::{Format, Value};

/// How much a disagreement gains for each further record on both sides. Under 1, since sources copy.
const GAIN_PER_RECORD: f64 = 0.5;
const GREATEST_GAIN: f64 = 2.0;
/// Disagreements that are together this unlikely for one person contradict it.
const CONTRADICTION: f64 = 0.1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkModel {
    /// For two records picked at random: the odds that they are one person, and two relatives.
    pub(super) prior_odds: [f64; 2],
    pub(super) fields: BTreeMap<String, FieldWeights>,
    /// How many matching pairs it was learned from.
    pub matches: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FieldWeights {
    /// How much likelier each level is for one person, and for two relatives, than for strangers.
    pub ratios: [[f64; 2]; LEVELS],
    /// The band of each value that is not rare, by fingerprint.
    pub bands: BTreeMap<u64, u8>,
}

impl LinkModel {
    pub fn covers<'a>(&self, fields: impl Iterator<Item = &'a str>) -> bool {
        let mut names: Vec<&str> = fields.collect();
        names.sort_unstable();
        self.fields.keys().eq(names)
    }
}

/// What one or more records of a person say: for each field, its values with their counts.
#[derive(Clone, Default)]
pub struct Sketch(Vec<SmallVec<[(ValueId, u32); 2]>>);

impl Sketch {
    pub fn of(people: &People, records: impl IntoIterator<Item = u32>) -> Self {
        let mut sketch = Self(vec![SmallVec::new(); people.attributes.len()]);
        for record in records {
            (0..sketch.0.len())
                .filter_map(|field| Some((field, people.cell(record, field)?)))
                .for_each(|(field, value)| sketch.add(field, value, 1));
        }
        sketch
    }

    pub fn absorb(&mut self, other: &Self) {
        for (field, values) in other.0.iter().enumerate() {
            values
                .iter()
                .for_each(|(value, count)| self.add(field, *value, *count));
        }
    }

    fn add(&mut self, field: usize, value: ValueId, count: u32) {
        match self.0[field].iter_mut().find(|(known, _)| *known == value) {
            Some((_, total)) => *total += count,
            None => self.0[field].push((value, count)),
        }
    }
}

/// Whether two people are one, with the evidence for and against.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = LinkVerdict)]
pub struct Verdict {
    pub probability: f64,
    /// Different Aadhaar numbers rule out an automatic merge, whatever the probability.
    pub aadhaar_differs: bool,
    /// The fields that both have.
    pub evidence: Vec<Comparison>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = LinkEvidence)]
pub struct Comparison {
    pub field: String,
    /// How the closest two values compare.
    pub finding: String,
    /// In bits: positive for one person, and negative for strangers.
    pub against_strangers: f64,
    /// The same, against their being two members of one household.
    pub against_relatives: f64,
}

/// A model applied to one set of records.
pub struct Scorer<'a> {
    pub(super) people: &'a People,
    prior_odds: [f64; 2],
    /// By attribute.
    ratios: Vec<&'a [[f64; 2]; LEVELS]>,
    bands: Vec<Vec<u8>>,
}

impl<'a> Scorer<'a> {
    /// The model must cover the records' fields.
    pub fn new(model: &'a LinkModel, people: &'a People) -> Self {
        let weights = || {
            people
                .attributes
                .iter()
                .map(|attribute| (attribute, &model.fields[&attribute.name]))
        };
        let bands = weights().map(|(attribute, weights)| {
            let band = |value: &Value| {
                weights
                    .bands
                    .get(&value.fingerprint())
                    .copied()
                    .unwrap_or(0)
            };
            attribute.values.iter().map(band).collect()
        });
        Self {
            people,
            prior_odds: model.prior_odds,
            ratios: weights().map(|(_, weights)| &weights.ratios).collect(),
            bands: bands.collect(),
        }
    }

    /// Takes two sets of records.
    pub fn verdict(
        &self,
        a: impl IntoIterator<Item = u32>,
        b: impl IntoIterator<Item = u32>,
    ) -> Verdict {
        let (a, b) = (Sketch::of(self.people, a), Sketch::of(self.people, b));
        let bits = |ratio: f64| (10.0 * ratio.log2()).round() / 10.0;
        let evidence =
            self.people
                .attributes
                .iter()
                .enumerate()
                .filter_map(|(field, attribute)| {
                    let (closest, [same, relatives]) = self.compare(field, &a, &b)?;
                    Some(Comparison {
                        field: attribute.name.clone(),
                        finding: compare::describe(closest).into(),
                        against_strangers: bits(same),
                        against_relatives: bits(same / relatives),
                    })
                });
        let odds = self.odds(&a, &b);
        Verdict {
            probability: (1e4 * odds / (1.0 + odds)).round() / 1e4,
            aadhaar_differs: self.aadhaar_differs(&a, &b),
            evidence: evidence.collect(),
        }
    }

    /// The odds that two single records are of one person.
    pub fn pair_odds(&self, a: u32, b: u32) -> f64 {
        let ratios = (0..self.ratios.len()).filter_map(|field| {
            let (a, b) = (self.people.cell(a, field)?, self.people.cell(b, field)?);
            Some(self.ratios[field][self.level(field, a, b)])
        });
        self.combine(ratios)
    }

    pub(super) fn odds(&self, a: &Sketch, b: &Sketch) -> f64 {
        self.combine((0..self.ratios.len()).filter_map(|field| Some(self.compare(field, a, b)?.1)))
    }

    /// Whether two people contradict each other, rather than just having little in common.
    pub(super) fn are_at_odds(&self, a: &Sketch, b: &Sketch) -> bool {
        let ratios =
            (0..self.ratios.len()).filter_map(|field| Some(self.compare(field, a, b)?.1[0]));
        ratios.filter(|ratio| *ratio < 1.0).product::<f64>() < CONTRADICTION
            && self.odds(a, b) < 0.1
    }

    pub(super) fn aadhaar_differs(&self, a: &Sketch, b: &Sketch) -> bool {
        let fields = self.people.attributes.iter().zip(a.0.iter().zip(&b.0));
        fields
            .filter(|(attribute, _)| attribute.field.format == Some(Format::Aadhaar))
            .any(|(_, (a, b))| {
                !a.is_empty()
                    && !b.is_empty()
                    && !a
                        .iter()
                        .any(|(value, _)| b.iter().any(|(other, _)| value == other))
            })
    }

    fn combine(&self, ratios: impl Iterator<Item = [f64; 2]>) -> f64 {
        let [same, relatives] = ratios.fold(self.prior_odds, |odds, ratio| {
            [odds[0] * ratio[0], odds[1] * ratio[1]]
        });
        same / (1.0 + relatives)
    }

    fn level(&self, field: usize, a: ValueId, b: ValueId) -> Level {
        compare::level(&self.people.attributes[field], &self.bands[field], a, b)
    }

    /// The closest level between the two sides' values, and the mean ratios over all their pairs.
    fn compare(&self, field: usize, a: &Sketch, b: &Sketch) -> Option<(Level, [f64; 2])> {
        let (a, b) = (&a.0[field], &b.0[field]);
        let [in_a, in_b] =
            [a, b].map(|values| f64::from(values.iter().map(|(_, count)| count).sum::<u32>()));
        if in_a == 0.0 || in_b == 0.0 {
            return None;
        }
        let (mut closest, mut mean) = (DIFFERENT, [0.0; 2]);
        for ((a, a_count), (b, b_count)) in a.iter().flat_map(|a| b.iter().map(move |b| (a, b))) {
            let (level, share) = (
                self.level(field, *a, *b),
                f64::from(a_count * b_count) / (in_a * in_b),
            );
            closest = closest.min(level);
            mean =
                std::array::from_fn(|class| mean[class] + share * self.ratios[field][level][class]);
        }
        let gain = (1.0 + GAIN_PER_RECORD * (in_a.min(in_b) - 1.0)).min(GREATEST_GAIN);
        if closest >= PARTLY && gain > 1.0 {
            // One wrong record explains a disagreement between two, but not between many.
            let odds_of_a_mistake = (mean[0] / mean[1].max(1.0)).min(1.0);
            mean[0] *= odds_of_a_mistake.powf(gain - 1.0);
        }
        Some((closest, mean))
    }
}
