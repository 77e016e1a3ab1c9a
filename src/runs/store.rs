//! The queue and the history of runs.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::json;
use sqlx::types::Json;
use sqlx::{PgExecutor, PgPool};
use utoipa::ToSchema;

use super::report::Report;
use crate::audit;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::snapshot::Snapshot;
use crate::truth::Method;

const MAX_QUEUED: i64 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[schema(as = RunStatus)]
pub enum Status {
    Queued,
    Running,
    Published,
    Failed,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Run {
    pub id: i64,
    #[sqlx(json)]
    pub model: Method,
    pub status: Status,
    /// Whether this run's model is the one that scores records now.
    pub current: bool,
    pub requested_by: String,
    /// The earlier run whose model this one publishes again.
    pub republishes: Option<i64>,
    pub created_at: DateTime<Utc>,
    pub started_at: Option<DateTime<Utc>>,
    pub finished_at: Option<DateTime<Utc>>,
    /// While it runs: `sampling`, `fitting`, `scoring` or `publishing`.
    pub stage: Option<String>,
    /// From 0 to 1.
    pub progress: f64,
    pub error: Option<String>,
    /// Once it is published.
    #[sqlx(json(nullable))]
    pub report: Option<Report>,
}

macro_rules! select_runs {
    ($rest:literal) => {
        concat!(
            "SELECT id, method AS model, status, id IS NOT DISTINCT FROM published_run AS current, requested_by,
                    republishes, created_at, started_at, finished_at, stage, progress, error, report
             FROM runs, state ",
            $rest
        )
    };
}

pub async fn run(db: impl PgExecutor<'_>, id: i64) -> Result<Run> {
    sqlx::query_as(select_runs!("WHERE id = $1"))
        .bind(id)
        .fetch_optional(db)
        .await?
        .ok_or(Error::NotFound("run"))
}

/// Newest first.
pub async fn list_runs(pool: &PgPool, paging: &Paging) -> Result<Page<Run>> {
    let query = sqlx::query_as(select_runs!("WHERE id < $1 ORDER BY id DESC LIMIT $2"));
    let runs = query
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .fetch_all(pool)
        .await?;
    paging.page(runs, |run: &Run| run.id)
}

pub async fn request_run(pool: &PgPool, method: Method, requested_by: &str) -> Result<Run> {
    enqueue(pool, method, requested_by, None).await
}

/// Queues a run that scores today's records with an earlier run's model.
pub async fn request_republish(pool: &PgPool, earlier: i64, requested_by: &str) -> Result<Run> {
    let earlier = run(pool, earlier).await?;
    if earlier.status != Status::Published {
        return Err(Error::conflict(
            "only a run that was once published has a model to publish again",
        ));
    }
    enqueue(pool, earlier.model, requested_by, Some(earlier.id)).await
}

async fn enqueue(
    pool: &PgPool,
    method: Method,
    requested_by: &str,
    republishes: Option<i64>,
) -> Result<Run> {
    let statement = sqlx::query_scalar(
        "INSERT INTO runs (method, requested_by, republishes)
         SELECT $1, $2, $3 WHERE (SELECT count(*) FROM runs WHERE status = 'queued') < $4 RETURNING id",
    );
    match statement
        .bind(Json(method))
        .bind(requested_by)
        .bind(republishes)
        .bind(MAX_QUEUED)
        .fetch_optional(pool)
        .await?
    {
        Some(id) => {
            audit::note(format!("queued run {id} with the model {}", json!(method)));
            run(pool, id).await
        }
        None => Err(Error::TooMany(format!(
            "{MAX_QUEUED} runs are already queued; wait for one to finish"
        ))),
    }
}

/// The same catalogue under plain TruthFinder, as it was fitted beside the published model.
pub async fn baseline(db: impl PgExecutor<'_>, snapshot: &Snapshot) -> Result<Snapshot> {
    let run = snapshot.run.ok_or(Error::conflict(
        "a survey checks a published run; start one first",
    ))?;
    let Json(model) = sqlx::query_scalar("SELECT baseline FROM runs WHERE id = $1")
        .bind(run)
        .fetch_one(db)
        .await?;
    Ok(snapshot.with_model(Some(run), model))
}

#[derive(Serialize, ToSchema)]
pub struct SourceTrust {
    pub run: i64,
    pub model: Method,
    pub finished_at: Option<DateTime<Utc>>,
    /// By field.
    pub trust: BTreeMap<String, f64>,
}

/// Newest first.
pub async fn trust_across_runs(
    pool: &PgPool,
    source: &str,
    paging: &Paging,
) -> Result<Page<SourceTrust>> {
    let query = sqlx::query_as(select_runs!(
        "WHERE id < $1 AND status = 'published' ORDER BY id DESC LIMIT $2"
    ));
    let runs: Vec<Run> = query
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .fetch_all(pool)
        .await?;
    let of_source = |run: Run| {
        let fields = run.report.into_iter().flat_map(|report| report.fields);
        let trust = fields
            .filter_map(|(name, field)| Some((name, *field.trust.get(source)?)))
            .collect();
        SourceTrust {
            run: run.id,
            model: run.model,
            finished_at: run.finished_at,
            trust,
        }
    };
    paging.page(runs.into_iter().map(of_source).collect(), |item| item.run)
}

/// The published run's age in seconds, and whether the last run to end failed.
pub async fn last_outcome(pool: &PgPool) -> Result<(Option<f64>, bool)> {
    let query = "SELECT (SELECT extract(epoch FROM now() - finished_at)::float8 FROM runs WHERE id = published_run),
                        EXISTS (SELECT FROM runs WHERE status = 'failed' AND id > coalesce(published_run, 0)) FROM state";
    Ok(sqlx::query_as(query).fetch_one(pool).await?)
}

pub async fn published_report(pool: &PgPool, snapshot: &Snapshot) -> Result<Option<Report>> {
    match snapshot.run {
        Some(id) => Ok(run(pool, id).await?.report),
        None => Ok(None),
    }
}
