use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::PgPool;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::Catalogue;
use super::change::Change;
use crate::audit;
use crate::error::{Error, Result};
use crate::records::stale::Reach;
use crate::truth::Method;
use crate::values::Units;

/// As the DPDP Rules require of logs.
pub const SHORTEST_RETENTION_DAYS: i32 = 365;

/// Choices that hold for the whole registry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The model of scheduled runs, and of requested runs that name none.
    pub model: Method,
    /// A profile is flagged when its confidence is under this.
    pub profile_threshold: f64,
    /// A plot is flagged when the confidence that it is the farmer's is under this.
    pub plot_threshold: f64,
    /// The size of a guntha varies by region.
    pub guntha_per_acre: f64,
    /// How long the audit log is kept: at least 365.
    pub audit_retention_days: i32,
    /// For each account, and each key of an operator, extension worker or officer that has no rate of its own.
    pub requests_per_minute: i32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: Method::default(),
            profile_threshold: 0.8,
            plot_threshold: 0.8,
            guntha_per_acre: Units::default().guntha_per_acre,
            audit_retention_days: 3 * SHORTEST_RETENTION_DAYS,
            requests_per_minute: 600,
        }
    }
}

impl Settings {
    pub fn units(&self) -> Units {
        Units {
            guntha_per_acre: self.guntha_per_acre,
        }
    }

    fn bear_on_flags(&self) -> [f64; 3] {
        [
            self.profile_threshold,
            self.plot_threshold,
            self.guntha_per_acre,
        ]
    }

    fn check(&self) -> Result<()> {
        // Any less, and an admin could shut themselves out of the console.
        if self.requests_per_minute < 30 {
            return Err(Error::invalid("`requests_per_minute` must be at least 30"));
        }
        if ![self.profile_threshold, self.plot_threshold]
            .iter()
            .all(|share| (0.0..=1.0).contains(share))
        {
            return Err(Error::invalid("a threshold must be from 0 to 1"));
        }
        if !(SHORTEST_RETENTION_DAYS..=36_500).contains(&self.audit_retention_days) {
            return Err(Error::invalid(
                "`audit_retention_days` must be from 365 to 36500",
            ));
        }
        if !(1.0..=100.0).contains(&self.guntha_per_acre) {
            return Err(Error::invalid("`guntha_per_acre` must be from 1 to 100"));
        }
        Ok(())
    }
}

/// Changes the settings that `changes` names, and keeps the rest.
pub async fn put_settings(
    pool: &PgPool,
    known: &Catalogue,
    changes: serde_json::Map<String, Value>,
) -> Result<Settings> {
    let mut change = Change::begin(pool, known, &[]).await?;
    let settings = with_changes(&change.catalogue.settings, changes.clone())?;
    settings.check()?;
    audit::note(format!("set {}", Value::from(changes)));
    if settings != change.catalogue.settings {
        sqlx::query("UPDATE state SET settings = $1")
            .bind(Json(&settings))
            .execute(change.connection())
            .await?;
        let reach = match settings.bear_on_flags() == change.catalogue.settings.bear_on_flags() {
            true => Reach::Nothing,
            false => Reach::Flags,
        };
        change.commit(reach).await?;
    }
    Ok(settings)
}

/// `settings`, with the members that `changes` names replaced.
pub fn with_changes<T: Serialize + DeserializeOwned>(
    settings: &T,
    changes: serde_json::Map<String, Value>,
) -> Result<T> {
    let mut merged = serde_json::json!(settings);
    overlay(&mut merged, changes.into());
    serde_path_to_error::deserialize(merged).map_err(|error| Error::invalid(error.to_string()))
}

fn overlay(held: &mut Value, change: Value) {
    match change {
        Value::Object(members) if held.is_object() => {
            members
                .into_iter()
                .for_each(|(name, change)| overlay(&mut held[name], change));
        }
        whole => *held = whole,
    }
}
