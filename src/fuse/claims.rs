//! Reads files of claims and of verified values.

use std::collections::BTreeMap;
use std::io::Read;

use compact_str::CompactString;
use rayon::prelude::*;

use super::Fields;
use super::column::{Column, Entry};
use super::gathering::Gathered;
use crate::tables::{self, Columns, Layout, TableError};
use crate::truth::MAX_CLAIMS_PER_POINT;
use crate::values::text::{header_key, tidy};
use crate::values::{
    CellReader, Context, Dialect, Field, Notation, NotationClues, Places, Unreadable, today,
};

/// How many claims could not be read, by field and reason.
pub type SetAside = BTreeMap<(String, Unreadable), u64>;

pub struct ClaimsFile {
    /// Sorted, as are `entities` and `columns`.
    pub(super) sources: Vec<CompactString>,
    pub(super) entities: Vec<CompactString>,
    pub(super) columns: Vec<Column>,
    pub set_aside: SetAside,
    notation: Notation,
}

impl ClaimsFile {
    /// A field that `fields` does not describe is text.
    pub fn read(
        input: impl Read,
        layout: &Layout,
        fields: &Fields,
        notation: Notation,
    ) -> Result<Self, TableError> {
        let Gathered {
            sources,
            entities,
            field_names,
            columns: unread,
        } = Gathered::read(input, layout)?;
        let ((sources, source_ranks), (entities, entity_ranks)) =
            (sources.sorted(), entities.sorted());
        let read_columns = unread.into_par_iter().enumerate().map(|(index, unread)| {
            let (mut entries, spellings) = unread.into_parts();
            for entry in &mut entries {
                entry.source = source_ranks[entry.source as usize];
                entry.entity = entity_ranks[entry.entity as usize];
            }
            let (name, field) = field_names.described(index, fields);
            read_column(field, name, entries, spellings, notation)
        });
        let (mut columns, set_aside): (Vec<Column>, Vec<SetAside>) =
            read_columns.collect::<Result<_, _>>()?;
        columns.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self {
            sources,
            entities,
            columns,
            set_aside: set_aside.into_iter().flatten().collect(),
            notation,
        })
    }

    /// Reads `entity,field,value`, and returns how many rows are about nothing that is claimed.
    pub fn verify(&mut self, input: impl Read, layout: &Layout) -> Result<u64, TableError> {
        let readers = self
            .columns
            .iter()
            .map(|column| reader_for(&column.name, &column.field));
        let readers: Vec<CellReader> = readers.collect::<Result<_, _>>()?;
        let (places, arrived) = (Places::default(), today());
        let context = Context {
            places: &places,
            arrived,
            load: None,
            notation: self.notation,
            within: &[],
        };
        let mut unclaimed = 0;
        tables::read(
            input,
            layout,
            &mut Columns::required(["entity", "field", "value"]),
            |row| {
                row.require_whole()?;
                let entity = self.entities.binary_search(&tidy(row.cell(0)).into());
                let field = self
                    .columns
                    .iter()
                    .position(|column| header_key(&column.name) == header_key(row.cell(1)));
                let (Ok(entity), Some(field)) = (entity, field) else {
                    unclaimed += 1;
                    return Ok(());
                };
                let Some(value) = readers[field]
                    .read_in_memory(row.cell(2), &context)
                    .map_err(|fault| row.error(fault))?
                else {
                    return Ok(());
                };
                let earlier = self.columns[field]
                    .answers
                    .insert(entity as u32, (value.clone(), row.cell(2).into()));
                match earlier.is_some_and(|(earlier, _)| earlier != value) {
                    true => Err(row
                        .error("an earlier row verifies another value for this entity and field")),
                    false => Ok(()),
                }
            },
        )?;
        Ok(unclaimed)
    }
}

fn reader_for(name: &str, field: &Field) -> Result<CellReader, TableError> {
    CellReader::new(field, Dialect::default()).map_err(|reason| field_error(name, reason))
}

fn field_error(name: &str, reason: String) -> TableError {
    TableError::Malformed(format!("field `{name}`: {reason}"))
}

fn read_column(
    field: Field,
    name: String,
    mut entries: Vec<Entry>,
    spellings: Vec<CompactString>,
    notation: Notation,
) -> Result<(Column, SetAside), TableError> {
    let mut clues = NotationClues::default();
    spellings
        .iter()
        .for_each(|written| clues.observe(field.kind, written));
    clues
        .check(field.kind, field.unit.as_deref(), notation)
        .map_err(|reason| field_error(&name, reason))?;

    let (reader, places) = (reader_for(&name, &field)?, Places::default());
    let context = Context {
        notation,
        ..Context::today(&places)
    };
    let readings: Vec<_> = spellings
        .par_iter()
        .map(|written| reader.read_in_memory(written, &context))
        .collect();
    let mut faults = BTreeMap::new();
    entries.retain(|entry| match &readings[entry.spelling as usize] {
        Ok(value) => value.is_some(),
        Err(fault) => {
            *faults.entry(*fault).or_default() += 1;
            false
        }
    });
    // The stable sort is quick on a file made of sorted parts.
    entries.sort_by_key(|entry| entry.entity);
    if entries
        .chunk_by(|a, b| a.entity == b.entity)
        .any(|point| point.len() > MAX_CLAIMS_PER_POINT)
    {
        let reason =
            format!("field `{name}`: an entity is over the limit of {MAX_CLAIMS_PER_POINT} claims");
        return Err(TableError::TooLarge(reason));
    }
    let set_aside = faults
        .into_iter()
        .map(|(fault, count)| ((name.clone(), fault), count))
        .collect();
    let values = readings
        .into_iter()
        .map(|reading| reading.ok().flatten())
        .collect();
    Ok((
        Column {
            name,
            field,
            entries,
            spellings,
            values,
            answers: BTreeMap::new(),
        },
        set_aside,
    ))
}
