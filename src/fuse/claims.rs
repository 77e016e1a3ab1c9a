//! Reads files of claims and of verified values.

use std::collections::BTreeMap;
use std::io::Read;

use compact_str::CompactString;
use indexmap::IndexSet;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::Fields;
use super::column::{Column, Entry};
use crate::tables::{self, Columns, Layout, Row, TableError};
use crate::truth::MAX_CLAIMS_PER_POINT;
use crate::values::text::{header_key, tidy};
use crate::values::{
    CellReader, Context, Dialect, Field, Notation, NotationClues, Places, Reading, Token,
    Unreadable, Value, today,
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
        let mut field_names = Roll::default();
        let mut unread = Vec::<(Vec<Entry>, Names)>::new();
        let mut wanted = Columns::required(["source", "entity", "field", "value"]);
        tables::read(input, layout, &mut wanted, |row| {
            row.require_whole()?;
            let source = sources.number(&row, 0, "source")?;
            let entity = entities.number(&row, 1, "entity")?;
            let field = field_names.number(&row, 2, "field")? as usize;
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
                    let name = field_names.0[index].to_string();
                    read_column(described(fields, &name), name, entries, spellings, notation)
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
                    .position(|column| column.name == tidy(row.cell(1)));
                let (Ok(entity), Some(field)) = (entity, field) else {
                    unclaimed += 1;
                    return Ok(());
                };
                let Some(value) = value_of(&readers[field], row.cell(2), &context)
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

fn described(fields: &Fields, name: &str) -> Field {
    let alike = || {
        fields
            .iter()
            .find(|(other, _)| header_key(other) == header_key(name))
            .map(|(_, field)| field)
    };
    fields.get(name).or_else(alike).cloned().unwrap_or_default()
}

fn reader_for(name: &str, field: &Field) -> Result<CellReader, TableError> {
    CellReader::new(field, Dialect::default()).map_err(|reason| field_error(name, reason))
}

fn field_error(name: &str, reason: String) -> TableError {
    TableError::Malformed(format!("field `{name}`: {reason}"))
}

fn value_of(
    reader: &CellReader,
    written: &str,
    context: &Context,
) -> Result<Option<Value>, Unreadable> {
    Ok(match reader.read(written, context)? {
        Reading::Blank => None,
        Reading::Value(value) => Some(value),
        // The token never leaves memory, so its hash needs no key.
        Reading::Secret(number) => Some(Value::Secret(Token::new(
            number.last_four(),
            &Sha256::digest(number.expose()).into(),
        ))),
    })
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
        .check(field.kind, notation)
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
        .map(|written| value_of(&reader, written, &context))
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
