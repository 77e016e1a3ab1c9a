use std::sync::Arc;

use tokio::sync::Semaphore;

use super::monitoring::Metrics;
use crate::audit::Audit;
use crate::auth::{self, Caller, KeyHash};
use crate::db::Batcher;
use crate::error::{Error, Result};
use crate::records::{self, Record};
use crate::registry::Registry;
use crate::snapshot::Snapshot;

/// Each can hold a workbook in memory.
const LARGE_UPLOADS_AT_ONCE: usize = 3;

/// Past this, waiting would only make every answer late.
const REQUESTS_AT_ONCE: usize = 512;

/// What handlers share.
pub struct App {
    pub registry: Arc<Registry>,
    pub audit: Audit,
    pub large_uploads: Semaphore,
    pub requests: Semaphore,
    pub(super) metrics: Metrics,
    admin_key: KeyHash,
    records: Batcher<String, Vec<Record>>,
    /// Asks the database on every request, so that a revocation holds at once on every replica.
    keys: Batcher<KeyHash, (Option<Caller>, i64)>,
}

impl App {
    pub fn new(registry: Arc<Registry>, admin_key: &str) -> anyhow::Result<Self> {
        let pool = registry.pool.clone();
        let keys = Batcher::spawn(move |hashes: Vec<KeyHash>| {
            let pool = pool.clone();
            async move { auth::callers_by_hash(&pool, &hashes).await }
        });
        let pool = registry.pool.clone();
        let records = Batcher::spawn(move |farmers: Vec<String>| {
            let pool = pool.clone();
            async move { records::of_each(&pool, &farmers).await }
        });
        Ok(Self {
            records,
            requests: Semaphore::new(REQUESTS_AT_ONCE),
            metrics: Metrics::install()?,
            audit: Audit::spawn(registry.pool.clone(), registry.vault.clone()),
            large_uploads: Semaphore::new(LARGE_UPLOADS_AT_ONCE),
            admin_key: auth::hash_key(admin_key),
            keys,
            registry,
        })
    }

    /// Reads that arrive together share a statement.
    pub async fn records_of(&self, farmer: &str) -> Result<Vec<Record>> {
        // Postgres would refuse the whole batch.
        if farmer.contains('\0') {
            return Ok(Vec::new());
        }
        self.records.submit(farmer.into()).await
    }

    /// By the path that every request takes.
    pub async fn check_database(&self) -> Result<()> {
        self.keys.submit(KeyHash::default()).await.map(drop)
    }

    pub async fn authenticate(&self, key: &str) -> Result<(Caller, Arc<Snapshot>)> {
        let hash = auth::hash_key(key);
        let (holder, revision) = self.keys.submit(hash).await?;
        let caller = holder.or_else(|| (hash == self.admin_key).then(Caller::founding_admin));
        Ok((
            caller.ok_or(Error::Unauthenticated)?,
            self.registry.snapshot_since(revision).await?,
        ))
    }
}
