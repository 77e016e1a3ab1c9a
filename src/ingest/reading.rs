//! Reads an upload to its end, with its rows checked on every core.

use std::io::Read;

use rayon::prelude::*;

use super::Delivery;
use super::loads::Report;
use super::problems::Problems;
use super::rows::{self, Findings, Positions};
use super::spool::Spool;
use crate::error::{Error, Result};
use crate::tables::{self, Columns, RowBatch};
use crate::values::Kind;

const PROBLEMS_IN_ANSWER: usize = 100;
const BATCH_BYTES: usize = 128 << 10;
const BATCHES_AT_ONCE: usize = 16;

/// A file that was read to its end.
pub struct Checked {
    pub spool: Spool,
    pub found: Findings,
    pub columns: Columns,
}

pub fn read(delivery: &Delivery, file: impl Read) -> Result<Checked> {
    let (mut columns, positions) = rows::wanted_columns(
        delivery,
        &delivery.catalogue.sources[delivery.source as usize],
    );
    let mut checked = Checked {
        spool: Spool::new(),
        found: Findings::default(),
        columns: Columns::default(),
    };
    let (mut batch, mut full) = (RowBatch::default(), Vec::new());
    tables::read(file, &delivery.layout, &mut columns, |row| {
        batch.push(&row);
        if batch.bytes() >= BATCH_BYTES {
            full.push(std::mem::take(&mut batch));
        }
        match full.len() {
            BATCHES_AT_ONCE => checked.add(delivery, &positions, std::mem::take(&mut full)),
            _ => Ok(()),
        }
    })?;
    full.push(batch);
    checked.add(delivery, &positions, full)?;
    check_notation(delivery, &checked.found)?;
    Ok(Checked { columns, ..checked })
}

impl Checked {
    /// What joining the rows needs.
    pub fn take_rows(&mut self) -> (Spool, Problems) {
        (
            std::mem::replace(&mut self.spool, Spool::new()),
            std::mem::take(&mut self.found.problems),
        )
    }

    /// Adds what the file showed to the counts of its records.
    pub fn report(&self, delivery: &Delivery, problems: &Problems, counts: Report) -> Report {
        let source = &delivery.catalogue.sources[delivery.source as usize];
        Report {
            accepted: self.found.rows - problems.rejected_rows,
            rejected: problems.rejected_rows,
            set_aside: problems.set_aside_cells,
            unmapped_columns: self.columns.unwanted(),
            missing_columns: self.columns.missing(),
            unknown_spellings: self.found.spellings.report(&delivery.catalogue, source),
            problem_counts: problems.counts(),
            problems: problems
                .listed
                .iter()
                .take(PROBLEMS_IN_ANSWER)
                .cloned()
                .collect(),
            ..counts
        }
    }

    fn add(
        &mut self,
        delivery: &Delivery,
        positions: &Positions,
        batches: Vec<RowBatch>,
    ) -> Result<()> {
        let results: Vec<_> = batches
            .into_par_iter()
            .map(|batch| rows::check(delivery, positions, &batch))
            .collect();
        for (encoded, found) in results {
            self.spool.extend(&encoded)?;
            self.found.merge(found);
        }
        Ok(())
    }
}

fn check_notation(delivery: &Delivery, found: &Findings) -> Result<()> {
    let source = &delivery.catalogue.sources[delivery.source as usize];
    let (mapping, definition) = (&source.mapping, &source.definition);
    let mapped = mapping.columns.iter().map(|column| {
        (
            &mapping.headers[column.slot],
            found.clues[column.slot],
            column.reader.kind(),
            column.reader.unit(),
        )
    });
    for (header, clues, kind, unit) in
        mapped.chain([(&definition.observed_at, found.date_clues, Kind::Date, None)])
    {
        let header = header.as_deref().unwrap_or_default();
        clues
            .check(kind, unit, delivery.notation())
            .map_err(|reason| Error::invalid(format!("column `{header}`: {reason}")))?;
    }
    Ok(())
}
