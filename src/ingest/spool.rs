//! Brings together the rows of each record, however far apart they are in the file.
//!
//! Rows are dealt into partitions by record id. A large file overflows into one unnamed temporary
//! file, so that only one partition is ever whole in memory. Secrets arrive here already sealed.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::vault::Sealed;

const PARTITIONS: usize = 256;
const CHUNK_BYTES: usize = 128 << 10;
const MAX_PARTITION_BYTES: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
pub struct SpooledRow<'a> {
    pub number: u64,
    pub record_id: &'a str,
    pub farmer: Option<&'a str>,
    /// In days from year 1.
    pub observed: Option<i32>,
    /// The farmer's own cells and the plot's, packed apart so that repeats of either can be dropped.
    #[serde(with = "serde_bytes")]
    pub own_cells: &'a [u8],
    #[serde(with = "serde_bytes")]
    pub plot_cells: &'a [u8],
    pub sealed: Vec<Sealed>,
}

/// Rows encoded on one thread, for another to add to the spool.
#[derive(Default)]
pub struct EncodedRows {
    bytes: Vec<u8>,
    /// Each row's partition, and where it ends.
    rows: Vec<(usize, usize)>,
}

impl EncodedRows {
    pub fn push(&mut self, row: &SpooledRow) {
        postcard::to_io(row, &mut self.bytes).expect("writing to memory cannot fail");
        self.rows.push((
            xxh3_64(row.record_id.as_bytes()) as usize % PARTITIONS,
            self.bytes.len(),
        ));
    }
}

#[derive(Clone, Default)]
struct Partition {
    /// The offset and length of each chunk in the overflow file.
    chunks: Vec<(u64, usize)>,
    rest: Vec<u8>,
}

pub struct Spool {
    partitions: Vec<Partition>,
    overflow: Option<File>,
    overflow_bytes: u64,
}

impl Spool {
    pub fn new() -> Self {
        Self {
            partitions: vec![Partition::default(); PARTITIONS],
            overflow: None,
            overflow_bytes: 0,
        }
    }

    pub fn extend(&mut self, encoded: &EncodedRows) -> Result<()> {
        let mut start = 0;
        for (partition, end) in &encoded.rows {
            self.push(*partition, &encoded.bytes[start..*end])?;
            start = *end;
        }
        Ok(())
    }

    fn push(&mut self, partition: usize, row: &[u8]) -> Result<()> {
        let partition = &mut self.partitions[partition];
        partition.rest.extend_from_slice(row);
        if partition.rest.len() < CHUNK_BYTES {
            return Ok(());
        }
        if partition.chunks.len() * CHUNK_BYTES > MAX_PARTITION_BYTES {
            return Err(Error::TooLarge(
                "far too many rows share a record id; is `record_id` the right column?".into(),
            ));
        }
        let overflow = match &mut self.overflow {
            Some(file) => file,
            None => self.overflow.insert(tempfile::tempfile()?),
        };
        overflow.write_all(&partition.rest)?;
        partition
            .chunks
            .push((self.overflow_bytes, partition.rest.len()));
        self.overflow_bytes += partition.rest.len() as u64;
        partition.rest.clear();
        Ok(())
    }

    /// Visits each partition's rows, sorted by record id.
    pub fn drain(self, mut visit: impl FnMut(&[SpooledRow]) -> Result<()>) -> Result<()> {
        for Partition {
            chunks,
            rest: mut bytes,
        } in self.partitions
        {
            for ((offset, length), overflow) in chunks.into_iter().zip(self.overflow.iter().cycle())
            {
                let start = bytes.len();
                bytes.resize(start + length, 0);
                overflow.read_exact_at(&mut bytes[start..], offset)?;
            }
            let (mut rows, mut unread) = (Vec::<SpooledRow>::new(), bytes.as_slice());
            while !unread.is_empty() {
                let (row, rest) =
                    postcard::take_from_bytes(unread).context("the spool is damaged")?;
                rows.push(row);
                unread = rest;
            }
            rows.sort_unstable_by_key(|row| (row.record_id, row.number));
            if !rows.is_empty() {
                visit(&rows)?;
            }
        }
        Ok(())
    }
}
