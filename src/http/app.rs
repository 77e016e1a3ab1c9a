use std::sync::Arc;

use super::lanes::Lanes;
use super::monitoring::Metrics;
use crate::audit::Audit;
use crate::auth::{self, Caller, KeyHash, Rates};
use crate::db::Batcher;
use crate::error::{Error, Result};
use crate::records::{self, Record};
use crate::registry::Registry;
use crate::snapshot::Snapshot;

/// What handlers share.
pub struct App {
    pub registry: Arc<Registry>,
    pub audit: Audit,
    pub lanes: Lanes,
    pub rates: Rates,
    pub(super) metrics: Metrics,
    admin_key: KeyHash,
    records: Batcher<String, Arc<[Record]>>,
    /// Asks the database on every request, so that a revocation holds at once on every replica.
    keys: Batcher<KeyHash, (Option<Caller>, i64)>,
}

impl App {
    pub fn new(registry: Arc<Registry>, admin_key: &str) -> anyhow::Result<Self> {
        let pool = registry.reserved.clone();
        let keys = Batcher::spawn(move |hashes: Vec<KeyHash>| {
            let pool = pool.clone();
            async move { auth::callers_by_hash(&pool, &hashes).await }
        });
        let pool = registry.reserved.clone();
        let records = Batcher::spawn(move |farmers: Vec<String>| {
            let pool = pool.clone();
            async move { records::of_each(&pool, &farmers).await }
        });
        Ok(Self {
            records,
            lanes: Lanes::default(),
            metrics: Metrics::install()?,
            audit: Audit::spawn(registry.reserved.clone(), registry.vault.clone()),
            rates: Rates::spawn(registry.reserved.clone()),
            admin_key: auth::hash_key(admin_key),
            keys,
            registry,
        })
    }

    /// Reads that arrive together share a statement.
    pub async fn records_of(&self, farmer: &str) -> Result<Arc<[Record]>> {
        // Postgres would refuse the whole batch.
        if farmer.contains('\0') {
            return Ok(Arc::default());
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
