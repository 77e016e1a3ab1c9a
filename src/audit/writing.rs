//! Commits entries in groups, so that logging does not make reads wait for each other.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use chrono::{SubsecRound, Utc};
use sqlx::{PgExecutor, PgPool};

use super::notes::Note;
use super::seals::{Event, Seal};
use crate::db::{Batcher, Lock};
use crate::error::Result;
use crate::vault::Vault;

#[derive(Clone)]
pub struct Audit(Batcher<Vec<Event>, ()>);

impl Audit {
    pub fn spawn(pool: PgPool, vault: Arc<Vault>) -> Self {
        let writer = Arc::new(Writer {
            pool,
            vault,
            next: AtomicI64::new(0),
        });
        Self(Batcher::spawn(move |batch: Vec<Vec<Event>>| {
            let writer = writer.clone();
            async move {
                let answers = vec![(); batch.len()];
                writer
                    .write(batch.into_iter().flatten().collect())
                    .await
                    .map(|()| answers)
            }
        }))
    }

    /// One entry for each farmer.
    pub async fn farmers(
        &self,
        actor: &str,
        action: &'static str,
        farmers: impl IntoIterator<Item = &str>,
    ) -> Result<()> {
        let entry = |farmer: &str| Event {
            farmer: Some(farmer.into()),
            ..event(actor, action, None)
        };
        let events: Vec<Event> = farmers.into_iter().map(entry).collect();
        self.0.submit(events).await
    }

    /// `detail` must hold no personal data.
    pub async fn change(&self, actor: &str, action: &'static str, detail: String) -> Result<()> {
        let event = event(actor, action, Some(detail));
        self.0.submit(vec![event]).await
    }

    /// How `request` ended: an entry for each thing that it did, or else one for itself.
    pub async fn outcome(
        &self,
        actor: &str,
        action: &'static str,
        request: String,
        notes: Vec<Note>,
    ) -> Result<()> {
        if notes.is_empty() {
            return self.change(actor, action, request).await;
        }
        let entry = |note: Note| Event {
            farmer: note.farmer,
            ..event(actor, action, Some(format!("{request}: {}", note.what)))
        };
        self.0.submit(notes.into_iter().map(entry).collect()).await
    }

    pub(super) async fn download(&self, actor: &str, number: i64, what: String) -> Result<()> {
        let event = Event {
            download: Some(number),
            ..event(actor, "download", Some(what))
        };
        self.0.submit(vec![event]).await
    }
}

fn event(actor: &str, action: &'static str, detail: Option<String>) -> Event {
    Event {
        actor: actor.into(),
        action: action.into(),
        farmer: None,
        detail,
        download: None,
    }
}

struct Writer {
    pool: PgPool,
    vault: Arc<Vault>,
    /// The next group's number, unless another replica has taken it; 0 while it is unknown.
    next: AtomicI64,
}

impl Writer {
    async fn write(&self, events: Vec<Event>) -> Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        let mut number = self.next.swap(0, Ordering::Relaxed);
        if number == 0 || !self.append(&self.pool, number, &events).await? {
            let mut transaction = self.pool.begin().await?;
            Lock::Audit.take(&mut transaction).await?;
            number = sqlx::query_scalar("SELECT coalesce(max(number), 0) + 1 FROM audit_seals")
                .fetch_one(&mut *transaction)
                .await?;
            self.append(&mut *transaction, number, &events).await?;
            transaction.commit().await?;
        }
        self.next.store(number + 1, Ordering::Relaxed);
        Ok(())
    }

    /// Writes nothing, and says so, unless `number` is the next.
    async fn append(&self, db: impl PgExecutor<'_>, number: i64, events: &[Event]) -> Result<bool> {
        let seal = Seal::new(&self.vault, number, Utc::now().trunc_subsecs(6), events);
        let written = sqlx::query(
            "WITH sealed AS (
                 INSERT INTO audit_seals SELECT $1, $2, $3, $4 FROM pg_advisory_xact_lock_shared($5)
                 WHERE $1 = (SELECT coalesce(max(number), 0) + 1 FROM audit_seals)
                 ON CONFLICT DO NOTHING RETURNING number, at)
             INSERT INTO audit (seal, at, actor, action, farmer, detail, download)
             SELECT * FROM sealed, unnest($6, $7, $8, $9, $10)",
        )
        .bind(seal.number)
        .bind(seal.at)
        .bind(seal.digest)
        .bind(seal.signature)
        .bind(Lock::Audit.key())
        .bind(
            events
                .iter()
                .map(|event| event.actor.as_str())
                .collect::<Vec<_>>(),
        )
        .bind(
            events
                .iter()
                .map(|event| event.action.as_ref())
                .collect::<Vec<&str>>(),
        )
        .bind(
            events
                .iter()
                .map(|event| event.farmer.as_deref())
                .collect::<Vec<_>>(),
        )
        .bind(
            events
                .iter()
                .map(|event| event.detail.as_deref())
                .collect::<Vec<_>>(),
        )
        .bind(
            events
                .iter()
                .map(|event| event.download)
                .collect::<Vec<_>>(),
        )
        .execute(db)
        .await?;
        Ok(written.rows_affected() > 0)
    }
}
