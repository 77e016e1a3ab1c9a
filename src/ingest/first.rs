//! A large first load has nothing to be compared with, so its records are copied straight into place.

use compact_str::CompactString;
use rayon::prelude::*;
use sqlx::pool::PoolConnection;
use sqlx::{PgConnection, PgTransaction, Postgres};

use super::joining::{self, Joined};
use super::loads::{self, Load, Report, Status};
use super::reading::Checked;
use super::{Delivery, crowding};
use crate::db::CopyRows;
use crate::error::Result;
use crate::records::stale;
use crate::vault::{self, Sealed};

/// Smaller loads gain too little to be worth a second connection.
const FEWEST_ROWS: u64 = 500;
/// Each batch is stored in order of farmer, so a run's scan follows one stream for each.
const RECORDS_PER_BATCH: usize = 150_000;
const SECRETS_PER_STATEMENT: usize = 20_000;
/// Past this many rows, the index of keys is filled in far larger steps, which slows look-ups meanwhile.
const HUGE: u64 = 500_000;
const COPY: &str = "COPY records (load, arrived, observed, source, record_id, farmer, given, cells, keys) FROM STDIN (FORMAT binary)";

/// A source that is known to be empty, and is locked so that it stays so.
pub struct FirstLoad {
    pub transaction: PgTransaction<'static>,
    /// Fills the vault meanwhile. An entry that no record comes to need does no harm.
    pub vault: PoolConnection<Postgres>,
}

struct Batch {
    rows: CopyRows,
    farmers: Vec<CompactString>,
    /// Those who would be past a limit if every batch held as much of theirs.
    crowded: Vec<String>,
    sealed: Vec<Sealed>,
}

impl FirstLoad {
    /// Whether the upload needs no comparing and no linking. The source must be locked.
    pub async fn suits(
        transaction: &mut PgConnection,
        delivery: &Delivery,
        checked: &Checked,
    ) -> Result<bool> {
        if delivery.options.dry_run
            || checked.found.lacks_farmer_ids
            || checked.found.rows < FEWEST_ROWS
        {
            return Ok(false);
        }
        let query = "SELECT NOT EXISTS (SELECT FROM loads WHERE source = $1 AND status = 'applied')
                        AND NOT EXISTS (SELECT FROM splits WHERE source = $1)";
        Ok(sqlx::query_scalar(query)
            .bind(delivery.source)
            .fetch_one(transaction)
            .await?)
    }

    pub async fn apply(mut self, delivery: &Delivery, mut checked: Checked) -> Result<Load> {
        let dated = delivery.options.as_of.or(checked.found.newest);
        let load = loads::insert(
            &mut self.transaction,
            delivery,
            Status::Applied,
            dated,
            &Report::default(),
            &[],
        )
        .await?
        .id;
        if checked.found.rows > HUGE {
            sqlx::query("SET LOCAL gin_pending_list_limit = '32MB'")
                .execute(&mut *self.transaction)
                .await?;
        }
        let (spool, problems) = checked.take_rows();
        let stamp = delivery.clone();
        let batch_count = checked.found.rows as i64 / RECORDS_PER_BATCH as i64 + 1;
        let (mut batches, joining) = joining::start(
            delivery,
            spool,
            problems,
            RECORDS_PER_BATCH,
            move |records| Batch::of(&stamp, load, batch_count, records),
        );
        let mut crowded = Vec::new();
        while let Some(batch) = batches.recv().await {
            tokio::try_join!(
                store_records(&mut self.transaction, batch.rows, &batch.farmers),
                store_secrets(&mut self.vault, &batch.sealed)
            )?;
            crowded.extend(batch.crowded);
        }
        crowding::check_stored(&mut self.transaction, delivery.source, &crowded).await?;
        let (problems, added) = joining.await??;
        let statement = "WITH merged AS (
                             UPDATE records SET farmer = survivor, anchor = given FROM redirects
                             WHERE source = $1 AND records.farmer = redirects.farmer
                               AND EXISTS (SELECT FROM redirects) RETURNING survivor),
                         marked AS (INSERT INTO stale_profiles (farmers) SELECT ARRAY[survivor] FROM merged)
                         SELECT settle_keys()";
        sqlx::query(statement)
            .persistent(false)
            .bind(delivery.source)
            .execute(&mut *self.transaction)
            .await?;
        loads::count_records(&mut self.transaction, delivery.source, added as i64).await?;
        let report = checked.report(
            delivery,
            &problems,
            Report {
                added,
                ..Report::default()
            },
        );
        let load = loads::complete(&mut self.transaction, load, &report, &problems.listed).await?;
        self.transaction.commit().await?;
        Ok(load)
    }
}

impl Batch {
    fn of(delivery: &Delivery, load: i32, batch_count: i64, mut records: Vec<Joined>) -> Self {
        records.par_sort_unstable_by(|a, b| a.given.cmp(&b.given));
        let is_crowded = |same: &&[Joined]| {
            let bytes: usize = same.iter().map(|record| record.cells.len()).sum();
            same.len() as i64 * batch_count > crowding::MOST_RECORDS
                || bytes as i64 * batch_count > crowding::MOST_BYTES
        };
        let by_farmer = records.chunk_by(|a, b| a.given == b.given);
        let mut batch = Self {
            rows: CopyRows::default(),
            farmers: Vec::new(),
            crowded: by_farmer
                .filter(is_crowded)
                .filter_map(|same| same[0].given.as_deref().map(String::from))
                .collect(),
            sealed: Vec::new(),
        };
        for record in records {
            let farmer = record.given.unwrap_or_default();
            batch
                .rows
                .row(9)
                .value(load)
                .value(delivery.arrived)
                .value(record.observed)
                .value(delivery.source);
            batch
                .rows
                .value(record.record_id.as_str())
                .value(farmer.as_str())
                .value(farmer.as_str())
                .value(record.cells)
                .value(record.keys);
            batch.farmers.push(farmer);
            batch.sealed.extend(record.sealed);
        }
        batch.sealed.par_sort_unstable_by_key(|sealed| sealed.token);
        batch
    }
}

async fn store_records(
    transaction: &mut PgConnection,
    rows: CopyRows,
    farmers: &[CompactString],
) -> Result<()> {
    rows.copy_once(transaction, COPY).await?;
    stale::mark(
        transaction,
        &farmers
            .iter()
            .map(CompactString::as_str)
            .collect::<Vec<_>>(),
    )
    .await
}

async fn store_secrets(connection: &mut PgConnection, sealed: &[Sealed]) -> Result<()> {
    for some in sealed.chunks(SECRETS_PER_STATEMENT) {
        vault::store(connection, some).await?;
    }
    Ok(())
}
