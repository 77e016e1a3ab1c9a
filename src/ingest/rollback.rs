//! Undoes a load: removes the versions that it brought, and restores those that it ended.

use futures_util::TryStreamExt;
use sqlx::{PgConnection, PgPool};

use super::loads::{self, Load, Status};
use crate::audit;
use crate::db::{self, Hold, Lock, PATIENCE};
use crate::error::{Error, Result};
use crate::identity::{self, Cause, Move};
use crate::records::{keys, stale};

pub async fn roll_back(pool: &PgPool, source: i16, id: i32) -> Result<Load> {
    let holds = [Hold::Shared(Lock::Links), Hold::Source(source)];
    let mut transaction = db::begin_holding(pool, &holds, PATIENCE).await?;
    let load = loads::load(&mut *transaction, id).await?;
    match load.status {
        Status::Applied => {}
        Status::RolledBack => return Ok(load),
        Status::DryRun | Status::Refused => {
            return Err(Error::conflict("this load was never applied"));
        }
    }
    if let Some(later) = later_load_in_the_way(&mut transaction, source, id).await? {
        return Err(Error::conflict(format!(
            "load {later} has since sent some of the same records; roll it back first"
        )));
    }

    let moves = moves_back(&mut transaction, source, id).await?;
    sqlx::raw_sql("CREATE TEMP TABLE affected (farmer text COLLATE \"C\", lost_for_good boolean) ON COMMIT DROP")
        .execute(&mut *transaction)
        .await?;
    for statement in [
        "WITH removed AS (DELETE FROM records WHERE source = $1 AND load = $2 RETURNING farmer, record_id)
         INSERT INTO affected
         SELECT farmer, NOT EXISTS (SELECT FROM record_history WHERE source = $1 AND record_id = removed.record_id)
         FROM removed",
        "WITH ended AS (DELETE FROM record_history WHERE source = $1 AND ended_by = $2 RETURNING *),
         restored AS (
             INSERT INTO records (load, arrived, observed, source, record_id, farmer, anchor, given, cells, keys)
             SELECT load, arrived, observed, source, record_id, holder, nullif(anchor, holder), given, cells, keys
             FROM ended, current_farmer(anchor) AS holder ORDER BY anchor
             RETURNING farmer)
         INSERT INTO affected SELECT farmer FROM restored",
        "UPDATE loads SET status = 'rolled_back' WHERE source = $1 AND id = $2",
    ] {
        sqlx::query(statement).persistent(false).bind(source).bind(id).execute(&mut *transaction).await?;
    }
    loads::count_records(
        &mut transaction,
        source,
        load.report.retired as i64 - load.report.added as i64,
    )
    .await?;
    stale::mark_selected(&mut *transaction, "SELECT DISTINCT farmer FROM affected").await?;
    identity::move_records(&mut transaction, Cause::Rollback(id), moves).await?;
    let bereft = "SELECT farmer FROM affected WHERE lost_for_good";
    identity::settle_erasures(&mut transaction, bereft).await?;
    transaction.commit().await?;
    audit::note(format!("rolled back {}", load.summary()));
    Ok(Load {
        status: Status::RolledBack,
        ..load
    })
}

#[derive(sqlx::FromRow)]
struct Returning {
    holder: String,
    keys: Option<Vec<i32>>,
    earlier_anchor: String,
    earlier_keys: Option<Vec<i32>>,
}

/// The records whose farmer id the load had changed.
async fn moves_back(connection: &mut PgConnection, source: i16, id: i32) -> Result<Vec<Move>> {
    let mut returning = sqlx::query_as(
        "SELECT holder, now.keys, old.anchor AS earlier_anchor, old.keys AS earlier_keys
         FROM record_history AS old, LATERAL (
             SELECT farmer AS holder, coalesce(anchor, farmer) AS anchor, keys FROM records
             WHERE source = $1 AND record_id = old.record_id AND given IS NOT NULL LIMIT 1) AS now
         WHERE source = $1 AND ended_by = $2 AND now.anchor <> old.anchor",
    )
    .persistent(false)
    .bind(source)
    .bind(id)
    .fetch(connection);
    let mut moves = Vec::new();
    while let Some(record) = returning.try_next().await? {
        let record: Returning = record;
        moves.push(Move {
            is_other_person: keys::are_of_different_people(
                record.keys.as_deref(),
                record.earlier_keys.as_deref(),
            ),
            ..Move::new(&record.holder, &record.earlier_anchor)
        });
    }
    Ok(moves)
}

/// The latest load that replaced a version from this one, sent it again or gave way to it, or that brought
/// back a record that this one retired.
async fn later_load_in_the_way(
    connection: &mut PgConnection,
    source: i16,
    id: i32,
) -> Result<Option<i32>> {
    let query = sqlx::query_scalar(
        "WITH retired AS (
             SELECT ARRAY (SELECT record_id FROM record_history WHERE source = $1 AND ended_by = $2 AND retired) AS ids)
         SELECT max(load) FROM (
             SELECT ended_by FROM record_history WHERE source = $1 AND load = $2
             UNION ALL
             SELECT id FROM loads WHERE source = $1 AND id > $2 AND status = 'applied' AND ($2 = ANY (relies_on)) IS NOT FALSE
             UNION ALL
             SELECT load FROM records, retired WHERE source = $1 AND record_id = ANY (ids)
             UNION ALL
             SELECT load FROM record_history, retired WHERE source = $1 AND record_id = ANY (ids) AND load > $2
         ) AS later (load)",
    );
    Ok(query
        .persistent(false)
        .bind(source)
        .bind(id)
        .fetch_one(connection)
        .await?)
}
