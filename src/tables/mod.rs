//! Tables as people save them: CSV, JSON, NDJSON and xlsx in, and spreadsheet-safe CSV out.

mod batch;
mod columns;
mod delimited;
mod grid;
mod json;
mod limits;
mod typed;
mod workbook;
mod writer;

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

pub use batch::RowBatch;
pub use columns::{Columns, Row, RowFault};
pub use limits::{MAX_FILE_BYTES, is_compressed, read_bytes, read_text};
pub use typed::{Prose, Written};
pub use writer::{CsvPage, CsvWriter, OrBlank, unescape_formula};

pub const XLSX_MEDIA_TYPE: &str =
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Csv,
    /// One object, an array of objects, or one object a line.
    Json,
    Xlsx,
}

impl Format {
    /// Goes by the extension, looking past `.gz`.
    pub fn of_path(path: &Path) -> Self {
        let name = path.to_string_lossy().to_lowercase();
        match name.trim_end_matches(".gz").rsplit('.').next() {
            Some("json" | "ndjson" | "jsonl" | "geojson") => Self::Json,
            Some("xlsx" | "xlsm") => Self::Xlsx,
            _ => Self::Csv,
        }
    }

    pub fn of_media_type(essence: &str) -> Option<Self> {
        match essence {
            "text/csv"
            | "application/csv"
            | "text/tab-separated-values"
            | "text/plain"
            | "application/octet-stream"
            | "application/gzip" => Some(Self::Csv),
            "application/json"
            | "application/x-ndjson"
            | "application/ndjson"
            | "application/jsonl"
            | "application/geo+json" => Some(Self::Json),
            XLSX_MEDIA_TYPE => Some(Self::Xlsx),
            _ => None,
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv => "text/csv",
            Self::Json => "application/json",
            Self::Xlsx => XLSX_MEDIA_TYPE,
        }
    }
}

/// What the sender says about a file.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub format: Format,
    /// For text without a byte-order mark; UTF-8 by default.
    pub charset: Option<&'static Encoding>,
    pub sheet: Option<String>,
}

impl Layout {
    pub fn of_path(path: &Path) -> Self {
        Self {
            format: Format::of_path(path),
            ..Self::default()
        }
    }
}

/// A fault of the whole file. Messages never quote a data cell.
#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error("{0}")]
    Malformed(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("the file could not be read to its end: {0}")]
    Interrupted(std::io::Error),
}

impl From<std::io::Error> for TableError {
    fn from(error: std::io::Error) -> Self {
        // The limits report through `io::Error`, from beneath the parsers.
        error.downcast().unwrap_or_else(Self::Interrupted)
    }
}

/// Streams a table's rows to `visit`, and notes in `columns` which ones the file had.
pub fn read<E: From<TableError>>(
    input: impl Read,
    layout: &Layout,
    columns: &mut Columns,
    visit: impl FnMut(Row) -> Result<(), E>,
) -> Result<(), E> {
    let mut input = limits::decompressed(input)?;
    if layout.format == Format::Xlsx {
        return workbook::read(input, layout.sheet.as_deref(), columns, visit);
    }
    refuse_workbook(&mut input)?;
    let text = DecodeReaderBytesBuilder::new()
        .encoding(
            layout
                .charset
                .filter(|charset| *charset != encoding_rs::UTF_8),
        )
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input);
    let (text, row_meter) = limits::metered_by_row(text);
    match layout.format {
        Format::Json => json::read(
            BufReader::with_capacity(BUFFER_BYTES, text),
            &row_meter,
            columns,
            visit,
        ),
        _ => delimited::read(text, &row_meter, columns, visit),
    }
}

fn refuse_workbook(input: &mut impl BufRead) -> Result<(), TableError> {
    let start = input.fill_buf()?;
    if start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(TableError::Malformed(format!(
            "this is a workbook or an archive, not text; give a workbook the name .xlsx, or \
             send it as {XLSX_MEDIA_TYPE}"
        )));
    }
    Ok(())
}
