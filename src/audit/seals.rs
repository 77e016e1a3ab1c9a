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
        vault.hash(&text)[..16].into()
    }
}

/// Removes some of the entries that are past retention, and says whether there were any. The newest of
/// their seals stays, and its date shows that they were old enough.
pub async fn prune(connection: &mut PgConnection, retention_days: i32) -> Result<bool> {
    let statement = sqlx::query(
        "WITH cut AS (
             SELECT max(number) AS number FROM (SELECT * FROM audit_seals ORDER BY number LIMIT 1000) AS oldest
             WHERE at < now() - make_interval(days => $1)),
         unsealed AS (DELETE FROM audit_seals WHERE number < (TABLE cut))
         DELETE FROM audit WHERE seal <= (TABLE cut)",
    );
    Ok(statement
        .bind(retention_days)
        .execute(connection)
        .await?
        .rows_affected()
        > 0)
}
