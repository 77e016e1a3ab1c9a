//! Moves records from one farmer to another, and keeps farmers apart.

use chrono::DateTime;
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgPool};
use utoipa::ToSchema;

use crate::catalogue::Catalogue;
use crate::db::Lock;
use crate::error::{Error, Result};
use crate::records::{self, Record, rulings, stale};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordKey {
    pub source: String,
    pub record_id: String,
}

/// Random, so that it says nothing about the farmer, and never comes round again.
pub fn new_farmer_id() -> String {
    format!("P{}", hex::encode_upper(rand::random::<[u8; 9]>()))
}

/// Moves records with their earlier versions. Neither farmer is afterwards quite who they were, so
/// whatever a person agreed to share under either id stops applying.
pub async fn move_records(
    connection: &mut PgConnection,
    records: &[&Record],
    from: &str,
    to: &str,
) -> Result<()> {
    sqlx::query(
        "WITH moving AS (SELECT * FROM unnest($3::smallint[], $4::text[]) AS moving (source, record_id)),
         earlier AS (
             UPDATE record_history SET farmer = $2
             WHERE farmer = $1 AND source = ANY($3) AND record_id = ANY($4) AND (source, record_id) IN (TABLE moving)),
         changed AS (INSERT INTO identity_changes (farmer, took_from) VALUES ($1, NULL), ($2, $1))
         UPDATE records SET farmer = $2 WHERE farmer = $1 AND (source, record_id) IN (TABLE moving)",
    )
    .bind(from)
    .bind(to)
    .bind(records.iter().map(|record| record.source).collect::<Vec<_>>())
    .bind(records.iter().map(|record| record.record_id.as_str()).collect::<Vec<_>>())
    .execute(&mut *connection)
    .await?;
    stale::mark(connection, &[from, to]).await
}

/// No load or pass will join these two, nor ask about them again.
pub async fn keep_apart(connection: &mut PgConnection, a: &str, b: &str) -> Result<()> {
    let statement = sqlx::query(
        "INSERT INTO separations (farmer, other) VALUES ($1, $2), ($2, $1)
         ON CONFLICT (farmer, other) DO UPDATE SET through_merge = NULL",
    );
    statement.bind(a).bind(b).execute(&mut *connection).await?;
    vouch_for(connection, &[a, b]).await
}

/// From now on the monthly pass leaves these farmers as they are.
pub async fn vouch_for(connection: &mut PgConnection, farmers: &[&str]) -> Result<()> {
    let statement = "INSERT INTO vouched_for SELECT unnest($1::text[]), true
                     ON CONFLICT (farmer) DO UPDATE SET by_reviewer = true";
    sqlx::query(statement)
        .bind(farmers)
        .execute(connection)
        .await?;
    Ok(())
}

/// A merge would end what these farmers have agreed to, so the monthly pass asks a reviewer first.
pub async fn spare_from_merges(connection: &mut PgConnection, farmers: &[String]) -> Result<()> {
    let statement = "INSERT INTO vouched_for SELECT unnest($1::text[]), false ORDER BY 1 ON CONFLICT DO NOTHING";
    sqlx::query(statement)
        .bind(farmers)
        .execute(connection)
        .await?;
    Ok(())
}

/// Gives some of a farmer's records to a new farmer, whose id it returns.
pub async fn split(
    pool: &PgPool,
    catalogue: &Catalogue,
    farmer: &str,
    leaving: &[RecordKey],
) -> Result<String> {
    let mut transaction = pool.begin().await?;
    Lock::Links.take(&mut transaction).await?;
    let records = records::with_keys(&mut *transaction, &[farmer.into()]).await?;
    let mut moving = Vec::<&Record>::new();
    for key in leaving {
        let source = catalogue.source(&key.source)?.id;
        let record = records
            .iter()
            .find(|record| (record.source, &record.record_id) == (source, &key.record_id));
        moving.push(record.ok_or_else(|| {
            Error::conflict(format!(
                "a record of `{}` in the list is not this farmer's",
                key.source
            ))
        })?);
    }
    let is_moving = |record: &Record| moving.iter().any(|moving| std::ptr::eq(*moving, record));
    if moving.is_empty() || records.iter().all(is_moving) {
        return Err(Error::invalid(
            "a split must move at least one record, and leave at least one",
        ));
    }
    let new_farmer = new_farmer_id();
    move_records(&mut transaction, &moving, farmer, &new_farmer).await?;
    rulings::lapse(&mut transaction, farmer, DateTime::UNIX_EPOCH).await?;
    keep_apart(&mut transaction, farmer, &new_farmer).await?;
    transaction.commit().await?;
    Ok(new_farmer)
}
