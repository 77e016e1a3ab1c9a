//! What can happen in a history. There are few ids, so that acts keep running into each other.

use std::collections::BTreeMap;

use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, RngExt};

use super::model::Model;
use crate::support::SOURCES;

/// This source gives no farmer ids.
pub const LINKED: &str = "ration";
const FARMERS: [&str; 4] = ["A", "B", "C", "D"];
const PEOPLE: u32 = 4;

/// A source and a record id.
pub type Key = (&'static str, u32);

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub record: u32,
    pub farmer: Option<&'static str>,
    /// Whom the row describes.
    pub person: u32,
    /// In January 2026.
    pub day: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Export {
    pub source: &'static str,
    pub rows: Vec<Row>,
    pub is_snapshot: bool,
}

#[derive(Clone, Debug)]
pub enum Act {
    Load(Export),
    RollBack(i64),
    Merge {
        survivor: String,
        absorbed: String,
    },
    Undo(i64),
    Split {
        farmer: String,
        record: Key,
    },
    Consent(String),
    Withdraw(i64),
    Correct(String),
    /// A run, and the linking pass after it.
    Pass,
}

/// What the service answered, and what its linker chose, which the model cannot foresee.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub is_done: bool,
    /// Refused because records moved while it waited.
    pub was_overtaken: bool,
    pub id: i64,
    pub new_farmer: String,
    pub links: BTreeMap<Key, String>,
    /// Each with its id, survivor and absorbed farmer.
    pub merges: Vec<(i64, String, String)>,
}

impl Act {
    /// The linker's choices are read afterwards, so it is left out of steps that are `contended`.
    pub fn random(random: &mut impl Rng, model: &Model, is_contended: bool) -> Self {
        loop {
            let act = Self::attempt(random, model);
            let links = |act: &Self| match act {
                Self::Load(export) => export.source == LINKED,
                other => matches!(other, Self::Pass),
            };
            if let Some(act) = act.filter(|act| !is_contended || !links(act)) {
                return act;
            }
        }
    }

    fn attempt(random: &mut impl Rng, model: &Model) -> Option<Self> {
        let holders = model.holders();
        let Some((record, farmer)) = holders.iter().choose(random) else {
            return Some(Self::Load(Export::random(random)));
        };
        let farmer = farmer.clone();
        Some(match random.random_range(0..40) {
            0..10 => Self::Load(Export::random(random)),
            10..14 => Self::RollBack(model.load_ids().rev().take(3).choose(random)?),
            14..21 => Self::Merge {
                absorbed: holders
                    .values()
                    .filter(|other| **other != farmer)
                    .choose(random)?
                    .clone(),
                survivor: farmer,
            },
            21..27 => Self::Undo(model.merge_ids().choose(random)?),
            27..29 => Self::Split {
                farmer,
                record: *record,
            },
            29..34 => Self::Consent(farmer),
            34 => Self::Withdraw(model.consent_ids().choose(random)?),
            35..39 => Self::Correct(farmer),
            _ => Self::Pass,
        })
    }
}

impl Export {
    fn random(random: &mut impl Rng) -> Self {
        let source = *SOURCES.choose(random).unwrap();
        let mut rows = Vec::new();
        for record in 0..PEOPLE {
            let is_linked = source == LINKED;
            let farmer = match random.random_bool(0.65) {
                true => FARMERS[record as usize],
                false => FARMERS.choose(random).unwrap(),
            };
            let is_reused = !is_linked && random.random_bool(0.1);
            let row = Row {
                record,
                farmer: (!is_linked).then_some(farmer),
                person: (record + u32::from(is_reused)) % PEOPLE,
                day: random.random_bool(0.3).then(|| random.random_range(1..4)),
            };
            rows.extend(random.random_bool(0.6).then_some(row));
        }
        Self {
            source,
            rows,
            is_snapshot: random.random_bool(0.15),
        }
    }

    /// That of its newest row.
    pub fn day(&self) -> Option<u32> {
        self.rows.iter().filter_map(|row| row.day).max()
    }
}
