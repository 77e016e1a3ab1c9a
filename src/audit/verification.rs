use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use super::entries::Entry;
use super::seals::{Event, Seal};
use crate::catalogue::SHORTEST_RETENTION_DAYS;
use crate::error::Result;
use crate::vault::Vault;

#[derive(Default, Serialize, ToSchema)]
pub struct Verification {
    pub intact: bool,
    /// The first thing found wrong.
    pub fault: Option<String>,
    /// How many entries were found sound, and the time of the first.
    pub entries: u64,
    pub since: Option<DateTime<Utc>>,
    /// Keep this elsewhere. If it is ever lower, the end of the log has been cut off.
    pub last_seal: i64,
}

#[derive(sqlx::FromRow)]
struct SealedEntry {
    seal: i64,
    #[sqlx(flatten)]
    entry: Entry,
}

pub async fn verify(pool: &PgPool, vault: &Vault) -> Result<Verification> {
    let mut transaction = pool
        .begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        .await?;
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
        let entries: Vec<SealedEntry> = query
            .bind(found.last_seal)
            .bind(last.number)
            .fetch_all(&mut *transaction)
            .await?;
        let mut entries = entries.into_iter().peekable();
        for seal in &seals {
            let group = std::iter::from_fn(|| entries.next_if(|entry| entry.seal == seal.number));
            found.fault = found
                .check(vault, seal, group.map(|sealed| sealed.entry).collect())
                .err();
            if found.fault.is_some() {
                break;
            }
        }
    }
    let held: i64 = sqlx::query_scalar("SELECT count(*) FROM audit")
        .fetch_one(&mut *transaction)
        .await?;
    let unsealed = (held as u64 != found.entries).then(|| "some entries have no seal".into());
    let fault = found.fault.or(unsealed);
    Ok(Verification {
        intact: fault.is_none(),
        fault,
        ..found
    })
}

impl Verification {
    fn check(&mut self, vault: &Vault, seal: &Seal, group: Vec<Entry>) -> Result<(), String> {
        let is_past_retention =
            Utc::now() - seal.at > TimeDelta::days(SHORTEST_RETENTION_DAYS.into());
        let is_where_pruning_stopped = self.last_seal == 0
            && is_past_retention
            && group.is_empty()
            && seal.signature == seal.signed_with(vault);
        if !is_where_pruning_stopped {
            if seal.number != self.last_seal + 1 {
                return Err(format!("entries from before {} have been removed", seal.at));
            }
            let is_dated_alike = group.iter().all(|entry| entry.at == seal.at);
            let event = |entry: Entry| Event {
                actor: entry.actor,
                action: entry.action.into(),
                farmer: entry.farmer,
                detail: entry.detail,
            };
            let events: Vec<Event> = group.into_iter().map(event).collect();
            if !is_dated_alike || *seal != Seal::new(vault, seal.number, seal.at, &events) {
                return Err(format!("the entries of {} have been altered", seal.at));
            }
            self.entries += events.len() as u64;
            self.since.get_or_insert(seal.at);
        }
        self.last_seal = seal.number;
        Ok(())
    }
}
