//! What a running service shares among its requests and its background worker.

use std::collections::HashMap;
use std::sync::{Arc, RwLock};
use std::time::Duration;

use sqlx::{PgConnection, PgPool};
use tokio::sync::{Mutex, Notify, OwnedMutexGuard};
use tokio_util::sync::CancellationToken;

use crate::db::{self, Lock, PoolSize};
use crate::error::{Result, without_panic};
use crate::snapshot::Snapshot;
use crate::vault::{SecretKey, Vault};

const LEAD_POLL: Duration = Duration::from_millis(500);

pub struct Registry {
    pub pool: PgPool,
    /// For key checks, farmer reads, the audit log and health checks, which nothing else may hold up.
    pub reserved: PgPool,
    /// For exports and totals.
    pub scans: PgPool,
    pub vault: Arc<Vault>,
    cached: RwLock<Arc<Snapshot>>,
    /// Lets one request reload the snapshot for all that wait.
    reloading: Mutex<()>,
    /// A queue for each source.
    loading: Mutex<HashMap<i16, Arc<Mutex<()>>>>,
    work: Notify,
    stopping: CancellationToken,
}

impl Registry {
    pub async fn open(pool: PgPool, secret: &SecretKey) -> anyhow::Result<Self> {
        Ok(Self {
            vault: Arc::new(Vault::open(&pool, secret).await?),
            cached: RwLock::new(Arc::new(Snapshot::load(&pool, None).await?)),
            reloading: Mutex::new(()),
            loading: Mutex::default(),
            work: Notify::new(),
            stopping: CancellationToken::new(),
            reserved: db::pool_beside(&pool, PoolSize::RESERVED),
            scans: db::pool_beside(&pool, PoolSize::SCANS),
            pool,
        })
    }

    /// As the database has it now.
    pub async fn snapshot(&self) -> Result<Arc<Snapshot>> {
        let revision = sqlx::query_scalar("SELECT revision FROM state")
            .fetch_one(&self.reserved)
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
        let fresh = Arc::new(Snapshot::load(&self.reserved, Some(&cached)).await?);
        *self
            .cached
            .write()
            .unwrap_or_else(|poisoned| poisoned.into_inner()) = fresh.clone();
        Ok(fresh)
    }

    /// A source's loads wait here, in order, where waiting costs nothing.
    pub async fn turn_to_load(&self, source: i16) -> OwnedMutexGuard<()> {
        let queue = self.loading.lock().await.entry(source).or_default().clone();
        queue.lock_owned().await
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

    /// Runs a background task on whichever replica holds `lock`, until the service stops. The task gets
    /// the connection that holds the lock, so nothing that it writes there can outlast its lead.
    pub async fn lead<Task>(&self, lock: Lock, task: impl Fn(PgConnection) -> Task)
    where
        Task: Future<Output = Result<()>>,
    {
        let keep_leading = async {
            loop {
                let leading = async { task(self.await_lead(lock).await?).await };
                if let Err(error) = without_panic(leading).await {
                    tracing::error!(%error, "a background task was interrupted, and will start again");
                }
                tokio::time::sleep(LEAD_POLL).await;
            }
        };
        self.stopping.run_until_cancelled(keep_leading).await;
    }

    async fn await_lead(&self, lock: Lock) -> Result<PgConnection> {
        let mut connection = self.pool.acquire().await?.detach();
        while !lock.try_hold(&mut connection).await? {
            tokio::time::sleep(LEAD_POLL).await;
        }
        Ok(connection)
    }

    fn cached(&self) -> Arc<Snapshot> {
        self.cached
            .read()
            .unwrap_or_else(|poisoned| poisoned.into_inner())
            .clone()
    }
}
