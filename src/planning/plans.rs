//! The plans and tables that admins supply for each outcome.

use sqlx::types::Json;
use sqlx::{PgExecutor, PgPool};

use crate::catalogue::{Catalogue, check_name};
use crate::error::{Error, Result};
use crate::ranking::{Plan, Table};

/// The outcome that surveys supply, and that needs no table.
pub const WRONG_RECORDS: &str = "wrong_records";

/// Drops the table that was read under an earlier plan.
pub async fn put_plan(pool: &PgPool, outcome: &str, plan: &Plan) -> Result<()> {
    check_name(outcome)?;
    plan.check().map_err(Error::Invalid)?;
    let statement = "INSERT INTO village_tables VALUES ($1, $2)
                     ON CONFLICT (outcome) DO UPDATE SET plan = excluded.plan, villages = NULL
                     WHERE village_tables.plan::text <> excluded.plan::text";
    sqlx::query(statement)
        .bind(outcome)
        .bind(Json(plan))
        .execute(pool)
        .await?;
    Ok(())
}

pub async fn plan(pool: &PgPool, outcome: &str) -> Result<Plan> {
    let found = sqlx::query_scalar("SELECT plan FROM village_tables WHERE outcome = $1")
        .bind(outcome)
        .fetch_optional(pool)
        .await?;
    found.map(|Json(plan)| plan).ok_or(Error::NotFound("plan"))
}

/// Its ids are the codes of villages.
pub async fn put_table(
    pool: &PgPool,
    catalogue: &Catalogue,
    outcome: &str,
    table: &Table,
) -> Result<()> {
    let strangers: Vec<&str> = table
        .areas
        .iter()
        .map(|area| area.id.as_str())
        .filter(|code| !catalogue.places.is_village(code))
        .collect();
    if let Some(first) = strangers.first() {
        return Err(Error::invalid(format!(
            "{} ids, such as `{first}`, are not the codes of known villages; load the places first",
            strangers.len()
        )));
    }
    let json = tokio::task::block_in_place(|| serde_json::to_string(table))
        .map_err(anyhow::Error::from)?;
    sqlx::query("UPDATE village_tables SET villages = $2::json WHERE outcome = $1")
        .bind(outcome)
        .bind(json)
        .execute(pool)
        .await?;
    Ok(())
}

pub(super) async fn uploaded(
    db: impl PgExecutor<'_>,
    outcome: &str,
) -> Result<Option<(Plan, Table)>> {
    let query = sqlx::query_as(
        "SELECT plan, villages FROM village_tables WHERE outcome = $1 AND villages IS NOT NULL",
    );
    Ok(query
        .bind(outcome)
        .fetch_optional(db)
        .await?
        .map(|(Json(plan), Json(table))| (plan, table)))
}

pub async fn list_outcomes(pool: &PgPool) -> Result<Vec<String>> {
    let query = "SELECT outcome FROM village_tables WHERE villages IS NOT NULL UNION SELECT $1 ORDER BY 1 DESC";
    Ok(sqlx::query_scalar(query)
        .bind(WRONG_RECORDS)
        .fetch_all(pool)
        .await?)
}

pub(super) async fn require_outcome(pool: &PgPool, outcome: &str) -> Result<()> {
    match list_outcomes(pool)
        .await?
        .iter()
        .any(|known| known == outcome)
    {
        true => Ok(()),
        false => Err(Error::invalid(format!(
            "the outcome `{outcome}` has no plan and table; `{WRONG_RECORDS}` needs neither"
        ))),
    }
}
