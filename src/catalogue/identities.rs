//! What a stored record says about who it is of, and the keys by which it is found.

use super::{Catalogue, RowView};
use crate::records::{Record, keys, packing};
use crate::values::{Context, Field, Kind, Reading, Value};

impl Catalogue {
    pub fn identifying_fields(&self) -> impl Iterator<Item = (&str, &Field)> {
        self.identifying.iter().map(|index| {
            (
                self.fields[*index].name.as_str(),
                &self.fields[*index].field,
            )
        })
    }

    /// Visits each of a record's rows, with its date.
    pub fn each_row<'a>(
        &self,
        record: &'a Record,
        mut visit: impl FnMut(&RowView<'_, 'a>, Option<chrono::NaiveDate>),
    ) {
        let (mut packed, mut cells) = (record.cells.as_slice(), Vec::with_capacity(48));
        while let Some(header) = packing::unpack(&mut packed, &mut cells) {
            let context = Context {
                places: &self.places,
                arrived: record.arrived,
                load: record.load,
                notation: header.notation,
                within: &[],
            };
            visit(
                &RowView {
                    cells: &cells,
                    context,
                },
                header.observed,
            );
        }
    }

    /// The record's first value, if it has one, for each identifying field.
    pub fn identity(&self, record: &Record) -> Vec<Option<Value>> {
        let mut identity = vec![None; self.identifying.len()];
        let columns = self
            .sources
            .get(record.source as usize)
            .map_or(&[][..], |source| &source.mapping.columns);
        self.each_row(record, |row, _| {
            for column in columns {
                let position = self
                    .identifying
                    .iter()
                    .position(|field| *field == column.field);
                if let Some(position) = position.filter(|position| identity[*position].is_none())
                    && let Ok(Reading::Value(value)) = column.read(row)
                {
                    identity[position] = Some(value);
                }
            }
        });
        identity
    }

    /// Sorted, so that a place's key comes first.
    pub fn keys(&self, record: &Record) -> Option<Vec<i32>> {
        let mut all = self.linking_keys(&self.identity(record));
        self.each_row(record, |row, _| {
            all.extend(row.cells.iter().copied().filter_map(keys::of_cell))
        });
        all.sort_unstable();
        all.dedup();
        (!all.is_empty()).then_some(all)
    }

    /// A person's place and each of their numbers; and for those who have moved, their name with a date.
    pub fn linking_keys(&self, identity: &[Option<Value>]) -> Vec<i32> {
        let values = || {
            self.identifying_fields()
                .zip(identity)
                .filter_map(|((name, field), value)| Some((name, field.kind, value.as_ref()?)))
        };
        let own_name = values()
            .find(|(name, ..)| *name == "name")
            .map(|(.., value)| value);
        let key = |(_, kind, value)| match kind {
            Kind::Place => Some(keys::of_place(value)),
            Kind::Phone | Kind::Identifier => Some(keys::of_value(value)),
            Kind::Date => own_name.map(|name| keys::of_pair(name, value)),
            _ => None,
        };
        values().filter_map(key).collect()
    }
}
