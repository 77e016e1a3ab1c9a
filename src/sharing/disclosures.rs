//! Who has received a farmer's data.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use crate::db::{Page, Paging};
use crate::error::Result;

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Disclosure {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub partner: String,
    pub purpose: String,
    pub agreement: i64,
    /// The key that asked.
    pub actor: String,
    pub consents: Vec<i64>,
    pub fields: Vec<String>,
}

/// Newest first, with those made under other ids while those held some of this farmer's records.
pub async fn list_disclosures(
    pool: &PgPool,
    farmer: &str,
    paging: &Paging,
) -> Result<Page<Disclosure>> {
    let query = sqlx::query_as(
        "WITH RECURSIVE held (farmer, until) AS (
             SELECT $1::text COLLATE \"C\", 'infinity'::timestamptz
             UNION SELECT took_from, at FROM identity_changes JOIN held USING (farmer) WHERE at < until AND took_from IS NOT NULL)
         SELECT DISTINCT disclosures.id, at, name AS partner, terms ->> 'purpose' AS purpose,
                agreement, actor, consents, fields
         FROM held JOIN disclosures USING (farmer)
         JOIN agreements ON agreements.id = agreement JOIN partners ON partners.id = partner
         WHERE at < until AND disclosures.id < $2
         ORDER BY disclosures.id DESC LIMIT $3",
    );
    let found = query
        .bind(farmer)
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .fetch_all(pool)
        .await?;
    paging.page(found, |disclosure: &Disclosure| disclosure.id)
}
