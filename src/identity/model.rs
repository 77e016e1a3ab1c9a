//! The stored linkage model.

use sqlx::PgConnection;
use sqlx::types::Json;

use crate::catalogue::Catalogue;
use crate::error::Result;
use crate::linkage::{self, LinkModel, People};

/// `None` also when the identifying fields have changed since it was learned.
pub async fn stored(
    connection: &mut PgConnection,
    catalogue: &Catalogue,
) -> Result<Option<LinkModel>> {
    let found: Option<Json<LinkModel>> = sqlx::query_scalar("SELECT model FROM linking")
        .fetch_one(connection)
        .await?;
    Ok(found
        .map(|model| model.0)
        .filter(|model| model.covers(catalogue.identifying_fields().map(|(name, _)| name))))
}

pub async fn store(connection: &mut PgConnection, model: &LinkModel) -> Result<()> {
    sqlx::query("UPDATE linking SET model = $1")
        .bind(Json(model))
        .execute(connection)
        .await?;
    Ok(())
}

/// Learns from some villages' records. `arriving` counts the records that are not yet stored.
pub async fn learn(
    connection: &mut PgConnection,
    people: &People,
    arriving: u64,
) -> Result<LinkModel> {
    let stored: f64 = sqlx::query_scalar("SELECT coalesce(sum(records), 0)::float8 FROM sources")
        .fetch_one(connection)
        .await?;
    let scale = ((stored + arriving as f64) / people.len().max(1) as f64).max(1.0);
    Ok(tokio::task::block_in_place(|| linkage::fit(people, scale)))
}

/// Before there is a stored model, these few records and the usual weights have to do.
pub async fn stored_or_learned(
    connection: &mut PgConnection,
    catalogue: &Catalogue,
    people: &People,
) -> Result<LinkModel> {
    match stored(connection, catalogue).await? {
        Some(model) => Ok(model),
        None => learn(connection, people, 0).await,
    }
}
