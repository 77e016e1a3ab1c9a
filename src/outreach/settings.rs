use chrono::{Timelike, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{PgExecutor, PgPool};
use utoipa::ToSchema;

use super::templates::Templates;
use crate::audit;
use crate::catalogue::with_changes;
use crate::error::{Error, Result};
use crate::values::INDIA;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = OutreachSettings)]
pub struct Settings {
    /// Whether each run's campaign is released as soon as it is drafted.
    pub release_automatically: bool,
    /// For drafts that are given none of their own.
    pub limits: Limits,
    pub rupees_per_segment: f64,
    /// The hours, in India, from and until which messages are sent.
    pub send_from: u32,
    pub send_until: u32,
    pub messages_per_minute: u32,
    /// The least number of days between two notices to one farmer.
    pub rest_days: i32,
    pub templates: Templates,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = CampaignLimits)]
pub struct Limits {
    /// The most to spend on farmers' SMS, in rupees. Notices through extension workers cost nothing.
    pub budget: Option<f64>,
    /// The most farmers to tell, by either channel.
    pub most_notices: Option<u32>,
}

impl Limits {
    pub(super) fn check(&self) -> Result<()> {
        Error::first_of([(
            self.budget.is_some_and(|budget| budget < 0.0),
            "`budget` cannot be negative",
        )])
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            release_automatically: false,
            limits: Limits::default(),
            rupees_per_segment: 0.12,
            send_from: 9,
            send_until: 20,
            messages_per_minute: 1200,
            rest_days: 45,
            templates: Templates::default(),
        }
    }
}

impl Settings {
    pub fn is_quiet_now(&self) -> bool {
        !(self.send_from..self.send_until).contains(&Utc::now().with_timezone(&INDIA).hour())
    }

    fn check(&self) -> Result<()> {
        let faults = [
            (
                self.send_from > self.send_until || self.send_until > 24,
                "`send_from` and `send_until` are hours from 0 to 24, in that order",
            ),
            (
                !(1..=12_000).contains(&self.messages_per_minute),
                "`messages_per_minute` must be from 1 to 12000",
            ),
            (
                !(0..=365).contains(&self.rest_days),
                "`rest_days` must be from 0 to 365",
            ),
            (
                !(0.0..=100.0).contains(&self.rupees_per_segment),
                "`rupees_per_segment` must be from 0 to 100",
            ),
        ];
        Error::first_of(faults)?;
        self.limits.check()?;
        self.templates.check()
    }
}

pub async fn settings(db: impl PgExecutor<'_>) -> Result<Settings> {
    let Json(settings) = sqlx::query_scalar("SELECT settings FROM outreach")
        .fetch_one(db)
        .await?;
    Ok(settings)
}

/// Changes the settings that `changes` names, and keeps the rest.
pub async fn put_settings(
    pool: &PgPool,
    changes: serde_json::Map<String, serde_json::Value>,
) -> Result<Settings> {
    let mut transaction = pool.begin().await?;
    sqlx::query("SELECT FROM outreach FOR UPDATE")
        .execute(&mut *transaction)
        .await?;
    let changed = with_changes(&settings(&mut *transaction).await?, changes.clone())?;
    changed.check()?;
    audit::note(format!("set {}", serde_json::Value::from(changes)));
    sqlx::query("UPDATE outreach SET settings = $1")
        .bind(Json(&changed))
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await?;
    Ok(changed)
}
