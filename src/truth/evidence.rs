//! What a model is fitted to.

use std::hash::Hash;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use xxhash_rust::xxh3::xxh3_64;

use super::point::Point;
use crate::values::{Field, Value};

/// With this many records, a source's trust is known to about half a percentage point.
const RECORDS_SAMPLED_PER_SOURCE: f64 = 5000.0;

pub trait Evidence: Sync {
    /// Sorted by name.
    fn sources(&self) -> Vec<String>;

    fn fields(&self) -> Vec<(&str, &Field)>;

    /// Visits the points of the field at this position in `fields`, in any order.
    fn each_point(&self, field: usize, visit: &mut dyn FnMut(&Point));

    /// Visits the points that someone has checked, in an order that the data alone decides.
    fn each_answer(&self, field: usize, visit: &mut dyn FnMut(&Point, &Answer));
}

/// What a check found.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Is(Value),
    IsNot(Value),
}

/// An admin's word on whether one source copies another. It overrides what the data suggests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Lineage {
    pub copier: String,
    pub original: String,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Declared,
    Dismissed,
}

/// The share of a source's entities to fit on, so that small sources are seen as well as large.
pub fn sampling_share(records: u64) -> f64 {
    (RECORDS_SAMPLED_PER_SOURCE / records as f64).min(1.0)
}

pub fn is_sampled(entity: &str, share: f64) -> bool {
    xxh3_64(entity.as_bytes()) as f64 <= share * u64::MAX as f64
}

/// Counts repeats, so that fitting iterates over patterns of agreement instead of data points.
pub struct Tally<Pattern>(HashMap<Pattern, f64>);

impl<Pattern: Hash + Ord> Tally<Pattern> {
    pub fn new() -> Self {
        Self(HashMap::default())
    }

    pub fn add(&mut self, pattern: Pattern, count: f64) {
        *self.0.entry(pattern).or_default() += count;
    }

    /// Sorted, because a sum of floats depends on its order.
    pub fn into_sorted(self) -> Vec<(Pattern, f64)> {
        let mut counted: Vec<_> = self.0.into_iter().collect();
        counted.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        counted
    }
}
