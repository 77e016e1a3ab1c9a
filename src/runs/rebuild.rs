//! Summarises every farmer into a new table, and swaps it for the published one.

use std::sync::Arc;

use rayon::prelude::*;
use sqlx::{Connection, PgConnection, PgTransaction};
use tokio::sync::mpsc;

use super::thresholds::Histogram;
use crate::db::CopyRows;
use crate::error::{Error, Result};
use crate::farmers::profiles::Profile;
use crate::farmers::villages::{Agreement, Villages};
use crate::farmers::{CropYearCounts, Dossier};
use crate::records::{self, Record};
use crate::snapshot::Snapshot;

const FARMERS_PER_TASK: usize = 250;

#[derive(Clone, Default)]
pub struct Totals {
    pub farmers: u64,
    pub flagged_farmers: u64,
    pub claims: u64,
    pub profiles: Histogram,
    /// By position in the catalogue. Missing values are in neither.
    pub histograms: Vec<Histogram>,
    pub flagged_values: Vec<u64>,
    pub villages: Villages,
    pub crop_years: CropYearCounts,
}

impl Totals {
    fn new(fields: usize) -> Self {
        Self {
            histograms: vec![Histogram::default(); fields],
            flagged_values: vec![0; fields],
            ..Self::default()
        }
    }

    fn merged(mut self, other: Self) -> Self {
        self.farmers += other.farmers;
        self.flagged_farmers += other.flagged_farmers;
        self.claims += other.claims;
        self.profiles.merge(&other.profiles);
        self.villages.merge(other.villages);
        self.crop_years.add(&other.crop_years);
        self.histograms
            .iter_mut()
            .zip(&other.histograms)
            .for_each(|(own, other)| own.merge(other));
        self.flagged_values
            .iter_mut()
            .zip(other.flagged_values)
            .for_each(|(own, other)| *own += other);
        self
    }
}

/// Reads through `reader`, which sees one state of the records, and fills `profiles_next` through
/// `writer`. Reading, scoring and writing overlap. `on_page` hears how many records are read.
pub async fn build(
    reader: &mut PgConnection,
    writer: &mut PgConnection,
    snapshot: Arc<Snapshot>,
    on_page: impl Fn(u64),
) -> Result<Totals> {
    let create = "SET client_min_messages = warning; DROP TABLE IF EXISTS profiles_next; CREATE TABLE profiles_next (LIKE profiles)";
    sqlx::raw_sql(create).execute(&mut *writer).await?;

    let (page_sender, pages) = mpsc::channel(2);
    let (row_sender, rows) = mpsc::channel(16);
    let scoring = tokio::task::spawn_blocking(move || score_pages(&snapshot, pages, &row_sender));
    let reading = async move {
        let (mut after, mut read) = (String::new(), 0);
        loop {
            let page = records::page_after(&mut *reader, &after).await?;
            let Some(last) = page.last() else {
                return Ok(());
            };
            after.clone_from(&last.farmer);
            read += page.len() as u64;
            if page_sender.send(page).await.is_err() {
                return Ok(());
            }
            on_page(read);
        }
    };
    tokio::try_join!(
        reading,
        CopyRows::copy_from(
            writer,
            "COPY profiles_next FROM STDIN (FORMAT binary)",
            rows
        )
    )?;
    let totals = scoring.await?;

    let index = "CREATE UNIQUE INDEX profiles_next_by_farmer ON profiles_next (farmer);
                 CREATE INDEX profiles_next_by_home ON profiles_next (home, farmer);
                 ANALYZE profiles_next (confidence, flagged)";
    sqlx::raw_sql(index).execute(writer).await?;
    Ok(totals)
}

/// A backup can hold the published table for long, and queueing behind it would make every list queue too.
/// So most tries are brief. One in five is long enough that a stream of searches cannot keep it waiting.
pub async fn begin_swap(connection: &mut PgConnection) -> Result<PgTransaction<'_>> {
    let mut transaction = connection.begin().await?;
    let mut waits = ["200ms", "200ms", "200ms", "200ms", "5s"];
    loop {
        let attempt = format!(
            "SAVEPOINT attempt; SET LOCAL lock_timeout = '{}'; LOCK profiles; SET LOCAL lock_timeout = 0",
            waits[0]
        );
        waits.rotate_left(1);
        let outcome = sqlx::raw_sql(sqlx::AssertSqlSafe(attempt))
            .execute(&mut *transaction)
            .await;
        match outcome.map_err(Error::from) {
            Err(Error::Busy(_)) => {
                sqlx::raw_sql("ROLLBACK TO attempt; SELECT pg_sleep(1)")
                    .execute(&mut *transaction)
                    .await?
            }
            locked => return locked.map(|_| transaction),
        };
    }
}

/// Within a transaction, makes the new table the published one, and clears the marks that it covers.
pub async fn swap(
    transaction: &mut PgConnection,
    totals: &Totals,
    covered_marks: &[i64],
) -> Result<()> {
    totals.villages.store(transaction).await?;
    totals.crop_years.replace_stored(transaction).await?;
    sqlx::query("DELETE FROM stale_profiles WHERE id = ANY($1)")
        .bind(covered_marks)
        .execute(&mut *transaction)
        .await?;
    let rename = "DROP TABLE profiles;
                  ALTER TABLE profiles_next RENAME TO profiles;
                  ALTER INDEX profiles_next_by_farmer RENAME TO profiles_by_farmer;
                  ALTER INDEX profiles_next_by_home RENAME TO profiles_by_home";
    sqlx::raw_sql(rename).execute(transaction).await?;
    Ok(())
}

fn score_pages(
    snapshot: &Snapshot,
    mut pages: mpsc::Receiver<Vec<Record>>,
    rows: &mpsc::Sender<CopyRows>,
) -> Totals {
    let new_totals = || Totals::new(snapshot.catalogue.fields.len());
    let mut totals = new_totals();
    while let Some(page) = pages.blocking_recv() {
        let farmers: Vec<&[Record]> = records::by_farmer(&page).collect();
        let score_batch = |farmers: &[&[Record]]| {
            let (mut batch, mut totals) = (CopyRows::default(), new_totals());
            farmers
                .iter()
                .for_each(|records| summarise(snapshot, records, &mut totals).write(&mut batch));
            (batch, totals)
        };
        for (batch, of_batch) in farmers
            .par_chunks(FARMERS_PER_TASK)
            .map(score_batch)
            .collect::<Vec<_>>()
        {
            totals = totals.merged(of_batch);
            // If the copy has stopped, its own error is the one to report.
            let _ = rows.blocking_send(batch);
        }
    }
    totals
}

fn summarise<'a>(
    snapshot: &'a Snapshot,
    records: &'a [Record],
    totals: &mut Totals,
) -> Profile<'a> {
    let mut dossier = Dossier::new(snapshot, records);
    let mut agreement = Agreement::default();
    let summary = dossier.assess(|assessed| {
        agreement.observe(assessed);
        if assessed.has_value() {
            let field = usize::from(assessed.address.field);
            totals.claims += assessed.point.map_or(0, |point| point.voices.len() as u64);
            totals.histograms[field].add(assessed.confidence);
            totals.flagged_values[field] += u64::from(assessed.flagged);
        }
    });
    totals.farmers += 1;
    totals.flagged_farmers += u64::from(summary.needs_attention());
    totals.profiles.add(summary.confidence);
    totals.crop_years.count(&summary.crop_years, 1);
    let profile = Profile::new(&mut dossier, summary);
    totals.villages.add(&profile, &agreement);
    profile
}
