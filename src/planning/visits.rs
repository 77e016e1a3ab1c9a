//! What field staff found.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use sqlx::{PgExecutor, PgPool};
use utoipa::ToSchema;

use super::plans::{WRONG_RECORDS, require_outcome};
use crate::auth::Caller;
use crate::catalogue::Catalogue;
use crate::error::{Error, Result};
use crate::farmers::villages;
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
    let area = caller.area_within(catalogue, Some(&visit.village))?;
    Error::first_of([
        (
            !catalogue.places.is_village(&visit.village) || area.paths().is_empty(),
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
    if visit.outcome == WRONG_RECORDS
        && let Some(village) = villages::sums_by(pool, &area, Level::Village)
            .await?
            .first()
        && visit.checked.unwrap_or(visit.found) > village.sums.farmers as f64
    {
        return Err(Error::invalid(format!(
            "this village has only {} farmers",
            village.sums.farmers
        )));
    }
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
