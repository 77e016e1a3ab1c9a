//! Marks farmers whose summaries need refreshing. A mark commits with the change that causes it.

use sqlx::{PgConnection, PgExecutor};

use crate::error::Result;

/// How many farmers one mark holds at most.
pub const FARMERS_PER_MARK: usize = 2000;

/// How much of the summaries a change to the catalogue can alter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Nothing,
    Flags,
    /// Homes and crop years too.
    Everything,
}

pub async fn mark_all(db: impl PgExecutor<'_>, reach: Reach) -> Result<()> {
    if reach > Reach::Nothing {
        sqlx::query("INSERT INTO stale_profiles (farmers, only_flags) VALUES (NULL, $1)")
            .bind(reach == Reach::Flags)
            .execute(db)
            .await?;
    }
    Ok(())
}

/// Marks the farmers that `farmers`, a query with one column, selects.
pub async fn mark_selected(db: impl PgExecutor<'_>, farmers: &'static str) -> Result<()> {
    let statement = format!(
        "INSERT INTO stale_profiles (farmers)
         SELECT array_agg(farmer)
         FROM (SELECT farmer, row_number() OVER () AS position FROM ({farmers}) AS selected (farmer)) AS numbered
         GROUP BY position / {FARMERS_PER_MARK}"
    );
    sqlx::query(sqlx::AssertSqlSafe(statement))
        .persistent(false)
        .execute(db)
        .await?;
    Ok(())
}

pub async fn mark(connection: &mut PgConnection, farmers: &[&str]) -> Result<()> {
    for some in farmers.chunks(FARMERS_PER_MARK) {
        sqlx::query("INSERT INTO stale_profiles (farmers) VALUES ($1)")
            .bind(some)
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}
