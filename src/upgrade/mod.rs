//! The steps of an upgrade that a migration cannot take, since they need the catalogue or the secret key.
//!
//! A migration lists them in `pending_upgrades`. Each can be cut off and started again.

mod cells;
mod notes;
mod values;

use sqlx::PgPool;

use crate::db::Lock;
use crate::error::Result;
use crate::identity::{self, ArrivalLinker, Cause, Move};
use crate::registry::Registry;

/// Call it before serving. Other replicas wait here until it is done.
pub async fn finish(registry: &Registry) -> Result<()> {
    let mut transaction = registry.pool.begin().await?;
    Lock::Upgrade.take(&mut transaction).await?;
    let steps: Vec<String> = sqlx::query_scalar("SELECT step FROM pending_upgrades ORDER BY step")
        .fetch_all(&registry.pool)
        .await?;
    for step in steps {
        tracing::info!(step, "upgrading the database");
        match step.as_str() {
            "anchor linked records" => anchor_linked_records(registry).await?,
            "return misplaced records" => return_misplaced_records(&registry.pool).await?,
            "seal stray numbers" => seal_stray_numbers(registry).await?,
            _ => {
                return Err(anyhow::anyhow!("this release does not know the step `{step}`").into());
            }
        }
        sqlx::query("DELETE FROM pending_upgrades WHERE step = $1")
            .bind(&step)
            .execute(&registry.pool)
            .await?;
    }
    Ok(transaction.commit().await?)
}

async fn anchor_linked_records(registry: &Registry) -> Result<()> {
    let snapshot = registry.snapshot().await?;
    let mut transaction = registry.pool.begin().await?;
    Lock::Links.take(&mut transaction).await?;
    let pending: Vec<(String, Vec<i16>, Vec<String>)> = sqlx::query_as(
        "WITH taken AS (DELETE FROM pending_anchors RETURNING *)
         SELECT farmer, array_agg(source), array_agg(record_id) FROM taken GROUP BY farmer",
    )
    .fetch_all(&mut *transaction)
    .await?;
    let mut linker = ArrivalLinker::new(&snapshot.catalogue, 0);
    for (farmer, sources, record_ids) in pending {
        let keys = Vec::from_iter(sources.into_iter().zip(record_ids));
        linker
            .choose_anchors(&mut transaction, farmer, &keys)
            .await?;
    }
    Ok(transaction.commit().await?)
}

/// Format 1 could leave a record with the wrong farmer when merges were undone.
async fn return_misplaced_records(pool: &PgPool) -> Result<()> {
    let mut transaction = pool.begin().await?;
    Lock::Links.take(&mut transaction).await?;
    let misplaced: Vec<(String, String)> = sqlx::query_as(
        "SELECT farmer, anchor FROM records WHERE anchor IS NOT NULL AND current_farmer(anchor) <> farmer",
    )
    .fetch_all(&mut *transaction)
    .await?;
    tracing::info!(
        records = misplaced.len(),
        "returning records to their farmers"
    );
    let moves = misplaced
        .iter()
        .map(|(giver, anchor)| Move::new(giver, anchor));
    identity::move_records(&mut transaction, Cause::Repair, moves.collect()).await?;
    Ok(transaction.commit().await?)
}

/// Format 1 missed virtual ids, and Aadhaar numbers that stood beside other digits or in an identifier.
async fn seal_stray_numbers(registry: &Registry) -> Result<()> {
    let snapshot = registry.snapshot().await?;
    // First, while the claims that the corrections overruled can still be read.
    values::seal(registry, &snapshot).await?;
    cells::seal(registry, &snapshot.catalogue).await?;
    notes::mask(&registry.pool).await
}
