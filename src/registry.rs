//! What a running service shares among its requests and its background worker.

use std::sync::{Arc, RwLock};

use sqlx::PgPool;
use tokio::sync::{Mutex, Notify};
use tokio_util::sync::CancellationToken;

use crate::error::Result;
use crate::snapshot::Snapshot;
use crate::vault::{SecretKey, Vault};

pub struct Registry {
    pub pool: PgPool,
    pub vault: Arc<Vault>,
    cached: RwLock<Arc<Snapshot>>,
    /// Lets one request reload the snapshot for all that wait.
    reloading: Mutex<()>,
    work: Notify,
    stopping: CancellationToken,
}

impl Registry {
    pub async fn open(pool: PgPool, secret: &SecretKey) -> anyhow::Result<Self> {
        Ok(Self {
            vault: Arc::new(Vault::open(&pool, secret).await?),
            cached: RwLock::new(Arc::new(Snapshot::load(&pool, None).await?)),
            reloading: Mutex::new(()),
            work: Notify::new(),
            stopping: CancellationToken::new(),
            pool,
        })
    }

    /// As the database has it now.
    pub async fn snapshot(&self) -> Result<Arc<Snapshot>> {
        let revision = sqlx::query_scalar("SELECT revision FROM state")
            .fetch_one(&self.pool)
            .await?;
        self.snapshot_since(revision).await
    }

    /// At least as new as `revision`, whichever replica made it.
    pub async fn snapshot_since(&self, revision: i64) -> Result<Arc<Snapshot>> {
        let cached = self.cached();
        if cached.revision >= revision {
            return Ok(cached);
        }
        let _turn = self.reloading.lock().await;
        let cached = self.cached();
        if cached.revision >= revision {
            return Ok(cached);
        }
        let fresh = Arc::new(Snapshot::load(&self.pool, Some(&cached)).await?);
        *self
            .cached
            .write()
            .unwrap_or_else(|poisoned| poisoned.into_inner()) = fresh.clone();
        Ok(fresh)
    }

    /// Spares the worker the wait for its next look.
    pub fn announce_work(&self) {
        self.work.notify_one();
    }

    pub async fn work_arrived(&self) {
        self.work.notified().await;
    }

    /// Ends background work. Whatever it had not committed is taken up at the next start.
    pub fn stop(&self) {
        self.stopping.cancel();
    }

    pub async fn until_stopped(&self, work: impl Future<Output = ()>) {
        self.stopping.run_until_cancelled(work).await;
    }

    fn cached(&self) -> Arc<Snapshot> {
        self.cached
            .read()
            .unwrap_or_else(|poisoned| poisoned.into_inner())
            .clone()
    }
}
