use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{PgConnection, PgPool};
use utoipa::ToSchema;

use super::entries::Entry;
use super::seals::{Event, Seal};
use crate::db;
use crate::error::{Error, Result};
use crate::vault::Vault;

#[derive(Default, Serialize, ToSchema)]
pub struct Verification {
    pub intact: bool,
    /// The first thing found wrong.
    pub fault: Option<String>,
    /// How many entries were found sound, and the time of the first.
    pub entries: u64,
    pub since: Option<DateTime<Utc>>,
    /// Keep this elsewhere, and give it to the next check, which then notices if the log was cut back.
    pub checkpoint: Option<String>,
    #[serde(skip)]
    last_seal: i64,
    #[serde(skip)]
    pruned_until: i64,
}

#[derive(sqlx::FromRow)]
struct SealedEntry {
    seal: i64,
    #[sqlx(flatten)]
    entry: Entry,
}

pub async fn verify(
    pool: &PgPool,
    vault: &Vault,
    checkpoint: Option<&str>,
) -> Result<Verification> {
    let mut transaction = db::begin_frozen(pool).await?;
    let mut found = Verification::default();
    while found.fault.is_none() {
        let query =
            sqlx::query_as("SELECT * FROM audit_seals WHERE number > $1 ORDER BY number LIMIT 500");
        let seals: Vec<Seal> = query
            .bind(found.last_seal)
            .fetch_all(&mut *transaction)
            .await?;
        let Some(last) = seals.last() else { break };
        let query =
            sqlx::query_as("SELECT * FROM audit WHERE seal > $1 AND seal <= $2 ORDER BY seal, id");
        let entries = query
            .bind(found.last_seal)
            .bind(last.number)
            .fetch_all(&mut *transaction)
            .await?;
        found.fault = tokio::task::block_in_place(|| found.check_all(vault, &seals, entries)).err();
    }
    let held: i64 = sqlx::query_scalar("SELECT count(*) FROM audit")
        .fetch_one(&mut *transaction)
        .await?;
    if held as u64 != found.entries {
        found
            .fault
            .get_or_insert("some entries have no seal".into());
    }
    if let Some(checkpoint) = checkpoint
        && !found.reaches(&mut transaction, checkpoint).await?
    {
        found
            .fault
            .get_or_insert("the log has been cut back since that checkpoint".into());
    }
    Ok(Verification {
        intact: found.fault.is_none(),
        ..found
    })
}

fn checkpoint_at(seal: &Seal) -> String {
    format!("{}-{}", seal.number, hex::encode(&seal.signature))
}

impl Verification {
    async fn reaches(&self, connection: &mut PgConnection, checkpoint: &str) -> Result<bool> {
        let number = checkpoint
            .split_once('-')
            .and_then(|(number, _)| number.parse().ok());
        let number: i64 = number.ok_or(Error::invalid(
            "`checkpoint` must be one that this route gave",
        ))?;
        let query = sqlx::query_as("SELECT * FROM audit_seals WHERE number = $1");
        let seal: Option<Seal> = query.bind(number).fetch_optional(connection).await?;
        Ok(number <= self.pruned_until
            || seal.is_some_and(|seal| checkpoint_at(&seal) == checkpoint))
    }

    fn check_all(
        &mut self,
        vault: &Vault,
        seals: &[Seal],
        entries: Vec<SealedEntry>,
    ) -> Result<(), String> {
        let mut entries = entries.into_iter().peekable();
        for seal in seals {
            let group = std::iter::from_fn(|| entries.next_if(|entry| entry.seal == seal.number));
            if self.last_seal == 0 && seal.signature == seal.mark_of_pruning(vault) {
                self.pruned_until = seal.number;
            } else {
                self.check(vault, seal, group.map(|sealed| sealed.entry).collect())?;
            }
            self.last_seal = seal.number;
            self.checkpoint = Some(checkpoint_at(seal));
        }
        Ok(())
    }

    fn check(&mut self, vault: &Vault, seal: &Seal, group: Vec<Entry>) -> Result<(), String> {
        if seal.number != self.last_seal + 1 {
            return Err(format!("entries from before {} have been removed", seal.at));
        }
        let is_dated_alike = group.iter().all(|entry| entry.at == seal.at);
        let event = |entry: Entry| Event {
            actor: entry.actor,
            action: entry.action.into(),
            farmer: entry.farmer,
            detail: entry.detail,
            download: None,
        };
        let events: Vec<Event> = group.into_iter().map(event).collect();
        if !is_dated_alike || *seal != Seal::new(vault, seal.number, seal.at, &events) {
            return Err(format!("the entries of {} have been altered", seal.at));
        }
        self.entries += events.len() as u64;
        self.since.get_or_insert(seal.at);
        Ok(())
    }
}
