//! Finds the pairs of records that are worth comparing.
//!
//! Records that share a value form a block. A block that is too large is split by a second field,
//! and if need be a third, so that the data decides the rules.

use rayon::prelude::*;

use super::people::People;

const LARGEST_BLOCK: usize = 40;
const DEEPEST: usize = 4;

/// Sorted, without repeats, and with the lower record first. Each has a record that `is_open`.
pub fn candidate_pairs(people: &People, is_open: &[bool]) -> Vec<(u32, u32)> {
    let everyone: Vec<u32> = (0..people.len() as u32).collect();
    let from_field = |field| {
        let mut pairs = Vec::new();
        Blocker {
            people,
            is_open,
            pairs: &mut pairs,
        }
        .split(&everyone, field, 1);
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    };
    let mut pairs = (0..people.attributes.len())
        .into_par_iter()
        .map(from_field)
        .collect::<Vec<_>>()
        .concat();
    pairs.par_sort();
    pairs.dedup();
    pairs
}

struct Blocker<'a> {
    people: &'a People,
    is_open: &'a [bool],
    pairs: &'a mut Vec<(u32, u32)>,
}

impl Blocker<'_> {
    fn split(&mut self, records: &[u32], field: usize, depth: usize) {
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
                (field + 1..self.people.attributes.len())
                    .for_each(|next| self.split(&members, next, depth + 1));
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
