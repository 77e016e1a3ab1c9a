//! The background task that empties the outbox. One replica at a time does, so the rate limit holds.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use sqlx::{Connection, PgConnection};
use tokio::time::{Instant, sleep, sleep_until};

use super::gateway::{Gateway, Outcome, Sms};
use super::letters::Scribe;
use super::outbox;
use super::settings::{Settings, settings};
use crate::db::Lock;
use crate::error::Result;
use crate::registry::Registry;

const IDLE: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(300);

pub struct Sender {
    pub registry: Arc<Registry>,
    pub gateway: Gateway,
}

impl Sender {
    pub async fn run(self) {
        self.registry
            .lead(Lock::Sender, |connection| self.keep_sending(connection))
            .await;
    }

    async fn keep_sending(&self, mut connection: PgConnection) -> Result<()> {
        let mut backoff = Duration::ZERO;
        loop {
            outbox::fail_overdue(&mut connection).await?;
            let settings = settings(&mut connection).await?;
            if let Err(unregistered) = settings.templates.require_registered() {
                note_trouble(&mut connection, Some(unregistered.to_string())).await?;
                sleep(IDLE).await;
                continue;
            }
            let started = Instant::now();
            // A gateway in trouble is tried with one message at a time, so that an outage uses up few.
            let most = if backoff.is_zero() {
                settings.messages_per_minute.div_ceil(60)
            } else {
                1
            };
            let Some(batch) = self.take_batch(&mut connection, &settings, most).await? else {
                note_trouble(&mut connection, None).await?;
                sleep(IDLE).await;
                continue;
            };
            let trouble = self.send(&mut connection, &batch).await?;
            backoff = if trouble.is_some() {
                (2 * backoff).clamp(IDLE, LONGEST_BACKOFF)
            } else {
                Duration::ZERO
            };
            note_trouble(&mut connection, trouble).await?;
            let by_the_rate =
                Duration::from_secs(60) * batch.len() as u32 / settings.messages_per_minute;
            sleep_until(started + by_the_rate.max(backoff)).await;
        }
    }

    /// The most urgent messages, committed as sending. `None` if nothing is due.
    async fn take_batch(
        &self,
        connection: &mut PgConnection,
        settings: &Settings,
        most: u32,
    ) -> Result<Option<Vec<Sms>>> {
        if settings.is_quiet_now() {
            return Ok(None);
        }
        let snapshot = self.registry.snapshot().await?;
        let scribe = Scribe {
            snapshot: &snapshot,
            settings,
            vault: &self.registry.vault,
        };
        let mut transaction = connection.begin().await?;
        let (due, mut batch) = (outbox::due(&mut transaction, most).await?, Vec::new());
        for message in &due {
            match scribe.write(&mut transaction, message).await? {
                Ok(sms) => batch.push(sms),
                Err(fate) => outbox::settle(&mut transaction, message.id, fate).await?,
            }
        }
        outbox::begin_sending(
            &mut transaction,
            &batch.iter().map(|sms| sms.id).collect::<Vec<_>>(),
        )
        .await?;
        transaction.commit().await?;
        Ok((!due.is_empty()).then_some(batch))
    }

    /// Returns why the gateway took none, if so.
    async fn send(&self, connection: &mut PgConnection, batch: &[Sms]) -> Result<Option<String>> {
        let outcomes = join_all(batch.iter().map(|sms| self.gateway.send(sms))).await;
        for (sms, outcome) in batch.iter().zip(&outcomes) {
            outbox::record(connection, sms.id, outcome).await?;
        }
        let trouble = |outcome: Outcome| match outcome {
            Outcome::Accepted | Outcome::Undeliverable => None,
            Outcome::GatewayDown(reason) => Some(reason),
            Outcome::TryLater | Outcome::Unknown => {
                Some("the gateway is failing, or its answers make no sense".into())
            }
        };
        Ok(outcomes.into_iter().map(trouble).min().flatten())
    }
}

async fn note_trouble(connection: &mut PgConnection, trouble: Option<String>) -> Result<()> {
    let statement = sqlx::query(
        "UPDATE outreach SET gateway_trouble = $1 WHERE gateway_trouble IS DISTINCT FROM $1",
    );
    let has_changed = statement
        .bind(&trouble)
        .execute(connection)
        .await?
        .rows_affected()
        > 0;
    if let Some(trouble) = trouble.filter(|_| has_changed) {
        tracing::warn!(trouble, "messages are not being sent");
    }
    Ok(())
}
