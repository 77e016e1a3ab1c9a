//! Marks farmers whose summaries need refreshing. A mark commits with the change that causes it.

use sqlx::{PgConnection, PgExecutor};

use crate::error::Result;

/// How many farmers one mark holds at most.
pub const FARMERS_PER_MARK: usize = 2000;

pub async fn mark_all(db: impl PgExecutor<'_>) -> Result<()> {
    sqlx::query("INSERT INTO stale_profiles (farmers) VALUES (NULL)")
        .execute(db)
        .await?;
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
