//! Finds the pairs of records that are worth comparing.
//!
//! Records that share a value form a block. A block that is too large is split by a second field,
//! and if need be a third, so that the data decides the rules.

use std::cmp::Reverse;

use ordered_float::OrderedFloat;
use rayon::prelude::*;

use super::people::People;

const LARGEST_BLOCK: usize = 40;
const DEEPEST: usize = 4;
/// The ways to split a block grow with the fourth power of the fields, so only the most telling are used.
const MOST_FIELDS: usize = 12;
/// From each first field. Fields that say little, or the same thing, would otherwise pair almost everyone.
const MOST_PAIRS_PER_RECORD: usize = 200;

/// Sorted, without repeats, and with the lower record first. Each has a record that `is_open`.
pub fn candidate_pairs(people: &People, is_open: &[bool]) -> Vec<(u32, u32)> {
    let everyone: Vec<u32> = (0..people.len() as u32).collect();
    let fields = telling_fields(people);
    let from_field = |first: usize| {
        let mut pairs = Vec::new();
        Blocker {
            people,
            is_open,
            pairs: &mut pairs,
        }
        .split(&everyone, &fields[first..], 1);
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    };
    let mut pairs = (0..fields.len())
        .into_par_iter()
        .map(from_field)
        .collect::<Vec<_>>()
        .concat();
    pairs.par_sort();
    pairs.dedup();
    pairs
}

/// In their own order. A field tells more the more records have it, and the less often two of them agree.
fn telling_fields(people: &People) -> Vec<usize> {
    let information = |field: &usize| {
        let counts = people.attributes[*field].counts.iter();
        let counts = counts.map(|count| f64::from(*count));
        let records: f64 = counts.clone().sum();
        let agreeing: f64 = counts.map(|count| count * count).sum();
        records * (records * records / agreeing.max(1.0)).max(1.0).ln()
    };
    let mut fields: Vec<usize> = (0..people.attributes.len()).collect();
    fields.sort_by_cached_key(|field| Reverse(OrderedFloat(information(field))));
    fields.truncate(MOST_FIELDS);
    fields.sort_unstable();
    fields
}

struct Blocker<'a> {
    people: &'a People,
    is_open: &'a [bool],
    pairs: &'a mut Vec<(u32, u32)>,
}

impl Blocker<'_> {
    /// Splits by the first of `fields`, and then by the others.
    fn split(&mut self, records: &[u32], fields: &[usize], depth: usize) {
        if depth > 1 && self.pairs.len() > MOST_PAIRS_PER_RECORD * self.people.len() {
            return;
        }
        let field = fields[0];
        let keyed = records
            .iter()
            .filter_map(|record| Some((self.people.cell(*record, field)?, *record)));
        let mut keyed: Vec<(u32, u32)> = keyed.collect();
        keyed.sort_unstable();
        for block in keyed.chunk_by(|a, b| a.0 == b.0) {
            if block.len() < 2
                || !block
                    .iter()
                    .any(|(_, record)| self.is_open[*record as usize])
            {
                continue;
            }
            let members: Vec<u32> = block.iter().map(|(_, record)| *record).collect();
            if members.len() <= LARGEST_BLOCK {
                self.pair_all(&members);
                continue;
            }
            if depth > 1 {
                // Many copies of one person never split into small blocks, so neighbours are tried too.
                members
                    .windows(2)
                    .for_each(|neighbours| self.pair_all(neighbours));
            }
            if depth < DEEPEST {
                (1..fields.len()).for_each(|next| self.split(&members, &fields[next..], depth + 1));
            }
        }
    }

    fn pair_all(&mut self, members: &[u32]) {
        for (position, second) in members.iter().enumerate() {
            let firsts = members[..position]
                .iter()
                .filter(|first| self.is_open[**first as usize] || self.is_open[*second as usize]);
            self.pairs.extend(firsts.map(|first| (*first, *second)));
        }
    }
}
