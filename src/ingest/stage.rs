//! Joins each record's rows, and copies the records into the connection's `staged` table.

use chrono::NaiveDate;
use sqlx::PgConnection;
use tokio::sync::mpsc;

use super::problems::Problems;
use super::spool::{Spool, SpooledRow};
use crate::db::CopyRows;
use crate::error::{Error, Result};

const MAX_ROWS_PER_RECORD: usize = 1000;

/// Returns `problems`, with the rows that had to be rejected, and the number of records.
pub async fn stage(
    connection: &mut PgConnection,
    spool: Spool,
    mut problems: Problems,
) -> Result<(Problems, u64)> {
    let (sender, batches) = mpsc::channel(2);
    let joining = tokio::task::spawn_blocking(move || {
        let mut records = 0;
        spool.drain(|rows| {
            let mut batch = CopyRows::default();
            for record in rows.chunk_by(|a, b| a.record_id == b.record_id) {
                records += u64::from(write_record(&mut batch, record, &mut problems)?);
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

/// The result does not depend on the order of the rows, so a re-sorted export changes nothing.
fn write_record(
    batch: &mut CopyRows,
    rows: &[SpooledRow],
    problems: &mut Problems,
) -> Result<bool> {
    if rows.len() > MAX_ROWS_PER_RECORD {
        return Err(Error::TooLarge(format!(
            "over {MAX_ROWS_PER_RECORD} rows share the record id of row {}; is `record_id` the right column?",
            rows[0].number
        )));
    }
    let farmers = distinct(rows.iter().filter_map(|row| row.farmer));
    if farmers.len() > 1 {
        for row in rows {
            problems.reject(
                row.number,
                None,
                "rows with this record id name different farmers",
            );
        }
        return Ok(false);
    }
    let observed = rows.iter().filter_map(|row| row.observed).max();
    let keys = distinct(rows.iter().flat_map(|row| row.keys.iter().copied()));
    let sealed = distinct(rows.iter().flat_map(|row| &row.sealed));
    batch
        .row(6)
        .value(rows[0].record_id)
        .value(farmers.first())
        .value(observed.and_then(NaiveDate::from_num_days_from_ce_opt))
        .value(distinct(rows.iter().flat_map(|row| [row.own_cells, row.plot_cells])).concat())
        .value((!keys.is_empty()).then_some(keys))
        .value(
            sealed
                .iter()
                .map(|sealed| [sealed.token.as_bytes(), &sealed.ciphertext].concat())
                .collect::<Vec<_>>(),
        );
    Ok(true)
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}
