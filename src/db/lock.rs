//! Postgres's advisory locks. A transaction that needs several takes them in this order.

use sqlx::PgConnection;

use crate::error::Result;

#[derive(Clone, Copy)]
pub enum Lock {
    /// Held for as long as a replica does the background work.
    Worker,
    /// Likewise, for sending messages.
    Sender,
    /// Whatever decides which farmer a record belongs to does so alone. Work that only relies on the
    /// links shares it. Take it before any source's row.
    Links,
    Corrections,
    Campaigns,
    Audit,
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

    /// For a request, which must not hold its connection for as long as a bulk job holds the lock.
    pub async fn take_or_give_up(self, transaction: &mut PgConnection) -> Result<()> {
        sqlx::query("SET LOCAL lock_timeout = '3s'")
            .execute(&mut *transaction)
            .await?;
        self.take(transaction).await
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
