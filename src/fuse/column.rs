//! One field's claims. Each distinct spelling is read once.

use std::collections::BTreeMap;

use compact_str::CompactString;

use crate::truth::{Claim, Point, SourceId};
use crate::values::{Field, Value};

#[derive(Clone, Copy)]
pub struct Entry {
    pub entity: u32,
    pub source: SourceId,
    pub spelling: u32,
}

pub struct Column {
    pub name: String,
    pub field: Field,
    /// Sorted by entity. Claims that abstain or cannot be read are left out.
    pub entries: Vec<Entry>,
    pub spellings: Vec<CompactString>,
    /// By spelling.
    pub values: Vec<Option<Value>>,
    /// Verified values and their spellings, by entity.
    pub answers: BTreeMap<u32, (Value, CompactString)>,
}

impl Column {
    pub fn verified(&self, entity: u32) -> Option<&(Value, CompactString)> {
        self.answers.get(&entity)
    }

    pub fn entries_of(&self, entity: u32) -> &[Entry] {
        let start = self.entries.partition_point(|entry| entry.entity < entity);
        let end = self.entries.partition_point(|entry| entry.entity <= entity);
        &self.entries[start..end]
    }

    /// Runs of about `size` entries that split no entity.
    pub fn batches(&self, size: usize) -> impl Iterator<Item = &[Entry]> {
        let mut rest = self.entries.as_slice();
        std::iter::from_fn(move || {
            let last_entity = rest.get(size).or(rest.last())?.entity;
            rest.split_off(..rest.partition_point(|entry| entry.entity <= last_entity))
        })
    }

    pub fn each_point(&self, entries: &[Entry], mut visit: impl FnMut(u32, &Point)) {
        let mut claims = Vec::new();
        for of_entity in entries.chunk_by(|a, b| a.entity == b.entity) {
            claims.clear();
            claims.extend(of_entity.iter().filter_map(|entry| self.claim(entry)));
            visit(of_entity[0].entity, &Point::new(&self.field, &mut claims));
        }
    }

    fn claim(&self, entry: &Entry) -> Option<Claim<'_>> {
        Some(Claim {
            source: entry.source,
            value: self.values[entry.spelling as usize].clone()?,
            written: &self.spellings[entry.spelling as usize],
            observed: None,
        })
    }
}
