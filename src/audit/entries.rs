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
    pub action: String,
    /// Null for a change to the registry, and for a download, which covers all that `detail` says.
    pub farmer: Option<String>,
    pub detail: Option<String>,
}

/// Newest first.
pub async fn list(pool: &PgPool, farmer: Option<&str>, paging: &Paging) -> Result<Page<Entry>> {
    let query = match farmer {
        None => "SELECT * FROM audit WHERE id < $1 AND $3::text IS NULL ORDER BY id DESC LIMIT $2",
        Some(_) => {
            "(SELECT * FROM audit WHERE id < $1 AND farmer = $3 ORDER BY id DESC LIMIT $2)
             UNION ALL
             (SELECT * FROM audit WHERE id < $1 AND action = 'download' ORDER BY id DESC LIMIT $2)
             ORDER BY id DESC LIMIT $2"
        }
    };
    let query = sqlx::query_as(query)
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .bind(farmer);
    paging.page(query.fetch_all(pool).await?, |entry: &Entry| entry.id)
}
