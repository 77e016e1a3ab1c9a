//! Refuses to pile a source's records onto one farmer id, as a placeholder in that column would.
//!
//! Every read of a farmer works through all of their records, so this is what bounds a read.

use sqlx::PgConnection;

use crate::error::{Error, Result};

/// From one source.
pub const MOST_RECORDS: i64 = 500;
pub const MOST_BYTES: i64 = 512 << 10;
/// A farmer with no more than this, over all sources and in one load, needs no closer look.
const USUAL_RECORDS: i64 = 30;
const USUAL_BYTES: i64 = 4 << 10;

/// Refuses what `changes` would do by itself, and returns the farmers to check once it has been done.
pub async fn check_changes(connection: &mut PgConnection) -> Result<Vec<String>> {
    let unusual: Vec<(String, i64, i64)> = sqlx::query_as(
        "SELECT holder, count(*), sum(length(cells)) FROM changes, current_farmer(anchor) AS holder
         WHERE anchor IS NOT NULL GROUP BY holder
         HAVING sum(length(cells)) > $2
             OR bool_or(held_by IS DISTINCT FROM holder) AND count(*) + (SELECT count(*) FROM records WHERE farmer = holder) > $1",
    )
    .persistent(false)
    .bind(USUAL_RECORDS)
    .bind(USUAL_BYTES)
    .fetch_all(connection)
    .await?;
    let is_over =
        |(_, records, bytes): &(String, i64, i64)| *records > MOST_RECORDS || *bytes > MOST_BYTES;
    if unusual.iter().any(is_over) {
        return Err(refusal());
    }
    Ok(unusual.into_iter().map(|(farmer, ..)| farmer).collect())
}

pub async fn check_stored(
    connection: &mut PgConnection,
    source: i16,
    farmers: &[String],
) -> Result<()> {
    if farmers.is_empty() {
        return Ok(());
    }
    let crowded = sqlx::query(
        "SELECT FROM records WHERE farmer = ANY($2) AND source + 0 = $1
         GROUP BY farmer HAVING count(*) > $3 OR sum(length(cells)) > $4 LIMIT 1",
    )
    .persistent(false)
    .bind(source)
    .bind(farmers)
    .bind(MOST_RECORDS)
    .bind(MOST_BYTES)
    .fetch_optional(connection)
    .await?;
    crowded.map_or(Ok(()), |_| Err(refusal()))
}

fn refusal() -> Error {
    Error::TooLarge(format!(
        "over {MOST_RECORDS} records, or over {} KiB of cells, would share a farmer id in this source; \
         is `farmer_id` the right column, and is it blank where the farmer is not known?",
        MOST_BYTES >> 10
    ))
}
