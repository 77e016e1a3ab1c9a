//! Turns a file's rows into numbers. One thread parses while another looks the names up.

use std::io::Read;
use std::sync::mpsc;

use compact_str::CompactString;
use indexmap::IndexSet;
use rayon::prelude::*;

use super::Fields;
use super::column::Entry;
use crate::tables::{self, Columns, Layout, TableError};
use crate::values::Field;
use crate::values::text::{header_key, tidy};

const MAX_FIELDS: usize = 1000;
const ROWS_PER_BATCH: usize = 4096;
/// Looking up many of one field's spellings in a row keeps its table in the processor's cache.
const WAITING_BYTES: usize = 256 << 10;

type Names = IndexSet<CompactString, foldhash::fast::RandomState>;

#[derive(Default)]
pub struct Gathered {
    pub sources: Roll,
    pub entities: Roll,
    pub field_names: FieldNames,
    /// By field.
    pub columns: Vec<Unread>,
}

impl Gathered {
    pub fn read(input: impl Read, layout: &Layout) -> Result<Self, TableError> {
        let (sender, batches) = mpsc::sync_channel::<Batch>(8);
        let number = move || {
            let mut gathered = Self::default();
            batches
                .iter()
                .try_for_each(|batch| gathered.add(&batch))
                .map(|()| gathered)
        };
        std::thread::scope(|scope| {
            let (numbering, mut batch) = (scope.spawn(number), Batch::default());
            let parsed = tables::read(
                input,
                layout,
                &mut Columns::required(["source", "entity", "field", "value"]),
                |row| {
                    row.require_whole()?;
                    batch.rows.push(row.number);
                    (0..4).for_each(|column| batch.cells.push(row.cell(column)));
                    match batch.rows.len() {
                        ROWS_PER_BATCH => sender
                            .send(std::mem::take(&mut batch))
                            .map_err(|_| row.error("reading stopped here")),
                        _ => Ok(()),
                    }
                },
            );
            // If the other thread has stopped, its fault came earlier in the file, and is the one to report.
            let _ = sender.send(batch);
            drop(sender);
            let gathered = numbering
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            parsed.map(|()| gathered)
        })
    }

    fn add(&mut self, batch: &Batch) -> Result<(), TableError> {
        let mut cells = batch.cells.iter();
        for row in &batch.rows {
            let [source, entity, field, value] =
                std::array::from_fn(|_| cells.next().unwrap_or_default());
            let blank =
                |what: &str| TableError::Malformed(format!("row {row}: the {what} is blank"));
            let source = self.sources.number(source).ok_or_else(|| blank("source"))?;
            let entity = self
                .entities
                .number(entity)
                .ok_or_else(|| blank("entity"))?;
            let field = self
                .field_names
                .number(field)
                .ok_or_else(|| blank("field"))?;
            if field >= MAX_FIELDS {
                return Err(TableError::TooLarge(format!(
                    "the file is over the limit of {MAX_FIELDS} fields"
                )));
            }
            if field == self.columns.len() {
                self.columns.push(Unread::default());
            }
            self.columns[field].push(
                Entry {
                    entity,
                    source,
                    spelling: 0,
                },
                value,
            );
        }
        Ok(())
    }
}

#[derive(Default)]
struct Batch {
    rows: Vec<u64>,
    cells: Texts,
}

/// Many short texts in one allocation.
#[derive(Default)]
struct Texts {
    text: String,
    ends: Vec<u32>,
}

impl Texts {
    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len() as u32);
    }

    fn iter(&self) -> impl Iterator<Item = &str> {
        self.ends.iter().scan(0, |start, end| {
            Some(&self.text[std::mem::replace(start, *end as usize)..*end as usize])
        })
    }
}

/// One field's claims, with their values still as text.
#[derive(Default)]
pub struct Unread {
    entries: Vec<Entry>,
    spellings: Names,
    /// The values of the last entries, which have no number yet.
    waiting: Texts,
}

impl Unread {
    fn push(&mut self, entry: Entry, value: &str) {
        self.entries.push(entry);
        self.waiting.push(value);
        if self.waiting.text.len() >= WAITING_BYTES {
            self.number_waiting();
        }
    }

    fn number_waiting(&mut self) {
        let (waiting, all) = (std::mem::take(&mut self.waiting), self.entries.len());
        for (entry, value) in self.entries[all - waiting.ends.len()..]
            .iter_mut()
            .zip(waiting.iter())
        {
            entry.spelling = intern(&mut self.spellings, value);
        }
    }

    pub fn into_parts(mut self) -> (Vec<Entry>, Vec<CompactString>) {
        self.number_waiting();
        (self.entries, self.spellings.into_iter().collect())
    }
}

/// Numbers the names of one column in order of appearance.
#[derive(Default)]
pub struct Roll {
    names: Names,
    last: usize,
}

impl Roll {
    /// `None` for a blank. In a sorted file, a name is mostly the last one or the one after it.
    fn number(&mut self, written: &str) -> Option<u32> {
        let near = [self.last, self.last + 1].into_iter().find(|number| {
            self.names
                .get_index(*number)
                .is_some_and(|name| name == written)
        });
        self.last = match near.or_else(|| self.names.get_index_of(written)) {
            Some(number) => number,
            None => intern(
                &mut self.names,
                &Some(tidy(written)).filter(|name| !name.is_empty())?,
            ) as usize,
        };
        Some(self.last as u32)
    }

    /// The names in order, and each number's position among them.
    pub fn sorted(self) -> (Vec<CompactString>, Vec<u32>) {
        let mut numbered: Vec<(CompactString, usize)> = self.names.into_iter().zip(0..).collect();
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
pub struct FieldNames {
    spellings: Roll,
    keys: Names,
    /// By spelling.
    numbers: Vec<usize>,
}

impl FieldNames {
    fn number(&mut self, written: &str) -> Option<usize> {
        let spelling = self.spellings.number(written)? as usize;
        if spelling == self.numbers.len() {
            self.numbers
                .push(intern(&mut self.keys, &header_key(written)) as usize);
        }
        Some(self.numbers[spelling])
    }

    /// The field's name and definition. One that is not described goes by its plainest spelling.
    pub fn described(&self, number: usize, fields: &Fields) -> (String, Field) {
        if let Some((name, field)) = fields
            .iter()
            .find(|(name, _)| header_key(name) == self.keys[number])
        {
            return (name.clone(), field.clone());
        }
        let spellings = self
            .spellings
            .names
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
