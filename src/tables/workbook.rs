//! Excel workbooks. They are held in memory, since a temporary file would expose their secrets.

use std::io::{self, Cursor, Read};
use std::ops::ControlFlow;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use csv::StringRecord;

use super::TableError;
use super::columns::{Columns, Row};
use super::grid::{HEADER_SEARCH_ROWS, Header, find_header, no_header};
use super::limits::{MAX_COLUMNS, MAX_ROW_BYTES, most_expanded, too_many_columns};

const MAX_WORKBOOK_BYTES: u64 = 128 << 20;
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// Shared strings and styles stay in memory, while sheets stream.
const MAX_RESIDENT_BYTES: u64 = 192 << 20;
/// A spreadsheet keeps 15 significant digits, and writes zeros for the rest.
const FIRST_INEXACT_NUMBER: f64 = 1e15;

struct Workbook {
    sheets: Xlsx<Cursor<Vec<u8>>>,
    /// How much more text its cells may hold. Any number of cells can point at one long shared string,
    /// so the sizes in the archive do not bound this.
    text_allowance: u64,
}

pub fn read<E: From<TableError>>(
    input: impl Read,
    wanted_sheet: Option<&str>,
    columns: &mut Columns,
    mut visit: impl FnMut(Row) -> Result<(), E>,
) -> Result<(), E> {
    let mut workbook = open(input)?;
    let (sheet, header_number, header) = choose_sheet(&mut workbook, wanted_sheet, columns)?;
    let header = Header::new(header, columns)?;
    let failure = each_row(&mut workbook, &sheet, |number, cells| {
        let row = header
            .row(number, cells, None)
            .filter(|_| number > header_number);
        match row.map(&mut visit) {
            Some(Err(failure)) => ControlFlow::Break(failure),
            _ => ControlFlow::Continue(()),
        }
    })?;
    failure.map_or(Ok(()), Err)
}

fn open(input: impl Read) -> Result<Workbook, TableError> {
    let mut bytes = Vec::new();
    input.take(MAX_WORKBOOK_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_WORKBOOK_BYTES {
        return Err(TableError::TooLarge(
            "the workbook is over the limit of 128 MiB; send it as CSV".into(),
        ));
    }
    check_unpacked_size(&bytes)?;
    Ok(Workbook {
        text_allowance: most_expanded(bytes.len() as u64).min(MAX_UNPACKED_BYTES),
        sheets: Xlsx::new(Cursor::new(bytes)).map_err(damaged)?,
    })
}

fn check_unpacked_size(bytes: &[u8]) -> Result<(), TableError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut unpacked, mut resident) = (0_u64, 0_u64);
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let declared = part.size();
        unpacked = unpacked.saturating_add(declared);
        if !part.name_raw().starts_with(b"xl/worksheets/") {
            resident = resident.saturating_add(declared);
        }
        if unpacked > MAX_UNPACKED_BYTES || resident > MAX_RESIDENT_BYTES {
            return Err(TableError::TooLarge(
                "the workbook unpacks to over 1 GiB, or to over 192 MiB of shared text; send it as CSV".into(),
            ));
        }
        // An archive can lie about its sizes.
        if io::copy(&mut part.take(declared + 1), &mut io::sink()).map_err(damaged)? > declared {
            return Err(damaged(()));
        }
    }
    Ok(())
}

/// The library's own messages may quote a cell.
fn damaged<Cause>(_: Cause) -> TableError {
    TableError::Malformed(
        "the file is not an xlsx workbook, or is damaged, cut short or locked with a password"
            .into(),
    )
}

/// The sheet that has the most of the wanted columns, with its header's row number and cells.
fn choose_sheet(
    workbook: &mut Workbook,
    wanted: Option<&str>,
    columns: &Columns,
) -> Result<(String, u64, StringRecord), TableError> {
    let sheets = workbook
        .sheets
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let chosen = sheets.filter(|sheet| match wanted {
        Some(wanted) => sheet.name.trim().eq_ignore_ascii_case(wanted.trim()),
        None => sheet.visible == SheetVisible::Visible,
    });
    let names: Vec<String> = chosen.map(|sheet| sheet.name.clone()).collect();
    if names.is_empty() {
        let present = workbook.sheets.sheet_names().join(", ");
        return Err(TableError::Malformed(format!(
            "the workbook has no such sheet; it has {present}"
        )));
    }
    let mut best_likeness = 0;
    let mut best_header = None;
    let mut best_names = Vec::new();
    for name in names {
        let mut top = Vec::new();
        each_row(workbook, &name, |number, cells| {
            top.push((number, cells.clone()));
            if top.len() < HEADER_SEARCH_ROWS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        if let Some((index, likeness)) = find_header(top.iter().map(|(_, cells)| cells), columns) {
            if likeness > best_likeness {
                best_likeness = likeness;
                best_header = Some(top.swap_remove(index));
                best_names.clear();
            }
            best_names.extend((likeness == best_likeness).then_some(name));
        }
    }
    if best_names.len() > 1 {
        return Err(TableError::Malformed(format!(
            "several sheets have these columns ({}); choose one with `sheet`",
            best_names.join(", ")
        )));
    }
    let best = best_names.pop().zip(best_header);
    let (name, (number, header)) = best.ok_or_else(|| no_header(columns))?;
    Ok((name, number, header))
}

fn each_row<Stop>(
    workbook: &mut Workbook,
    sheet: &str,
    mut visit: impl FnMut(u64, &StringRecord) -> ControlFlow<Stop>,
) -> Result<Option<Stop>, TableError> {
    let mut reader = workbook
        .sheets
        .worksheet_cells_reader(sheet)
        .map_err(damaged)?;
    let (mut number, mut cells) = (0, StringRecord::new());
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let (row, column) = cell.get_position();
        if *cell.get_value() == DataRef::Empty {
            continue;
        }
        if u64::from(row) + 1 != number && !cells.is_empty() {
            if let ControlFlow::Break(stop) = visit(number, &cells) {
                return Ok(Some(stop));
            }
            cells.clear();
        }
        number = u64::from(row) + 1;
        if column as usize >= MAX_COLUMNS {
            return Err(too_many_columns());
        }
        let skipped = (column as usize)
            .checked_sub(cells.len())
            .ok_or_else(|| damaged(()))?;
        cells.extend(std::iter::repeat_n("", skipped));
        let before = cells.as_slice().len();
        push_cell(&mut cells, cell.get_value());
        if cells.as_slice().len() as u64 > MAX_ROW_BYTES {
            return Err(TableError::TooLarge(format!(
                "row {number} is over the limit of 1 MiB"
            )));
        }
        let added = (cells.as_slice().len() - before + skipped) as u64;
        let left = workbook.text_allowance.checked_sub(added);
        workbook.text_allowance = left.ok_or_else(|| {
            TableError::TooLarge(
                "the workbook's cells come to over 200 times its size, or to over 1 GiB; send it as CSV".into(),
            )
        })?;
    }
    Ok(if cells.is_empty() {
        None
    } else {
        visit(number, &cells).break_value()
    })
}

fn push_cell(cells: &mut StringRecord, cell: &DataRef) {
    match cell {
        DataRef::SharedString(text) => cells.push_field(text),
        DataRef::Float(number) if number.abs() >= FIRST_INEXACT_NUMBER => {
            cells.push_field(&format!("{number:.14E}"))
        }
        // Sums such as 0.1 + 0.2 carry noise beyond the 15 digits that the sheet shows.
        DataRef::Float(number) => {
            let shown: f64 = format!("{number:.14e}").parse().unwrap_or(*number);
            cells.push_field(&shown.to_string());
        }
        DataRef::DateTime(moment) => match moment.as_datetime() {
            Some(moment) => cells.push_field(&moment.date().to_string()),
            None => cells.push_field("#VALUE!"),
        },
        other => cells.push_field(&calamine::Data::from(other.clone()).to_string()),
    }
}
