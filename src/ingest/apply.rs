//! Compares a checked upload with the source's stored records, and applies the difference.

use std::time::Duration;

use chrono::NaiveDate;
use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::{PgConnection, PgPool, Postgres};

use super::comparison::compare;
use super::first::FirstLoad;
use super::linking::insert_linked;
use super::loads::{self, Load, Report, Status};
use super::reading::Checked;
use super::stage::stage;
use super::{Delivery, crowding};
use crate::db::{self, Hold, Lock};
use crate::error::{Error, Result};
use crate::identity::{self, Cause};
use crate::records::stale;

/// A snapshot that would retire more than this share of a source is probably a partial export.
const USUAL_RETIREMENT: f64 = 0.1;

/// Long enough for the largest load to finish ahead of this one.
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

const SCRATCH_TABLES: &str = r#"
    SET LOCAL client_min_messages = warning;
    CREATE TEMP TABLE IF NOT EXISTS staged (
        record_id text COLLATE "C", given text COLLATE "C", observed date, cells bytea, keys integer[], sealed bytea[]
    ) ON COMMIT DELETE ROWS;
    CREATE TEMP TABLE IF NOT EXISTS differing (place tid) ON COMMIT DELETE ROWS;
    CREATE TEMP TABLE IF NOT EXISTS changes (
        LIKE staged, anchor text COLLATE "C", held_by text COLLATE "C", outcome text
    ) ON COMMIT DELETE ROWS;
"#;

pub async fn apply(pool: &PgPool, delivery: &Delivery, mut checked: Checked) -> Result<Load> {
    let source = delivery.source;
    let links = match checked.found.lacks_farmer_ids && !delivery.options.dry_run {
        true => Hold::Alone(Lock::Links),
        false => Hold::Shared(Lock::Links),
    };
    let holds = [links, Hold::Source(source)];
    let mut transaction = db::begin_holding(pool, &holds, LONGEST_WAIT).await?;
    if FirstLoad::suits(&mut transaction, delivery, &checked).await? {
        let first = FirstLoad {
            transaction,
            vault: pool.acquire().await?,
        };
        return first.apply(delivery, checked).await;
    }
    let dated = delivery.options.as_of.or(checked.found.newest);
    refuse_older_export(&mut transaction, delivery, dated).await?;
    sqlx::raw_sql(SCRATCH_TABLES)
        .execute(&mut *transaction)
        .await?;
    let (spool, problems) = checked.take_rows();
    let (problems, records) = stage(&mut transaction, delivery, spool, problems).await?;

    let mut comparison = compare(&mut transaction, source, dated, records).await?;
    if delivery.options.snapshot {
        comparison
            .find_retirements(&mut transaction, source, dated)
            .await?;
    }
    let unusual_farmers = crowding::check_changes(&mut transaction).await?;
    let held = loads::records_held(&mut transaction, source).await?;
    let mut report = checked.report(delivery, &problems, comparison.counts);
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
    if status == Status::Applied {
        // A snapshot speaks of every record, if only by leaving it out.
        let earlier = (!delivery.options.snapshot).then(|| Vec::from_iter(comparison.relies_on));
        loads::note_reliance(&mut transaction, load.id, earlier).await?;
    }
    if status == Status::Applied && report.added + report.changed + report.retired > 0 {
        write_changes(&mut transaction, delivery, load.id, &report).await?;
        crowding::check_stored(&mut transaction, source, &unusual_farmers).await?;
        identity::move_records(&mut transaction, Cause::Load(load.id), comparison.moves).await?;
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
        "INSERT INTO records (load, arrived, observed, source, record_id, farmer, anchor, given, cells, keys)
         SELECT $2, $3, observed, $1, record_id, holder, nullif(anchor, holder), given, cells, keys
         FROM changes, current_farmer(anchor) AS holder WHERE anchor IS NOT NULL ORDER BY holder COLLATE \"C\"",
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
    // In order of token, so that two loads with secrets in common cannot deadlock.
    planned_afresh(
        "INSERT INTO vault
         SELECT encode(substring(entry FOR 16), 'hex')::uuid, substring(entry FROM 17)
         FROM (SELECT unnest(sealed) FROM changes) AS entries (entry)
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
        "SELECT current_farmer(anchor) FROM changes WHERE anchor IS NOT NULL
         UNION ALL
         SELECT held_by FROM changes WHERE held_by <> coalesce(anchor, '')",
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
         INSERT INTO record_history (
             load, arrived, observed, source, record_id, anchor, given, cells, keys, ended_by, retired)
         SELECT load, arrived, observed, source, record_id, coalesce(anchor, farmer), given, cells, keys, $2, $3 = 'retired'
         FROM ended",
    )
    .bind(source)
    .bind(load)
    .bind(outcome)
    .execute(connection)
    .await?;
    Ok(())
}
