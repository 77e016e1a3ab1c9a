//! Undoes a load: removes the versions that it brought, and restores those that it ended.

use sqlx::{PgConnection, PgPool};

use super::loads::{self, Load, Status};
use crate::db::Lock;
use crate::error::{Error, Result};
use crate::records::stale;

pub async fn roll_back(pool: &PgPool, source: i16, id: i32) -> Result<Load> {
    let mut transaction = pool.begin().await?;
    Lock::Links.share(&mut transaction).await?;
    loads::lock_source(&mut transaction, source).await?;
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

    sqlx::raw_sql("CREATE TEMP TABLE affected (farmer text) ON COMMIT DROP")
        .execute(&mut *transaction)
        .await?;
    for statement in [
        "INSERT INTO identity_changes (farmer, took_from)
         SELECT DISTINCT moved.* FROM (
             SELECT current_farmer(farmer) AS earlier,
                    (SELECT farmer FROM records WHERE source = $1 AND record_id = old.record_id) AS holder
             FROM record_history AS old WHERE source = $1 AND ended_by = $2
         ) AS restored, LATERAL (VALUES (earlier, holder), (holder, NULL)) AS moved
         WHERE earlier <> holder COLLATE \"C\"",
        "WITH removed AS (DELETE FROM records WHERE source = $1 AND load = $2 RETURNING farmer)
         INSERT INTO affected SELECT farmer FROM removed",
        "WITH ended AS (DELETE FROM record_history WHERE source = $1 AND ended_by = $2 RETURNING *),
         restored AS (
             INSERT INTO records (load, arrived, observed, source, record_id, farmer, given, cells, keys)
             SELECT load, arrived, observed, source, record_id, current_farmer(farmer), given, cells, keys
             FROM ended ORDER BY farmer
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
    transaction.commit().await?;
    Ok(Load {
        status: Status::RolledBack,
        ..load
    })
}

/// The latest load that replaced a version from this one, or brought back a record that it retired.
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
