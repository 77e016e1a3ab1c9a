//! The sizes past which a file is refused, checked as it streams.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read};
use std::rc::Rc;

use flate2::bufread::MultiGzDecoder;

use super::{BUFFER_BYTES, TableError};

/// Holds both as sent and after decompression.
pub const MAX_FILE_BYTES: u64 = 16 << 30;
pub const MAX_COLUMNS: usize = 2000;
pub const MAX_ROW_BYTES: u64 = 1 << 20;
/// Real exports shrink about tenfold.
const MAX_EXPANSION: u64 = 200;
const EXPANSION_ALLOWANCE: u64 = 32 << 20;

/// Counts the bytes that pass through a reader.
#[derive(Clone, Default)]
pub struct Meter(Rc<Cell<u64>>);

impl Meter {
    pub fn reset(&self) {
        self.0.set(0);
    }
}

/// A reader that fails once `refusal` has something to say about its byte count.
struct Metered<R, F> {
    inner: R,
    meter: Meter,
    refusal: F,
}

impl<R: Read, F: Fn(u64) -> Option<&'static str>> Read for Metered<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let total = self.meter.0.get();
        if let Some(reason) = (self.refusal)(total) {
            return Err(io::Error::other(TableError::TooLarge(reason.into())));
        }
        let count = self.inner.read(buffer)?;
        self.meter.0.set(total + count as u64);
        Ok(count)
    }
}

fn over_file_limit(bytes: u64) -> Option<&'static str> {
    (bytes > MAX_FILE_BYTES).then_some("the file is over the limit of 16 GiB; send it in parts")
}

/// How much a file of this many bytes may come to once it is unpacked.
pub fn most_expanded(packed: u64) -> u64 {
    EXPANSION_ALLOWANCE + MAX_EXPANSION * packed
}

pub fn is_compressed(start: &[u8]) -> bool {
    start.starts_with(&[0x1f, 0x8b])
}

pub fn decompressed<'a>(input: impl Read + 'a) -> Result<Box<dyn BufRead + 'a>, TableError> {
    let sent = Meter::default();
    let metered = Metered {
        inner: input,
        meter: sent.clone(),
        refusal: over_file_limit,
    };
    let mut input = BufReader::with_capacity(BUFFER_BYTES, metered);
    if !is_compressed(input.fill_buf()?) {
        return Ok(Box::new(input));
    }
    let refusal = move |expanded| match expanded > most_expanded(sent.0.get()) {
        true => {
            Some("the file expands to over 200 times its compressed size; send it uncompressed")
        }
        false => over_file_limit(expanded),
    };
    let expanded = Metered {
        inner: MultiGzDecoder::new(input),
        meter: Meter::default(),
        refusal,
    };
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, expanded)))
}

/// The parser resets the meter after each row.
pub fn metered_by_row(input: impl Read) -> (impl Read, Meter) {
    let meter = Meter::default();
    let refusal = |bytes| {
        (bytes > MAX_ROW_BYTES).then_some("a row is over the limit of 1 MiB; is a quote left open?")
    };
    (
        Metered {
            inner: input,
            meter: meter.clone(),
            refusal,
        },
        meter,
    )
}

pub fn too_many_columns() -> TableError {
    TableError::TooLarge(format!(
        "the table is over the limit of {MAX_COLUMNS} columns"
    ))
}

/// For a file that is read whole.
pub fn read_bytes(input: impl Read, most_bytes: u64) -> Result<Vec<u8>, TableError> {
    let mut bytes = Vec::new();
    input.take(most_bytes + 1).read_to_end(&mut bytes)?;
    match bytes.len() as u64 > most_bytes {
        true => Err(TableError::TooLarge(format!(
            "the file is over the limit of {} MiB",
            most_bytes >> 20
        ))),
        false => Ok(bytes),
    }
}

/// UTF-8, or whatever a byte-order mark says.
pub fn read_text(input: impl Read, most_bytes: u64) -> Result<String, TableError> {
    match encoding_rs::UTF_8.decode(&read_bytes(input, most_bytes)?) {
        (text, _, false) => Ok(text.into()),
        _ => Err(TableError::Malformed(
            "the file is not UTF-8 text; save it as UTF-8".into(),
        )),
    }
}
