//! What admins have said about which sources copy which. It takes effect at the next run.

use sqlx::{PgExecutor, PgPool};

use crate::audit;
use crate::catalogue::Catalogue;
use crate::error::{Error, Result};
use crate::truth::{Lineage, Verdict};

pub async fn list_lineage(db: impl PgExecutor<'_>) -> Result<Vec<Lineage>> {
    let query =
        sqlx::query_as("SELECT copier, original, copies FROM lineage ORDER BY copier, original");
    let rows: Vec<(String, String, bool)> = query.fetch_all(db).await?;
    let ruling = |(copier, original, copies)| {
        let verdict = if copies {
            Verdict::Declared
        } else {
            Verdict::Dismissed
        };
        Lineage {
            copier,
            original,
            verdict,
        }
    };
    Ok(rows.into_iter().map(ruling).collect())
}

/// Replaces any earlier ruling on the pair, in either direction.
pub async fn put_lineage(pool: &PgPool, catalogue: &Catalogue, ruling: &Lineage) -> Result<()> {
    if catalogue.source(&ruling.copier)?.id == catalogue.source(&ruling.original)?.id {
        return Err(Error::invalid("a source cannot copy itself"));
    }
    sqlx::query(
        "WITH reversed AS (DELETE FROM lineage WHERE (copier, original) = ($2, $1))
         INSERT INTO lineage VALUES ($1, $2, $3) ON CONFLICT (copier, original) DO UPDATE SET copies = $3",
    )
    .bind(&ruling.copier)
    .bind(&ruling.original)
    .bind(ruling.verdict == Verdict::Declared)
    .execute(pool)
    .await?;
    audit::note(format!("ruled {}", serde_json::json!(ruling)));
    Ok(())
}

/// Leaves the pair to the data again.
pub async fn delete_lineage(pool: &PgPool, copier: &str, original: &str) -> Result<()> {
    let statement =
        sqlx::query("DELETE FROM lineage WHERE (copier, original) = ($1, $2) RETURNING copies");
    statement
        .bind(copier)
        .bind(original)
        .fetch_optional(pool)
        .await?
        .map(drop)
        .ok_or(Error::NotFound("ruling"))
}
