//! What CSV files and sheets share: a header somewhere near the top, and rows that are not data.

use csv::StringRecord;

use super::TableError;
use super::columns::{Columns, Positions, Row, RowFault};
use super::limits::{MAX_COLUMNS, too_many_columns};

/// The header must be among this many rows from the top.
pub const HEADER_SEARCH_ROWS: usize = 50;

/// The first row that looks most like the header: its index, and how alike it is.
pub fn find_header<'a>(
    top: impl Iterator<Item = &'a StringRecord>,
    columns: &Columns,
) -> Option<(usize, usize)> {
    let scored = top.map(|row| columns.likeness(row)).enumerate();
    scored
        .filter(|(_, likeness)| *likeness > 0)
        .min_by_key(|(_, likeness)| std::cmp::Reverse(*likeness))
}

pub fn no_header(columns: &Columns) -> TableError {
    let expected: Vec<&str> = columns.headers().collect();
    TableError::Malformed(match expected.is_empty() {
        true => "the file has no header row".into(),
        false => format!(
            "the file has no header row that names the columns {}",
            expected.join(", ")
        ),
    })
}

pub struct Header {
    cells: StringRecord,
    positions: Positions,
    /// Up to the last column that has a name.
    named_width: usize,
}

impl Header {
    pub fn new(cells: StringRecord, columns: &mut Columns) -> Result<Self, TableError> {
        let named_width = filled_width(&cells);
        if named_width > MAX_COLUMNS {
            return Err(too_many_columns());
        }
        let mut positions = Positions::new();
        for (position, header) in cells.iter().enumerate() {
            columns.meet(header, position, &mut positions)?;
        }
        columns.check_required()?;
        Ok(Self {
            cells,
            positions,
            named_width,
        })
    }

    /// In text, a separator too many or too few moves every later cell to the wrong column.
    pub fn misfit(&self, cells: &StringRecord) -> Option<RowFault> {
        if cells.len() < self.named_width {
            Some(RowFault::TooShort)
        } else if cells.len() > self.cells.len() && filled_width(cells) > self.named_width {
            Some(RowFault::TooLong)
        } else {
            None
        }
    }

    /// `None` for an empty row, and for the header repeated where files were joined.
    pub fn row<'a>(
        &'a self,
        number: u64,
        cells: &'a StringRecord,
        fault: Option<RowFault>,
    ) -> Option<Row<'a>> {
        let is_data = cells.as_slice() != self.cells.as_slice() && cells.iter().any(is_filled);
        is_data.then_some(Row {
            number,
            fault,
            cells,
            positions: &self.positions,
        })
    }
}

fn is_filled(cell: &str) -> bool {
    // 0x1a is the end-of-file mark that old DOS tools append.
    cell.contains(|letter: char| !letter.is_whitespace() && letter != '\x1a')
}

fn filled_width(cells: &StringRecord) -> usize {
    cells.len()
        - cells
            .iter()
            .rev()
            .take_while(|cell| !is_filled(cell))
            .count()
}
