//! Takes records away from a farmer who has turned out to be two people.

use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgPool};
use utoipa::ToSchema;

use super::moves::{Cause, Move, move_records};
use super::vouching::keep_apart;
use crate::audit;
use crate::catalogue::Catalogue;
use crate::db::{self, Hold, Lock, PATIENCE};
use crate::error::{Error, Result};
use crate::records::{self, Record};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordKey {
    pub source: String,
    pub record_id: String,
}

/// Random, so that it says nothing about the farmer, and never comes round again.
pub(super) fn new_farmer_id() -> String {
    format!("P{}", hex::encode_upper(rand::random::<[u8; 9]>()))
}

/// Gives some of a farmer's records to a new farmer, whose id it returns.
pub async fn split(
    pool: &PgPool,
    catalogue: &Catalogue,
    farmer: &str,
    leaving: &[RecordKey],
) -> Result<String> {
    let mut transaction = db::begin_holding(pool, &[Hold::Alone(Lock::Links)], PATIENCE).await?;
    let records = records::with_keys(&mut *transaction, &[farmer.into()]).await?;
    let moving = chosen(catalogue, &records, leaving)?;
    let new_farmer = new_farmer_id();
    set_anchor(&mut transaction, &moving, &new_farmer).await?;
    remember(&mut transaction, farmer, &new_farmer).await?;
    let moves = vec![Move::new(farmer, &new_farmer)];
    move_records(&mut transaction, Cause::Split, moves).await?;
    keep_apart(&mut transaction, farmer, &new_farmer).await?;
    transaction.commit().await?;
    let what = format!("gave {} records of {farmer} to {new_farmer}", moving.len());
    audit::note_about(farmer, what.clone());
    audit::note_about(&new_farmer, what);
    Ok(new_farmer)
}

fn chosen<'a>(
    catalogue: &Catalogue,
    records: &'a [Record],
    leaving: &[RecordKey],
) -> Result<Vec<&'a Record>> {
    let mut moving = Vec::new();
    for key in leaving {
        let source = catalogue.source(&key.source)?.id;
        let position = records
            .iter()
            .position(|record| record.source == source && record.record_id == key.record_id);
        moving.push(position.ok_or_else(|| {
            Error::conflict(format!(
                "a record of `{}` in the list is not this farmer's",
                key.source
            ))
        })?);
    }
    moving.sort_unstable();
    moving.dedup();
    if moving.is_empty() || moving.len() == records.len() {
        return Err(Error::invalid(
            "a split must move at least one record, and leave at least one",
        ));
    }
    Ok(moving.into_iter().map(|index| &records[index]).collect())
}

/// Earlier versions that stood under the same id go along, so that a rollback does not bring a record back.
pub(super) async fn set_anchor(
    transaction: &mut PgConnection,
    records: &[&Record],
    anchor: &str,
) -> Result<()> {
    for record in records {
        sqlx::query(
            "WITH earlier AS (
                 UPDATE record_history SET anchor = $4
                 WHERE source = $1 AND record_id = $2 AND anchor = $3
                   AND (given IS NULL OR given = (SELECT given FROM records WHERE source = $1 AND record_id = $2)))
             UPDATE records SET anchor = $4 WHERE source = $1 AND record_id = $2",
        )
        .bind(record.source)
        .bind(&record.record_id)
        .bind(record.anchor())
        .bind(anchor)
        .execute(&mut *transaction)
        .await?;
    }
    Ok(())
}

/// The decision outlasts the versions that it was made on: it holds whenever the source says the same again.
async fn remember(transaction: &mut PgConnection, farmer: &str, anchor: &str) -> Result<()> {
    sqlx::query(
        "INSERT INTO splits
         SELECT source, record_id, given, keys, anchor FROM records WHERE farmer = $1 AND anchor = $2
         ON CONFLICT (source, record_id, given) DO UPDATE SET keys = excluded.keys, anchor = excluded.anchor",
    )
    .bind(farmer)
    .bind(anchor)
    .execute(transaction)
    .await?;
    Ok(())
}
