//! The background task that starts scheduled runs, carries runs out, keeps summaries fresh,
//! and does what follows from them.
//!
//! Every replica has one, and a Postgres lock lets one of them work at a time.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::PgConnection;
use tokio::sync::Mutex;

use crate::db::Lock;
use crate::error::{Result, without_panic};
use crate::identity::pass;
use crate::registry::Registry;
use crate::runs::{self, Schedule};
use crate::snapshot::Snapshot;
use crate::{audit, outreach, planning, reports};

/// How soon work that another replica queued is noticed.
const IDLE: Duration = Duration::from_millis(500);
/// A job that keeps failing rests twice as long each time, up to 2 to this power in seconds.
const MOST_DOUBLINGS: u32 = 9;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    Run,
    Refresh,
    Draft,
    Rank,
    Train,
    Link,
    Prune,
}

impl Job {
    /// The most urgent first.
    const ALL: [Self; 7] = [
        Self::Run,
        Self::Refresh,
        Self::Draft,
        Self::Rank,
        Self::Train,
        Self::Link,
        Self::Prune,
    ];
}

struct Setback {
    failures: u32,
    rests_until: Instant,
}

pub struct Worker {
    registry: Arc<Registry>,
    schedule: Schedule,
    /// So that one failing job does not keep the others waiting.
    setbacks: Mutex<HashMap<Job, Setback>>,
}

impl Worker {
    pub fn new(registry: Arc<Registry>, schedule: Schedule) -> Self {
        Self {
            registry,
            schedule,
            setbacks: Mutex::default(),
        }
    }

    pub async fn run(self) {
        self.registry
            .lead(Lock::Worker, |connection| self.work(connection))
            .await;
    }

    async fn work(&self, mut connection: PgConnection) -> Result<()> {
        runs::requeue_interrupted(&mut connection).await?;
        loop {
            self.schedule.queue_if_due(&mut connection).await?;
            if !self.take_a_step(&mut connection).await? {
                let _ = tokio::time::timeout(IDLE, self.registry.work_arrived()).await;
            }
        }
    }

    /// Of the most urgent job that has one. Says whether any had.
    async fn take_a_step(&self, connection: &mut PgConnection) -> Result<bool> {
        let snapshot = self.registry.snapshot().await?;
        let mut setbacks = self.setbacks.lock().await;
        for job in Job::ALL {
            if setbacks
                .get(&job)
                .is_some_and(|setback| setback.rests_until > Instant::now())
            {
                continue;
            }
            let outcome = without_panic(self.step_of(job, connection, &snapshot)).await;
            let failures = setbacks.remove(&job).map_or(0, |setback| setback.failures);
            if outcome.is_err() {
                let rest = Duration::from_secs(1 << failures.min(MOST_DOUBLINGS));
                setbacks.insert(
                    job,
                    Setback {
                        failures: failures + 1,
                        rests_until: Instant::now() + rest,
                    },
                );
            }
            if outcome? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn step_of(
        &self,
        job: Job,
        connection: &mut PgConnection,
        snapshot: &Snapshot,
    ) -> Result<bool> {
        let (registry, catalogue) = (&self.registry, &snapshot.catalogue);
        match job {
            Job::Run => runs::run_next(connection, registry).await,
            Job::Refresh => runs::refresh(connection, registry).await,
            Job::Draft => outreach::draft_if_due(connection, snapshot).await,
            Job::Rank => planning::work_on_next(connection, &registry.pool, catalogue).await,
            Job::Train => reports::train_if_due(connection).await,
            Job::Link => pass::step(connection, catalogue).await,
            Job::Prune => {
                audit::prune(
                    connection,
                    &registry.vault,
                    catalogue.settings.audit_retention_days,
                )
                .await
            }
        }
    }
}
