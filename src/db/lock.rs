//! Postgres's advisory locks. A transaction that needs several takes them in this order.

use std::time::{Duration, Instant};

use sqlx::{PgConnection, PgPool, PgTransaction};

use crate::error::{Error, Result};

/// How long a person's request waits for bulk work before it is told to try again.
pub const PATIENCE: Duration = Duration::from_secs(30);
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub enum Lock {
    /// Held for as long as a replica does the background work.
    Worker,
    /// Likewise, for sending messages.
    Sender,
    /// Whatever decides which farmer a record belongs to does so alone. Work that only relies on the
    /// links shares it. Take it before any source's row.
    Links,
    /// A move of records holds this alone, from settling what it affects until it commits. Whatever
    /// records a person's word about a farmer shares it, and so comes wholly before a move or after it.
    Moves,
    Corrections,
    Campaigns,
    Audit,
    /// Held by the replica that is finishing an upgrade.
    Upgrade,
}

/// Something that a transaction needs before it can start its work.
#[derive(Clone, Copy)]
pub enum Hold {
    Alone(Lock),
    Shared(Lock),
    /// One load or rollback of a source is applied at a time.
    Source(i16),
}

impl Lock {
    pub fn key(self) -> i64 {
        i64::from_be_bytes(*b"pramana\0") + self as i64
    }

    /// Until the transaction ends.
    pub async fn take(self, transaction: &mut PgConnection) -> Result<()> {
        sqlx::query("SELECT pg_advisory_xact_lock($1)")
            .bind(self.key())
            .execute(transaction)
            .await?;
        Ok(())
    }

    pub async fn share(self, transaction: &mut PgConnection) -> Result<()> {
        sqlx::query("SELECT pg_advisory_xact_lock_shared($1)")
            .bind(self.key())
            .execute(transaction)
            .await?;
        Ok(())
    }

    /// Background work does not queue, since everyone else would then queue behind it.
    pub async fn try_take(self, transaction: &mut PgConnection) -> Result<bool> {
        Ok(sqlx::query_scalar("SELECT pg_try_advisory_xact_lock($1)")
            .bind(self.key())
            .fetch_one(transaction)
            .await?)
    }

    /// Until the connection closes.
    pub async fn try_hold(self, connection: &mut PgConnection) -> Result<bool> {
        Ok(sqlx::query_scalar("SELECT pg_try_advisory_lock($1)")
            .bind(self.key())
            .fetch_one(connection)
            .await?)
    }
}

impl Hold {
    fn statement(self) -> String {
        match self {
            Self::Alone(lock) => format!("SELECT pg_advisory_xact_lock({});", lock.key()),
            Self::Shared(lock) => format!("SELECT pg_advisory_xact_lock_shared({});", lock.key()),
            Self::Source(id) => format!("SELECT FROM sources WHERE id = {id} FOR NO KEY UPDATE;"),
        }
    }
}

/// Begins a transaction that has all of `holds`.
///
/// It queues in Postgres only for a moment at a time. Between tries it has no connection and is in
/// nobody's way, so any number of requests can wait behind a large load.
pub async fn begin_holding(
    pool: &PgPool,
    holds: &[Hold],
    patience: Duration,
) -> Result<PgTransaction<'static>> {
    let taking: String = holds.iter().map(|hold| hold.statement()).collect();
    let attempt = format!("SET LOCAL lock_timeout = '50ms'; {taking} SET LOCAL lock_timeout = 0");
    let deadline = Instant::now() + patience;
    let mut pause = FIRST_PAUSE;
    loop {
        let mut transaction = pool.begin().await?;
        let outcome = sqlx::raw_sql(sqlx::AssertSqlSafe(attempt.as_str()))
            .execute(&mut *transaction)
            .await;
        match outcome.map_err(Error::from) {
            Err(Error::Busy(_)) if Instant::now() < deadline => transaction.rollback().await?,
            outcome => return outcome.map(|_| transaction),
        }
        tokio::time::sleep(pause).await;
        pause = LONGEST_PAUSE.min(2 * pause);
    }
}
