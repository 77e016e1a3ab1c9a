//! Matches the columns that a caller wants to those that a file has.

use compact_str::CompactString;
use csv::StringRecord;
use foldhash::HashMap;

use super::TableError;
use super::limits::{MAX_COLUMNS, too_many_columns};
use crate::values::text::{header_key, masked, tidy};

#[derive(Debug)]
struct Column {
    header: String,
    required: bool,
    seen: bool,
}

/// The columns to read. Their headers match whatever their case, spacing and order.
#[derive(Debug, Default)]
pub struct Columns {
    wanted: Vec<Column>,
    by_key: HashMap<CompactString, usize>,
    /// Each header met so far, as written, with its index if it is wanted.
    met: HashMap<String, Option<usize>>,
    takes_all: bool,
}

impl Columns {
    pub fn required<'a>(headers: impl IntoIterator<Item = &'a str>) -> Self {
        headers
            .into_iter()
            .fold(Self::default(), |columns, header| {
                columns.with(header, true)
            })
    }

    /// Every column that the file has, in its order.
    pub fn all() -> Self {
        Self {
            takes_all: true,
            ..Self::default()
        }
    }

    pub fn with(mut self, header: &str, required: bool) -> Self {
        self.add(header, required);
        self
    }

    pub fn headers(&self) -> impl Iterator<Item = &str> {
        self.wanted.iter().map(|column| column.header.as_str())
    }

    /// Wanted columns that the file lacked.
    pub fn missing(&self) -> Vec<String> {
        let unseen = self.wanted.iter().filter(|column| !column.seen);
        unseen.map(|column| column.header.clone()).collect()
    }

    /// The file's other columns.
    pub fn unwanted(&self) -> Vec<String> {
        let others = self.met.iter().filter(|(_, index)| index.is_none());
        let mut headers: Vec<String> = others
            .map(|(header, _)| masked(&tidy(header)).into())
            .collect();
        headers.retain(|header| !header.is_empty());
        headers.sort();
        headers.dedup();
        headers
    }

    fn add(&mut self, header: &str, required: bool) -> usize {
        self.by_key.insert(header_key(header), self.wanted.len());
        self.wanted.push(Column {
            header: header.into(),
            required,
            seen: false,
        });
        self.wanted.len() - 1
    }

    pub(super) fn wants(&self, header: &str) -> bool {
        self.by_key.contains_key(&header_key(header))
    }

    /// How much a row looks like the header.
    pub(super) fn likeness(&self, row: &StringRecord) -> usize {
        let is_header = |cell: &&str| match self.takes_all {
            true => cell.contains(char::is_alphabetic),
            false => self.wants(cell),
        };
        row.iter().filter(is_header).count()
    }

    /// Notes that the file has this header, and records its `position` if it is wanted.
    pub(super) fn meet(
        &mut self,
        header: &str,
        position: usize,
        positions: &mut Positions,
    ) -> Result<bool, TableError> {
        let index = match self.met.get(header) {
            Some(index) => *index,
            None => self.meet_new(header)?,
        };
        let Some(index) = index else {
            return Ok(false);
        };
        if positions.len() <= index {
            positions.resize(index + 1, None);
        }
        if positions[index].replace(position).is_some() {
            let header = &self.wanted[index].header;
            return Err(TableError::Malformed(format!(
                "the column `{header}` appears twice"
            )));
        }
        Ok(true)
    }

    fn meet_new(&mut self, header: &str) -> Result<Option<usize>, TableError> {
        if self.met.len() >= MAX_COLUMNS {
            return Err(too_many_columns());
        }
        let key = header_key(header);
        let mut index = self.by_key.get(&key).copied();
        if index.is_none() && self.takes_all && !key.is_empty() {
            index = Some(self.add(&tidy(header), false));
        }
        if let Some(index) = index {
            self.wanted[index].seen = true;
        }
        self.met.insert(header.into(), index);
        Ok(index)
    }

    pub(super) fn check_required(&self) -> Result<(), TableError> {
        let lacking = self
            .wanted
            .iter()
            .filter(|column| column.required && !column.seen);
        let names: Vec<String> = lacking
            .map(|column| format!("`{}`", column.header))
            .collect();
        match names.len() {
            0 => Ok(()),
            1 => Err(TableError::Malformed(format!(
                "the header lacks the column {}",
                names[0]
            ))),
            _ => Err(TableError::Malformed(format!(
                "the header lacks the columns {}",
                names.join(", ")
            ))),
        }
    }
}

/// For each wanted column, where its cell is in a row.
pub(super) type Positions = Vec<Option<usize>>;

/// Why a row's cells cannot be trusted to be in their columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RowFault {
    #[error("the row has fewer cells than the header")]
    TooShort,
    #[error("the row has more cells than the header; a cell that holds the separator needs quotes")]
    TooLong,
    #[error("a value is nested; a column takes text, a number, true or false, or a list of those")]
    Nested,
}

pub struct Row<'a> {
    /// The line of a CSV file, the row of a sheet, or the position of a JSON object, from 1.
    pub number: u64,
    pub fault: Option<RowFault>,
    pub(super) cells: &'a StringRecord,
    pub(super) positions: &'a Positions,
}

impl<'a> Row<'a> {
    /// The cell of the wanted column `index`, without surrounding spaces; empty if there is none.
    pub fn cell(&self, index: usize) -> &'a str {
        let position = self.positions.get(index).copied().flatten();
        position
            .and_then(|position| self.cells.get(position))
            .map_or("", str::trim_ascii)
    }

    /// The cells of the wanted columns, in order.
    pub fn cells(&self) -> impl Iterator<Item = &'a str> {
        (0..self.positions.len()).map(|index| self.cell(index))
    }

    /// For files in which one bad row spoils the rest.
    pub fn require_whole(&self) -> Result<(), TableError> {
        self.fault.map_or(Ok(()), |fault| Err(self.error(fault)))
    }

    pub fn error(&self, reason: impl std::fmt::Display) -> TableError {
        TableError::Malformed(format!("row {}: {reason}", self.number))
    }
}
