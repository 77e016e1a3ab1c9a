use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use crate::db::{Page, Paging};
use crate::error::Result;

#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
#[schema(as = AuditEntry)]
pub struct Entry {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub actor: String,
    /// For a request that may change something: `request` before it starts, and then `done`, `refused`,
    /// `failed` or `cut off`.
    pub action: String,
    /// Null for a download, and for whatever concerns no one farmer.
    pub farmer: Option<String>,
    pub detail: Option<String>,
}

/// Newest first. A farmer's entries include those of the ids merged into theirs, and the downloads that held them.
pub async fn list(pool: &PgPool, farmer: Option<&str>, paging: &Paging) -> Result<Page<Entry>> {
    let query = match farmer {
        None => "SELECT * FROM audit WHERE id < $1 AND $3::text IS NULL ORDER BY id DESC LIMIT $2",
        Some(_) => {
            "(SELECT entry.* FROM unnest(ids_of($3)) AS own, LATERAL (
                  SELECT * FROM audit WHERE id < $1 AND farmer = own ORDER BY id DESC LIMIT $2) AS entry)
             UNION ALL
             (SELECT * FROM audit WHERE id < $1 AND action = 'download' AND (download IS NULL OR EXISTS (
                  SELECT FROM unnest(ids_of($3)) AS own, LATERAL (
                      SELECT farmers FROM download_pages WHERE download = audit.download AND last_farmer >= own
                      ORDER BY last_farmer LIMIT 1) AS page
                  WHERE own = ANY (farmers)))
              ORDER BY id DESC LIMIT $2)
             ORDER BY id DESC LIMIT $2"
        }
    };
    let query = sqlx::query_as(query)
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .bind(farmer);
    paging.page(query.fetch_all(pool).await?, |entry: &Entry| entry.id)
}
