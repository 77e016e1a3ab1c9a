//! CSV, with commas, semicolons, tabs or bars.

use std::io::{Cursor, Read};

use csv::{ErrorKind, ReaderBuilder, StringRecord};

use super::columns::{Columns, Row, RowFault};
use super::grid::{HEADER_SEARCH_ROWS, Header, find_header, no_header};
use super::limits::Meter;
use super::{BUFFER_BYTES, TableError};

/// In order of preference.
const SEPARATORS: [u8; 4] = *b",;\t|";
const HEADER_SEARCH_BYTES: u64 = 256 << 10;

/// Appended to every file. The parser accepts a file that stops anywhere, so the row in which
/// this mark turns up tells a clean end from a cut row or an open quote.
const END_MARK: &str = "\u{fdd0}";

pub fn read<E: From<TableError>>(
    mut text: impl Read,
    row_meter: &Meter,
    columns: &mut Columns,
    mut visit: impl FnMut(Row) -> Result<(), E>,
) -> Result<(), E> {
    let mut start = Vec::new();
    text.by_ref()
        .take(HEADER_SEARCH_BYTES)
        .read_to_end(&mut start)
        .map_err(TableError::from)?;
    let (separator, header_index) = locate_header(&start, columns)?;

    let ending = Cursor::new(format!("{END_MARK}\n{END_MARK}"));
    let ends_lines_with_cr = start.iter().find(|byte| b"\r\n".contains(byte)) == Some(&b'\r');
    let mut rows = Rows::new(
        Cursor::new(start).chain(text).chain(ending),
        separator,
        ends_lines_with_cr,
    );
    for _ in 0..=header_index {
        rows.advance()?;
    }
    let header = Header::new(rows.cells.clone(), columns)?;
    rows.spaced = rows
        .cells
        .iter()
        .skip(1)
        .all(|cell| cell.is_empty() || cell.starts_with(' '));

    while rows.advance()? {
        row_meter.reset();
        let Some(row) = header.row(rows.number, &rows.cells, header.misfit(&rows.cells)) else {
            continue;
        };
        if row.fault.is_some() && rows.cells.as_slice().contains(['\n', '\r']) {
            return Err(open_quote(row.number).into());
        }
        if row.fault == Some(RowFault::TooShort) && rows.lacks_line_end {
            return Err(row.error("the file stops in the middle of this row").into());
        }
        visit(row)?;
    }
    Ok(())
}

/// The separator, and the index of the header among the rows.
fn locate_header(start: &[u8], columns: &Columns) -> Result<(u8, usize), TableError> {
    let start = String::from_utf8_lossy(start);
    if start.trim().is_empty() {
        return Err(TableError::Malformed("the file is empty".into()));
    }
    let found = SEPARATORS.into_iter().filter_map(|separator| {
        let rows = parser(start.as_bytes(), separator).into_records();
        let top: Vec<StringRecord> = rows.take(HEADER_SEARCH_ROWS).flatten().collect();
        let (index, likeness) = find_header(top.iter(), columns)?;
        Some((likeness, separator, index))
    });
    match found.min_by_key(|(likeness, ..)| std::cmp::Reverse(*likeness)) {
        Some((_, separator, index)) => Ok((separator, index)),
        None if start.contains('\0') => Err(not_utf8(1)),
        None => Err(no_header(columns)),
    }
}

fn parser<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .buffer_capacity(BUFFER_BYTES)
        .from_reader(text)
}

struct Rows<R> {
    parser: csv::Reader<R>,
    separator: char,
    /// Whether a space follows each separator, which hides quotes from the parser.
    spaced: bool,
    /// The parser ends a row at CR, and counts the LF after it only with the next row.
    ends_lines_with_cr: bool,
    cells: StringRecord,
    number: u64,
    lacks_line_end: bool,
}

impl<R: Read> Rows<R> {
    fn new(text: R, separator: u8, ends_lines_with_cr: bool) -> Self {
        Self {
            parser: parser(text, separator),
            separator: separator.into(),
            spaced: false,
            ends_lines_with_cr,
            cells: StringRecord::new(),
            number: 0,
            lacks_line_end: false,
        }
    }

    fn advance(&mut self) -> Result<bool, TableError> {
        let found = self.parser.read_record(&mut self.cells);
        self.number = self.line_of_row();
        match found.map_err(csv::Error::into_kind) {
            Ok(false) => return Ok(false),
            Ok(true) => {}
            Err(ErrorKind::Io(error)) => return Err(error.into()),
            Err(_) => return Err(not_utf8(self.number)),
        }
        self.lacks_line_end = self.cells.as_slice().ends_with(END_MARK);
        if self.lacks_line_end {
            if self.cells.as_slice().matches(END_MARK).count() > 1 {
                return Err(open_quote(self.number));
            }
            self.cells = self
                .cells
                .iter()
                .map(|cell| cell.trim_end_matches(END_MARK))
                .collect();
        }
        if self.spaced && self.cells.as_slice().contains(" \"") {
            self.cells = requoted(&self.cells, self.separator);
        }
        Ok(true)
    }

    /// The line on which the row ends, counting the empty lines that the parser skips.
    fn line_of_row(&self) -> u64 {
        let line = self.parser.position().line() - u64::from(!self.ends_lines_with_cr);
        // Old Mac files have no line feeds to count.
        line.max(self.number + 1)
    }
}

/// Rejoins `a, "1,200"`, which the parser splits because a space comes before the quote.
fn requoted(cells: &StringRecord, separator: char) -> StringRecord {
    let mut repaired = StringRecord::new();
    let mut pieces = cells.iter();
    while let Some(piece) = pieces.next() {
        let Some(opened) = piece.strip_prefix(" \"") else {
            repaired.push_field(piece);
            continue;
        };
        let mut cell = opened.to_owned();
        while cell.matches('"').count() % 2 == 0 {
            let Some(next) = pieces.next() else { break };
            cell.push(separator);
            cell.push_str(next);
        }
        repaired.push_field(
            &cell
                .strip_suffix('"')
                .unwrap_or(&cell)
                .replace("\"\"", "\""),
        );
    }
    repaired
}

fn open_quote(row: u64) -> TableError {
    TableError::Malformed(format!(
        "near row {row}: a quote is left open, and swallows what follows it"
    ))
}

fn not_utf8(row: u64) -> TableError {
    TableError::Malformed(format!(
        "row {row} is not UTF-8 text; save the file as \"CSV UTF-8\", \
         or name its charset with --charset or in the Content-Type"
    ))
}
