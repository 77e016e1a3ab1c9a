//! CSV that is safe to open in a spreadsheet.

use std::fmt::{Display, Write};

const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];
const INFALLIBLE: &str = "writing to memory cannot fail";

/// Shows `None` as an empty cell.
pub struct OrBlank<T>(pub Option<T>);

impl<T: Display> Display for OrBlank<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.as_ref().map_or(Ok(()), |value| value.fmt(out))
    }
}

/// Part of a download, with the farmers that it has rows about. Pages come in order of farmer.
pub struct CsvPage {
    pub bytes: Vec<u8>,
    pub farmers: Vec<String>,
}

impl CsvPage {
    pub fn header(columns: &[&str]) -> Self {
        Self {
            bytes: CsvWriter::with_header(columns).into_bytes(),
            farmers: Vec::new(),
        }
    }
}

/// Writes rows to memory. Text that a spreadsheet would run gets a leading apostrophe.
pub struct CsvWriter {
    csv: csv::Writer<Vec<u8>>,
    scratch: String,
    rows: usize,
}

impl Default for CsvWriter {
    fn default() -> Self {
        Self {
            csv: csv::Writer::from_writer(Vec::new()),
            scratch: String::new(),
            rows: 0,
        }
    }
}

impl CsvWriter {
    pub fn with_header(header: &[&str]) -> Self {
        let mut writer = Self::default();
        writer.csv.write_record(header).expect(INFALLIBLE);
        writer
    }

    pub fn row(&mut self, cells: &[&dyn Display]) {
        for cell in cells {
            self.scratch.clear();
            write!(self.scratch, "{cell}").expect(INFALLIBLE);
            if is_formula(&self.scratch) {
                self.scratch.insert(0, '\'');
            }
            self.csv.write_field(&self.scratch).expect(INFALLIBLE);
        }
        self.csv.write_record(None::<&[u8]>).expect(INFALLIBLE);
        self.rows += 1;
    }

    /// Without the header.
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.csv.into_inner().expect(INFALLIBLE)
    }
}

fn is_formula(cell: &str) -> bool {
    let is_negative_number =
        || cell.starts_with('-') && cell.parse::<f64>().is_ok_and(f64::is_finite);
    cell.starts_with(FORMULA_STARTS) && !is_negative_number()
}

/// Undoes the writer's apostrophe, for files that come back.
pub fn unescape_formula(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| is_formula(rest))
        .unwrap_or(cell)
}
