//! Each group of entries has a numbered seal, which only the holder of the secret key can make.
//! A changed entry breaks its seal, and a removed group leaves a gap in the numbers.

use std::borrow::Cow;

use chrono::{DateTime, Utc};
use serde::Serialize;
use sha2::{Digest, Sha256};
use sqlx::PgConnection;

use crate::error::Result;
use crate::vault::Vault;

#[derive(Serialize)]
pub struct Event {
    pub actor: String,
    pub action: Cow<'static, str>,
    pub farmer: Option<String>,
    pub detail: Option<String>,
    /// Leads to the list of farmers that a download held. Neither is under the seal.
    #[serde(skip)]
    pub download: Option<i64>,
}

#[derive(Clone, PartialEq, sqlx::FromRow)]
pub struct Seal {
    pub number: i64,
    pub at: DateTime<Utc>,
    pub digest: Vec<u8>,
    pub signature: Vec<u8>,
}

impl Seal {
    pub fn new(vault: &Vault, number: i64, at: DateTime<Utc>, events: &[Event]) -> Self {
        let digest =
            Sha256::digest(serde_json::to_vec(events).expect("events are plain data")).to_vec();
        let unsigned = Self {
            number,
            at,
            digest,
            signature: Vec::new(),
        };
        Self {
            signature: unsigned.signed_with(vault),
            ..unsigned
        }
    }

    pub fn signed_with(&self, vault: &Vault) -> Vec<u8> {
        let text = format!(
            "audit group {} at {} of {}",
            self.number,
            self.at.timestamp_micros(),
            hex::encode(&self.digest)
        );
        vault.sign(&text)
    }

    /// What takes the place of its signature once its entries, and all before them, are past retention.
    pub fn mark_of_pruning(&self, vault: &Vault) -> Vec<u8> {
        vault.sign(&format!("audit groups up to {} were pruned", self.number))
    }
}

/// Removes some of the entries that are past retention, and says whether there were any.
pub async fn prune(
    connection: &mut PgConnection,
    vault: &Vault,
    retention_days: i32,
) -> Result<bool> {
    let query = sqlx::query_as(
        "SELECT * FROM (SELECT * FROM audit_seals ORDER BY number LIMIT 1000) AS oldest
         WHERE at < now() - make_interval(days => $1) ORDER BY number DESC LIMIT 1",
    );
    let newest: Option<Seal> = query
        .bind(retention_days)
        .fetch_optional(&mut *connection)
        .await?;
    // Otherwise, backdating a seal would get the service to remove the entries before it.
    let Some(newest) = newest.filter(|seal| seal.signature == seal.signed_with(vault)) else {
        return Ok(false);
    };
    let statement = sqlx::query(
        "WITH marked AS (UPDATE audit_seals SET signature = $2 WHERE number = $1),
              unsealed AS (DELETE FROM audit_seals WHERE number < $1),
              pruned AS (DELETE FROM audit WHERE seal <= $1 RETURNING download)
         DELETE FROM download_pages WHERE download = ANY (ARRAY (SELECT download FROM pruned WHERE download IS NOT NULL))",
    );
    statement
        .bind(newest.number)
        .bind(newest.mark_of_pruning(vault))
        .execute(connection)
        .await?;
    Ok(true)
}
