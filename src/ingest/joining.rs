//! Joins the rows of each record.

use chrono::NaiveDate;
use compact_str::CompactString;
use rayon::prelude::*;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::Delivery;
use super::problems::Problems;
use super::spool::{Spool, SpooledRow};
use crate::error::{Error, Result};
use crate::records::Record;
use crate::vault::Sealed;

const MAX_ROWS_PER_RECORD: usize = 1000;
const RECORDS_PER_TASK: usize = 100;

pub struct Joined {
    pub record_id: CompactString,
    /// The farmer id that the source gave.
    pub given: Option<CompactString>,
    pub observed: Option<NaiveDate>,
    pub cells: Vec<u8>,
    pub keys: Option<Vec<i32>>,
    pub sealed: Vec<Sealed>,
}

/// The problems, now with the rows that had to be rejected, and the number of records.
pub type Joining = JoinHandle<Result<(Problems, u64)>>;

/// On other threads, makes batches of at least `least` records, but for the last, and has `prepare` turn
/// each into what is sent.
pub fn start<T: Send + 'static>(
    delivery: &Delivery,
    spool: Spool,
    mut problems: Problems,
    least: usize,
    prepare: impl Fn(Vec<Joined>) -> T + Send + 'static,
) -> (mpsc::Receiver<T>, Joining) {
    let ((sender, batches), delivery) = (mpsc::channel(1), delivery.clone());
    let joining = tokio::task::spawn_blocking(move || {
        let (mut count, mut batch) = (0, Vec::new());
        // If the receiver has stopped, its own error is the one to report.
        let send = |batch| _ = sender.blocking_send(prepare(batch));
        spool.drain(|rows| {
            let mut sound = Vec::new();
            for rows in rows.chunk_by(|a, b| a.record_id == b.record_id) {
                sound.extend(is_one_record(rows, &mut problems)?.then_some(rows));
            }
            count += sound.len() as u64;
            batch.par_extend(
                sound
                    .par_iter()
                    .with_min_len(RECORDS_PER_TASK)
                    .map(|rows| join(&delivery, rows)),
            );
            if batch.len() >= least {
                send(std::mem::take(&mut batch));
            }
            Ok(())
        })?;
        send(batch);
        problems.listed.sort_by_key(|problem| problem.row);
        Ok((problems, count))
    });
    (batches, joining)
}

fn is_one_record(rows: &[SpooledRow], problems: &mut Problems) -> Result<bool> {
    if rows.len() > MAX_ROWS_PER_RECORD {
        return Err(Error::TooLarge(format!(
            "over {MAX_ROWS_PER_RECORD} rows share the record id of row {}; is `record_id` the right column?",
            rows[0].number
        )));
    }
    let is_disputed =
        rows.len() > 1 && distinct(rows.iter().filter_map(|row| row.farmer)).len() > 1;
    for row in rows.iter().filter(|_| is_disputed) {
        problems.reject(
            row.number,
            None,
            "rows with this record id name different farmers",
        );
    }
    Ok(!is_disputed)
}

/// The result does not depend on the order of the rows, so a re-sorted export changes nothing.
fn join(delivery: &Delivery, rows: &[SpooledRow]) -> Joined {
    let cells = distinct(rows.iter().flat_map(|row| [row.own_cells, row.plot_cells])).concat();
    let record = Record {
        source: delivery.source,
        arrived: delivery.arrived,
        cells,
        ..Record::default()
    };
    Joined {
        record_id: rows[0].record_id.into(),
        given: rows
            .iter()
            .find_map(|row| row.farmer)
            .map(CompactString::from),
        observed: rows
            .iter()
            .filter_map(|row| row.observed)
            .max()
            .and_then(NaiveDate::from_num_days_from_ce_opt),
        keys: delivery.catalogue.keys(&record),
        cells: record.cells,
        sealed: distinct(rows.iter().flat_map(|row| row.sealed.iter().cloned())),
    }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}
