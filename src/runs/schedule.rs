use std::str::FromStr;

use chrono::{DateTime, Utc};
use croner::Cron;
use sqlx::PgConnection;

use crate::error::Result;
use crate::truth::Method;
use crate::values::INDIA;

/// When runs start by themselves: a cron expression in India's time, or `off`.
#[derive(Clone, Debug)]
pub struct Schedule(Option<Box<Cron>>);

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.eq_ignore_ascii_case("off") {
            return Ok(Self(None));
        }
        let cron = text.parse().map_err(|error| {
            format!("{error}; write a cron expression such as \"0 2 1 * *\", or \"off\"")
        })?;
        Ok(Self(Some(Box::new(cron))))
    }
}

impl Schedule {
    pub fn last_due(&self, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
        let due = self
            .0
            .as_ref()?
            .find_previous_occurrence(&now.with_timezone(&INDIA), true)
            .ok()?;
        Some(due.to_utc())
    }

    /// Queues one run if any has fallen due since the last, however many were missed.
    pub async fn queue_if_due(&self, connection: &mut PgConnection) -> Result<()> {
        sqlx::query(
            "WITH due AS (UPDATE state SET scheduled_until = $1 WHERE scheduled_until < $1 RETURNING settings)
             INSERT INTO runs (method, requested_by) SELECT coalesce(settings -> 'model', $2), 'schedule' FROM due",
        )
        .bind(self.last_due(Utc::now()))
        .bind(sqlx::types::Json(Method::default()))
        .execute(connection)
        .await?;
        Ok(())
    }
}
