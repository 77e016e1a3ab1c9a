//! JSON and NDJSON: any run of objects and arrays of objects, streamed one object at a time.

use std::fmt;
use std::io::Read;

use compact_str::CompactString;
use csv::StringRecord;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::TableError;
use super::columns::{Columns, Positions, Row, RowFault};
use super::limits::Meter;

/// Members under which an outer object may hold its rows, as in `{"records": [...]}`.
const WRAPPERS: [&str; 4] = ["records", "items", "rows", "data"];

pub fn read<E: From<TableError>>(
    text: impl Read,
    row_meter: &Meter,
    columns: &mut Columns,
    visit: impl FnMut(Row) -> Result<(), E>,
) -> Result<(), E> {
    let mut rows = Rows {
        columns,
        row_meter,
        visit,
        count: 0,
        failure: None,
    };
    let mut parser = serde_json::Deserializer::from_reader(text);
    loop {
        let parsed = Item {
            rows: &mut rows,
            outermost: true,
        }
        .deserialize(&mut parser);
        if let Err(error) = parsed {
            return Err(rows.failure.unwrap_or_else(|| malformed(error).into()));
        }
        match parser.end() {
            Ok(()) if rows.count == 0 => return Ok(()),
            Ok(()) => return Ok(rows.columns.check_required()?),
            Err(error) if error.is_io() => return Err(malformed(error).into()),
            Err(_more_follows) => {}
        }
    }
}

fn malformed(error: serde_json::Error) -> TableError {
    let place = format!("line {}, column {}", error.line(), error.column());
    match error.classify() {
        serde_json::error::Category::Io => std::io::Error::from(error).into(),
        // The parser's own message would quote the value.
        serde_json::error::Category::Data => {
            TableError::Malformed(format!("{place}: a record must be a JSON object"))
        }
        serde_json::error::Category::Eof => {
            TableError::Malformed(format!("{place}: the JSON stops before its end"))
        }
        serde_json::error::Category::Syntax => {
            TableError::Malformed(format!("not valid JSON: {error}"))
        }
    }
}

struct Rows<'a, F, E> {
    columns: &'a mut Columns,
    row_meter: &'a Meter,
    visit: F,
    count: u64,
    /// Kept aside because serde carries only its own errors.
    failure: Option<E>,
}

impl<F, E> Rows<'_, F, E> {
    fn stop<Stop: de::Error>(&mut self, failure: E) -> Stop {
        self.failure = Some(failure);
        Stop::custom("stopped")
    }
}

/// A record or, if outermost, also a list or wrapper of records.
struct Item<'r, 'a, F, E> {
    rows: &'r mut Rows<'a, F, E>,
    outermost: bool,
}

impl<'de, F: FnMut(Row) -> Result<(), E>, E: From<TableError>> DeserializeSeed<'de>
    for Item<'_, '_, F, E>
{
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        match self.outermost {
            true => parser.deserialize_any(self),
            false => parser.deserialize_map(self),
        }
    }
}

impl<'de, F: FnMut(Row) -> Result<(), E>, E: From<TableError>> Visitor<'de> for Item<'_, '_, F, E> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a record")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list
            .next_element_seed(Item {
                rows: self.rows,
                outermost: false,
            })?
            .is_some()
        {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let rows = self.rows;
        let (mut cells, mut positions) = (StringRecord::new(), Positions::new());
        let (mut fault, mut is_wrapper) = (None, false);
        while let Some(key) = members.next_key::<CompactString>()? {
            if self.outermost
                && cells.is_empty()
                && WRAPPERS.contains(&key.as_str())
                && !rows.columns.wants(&key)
            {
                members.next_value_seed(Item {
                    rows,
                    outermost: true,
                })?;
                is_wrapper = true;
                continue;
            }
            let value: Box<RawValue> = members.next_value()?;
            let wanted = rows.columns.meet(&key, cells.len(), &mut positions);
            if wanted.map_err(|error| rows.stop(error.into()))? {
                let cell = cell_text(value.get());
                fault = fault.or(cell.is_none().then_some(RowFault::Nested));
                cells.push_field(&cell.unwrap_or_default());
            }
        }
        if is_wrapper {
            return Ok(());
        }
        rows.count += 1;
        rows.row_meter.reset();
        let row = Row {
            number: rows.count,
            fault,
            cells: &cells,
            positions: &positions,
        };
        (rows.visit)(row).map_err(|failure| rows.stop(failure))
    }
}

/// A list's members are joined by `;`. `None` for anything nested deeper.
pub fn cell_text(json: &str) -> Option<CompactString> {
    if !json.starts_with('[') {
        return scalar_text(json);
    }
    let members: Vec<&RawValue> = serde_json::from_str(json).ok()?;
    let texts: Option<Vec<_>> = members
        .iter()
        .map(|member| scalar_text(member.get()))
        .collect();
    Some(texts?.join(";").into())
}

/// Numbers keep their digits as written, so that none is lost or made up.
fn scalar_text(json: &str) -> Option<CompactString> {
    match json.as_bytes().first()? {
        b'"' => serde_json::from_str(json).ok(),
        b'[' | b'{' => None,
        b'n' => Some(CompactString::default()),
        _ => Some(json.into()),
    }
}
