//! Reads files of claims and of verified values.

use std::collections::BTreeMap;
use std::io::Read;

use compact_str::CompactString;
use indexmap::IndexSet;
use rayon::prelude::*;

use super::Fields;
use super::column::{Column, Entry};
use crate::tables::{self, Columns, Layout, Row, TableError};
use crate::truth::MAX_CLAIMS_PER_POINT;
use crate::values::text::{header_key, tidy};
use crate::values::{
    CellReader, Context, Dialect, Field, Notation, NotationClues, Places, Unreadable, today,
};

const MAX_FIELDS: usize = 1000;

type Names = IndexSet<CompactString, foldhash::fast::RandomState>;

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
        let (mut sources, mut entities) = (Roll::default(), Roll::default());
        let mut field_names = FieldNames::default();
        let mut unread = Vec::<(Vec<Entry>, Names)>::new();
        let mut wanted = Columns::required(["source", "entity", "field", "value"]);
        tables::read(input, layout, &mut wanted, |row| {
            row.require_whole()?;
            let source = sources.number(&row, 0, "source")?;
            let entity = entities.number(&row, 1, "entity")?;
            let field = field_names.number(&row)?;
            if field >= MAX_FIELDS {
                return Err(TableError::TooLarge(format!(
                    "the file is over the limit of {MAX_FIELDS} fields"
                )));
            }
            unread.resize_with(unread.len().max(field + 1), Default::default);
            let (entries, spellings) = &mut unread[field];
            entries.push(Entry {
                entity,
                source,
                spelling: intern(spellings, row.cell(3)),
            });
            Ok(())
        })?;

        let ((sources, source_ranks), (entities, entity_ranks)) =
            (sources.sorted(), entities.sorted());
        let read_columns =
            unread
                .into_par_iter()
                .enumerate()
                .map(|(index, (mut entries, spellings))| {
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

/// Numbers the names of one column in order of appearance.
#[derive(Default)]
struct Roll(Names);

impl Roll {
    fn number(&mut self, row: &Row, column: usize, what: &str) -> Result<u32, TableError> {
        if let Some(number) = self.0.get_index_of(row.cell(column)) {
            return Ok(number as u32);
        }
        match tidy(row.cell(column)) {
            name if name.is_empty() => Err(row.error(format_args!("the {what} is blank"))),
            name => Ok(intern(&mut self.0, &name)),
        }
    }

    /// The names in order, and each number's position among them.
    fn sorted(self) -> (Vec<CompactString>, Vec<u32>) {
        let mut numbered: Vec<(CompactString, usize)> = self.0.into_iter().zip(0..).collect();
        numbered.par_sort_unstable();
        let mut ranks = vec![0; numbered.len()];
        for (rank, (_, number)) in numbered.iter().enumerate() {
            ranks[*number] = rank as u32;
        }
        (numbered.into_iter().map(|(name, _)| name).collect(), ranks)
    }
}

fn intern(names: &mut Names, name: &str) -> u32 {
    names
        .get_index_of(name)
        .unwrap_or_else(|| names.insert_full(name.into()).0) as u32
}

/// Numbers the fields. As with headers, case and spacing do not tell them apart.
#[derive(Default)]
struct FieldNames {
    spellings: Roll,
    keys: Names,
    /// By spelling.
    numbers: Vec<usize>,
}

impl FieldNames {
    fn number(&mut self, row: &Row) -> Result<usize, TableError> {
        let spelling = self.spellings.number(row, 2, "field")? as usize;
        if spelling == self.numbers.len() {
            self.numbers
                .push(intern(&mut self.keys, &header_key(row.cell(2))) as usize);
        }
        Ok(self.numbers[spelling])
    }

    /// The field's name and definition. One that is not described goes by its plainest spelling.
    fn described(&self, number: usize, fields: &Fields) -> (String, Field) {
        if let Some((name, field)) = fields
            .iter()
            .find(|(name, _)| header_key(name) == self.keys[number])
        {
            return (name.clone(), field.clone());
        }
        let spellings = self
            .spellings
            .0
            .iter()
            .zip(&self.numbers)
            .filter(|(_, of)| **of == number);
        let plainest = spellings
            .map(|(name, _)| name)
            .max_by_key(|name| (std::cmp::Reverse(name.len()), *name));
        (
            plainest.map(ToString::to_string).unwrap_or_default(),
            Field::default(),
        )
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
    spellings: Names,
    notation: Notation,
) -> Result<(Column, SetAside), TableError> {
    let spellings: Vec<CompactString> = spellings.into_iter().collect();
    let mut clues = NotationClues::default();
    spellings
        .iter()
        .for_each(|written| clues.observe(field.kind, written));
    clues
        .check(field.kind, field.unit.as_deref(), notation)
        .map_err(|reason| field_error(&name, reason))?;

    let (reader, places) = (reader_for(&name, &field)?, Places::default());
    let context = Context {
        places: &places,
        arrived: today(),
        notation,
        within: &[],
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
    entries.par_sort_unstable_by_key(|entry| entry.entity);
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
