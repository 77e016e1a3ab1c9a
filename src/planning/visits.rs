//! What field staff found.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use sqlx::{PgExecutor, PgPool};
use utoipa::ToSchema;

use super::plans::require_outcome;
use crate::auth::Caller;
use crate::catalogue::Catalogue;
use crate::error::{Error, Result};
use crate::values::Level;

#[derive(Clone, Serialize, Deserialize, ToSchema, sqlx::FromRow)]
#[serde(deny_unknown_fields)]
#[schema(as = VillageVisit)]
pub struct Visit {
    pub outcome: String,
    /// Its code.
    pub village: String,
    pub found: f64,
    /// How many were looked at; by default, the whole village.
    pub checked: Option<f64>,
}

/// Takes the place of an earlier visit to the village.
pub async fn record_visit(
    pool: &PgPool,
    catalogue: &Catalogue,
    caller: &Caller,
    visit: &Visit,
) -> Result<()> {
    let is_village = catalogue
        .places
        .get(&visit.village)
        .is_some_and(|place| place.level == Level::Village);
    Error::first_of([
        (
            !is_village
                || !caller
                    .area(catalogue)
                    .contains(catalogue.known_place(&visit.village)?),
            "`village` must be a village in your area",
        ),
        (
            !(0.0..=1e7).contains(&visit.found),
            "`found` must be from 0 to 10,000,000",
        ),
        (
            visit
                .checked
                .is_some_and(|checked| !(visit.found.max(1.0)..=1e7).contains(&checked)),
            "`checked` must be at least 1, and at least `found`",
        ),
    ])?;
    require_outcome(pool, &visit.outcome).await?;
    let statement = "INSERT INTO visits VALUES ($1, $2, $3, $4, now(), $5)
                     ON CONFLICT (outcome, village) DO UPDATE SET found = $3, checked = $4, recorded_at = now(), recorded_by = $5";
    sqlx::query(statement)
        .bind(&visit.outcome)
        .bind(&visit.village)
        .bind(visit.found)
        .bind(visit.checked)
        .bind(&caller.actor)
        .execute(pool)
        .await?;
    Ok(())
}

/// Those of the last year, by village.
pub(super) async fn recent(
    db: impl PgExecutor<'_>,
    outcome: &str,
) -> Result<HashMap<String, Visit>> {
    let query = sqlx::query_as(
        "SELECT * FROM visits WHERE outcome = $1 AND recorded_at > now() - interval '1 year'",
    );
    let visits: Vec<Visit> = query.bind(outcome).fetch_all(db).await?;
    Ok(visits
        .into_iter()
        .map(|visit| (visit.village.clone(), visit))
        .collect())
}
