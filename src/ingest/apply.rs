//! Compares a checked upload with the source's stored records, and applies the difference.
//!
//! The statements are planned afresh each time, and shaped so that their cost stays linear even
//! when the table's statistics predate the last bulk load.

use chrono::NaiveDate;
use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::{PgConnection, PgPool, Postgres};

use super::Delivery;
use super::first::FirstLoad;
use super::linking::insert_linked;
use super::loads::{self, Load, MAX_RECORDS_PER_FARMER, Report, Status, crowded_farmer};
use super::reading::Checked;
use super::stage::stage;
use crate::db::Lock;
use crate::error::{Error, Result};
use crate::records::stale;

/// A snapshot that would retire more than this share of a source is probably a partial export.
const USUAL_RETIREMENT: f64 = 0.1;

const SCRATCH_TABLES: &str = r#"
    SET LOCAL client_min_messages = warning;
    CREATE TEMP TABLE IF NOT EXISTS staged (
        record_id text COLLATE "C", given text COLLATE "C", observed date, cells bytea, keys integer[], sealed bytea[]
    ) ON COMMIT DELETE ROWS;
    CREATE TEMP TABLE IF NOT EXISTS changes (
        LIKE staged, farmer text COLLATE "C", held_by text COLLATE "C", outcome text
    ) ON COMMIT DELETE ROWS;
"#;

pub async fn apply(pool: &PgPool, delivery: &Delivery, mut checked: Checked) -> Result<Load> {
    if let Some(first) = FirstLoad::begin(pool, delivery, &checked).await? {
        return first.apply(delivery, checked).await;
    }
    let (spool, problems) = checked.take_rows();
    let mut transaction = pool.begin().await?;
    sqlx::raw_sql(SCRATCH_TABLES)
        .execute(&mut *transaction)
        .await?;
    let (problems, records) = stage(&mut transaction, delivery, spool, problems).await?;

    let query = sqlx::query_scalar("SELECT EXISTS (SELECT FROM staged WHERE given IS NULL)");
    match query.fetch_one(&mut *transaction).await? {
        true => Lock::Links.take(&mut transaction).await?,
        false => Lock::Links.share(&mut transaction).await?,
    }
    let held = loads::lock_source(&mut transaction, delivery.source).await?;
    let dated = delivery.options.as_of.or(checked.found.newest);
    refuse_older_export(&mut transaction, delivery, dated).await?;
    compare(&mut transaction, delivery.source, dated).await?;
    if delivery.options.snapshot {
        find_retirements(&mut transaction, delivery.source, dated).await?;
    }

    let mut report = checked.report(
        delivery,
        &problems,
        count_outcomes(&mut transaction, records).await?,
    );
    // A rejected row may be the very record that would be retired.
    report.needs_confirming = report.retired as f64 > USUAL_RETIREMENT * held as f64
        || (report.retired > 0 && report.rejected > 0);
    if report.needs_confirming && !delivery.options.confirm && !delivery.options.dry_run {
        return Err(Error::conflict(format!(
            "this snapshot would retire {} of the source's {held} records, and has {} rejected rows; \
             if that is right, send it again with `confirm=true`",
            report.retired, report.rejected
        )));
    }

    let status = if delivery.options.dry_run {
        Status::DryRun
    } else {
        Status::Applied
    };
    let load = loads::insert(
        &mut transaction,
        delivery,
        status,
        dated,
        &report,
        &problems.listed,
    )
    .await?;
    if status == Status::Applied && report.added + report.changed + report.retired > 0 {
        write_changes(&mut transaction, delivery, load.id, &report).await?;
    }
    transaction.commit().await?;
    Ok(load)
}

fn planned_afresh(statement: &'static str) -> Query<'static, Postgres, PgArguments> {
    sqlx::query(statement).persistent(false)
}

/// Where rows have dates, each is judged by its own. Otherwise the export's date is all there is.
async fn refuse_older_export(
    connection: &mut PgConnection,
    delivery: &Delivery,
    dated: Option<NaiveDate>,
) -> Result<()> {
    if delivery.options.as_of.is_none()
        || delivery.catalogue.sources[delivery.source as usize]
            .definition
            .observed_at
            .is_some()
    {
        return Ok(());
    }
    let query =
        sqlx::query_scalar("SELECT max(dated) FROM loads WHERE source = $1 AND status = 'applied'");
    let latest: Option<NaiveDate> = query.bind(delivery.source).fetch_one(connection).await?;
    match latest.filter(|latest| Some(*latest) > dated) {
        Some(latest) => Err(Error::conflict(format!(
            "the source already holds a newer export, dated {latest}"
        ))),
        None => Ok(()),
    }
}

/// Fills `changes` with every staged record that differs from the stored one.
///
/// A record stays with its farmer, and so reviewers' decisions last, unless the source names another
/// or the record has nothing left in common with its last version. A farmer left NULL is to be linked.
async fn compare(
    connection: &mut PgConnection,
    source: i16,
    dated: Option<NaiveDate>,
) -> Result<()> {
    planned_afresh(
        "INSERT INTO changes
         SELECT staged.record_id, coalesce(staged.given, held.given, old.given),
                staged.observed, staged.cells, staged.keys, staged.sealed,
                CASE WHEN staged.given IS NOT NULL AND staged.given IS DISTINCT FROM coalesce(held.given, old.given)
                     THEN coalesce(redirects.survivor, staged.given)
                     WHEN coalesce(held.given, old.given) IS NOT NULL
                       OR are_strangers(staged.keys, coalesce(held.keys, old.keys)) IS NOT TRUE
                     THEN coalesce(held.farmer, old.farmer) END,
                held.farmer,
                CASE WHEN staged.observed < held.observed OR $2 < old.retired_as_of THEN 'outdated'
                     WHEN held.farmer IS NULL THEN 'added'
                     ELSE 'changed' END
         FROM staged
         LEFT JOIN LATERAL (
             SELECT farmer, given, observed, cells, keys FROM records
             WHERE (SELECT records > 0 FROM sources WHERE id = $1) AND source = $1 AND record_id = staged.record_id
             LIMIT 1
         ) AS held ON true
         LEFT JOIN LATERAL (
             SELECT current_farmer(farmer) AS farmer, given, keys,
                    (SELECT dated FROM loads WHERE id = ended_by) AS retired_as_of
             FROM record_history
             WHERE held.farmer IS NULL AND EXISTS (SELECT FROM record_history WHERE source = $1)
               AND source = $1 AND record_id = staged.record_id
             ORDER BY ended_by DESC LIMIT 1
         ) AS old ON true
         LEFT JOIN redirects ON redirects.farmer = staged.given
         WHERE held.cells IS DISTINCT FROM staged.cells OR staged.given <> coalesce(held.given, '')",
    )
    .bind(source)
    .bind(dated)
    .execute(connection)
    .await?;
    Ok(())
}

/// A snapshot says nothing about records that are newer than it.
async fn find_retirements(
    connection: &mut PgConnection,
    source: i16,
    dated: Option<NaiveDate>,
) -> Result<()> {
    planned_afresh(
        "INSERT INTO changes (record_id, held_by, outcome)
         SELECT record_id, farmer, 'retired' FROM records
         WHERE source = $1 AND (observed > $2) IS NOT TRUE AND record_id = ANY (ARRAY (
             SELECT record_id FROM records WHERE source = $1 EXCEPT SELECT record_id FROM staged))",
    )
    .bind(source)
    .bind(dated)
    .execute(connection)
    .await?;
    Ok(())
}

async fn count_outcomes(connection: &mut PgConnection, records: u64) -> Result<Report> {
    let query =
        sqlx::query_as("SELECT outcome, count(*) FROM changes GROUP BY outcome").persistent(false);
    let counts: Vec<(String, i64)> = query.fetch_all(&mut *connection).await?;
    let count = |wanted: &str| {
        counts
            .iter()
            .find(|(outcome, _)| outcome == wanted)
            .map_or(0, |(_, count)| *count as u64)
    };
    let [added, changed, outdated, retired] =
        ["added", "changed", "outdated", "retired"].map(count);

    if added + changed > MAX_RECORDS_PER_FARMER as u64 {
        let crowded = planned_afresh(
            "SELECT FROM changes WHERE farmer IS NOT NULL GROUP BY farmer HAVING count(*) > $1",
        );
        if crowded
            .bind(MAX_RECORDS_PER_FARMER)
            .fetch_optional(connection)
            .await?
            .is_some()
        {
            return Err(crowded_farmer());
        }
    }
    Ok(Report {
        added,
        changed,
        outdated,
        retired,
        unchanged: records - added - changed - outdated,
        ..Report::default()
    })
}

async fn write_changes(
    connection: &mut PgConnection,
    delivery: &Delivery,
    load: i32,
    report: &Report,
) -> Result<()> {
    let source = delivery.source;
    for (outcome, count) in [("changed", report.changed), ("retired", report.retired)] {
        if count > 0 {
            move_to_history(connection, source, load, outcome).await?;
        }
    }
    // In order of farmer, so that a run reads each load's pages once, from first to last.
    let inserted = planned_afresh(
        "INSERT INTO records (load, arrived, observed, source, record_id, farmer, given, cells, keys)
         SELECT $2, $3, observed, $1, record_id, farmer, given, cells, keys FROM changes
         WHERE outcome IN ('added', 'changed') AND farmer IS NOT NULL ORDER BY farmer",
    )
    .bind(source)
    .bind(load)
    .bind(delivery.arrived)
    .execute(&mut *connection)
    .await?;
    let unlinked = report.added + report.changed - inserted.rows_affected();
    if unlinked > 0 {
        insert_linked(connection, delivery, load, unlinked).await?;
    }
    if report.changed > 0 {
        planned_afresh(
            "INSERT INTO identity_changes (farmer, took_from)
             SELECT DISTINCT moved.* FROM changes, LATERAL (VALUES (farmer, held_by), (held_by, NULL)) AS moved
             WHERE outcome = 'changed' AND held_by <> changes.farmer",
        )
        .execute(&mut *connection)
        .await?;
    }
    // In order of token, so that two loads with secrets in common cannot deadlock.
    planned_afresh(
        "INSERT INTO vault
         SELECT encode(substring(entry FOR 16), 'hex')::uuid, substring(entry FROM 17)
         FROM (SELECT unnest(sealed) FROM changes WHERE outcome IN ('added', 'changed')) AS entries (entry)
         ORDER BY 1 ON CONFLICT DO NOTHING",
    )
    .execute(&mut *connection)
    .await?;
    loads::count_records(
        connection,
        source,
        report.added as i64 - report.retired as i64,
    )
    .await?;
    stale::mark_selected(
        connection,
        "SELECT farmer FROM changes WHERE outcome IN ('added', 'changed') AND farmer IS NOT NULL
         UNION ALL
         SELECT held_by FROM changes WHERE outcome <> 'outdated' AND held_by <> coalesce(farmer, '')",
    )
    .await
}

async fn move_to_history(
    connection: &mut PgConnection,
    source: i16,
    load: i32,
    outcome: &str,
) -> Result<()> {
    planned_afresh(
        "WITH ended AS (
             DELETE FROM records
             WHERE source = $1 AND record_id = ANY (ARRAY (SELECT record_id FROM changes WHERE outcome = $3))
             RETURNING *)
         INSERT INTO record_history SELECT *, $2, $3 = 'retired' FROM ended",
    )
    .bind(source)
    .bind(load)
    .bind(outcome)
    .execute(connection)
    .await?;
    Ok(())
}
