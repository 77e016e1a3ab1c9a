//! Copies an upload's records into the connection's `staged` table.

use sqlx::PgConnection;

use super::Delivery;
use super::joining::{self, Joined};
use super::problems::Problems;
use super::spool::Spool;
use crate::db::CopyRows;
use crate::error::Result;

const RECORDS_PER_BATCH: usize = 2000;

/// Returns `problems`, with the rows that had to be rejected, and the number of records.
pub async fn stage(
    connection: &mut PgConnection,
    delivery: &Delivery,
    spool: Spool,
    problems: Problems,
) -> Result<(Problems, u64)> {
    let (batches, joining) = joining::start(delivery, spool, problems, RECORDS_PER_BATCH, as_rows);
    CopyRows::copy_from(
        connection,
        "COPY staged FROM STDIN (FORMAT binary)",
        batches,
    )
    .await?;
    joining.await?
}

fn as_rows(records: Vec<Joined>) -> CopyRows {
    let mut rows = CopyRows::default();
    for record in records {
        let sealed: Vec<Vec<u8>> = record
            .sealed
            .iter()
            .map(|sealed| [sealed.token.as_bytes(), &sealed.ciphertext].concat())
            .collect();
        rows.row(6)
            .value(record.record_id.as_str())
            .value(record.given.as_deref())
            .value(record.observed);
        rows.value(record.cells).value(record.keys).value(sealed);
    }
    rows
}
