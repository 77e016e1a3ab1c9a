//! Rows kept past their turn, so that other threads can work on them.

use csv::StringRecord;

use super::columns::{Positions, Row, RowFault};

#[derive(Default)]
pub struct RowBatch {
    rows: Vec<KeptRow>,
    /// A table has one for all its rows; JSON objects can each have their own.
    layouts: Vec<Positions>,
    bytes: usize,
}

struct KeptRow {
    number: u64,
    fault: Option<RowFault>,
    cells: StringRecord,
    layout: usize,
}

impl RowBatch {
    pub fn push(&mut self, row: &Row) {
        if self.layouts.last() != Some(row.positions) {
            self.layouts.push(row.positions.clone());
        }
        let mut cells = StringRecord::with_capacity(row.cells.as_slice().len(), row.cells.len());
        cells.extend(row.cells);
        self.bytes += cells.as_slice().len() + size_of::<usize>() * cells.len();
        self.rows.push(KeptRow {
            number: row.number,
            fault: row.fault,
            cells,
            layout: self.layouts.len() - 1,
        });
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows.iter().map(|row| Row {
            number: row.number,
            fault: row.fault,
            cells: &row.cells,
            positions: &self.layouts[row.layout],
        })
    }
}
