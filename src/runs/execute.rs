//! One run, from its sample to its publication.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::types::Json;
use sqlx::{PgConnection, PgPool, PgTransaction};
use tokio::sync::watch;

use super::lineage::list_lineage;
use super::rebuild;
use super::report::{self, Comparison, Report};
use super::sample::{self, Sample};
use super::store::Run;
use crate::db;
use crate::error::Result;
use crate::identity::pass;
use crate::snapshot::Snapshot;
use crate::truth::{Method, Model};

/// The share of a run's progress that falls before scoring, and after it.
const BEFORE_SCORING: f64 = 0.15;
const AFTER_SCORING: f64 = 0.05;

type Progress = watch::Sender<(&'static str, f64)>;

/// The registry at one moment, with the marks that a rebuild from it makes good.
pub struct Frozen {
    pub transaction: PgTransaction<'static>,
    pub snapshot: Snapshot,
    pub marks: Vec<i64>,
}

impl Frozen {
    pub async fn now(pool: &PgPool, earlier: &Snapshot) -> Result<Self> {
        let mut transaction = db::begin_frozen(pool).await?;
        let snapshot = Snapshot::load_in(&mut transaction, Some(earlier)).await?;
        let marks = sqlx::query_scalar("SELECT id FROM stale_profiles")
            .fetch_all(&mut *transaction)
            .await?;
        Ok(Self {
            transaction,
            snapshot,
            marks,
        })
    }
}

struct Fitted {
    model: Arc<Model>,
    baseline: Model,
    comparisons: Vec<Comparison>,
}

/// `writer` holds the worker's lock, so nothing is published once that is lost.
pub async fn execute(
    pool: &PgPool,
    writer: &mut PgConnection,
    known: &Snapshot,
    run: &Run,
) -> Result<()> {
    let (progress, updates) = watch::channel(("sampling", 0.0));
    tokio::spawn(record_progress(pool.clone(), run.id, updates));
    let started = Instant::now();

    let Frozen {
        mut transaction,
        snapshot,
        marks,
    } = Frozen::now(pool, known).await?;
    let fitted = match run.republishes {
        Some(earlier) => stored_models(&mut transaction, earlier).await?,
        None => fit(&mut transaction, &snapshot, run.model, &progress).await?,
    };
    let fitting = started.elapsed();

    let snapshot = Arc::new(snapshot.with_model(Some(run.id), fitted.model.clone()));
    let query = sqlx::query_scalar("SELECT greatest(sum(records), 1)::float8 FROM sources");
    let records: f64 = query.fetch_one(&mut *transaction).await?;
    let on_page = |read: u64| {
        progress.send_replace((
            "scoring",
            BEFORE_SCORING + (1.0 - BEFORE_SCORING - AFTER_SCORING) * read as f64 / records,
        ));
    };
    let totals = rebuild::build(&mut transaction, writer, snapshot.clone(), on_page).await?;
    transaction.commit().await?;

    progress.send_replace(("publishing", 1.0 - AFTER_SCORING));
    let mut publishing = rebuild::begin_swap(writer).await?;
    sqlx::query(
        "WITH switched AS (UPDATE state SET published_run = $1, revision = revision + 1)
         UPDATE runs SET status = 'published', stage = NULL, progress = 1, finished_at = clock_timestamp(),
                         model = $2::json, baseline = $3::json, report = $4::json, histograms = $5::json
         WHERE id = $1",
    )
    .bind(run.id)
    .bind(json_text(&fitted.model)?)
    .bind(json_text(&fitted.baseline)?)
    .bind(json_text(&Report::new(&snapshot, &totals, &fitted.comparisons))?)
    .bind(json_text(&totals.histograms)?)
    .execute(&mut *publishing)
    .await?;
    rebuild::swap(&mut publishing, &totals, &marks).await?;
    pass::request(&mut *publishing).await?;
    publishing.commit().await?;
    tracing::info!(run = run.id, farmers = totals.farmers, ?fitting, in_all = ?started.elapsed(), "published");
    Ok(())
}

/// Sent as text, because `jsonb` would rewrite the numbers and take far longer over it.
fn json_text(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string(value).map_err(anyhow::Error::from)?)
}

async fn fit(
    connection: &mut PgConnection,
    snapshot: &Snapshot,
    method: Method,
    progress: &Progress,
) -> Result<Fitted> {
    // Earlier models must have no say in the new one.
    let untrained = snapshot.with_model(None, Arc::default());
    let drawn = sample::draw(connection, &untrained).await?;
    let lineage = list_lineage(connection).await?;
    progress.send_replace(("fitting", BEFORE_SCORING / 3.0));
    let fitting = tokio::task::spawn_blocking(move || {
        let sample = Sample::new(&untrained, &drawn);
        let (model, baseline) = (
            Model::fit(method, &sample, &lineage),
            Model::fit(Method::Truthfinder, &sample, &[]),
        );
        Fitted {
            comparisons: report::compare(&sample, &model, &baseline),
            model: Arc::new(model),
            baseline,
        }
    });
    Ok(fitting.await?)
}

async fn stored_models(connection: &mut PgConnection, run: i64) -> Result<Fitted> {
    let query = sqlx::query_as("SELECT model, baseline FROM runs WHERE id = $1").bind(run);
    let (Json(model), Json(baseline)) = query.fetch_one(connection).await?;
    Ok(Fitted {
        model,
        baseline,
        comparisons: Vec::new(),
    })
}

/// Writes the latest progress a few times a second, until the run ends.
async fn record_progress(
    pool: PgPool,
    run: i64,
    mut updates: watch::Receiver<(&'static str, f64)>,
) {
    while updates.changed().await.is_ok() {
        let (stage, progress) = *updates.borrow_and_update();
        let statement = sqlx::query(
            "UPDATE runs SET stage = $2, progress = $3 WHERE id = $1 AND status = 'running'",
        );
        // Progress is a courtesy; the run itself will report a database that has gone.
        let _ = statement
            .bind(run)
            .bind(stage)
            .bind(progress)
            .execute(&pool)
            .await;
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
}
