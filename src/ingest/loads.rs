//! The record that is kept of each load.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor, PgPool};
use utoipa::ToSchema;

use super::Delivery;
use super::problems::{Problem, ProblemCount};
use super::spellings::UnknownSpelling;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::tables::CsvWriter;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[schema(as = LoadStatus)]
pub enum Status {
    Applied,
    DryRun,
    Refused,
    RolledBack,
}

#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
pub struct Load {
    pub id: i32,
    pub source: String,
    pub status: Status,
    pub created_at: DateTime<Utc>,
    pub created_by: String,
    #[serde(flatten)]
    #[sqlx(json)]
    pub report: Report,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
#[schema(as = LoadReport)]
pub struct Report {
    /// Rows that were read, even if some of their cells were set aside.
    pub accepted: u64,
    /// Rows that were left out.
    pub rejected: u64,
    /// Cells that could not be read.
    pub set_aside: u64,
    /// Records, each of one or more rows.
    pub added: u64,
    pub changed: u64,
    pub unchanged: u64,
    /// Records that were passed over because a newer version is stored.
    pub outdated: u64,
    pub retired: u64,
    /// Whether the snapshot retires so much that it needs `confirm=true`.
    pub needs_confirming: bool,
    /// The file's columns that the source does not map. They were not stored.
    pub unmapped_columns: Vec<String>,
    pub missing_columns: Vec<String>,
    pub unknown_spellings: Vec<UnknownSpelling>,
    pub problem_counts: Vec<ProblemCount>,
    /// The first hundred. The load's `problems.csv` has the first 100,000.
    pub problems: Vec<Problem>,
    /// Why the load was refused.
    pub error: Option<String>,
}

impl Load {
    pub(super) fn summary(&self) -> String {
        let Report {
            added,
            changed,
            retired,
            ..
        } = self.report;
        let kind = match self.status {
            Status::DryRun => "dry run",
            _ => "load",
        };
        format!(
            "{kind} {} of `{}`, with {added} added, {changed} changed and {retired} retired",
            self.id, self.source
        )
    }
}

pub(super) async fn records_held(connection: &mut PgConnection, source: i16) -> Result<i64> {
    let query = sqlx::query_scalar("SELECT records FROM sources WHERE id = $1");
    Ok(query.bind(source).fetch_one(connection).await?)
}

/// None of the `earlier` loads can be rolled back while this one stands. `None` stands for all of them.
pub(super) async fn note_reliance(
    connection: &mut PgConnection,
    id: i32,
    earlier: Option<Vec<i32>>,
) -> Result<()> {
    sqlx::query("UPDATE loads SET relies_on = $2 WHERE id = $1 AND relies_on IS DISTINCT FROM $2")
        .bind(id)
        .bind(earlier)
        .execute(connection)
        .await?;
    Ok(())
}

pub(super) async fn count_records(
    connection: &mut PgConnection,
    source: i16,
    change: i64,
) -> Result<()> {
    let statement = sqlx::query("UPDATE sources SET records = records + $2 WHERE id = $1");
    statement
        .bind(source)
        .bind(change)
        .execute(connection)
        .await?;
    Ok(())
}

pub(super) async fn insert(
    connection: &mut PgConnection,
    delivery: &Delivery,
    status: Status,
    dated: Option<NaiveDate>,
    report: &Report,
    problems: &[Problem],
) -> Result<Load> {
    let statement = sqlx::query_as(
        "INSERT INTO loads (source, status, created_by, dated, report, problems) VALUES ($1, $2, $3, $4, $5, $6)
         RETURNING id, (SELECT name FROM sources WHERE id = $1) AS source, status, created_at, created_by, report",
    );
    let statement = statement
        .bind(delivery.source)
        .bind(status)
        .bind(&delivery.sender)
        .bind(dated);
    Ok(statement
        .bind(Json(report))
        .bind(Json(problems))
        .fetch_one(connection)
        .await?)
}

/// For a load that needed its id before its counts were known.
pub(super) async fn complete(
    connection: &mut PgConnection,
    id: i32,
    report: &Report,
    problems: &[Problem],
) -> Result<Load> {
    let statement = sqlx::query("UPDATE loads SET report = $2, problems = $3 WHERE id = $1");
    statement
        .bind(id)
        .bind(Json(report))
        .bind(Json(problems))
        .execute(&mut *connection)
        .await?;
    load(connection, id).await
}

pub(super) async fn record_refusal(
    pool: &PgPool,
    delivery: &Delivery,
    refusal: &Error,
) -> Result<()> {
    let report = Report {
        error: Some(refusal.to_string()),
        ..Report::default()
    };
    insert(
        &mut *pool.acquire().await?,
        delivery,
        Status::Refused,
        None,
        &report,
        &[],
    )
    .await
    .map(drop)
}

pub async fn load(db: impl PgExecutor<'_>, id: i32) -> Result<Load> {
    let query = "SELECT loads.id, name AS source, status, created_at, created_by, report
                 FROM loads JOIN sources ON sources.id = loads.source WHERE loads.id = $1";
    sqlx::query_as(query)
        .bind(id)
        .fetch_optional(db)
        .await?
        .ok_or(Error::NotFound("load"))
}

/// Newest first.
pub async fn list_loads(pool: &PgPool, source: i16, paging: &Paging) -> Result<Page<Load>> {
    let query = sqlx::query_as(
        "SELECT loads.id, name AS source, status, created_at, created_by, report
         FROM loads JOIN sources ON sources.id = loads.source
         WHERE loads.source = $1 AND loads.id < $2 ORDER BY loads.id DESC LIMIT $3",
    );
    let loads = query
        .bind(source)
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .fetch_all(pool)
        .await?;
    paging.page(loads, |load: &Load| load.id)
}

pub async fn problems_csv(pool: &PgPool, id: i32) -> Result<Vec<u8>> {
    let query = sqlx::query_scalar("SELECT problems FROM loads WHERE id = $1").bind(id);
    let Json(problems): Json<Vec<Problem>> = query.fetch_one(pool).await?;
    let mut csv = CsvWriter::with_header(&["row", "column", "reason", "value", "effect"]);
    for Problem {
        row,
        column,
        reason,
        value,
        rejected,
    } in problems
    {
        let effect = if rejected {
            "row rejected"
        } else {
            "cell set aside"
        };
        csv.row(&[&row, &column.unwrap_or_default(), &reason, &value, &effect]);
    }
    Ok(csv.into_bytes())
}
