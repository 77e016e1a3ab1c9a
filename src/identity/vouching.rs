//! What people have settled about who is who, which automatic linking must respect.

use sqlx::PgConnection;

use crate::error::Result;

/// No load or pass will join these two, nor ask about them again.
pub async fn keep_apart(connection: &mut PgConnection, a: &str, b: &str) -> Result<()> {
    sqlx::query("INSERT INTO separations VALUES ($1, $2), ($2, $1) ON CONFLICT DO NOTHING")
        .bind(a)
        .bind(b)
        .execute(&mut *connection)
        .await?;
    vouch_for(connection, &[a, b]).await
}

/// From now on the monthly pass leaves these farmers as they are.
pub async fn vouch_for(connection: &mut PgConnection, farmers: &[&str]) -> Result<()> {
    let statement = "INSERT INTO vouched_for SELECT unnest($1::text[]), true ORDER BY 1
                     ON CONFLICT (farmer) DO UPDATE SET by_reviewer = true";
    sqlx::query(statement)
        .bind(farmers)
        .execute(connection)
        .await?;
    Ok(())
}

/// A merge would suspend what these farmers have agreed to, so the monthly pass asks a reviewer first.
pub async fn spare_from_merges(connection: &mut PgConnection, farmers: &[String]) -> Result<()> {
    let statement = "INSERT INTO vouched_for SELECT unnest($1::text[]), false ORDER BY 1 ON CONFLICT DO NOTHING";
    sqlx::query(statement)
        .bind(farmers)
        .execute(connection)
        .await?;
    Ok(())
}

/// Whether a person has vouched for either, so that only a person may merge them.
pub async fn needs_a_reviewer(connection: &mut PgConnection, farmers: [&str; 2]) -> Result<bool> {
    let query = "SELECT EXISTS (SELECT FROM vouched_for WHERE farmer IN ($1, $2))";
    Ok(sqlx::query_scalar(query)
        .bind(farmers[0])
        .bind(farmers[1])
        .fetch_one(connection)
        .await?)
}
