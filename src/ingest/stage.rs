//! Joins each record's rows, and copies the records into the connection's `staged` table.

use chrono::NaiveDate;
use sqlx::PgConnection;
use tokio::sync::mpsc;

use super::Delivery;
use super::problems::Problems;
use super::spool::{Spool, SpooledRow};
use crate::db::CopyRows;
use crate::error::{Error, Result};
use crate::records::Record;

const MAX_ROWS_PER_RECORD: usize = 1000;

/// Returns `problems`, with the rows that had to be rejected, and the number of records.
pub async fn stage(
    connection: &mut PgConnection,
    delivery: &Delivery,
    spool: Spool,
    mut problems: Problems,
) -> Result<(Problems, u64)> {
    let ((sender, batches), delivery) = (mpsc::channel(2), delivery.clone());
    let joining = tokio::task::spawn_blocking(move || {
        let mut records = 0;
        spool.drain(|rows| {
            let mut batch = CopyRows::default();
            for rows in rows.chunk_by(|a, b| a.record_id == b.record_id) {
                if is_one_record(rows, &mut problems)? {
                    write_record(&mut batch, &delivery, rows);
                    records += 1;
                }
            }
            // If the copy has stopped, its own error is the one to report.
            let _ = sender.blocking_send(batch);
            Ok(())
        })?;
        problems.listed.sort_by_key(|problem| problem.row);
        Ok((problems, records))
    });
    CopyRows::copy_from(
        connection,
        "COPY staged FROM STDIN (FORMAT binary)",
        batches,
    )
    .await?;
    joining.await?
}

fn is_one_record(rows: &[SpooledRow], problems: &mut Problems) -> Result<bool> {
    if rows.len() > MAX_ROWS_PER_RECORD {
        return Err(Error::TooLarge(format!(
            "over {MAX_ROWS_PER_RECORD} rows share the record id of row {}; is `record_id` the right column?",
            rows[0].number
        )));
    }
    let is_disputed = distinct(rows.iter().filter_map(|row| row.farmer)).len() > 1;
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
fn write_record(batch: &mut CopyRows, delivery: &Delivery, rows: &[SpooledRow]) {
    let cells = distinct(rows.iter().flat_map(|row| [row.own_cells, row.plot_cells])).concat();
    let record = Record {
        source: delivery.source,
        arrived: delivery.arrived,
        cells,
        ..Record::default()
    };
    let observed = rows.iter().filter_map(|row| row.observed).max();
    let sealed = distinct(rows.iter().flat_map(|row| &row.sealed));
    batch
        .row(6)
        .value(rows[0].record_id)
        .value(rows.iter().find_map(|row| row.farmer))
        .value(observed.and_then(NaiveDate::from_num_days_from_ce_opt))
        .value(&record.cells)
        .value(delivery.catalogue.keys(&record))
        .value(
            sealed
                .iter()
                .map(|sealed| [sealed.token.as_bytes(), &sealed.ciphertext].concat())
                .collect::<Vec<_>>(),
        );
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}
