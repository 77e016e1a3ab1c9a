//! The identifying values of a set of records, with each distinct value held once.

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use crate::values::{Field, Format, Kind, Value};

/// A field with one of these in its name is one that siblings share.
const SURNAME_WORDS: [&str; 3] = ["surname", "last", "family"];
const HOUSEHOLD_WORDS: [&str; 11] = [
    "father", "mother", "husband", "spouse", "guardian", "relative", "parent", "house", "ration",
    "khata", "account",
];
/// A number that more records or more names share than this is an office's, or a made-up one.
const MOST_RECORDS_PER_NUMBER: u32 = 100;
const MOST_NAMES_PER_NUMBER: usize = 12;

/// A value's position among its field's distinct values.
pub type ValueId = u32;

pub struct Attribute {
    pub name: String,
    pub field: Field,
    pub values: IndexSet<Value, foldhash::fast::RandomState>,
    /// How many records have each value.
    pub counts: Vec<u32>,
    /// For each value that is text, one bit for each pair of neighbouring bytes.
    pub letter_pairs: Vec<u128>,
    is_of_relative: bool,
}

impl Attribute {
    /// Whether relatives, who share a home and a phone, still differ in it.
    pub fn is_personal(&self) -> bool {
        let is_shared = self.is_named(&SURNAME_WORDS) || self.is_of_relative;
        match (self.field.kind, self.field.format) {
            (Kind::Name, _) | (Kind::Identifier, None) => !is_shared,
            (Kind::Date | Kind::Category | Kind::Boolean, _) | (_, Some(Format::Aadhaar)) => true,
            _ => self.is_named(&["mail", "email"]),
        }
    }

    fn is_named(&self, words: &[&str]) -> bool {
        has_word(&self.name, words)
    }

    /// A father's surname is his child's, and two namesakes would otherwise agree on it twice.
    fn without_shared_surname(&self, value: Value) -> Value {
        match &value {
            Value::Text(name) if self.field.kind == Kind::Name && self.is_of_relative => name
                .rsplit_once(' ')
                .map(|(given, _)| Value::Text(given.into()))
                .unwrap_or(value),
            _ => value,
        }
    }

    fn is_number(&self) -> bool {
        self.field.kind == Kind::Phone
            || (self.field.kind == Kind::Identifier
                && !matches!(self.field.format, Some(Format::Ifsc | Format::Pin)))
    }
}

fn letter_pairs(value: &Value) -> u128 {
    let Value::Text(text) = value else {
        return 0;
    };
    let bit = |pair: &[u8]| (37 * u32::from(pair[0]) + u32::from(pair[1])) % 127;
    text.as_bytes()
        .windows(2)
        .fold(0, |bits, pair| bits | 1 << bit(pair))
}

fn has_word(name: &str, words: &[&str]) -> bool {
    name.to_lowercase()
        .split(['_', '-', ' '])
        .any(|part| words.iter().any(|word| part.starts_with(word)))
}

pub struct People {
    pub(super) attributes: Vec<Attribute>,
    /// Record by record, with one cell for each attribute.
    cells: Vec<Option<ValueId>>,
    records: usize,
}

impl People {
    /// Push the records in an order that their content or ids decide, and results will not vary.
    pub fn new<'a>(fields: impl IntoIterator<Item = (&'a str, &'a Field)>) -> Self {
        let attribute = |(name, field): (&str, &Field)| Attribute {
            name: name.into(),
            field: field.clone(),
            values: IndexSet::default(),
            counts: Vec::new(),
            letter_pairs: Vec::new(),
            is_of_relative: has_word(name, &HOUSEHOLD_WORDS),
        };
        Self {
            attributes: fields.into_iter().map(attribute).collect(),
            cells: Vec::new(),
            records: 0,
        }
    }

    /// Takes one value, or none, for each field.
    pub fn push(&mut self, values: impl IntoIterator<Item = Option<Value>>) {
        for (attribute, value) in self.attributes.iter_mut().zip(values) {
            self.cells.push(value.map(|value| {
                let value = attribute.without_shared_surname(value);
                let (id, is_new) = attribute.values.insert_full(value);
                if is_new {
                    attribute.counts.push(0);
                    attribute
                        .letter_pairs
                        .push(letter_pairs(&attribute.values[id]));
                }
                attribute.counts[id] += 1;
                id as ValueId
            }));
        }
        self.records += 1;
    }

    pub fn len(&self) -> usize {
        self.records
    }

    pub fn is_empty(&self) -> bool {
        self.records == 0
    }

    pub(super) fn cell(&self, record: u32, attribute: usize) -> Option<ValueId> {
        self.cells[record as usize * self.attributes.len() + attribute]
    }

    /// Readies the records for linking. `known_overused` tells of numbers that are shared beyond them.
    pub fn clean(&mut self, known_overused: impl Fn(&Value) -> bool) {
        self.unswap_names();
        self.forget_overused(known_overused);
    }

    fn own_name(&self) -> Option<usize> {
        self.attributes
            .iter()
            .position(|other| other.field.kind == Kind::Name && other.is_personal())
    }

    /// Where given name and surname are apart, puts back those that are commoner the other way round.
    fn unswap_names(&mut self) {
        let surname = self
            .attributes
            .iter()
            .position(|other| other.field.kind == Kind::Name && other.is_named(&SURNAME_WORDS));
        let Some((given, surname)) = self.own_name().zip(surname) else {
            return;
        };
        let width = self.attributes.len();
        for cells in self.cells.chunks_mut(width) {
            let moved = |from: usize, to: usize| {
                let (from_field, to_field) = (&self.attributes[from], &self.attributes[to]);
                let id = cells[from]? as usize;
                let there = to_field.values.get_index_of(&from_field.values[id])?;
                Some((
                    there as ValueId,
                    f64::from(to_field.counts[there]) / f64::from(from_field.counts[id]),
                ))
            };
            if let (Some((as_surname, gain)), Some((as_given, other_gain))) =
                (moved(given, surname), moved(surname, given))
                && gain * other_gain > 1.0
            {
                (cells[given], cells[surname]) = (Some(as_given), Some(as_surname));
            }
        }
    }

    /// Blanks the phone and id numbers that are too widely shared to be anyone's own.
    fn forget_overused(&mut self, known_overused: impl Fn(&Value) -> bool) {
        let own_name = self.own_name();
        let width = self.attributes.len();
        for index in (0..width)
            .filter(|index| self.attributes[*index].is_number())
            .collect::<Vec<_>>()
        {
            let attribute = &self.attributes[index];
            let mut names = HashMap::<ValueId, HashSet<ValueId>>::default();
            for record in 0..self.records as u32 {
                let number = self
                    .cell(record, index)
                    .filter(|id| attribute.counts[*id as usize] as usize > MOST_NAMES_PER_NUMBER);
                if let Some((number, name)) =
                    number.zip(own_name.and_then(|name| self.cell(record, name)))
                {
                    names.entry(number).or_default().insert(name);
                }
            }
            let is_overused = |(id, value): (usize, &Value)| {
                attribute.counts[id] > MOST_RECORDS_PER_NUMBER
                    || names
                        .get(&(id as ValueId))
                        .is_some_and(|names| names.len() > MOST_NAMES_PER_NUMBER)
                    || known_overused(value)
            };
            let overused: Vec<bool> = attribute
                .values
                .iter()
                .enumerate()
                .map(is_overused)
                .collect();
            for cell in self.cells.iter_mut().skip(index).step_by(width) {
                if let Some(id) = cell.take_if(|id| overused[*id as usize]) {
                    self.attributes[index].counts[id as usize] = 0;
                }
            }
        }
    }
}
