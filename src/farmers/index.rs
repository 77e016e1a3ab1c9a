//! Finds farmers by home and by flag, as the registry stands at one moment.
//!
//! The summaries lag behind the records. Those that are out of date are worked out afresh here, so
//! an answer holds everything that was acknowledged before it was asked for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::{PgConnection, PgPool, PgTransaction};

use super::crop_years::CropYearCounts;
use super::profiles::{self, Position, Selection};
use crate::auth::Area;
use crate::db::{self, PATIENCE};
use crate::error::{Error, Result};
use crate::records::{self, Record};
use crate::registry::Registry;
use crate::snapshot::Snapshot;
use crate::values::CropYear;

/// With more farmers out of date than this, a request waits for the background worker.
const MOST_STALE: i64 = 5000;
const POLL: Duration = Duration::from_millis(50);

/// It keeps a run from being published, so it must not be held for longer than a page takes.
pub struct Index {
    pub snapshot: Arc<Snapshot>,
    transaction: PgTransaction<'static>,
    selection: Selection,
    stale: Vec<String>,
    /// Those of the stale farmers who are selected, in order.
    selected: Vec<Position>,
    /// Of all the stale farmers, as they are now.
    crop_years: CropYearCounts,
}

impl Index {
    pub async fn open(registry: &Registry, selection: Selection) -> Result<Self> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let (mut transaction, snapshot) = begin(registry, &registry.pool).await?;
            profiles::require_run(&snapshot)?;
            if is_nearly_current(&mut transaction, &selection).await? {
                return Self::with_stale(transaction, snapshot, selection).await;
            }
            transaction.rollback().await?;
            pause_until(deadline).await?;
        }
    }

    async fn with_stale(
        mut transaction: PgTransaction<'static>,
        snapshot: Arc<Snapshot>,
        selection: Selection,
    ) -> Result<Self> {
        let stale: Vec<String> = sqlx::query_scalar("SELECT DISTINCT farmer FROM stale_farmers")
            .fetch_all(&mut *transaction)
            .await?;
        let records = records::of_farmers(&mut *transaction, &stale).await?;
        let fresh = profiles::of(&snapshot, &records);
        let selected = fresh.iter().filter(|profile| selection.holds(profile));
        let mut selected: Vec<Position> = selected.map(|profile| profile.position()).collect();
        selected.sort_unstable();
        let crop_years = fresh.iter().collect();
        Ok(Self {
            transaction,
            snapshot,
            selection,
            stale,
            selected,
            crop_years,
        })
    }

    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// The next `limit` of the selected farmers, by home and then by id.
    pub async fn after(&mut self, after: &Position, limit: usize) -> Result<Vec<Position>> {
        let mut found = Vec::new();
        for path in self.selection.area.paths() {
            let start = Position {
                home: path.clone(),
                farmer: String::new(),
            }
            .max(after.clone());
            // `~` sorts after every letter of a place's code.
            let query = sqlx::query_as(
                "SELECT home, farmer FROM profiles
                 WHERE (home, farmer) > ($1, $2) AND home < $3 || '~' AND farmer NOT IN (SELECT unnest($7::text[]))
                   AND (flagged OR NOT $4) AND ($5::smallint IS NULL OR $5 = ANY (flagged_fields))
                 ORDER BY home, farmer LIMIT $6",
            )
            .bind(start.home)
            .bind(start.farmer)
            .bind(path)
            .bind(self.selection.only_flagged)
            .bind(self.selection.flagged_field)
            .bind((limit - found.len()) as i64)
            .bind(&self.stale);
            found.extend(query.fetch_all(&mut *self.transaction).await?);
            if found.len() == limit {
                break;
            }
        }
        let fresh = self.selected.iter().filter(|position| *position > after);
        found.extend(fresh.take(limit).cloned());
        found.sort();
        found.truncate(limit);
        Ok(found)
    }

    /// In order of farmer.
    pub async fn records_at(&mut self, positions: &[Position]) -> Result<Vec<Record>> {
        let farmers = positions.iter().map(|position| position.farmer.clone());
        records::of_farmers(&mut *self.transaction, &Vec::from_iter(farmers)).await
    }

    pub async fn crop_year_in_use(&mut self) -> Result<Option<CropYear>> {
        let mut counts = CropYearCounts::stored_without(&mut self.transaction, &self.stale).await?;
        counts.add(&self.crop_years);
        Ok(counts.year_in_use())
    }
}

/// `None` before the first run.
pub async fn crop_year_in_use(registry: &Registry) -> Result<Option<CropYear>> {
    if registry.snapshot().await?.run.is_none() {
        return Ok(None);
    }
    let everyone = Selection::all_in(Area::everywhere());
    Index::open(registry, everyone)
        .await?
        .crop_year_in_use()
        .await
}

/// A transaction that sees one state of the database, with the summaries and the catalogue of that state.
///
/// A run swaps the table of summaries, and an older snapshot would find the new one empty. So the
/// table is locked first. `release_summaries` gives the lock back.
pub(super) async fn begin(
    registry: &Registry,
    pool: &PgPool,
) -> Result<(PgTransaction<'static>, Arc<Snapshot>)> {
    let mut transaction = db::begin_frozen(pool).await?;
    sqlx::raw_sql("SAVEPOINT unlocked; LOCK profiles IN ACCESS SHARE MODE")
        .execute(&mut *transaction)
        .await?;
    let revision = sqlx::query_scalar("SELECT revision FROM state")
        .fetch_one(&mut *transaction)
        .await?;
    Ok((transaction, registry.snapshot_since(revision).await?))
}

pub(super) async fn release_summaries(transaction: &mut PgConnection) -> Result<()> {
    sqlx::raw_sql("ROLLBACK TO unlocked")
        .execute(transaction)
        .await?;
    Ok(())
}

async fn is_nearly_current(transaction: &mut PgConnection, selection: &Selection) -> Result<bool> {
    let query = "SELECT count(*) FILTER (WHERE farmers IS NULL AND ($1 OR NOT only_flags)) = 0
                        AND coalesce(sum(size), 0) <= $2
                 FROM stale_profiles";
    Ok(sqlx::query_scalar(query)
        .bind(selection.only_flagged)
        .bind(MOST_STALE)
        .fetch_one(transaction)
        .await?)
}

/// For work that reads the table of summaries itself: waits until it holds every change made so far.
pub async fn await_summaries(pool: &PgPool, snapshot: &Snapshot) -> Result<()> {
    profiles::require_run(snapshot)?;
    let deadline = Instant::now() + PATIENCE;
    let mut newest = i64::MAX;
    loop {
        let query = sqlx::query_scalar("SELECT max(id) FROM stale_profiles WHERE id <= $1");
        match query.bind(newest).fetch_one(pool).await? {
            Some(pending) => newest = pending,
            None => return Ok(()),
        }
        pause_until(deadline).await?;
    }
}

async fn pause_until(deadline: Instant) -> Result<()> {
    if Instant::now() >= deadline {
        return Err(Error::Busy(
            "recent changes are still being filed, so the answer would not be whole; try again shortly",
        ));
    }
    tokio::time::sleep(POLL).await;
    Ok(())
}
