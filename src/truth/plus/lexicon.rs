//! Sorts a field's values into classes by how common they are.
//!
//! The model learns, per class, how often a value is true and how often it is a mistake. So
//! agreeing on paddy proves little, and a name that nobody else bears is probably a typo.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::Datelike;
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::truth::evidence::Evidence;
use crate::truth::point::{Claim, Point};
use crate::values::text::{lowercase, tidy};
use crate::values::{Field, Kind, Nearness, Value, nearness};

pub type Class = u8;

/// Classes 0 to 3 hold values by the number of points that have them, from these counts up.
const BAND_FLOORS: [u32; 4] = [0, 3, 10, 50];
pub const RAREST: usize = 0;
/// 1 January often stands for a year alone.
const NEW_YEARS_DAY: Class = 4;
/// From here on, each class is one common value.
pub const FIRST_COMMON: usize = 5;

const MAX_COMMON: usize = 24;
const COMMON_SHARE: f64 = 0.02;
/// A field with more labels than this has too many pairs to learn their confusions.
const MAX_LABELS: usize = 8;
/// Most rare values are never seen in a sample.
const UNSEEN_PER_SEEN: f64 = 20.0;
const QUANTILES: usize = 150;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lexicon {
    common: Vec<Value>,
    /// Whether `common` is every value that the field can take.
    pub is_closed: bool,
    /// The band of each value, or word of a name, that is not in the rarest; by fingerprint.
    #[serde(serialize_with = "in_order")]
    bands: HashMap<u64, Class>,
    /// How many distinct values each of the first classes was seen to hold.
    distinct: [u32; FIRST_COMMON],
    /// How many of the field's values are coarser forms of a typical one, and how many slips of it.
    pub neighbours: [f64; 2],
}

fn in_order<S: serde::Serializer>(bands: &HashMap<u64, Class>, out: S) -> Result<S::Ok, S::Error> {
    bands.iter().collect::<BTreeMap<_, _>>().serialize(out)
}

impl Lexicon {
    pub fn learn(evidence: &dyn Evidence, index: usize, field: &Field) -> Self {
        if let Some(labels) = labels_of(field) {
            return Self {
                common: labels,
                is_closed: true,
                ..Self::default()
            };
        }
        let mut values = HashMap::<Value, u32>::default();
        let mut words = HashMap::<u64, u32>::default();
        let mut in_point = HashSet::default();
        evidence.each_point(index, &mut |point| {
            for value in &point.candidates {
                *values.entry((*value).clone()).or_default() += 1;
            }
            if field.kind == Kind::Name {
                for voice in &point.voices {
                    each_word(voice.claim.written, |word| _ = in_point.insert(word));
                }
                in_point
                    .drain()
                    .for_each(|word| *words.entry(word).or_default() += 1);
            }
        });

        let mut lexicon = Self {
            common: commonest(&values, field),
            neighbours: neighbours(&values, field),
            ..Self::default()
        };
        for (value, count) in values
            .iter()
            .filter(|(value, _)| !lexicon.common.contains(value))
        {
            let class = if is_new_years_day(value) {
                NEW_YEARS_DAY
            } else {
                band(*count)
            };
            lexicon.distinct[usize::from(class)] += 1;
        }
        let counts = match field.kind {
            Kind::Name => words,
            _ => values
                .iter()
                .map(|(value, count)| (value.fingerprint(), *count))
                .collect(),
        };
        lexicon.bands = counts
            .into_iter()
            .map(|(key, count)| (key, band(count)))
            .collect();
        lexicon.bands.retain(|_, band| *band > 0);
        if field.kind == Kind::Name {
            // Names are banded by their words, so any band can hold a great many.
            lexicon.distinct = [values.len() as u32; FIRST_COMMON];
        }
        lexicon
    }

    pub fn classes(&self) -> usize {
        FIRST_COMMON + self.common.len()
    }

    pub fn class(&self, point: &Point, candidate: usize) -> Class {
        let value = point.candidates[candidate];
        if let Some(position) = self.common.iter().position(|common| common == value) {
            return (FIRST_COMMON + position) as Class;
        }
        if point.field.kind == Kind::Name {
            let spellings = point
                .supporters(candidate)
                .map(|claim| self.spelling_plausibility(Kind::Name, claim));
            return spellings.max().unwrap_or(0);
        }
        if is_new_years_day(value) {
            return NEW_YEARS_DAY;
        }
        self.band_of(value.fingerprint())
    }

    /// The chance of one particular value, given its class.
    pub fn share_within(&self, class: usize) -> f64 {
        match class {
            RAREST => 1.0 / (UNSEEN_PER_SEEN * f64::from(self.distinct[RAREST].max(50))),
            FIRST_COMMON.. => 1.0,
            _ if class == usize::from(NEW_YEARS_DAY) => {
                1.0 / f64::from(self.distinct[class].max(50))
            }
            _ => 1.0 / f64::from(self.distinct[class].max(1)),
        }
    }

    /// How likely the truth is taken to be in a class before anything is learned; not normalised.
    pub fn first_weight(&self, class: usize) -> f64 {
        match class {
            RAREST | FIRST_COMMON.. => 1.0,
            _ if class == usize::from(NEW_YEARS_DAY) => 0.05,
            _ => f64::from(self.distinct[class]).clamp(0.001, 1.0),
        }
    }

    /// The band of a name's rarest word, as this claim spells it.
    pub fn spelling_plausibility(&self, kind: Kind, claim: &Claim) -> Class {
        if kind != Kind::Name {
            return 0;
        }
        let mut rarest = band(u32::MAX);
        each_word(claim.written, |word| {
            rarest = rarest.min(self.band_of(word))
        });
        rarest
    }

    fn band_of(&self, fingerprint: u64) -> Class {
        self.bands.get(&fingerprint).copied().unwrap_or(0)
    }
}

fn labels_of(field: &Field) -> Option<Vec<Value>> {
    match field.kind {
        Kind::Boolean => Some(vec![Value::Boolean(false), Value::Boolean(true)]),
        Kind::Category if (2..=MAX_LABELS).contains(&field.values.len()) => Some(
            field
                .values
                .keys()
                .map(|code| Value::Text(code.into()))
                .collect(),
        ),
        _ => None,
    }
}

/// Personal values get no class of their own, so a stored model names nobody.
fn commonest(values: &HashMap<Value, u32>, field: &Field) -> Vec<Value> {
    if field.is_secret() || matches!(field.kind, Kind::Name | Kind::Phone) {
        return Vec::new();
    }
    let total: f64 = values.values().map(|count| f64::from(*count)).sum();
    let least = (COMMON_SHARE * total).max(10.0);
    let mut common: Vec<_> = values
        .iter()
        .filter(|(_, count)| f64::from(**count) >= least)
        .collect();
    common.sort_by_key(|(value, count)| (Reverse(**count), *value));
    common
        .into_iter()
        .take(MAX_COMMON)
        .map(|(value, _)| value.clone())
        .collect()
}

/// Where values lie close together, as air pressures do, being near the truth says little.
fn neighbours(values: &HashMap<Value, u32>, field: &Field) -> [f64; 2] {
    if !matches!(field.kind, Kind::Number | Kind::Date) {
        return [0.0; 2];
    }
    let mut sorted: Vec<_> = values.iter().collect();
    sorted.sort();
    let total: usize = values.values().map(|count| *count as usize).sum();
    let occurrences = sorted
        .iter()
        .flat_map(|(value, count)| std::iter::repeat_n(*value, **count as usize));
    let quantiles: Vec<&Value> = occurrences.step_by(total / QUANTILES + 1).collect();

    let mut near = [0.0; 3];
    for (said, truth) in quantiles
        .iter()
        .flat_map(|said| quantiles.iter().map(move |truth| (said, truth)))
    {
        if said != truth {
            near[nearness(field.kind, said, truth) as usize] += 1.0 / quantiles.len().pow(2) as f64;
        }
    }
    let same: f64 = sorted
        .iter()
        .map(|(_, count)| (f64::from(**count) / total as f64).powi(2))
        .sum();
    [Nearness::Coarser, Nearness::Slip]
        .map(|sort| near[sort as usize] / same.max(f64::MIN_POSITIVE))
}

fn band(count: u32) -> Class {
    (BAND_FLOORS.partition_point(|floor| *floor <= count) - 1) as Class
}

fn is_new_years_day(value: &Value) -> bool {
    matches!(value, Value::Date(date) if date.ordinal() == 1)
}

fn each_word(written: &str, mut visit: impl FnMut(u64)) {
    let tidied = if written.is_ascii() {
        written.into()
    } else {
        tidy(written)
    };
    for word in tidied.split([' ', '.']).filter(|word| !word.is_empty()) {
        visit(xxh3_64(lowercase(word).as_bytes()));
    }
}
