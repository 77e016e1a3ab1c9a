//! How two values of one field compare, as one of a few levels.

use super::people::{Attribute, ValueId};
use crate::values::{Kind, Nearness, Value, nearness};

/// Equal values come first, in bands by how many records have the value, from these counts up.
const BAND_FLOORS: [u32; 6] = [0, 13, 40, 150, 600, 2500];
pub const BANDS: usize = BAND_FLOORS.len();
pub const COARSER: Level = BANDS;
pub const SLIP: Level = BANDS + 1;
/// Alike in part: one surname, one year of birth, half the letters.
pub const PARTLY: Level = BANDS + 2;
pub const DIFFERENT: Level = BANDS + 3;
pub const LEVELS: usize = BANDS + 4;

pub type Level = usize;

/// A sample holds only some places, so how often it has one says nothing. They share a band.
pub fn band(kind: Kind, count: u32) -> Level {
    if kind == Kind::Place {
        0
    } else {
        BAND_FLOORS.partition_point(|floor| *floor <= count) - 1
    }
}

pub fn describe(level: Level) -> &'static str {
    match level {
        COARSER => "one is a shorter form of the other",
        SLIP => "nearly the same",
        PARTLY => "alike only in part",
        DIFFERENT => "different",
        _ => "the same",
    }
}

/// `bands` is by value.
pub fn level(attribute: &Attribute, bands: &[u8], a: ValueId, b: ValueId) -> Level {
    if a == b {
        return bands[a as usize].into();
    }
    let kind = attribute.field.kind;
    if matches!(kind, Kind::Place | Kind::Category | Kind::Boolean) || attribute.field.is_secret() {
        return DIFFERENT;
    }
    let letters = [a, b].map(|value| attribute.letter_pairs[value as usize]);
    let (a, b) = (&attribute.values[a as usize], &attribute.values[b as usize]);
    let is_symmetric = matches!(kind, Kind::Text | Kind::Phone | Kind::Identifier);
    let backwards = if is_symmetric {
        Nearness::Unrelated
    } else {
        nearness(kind, b, a)
    };
    match nearness(kind, a, b).min(backwards) {
        Nearness::Coarser => COARSER,
        Nearness::Slip => SLIP,
        Nearness::Unrelated => distant_level(kind, a, b, letters),
    }
}

fn distant_level(kind: Kind, a: &Value, b: &Value, letters: [u128; 2]) -> Level {
    match (a, b) {
        (Value::Date(a), Value::Date(b)) if (*a - *b).num_days().abs() <= 2 * 365 => PARTLY,
        (Value::Text(_), Value::Text(_)) if kind != Kind::Phone => {
            // Shared pairs of letters survive typos anywhere, and words in another order.
            let [a, b] = letters;
            match 200 * (a & b).count_ones() / (a.count_ones() + b.count_ones()).max(1) {
                75.. if kind == Kind::Text => SLIP,
                45.. => PARTLY,
                _ => DIFFERENT,
            }
        }
        _ => DIFFERENT,
    }
}
