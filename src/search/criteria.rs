//! Rules on golden values, such as a scheme's conditions, as callers write and save them.

use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::sieve::Sieve;
use crate::audit;
use crate::auth::{Caller, Role};
use crate::catalogue::{Catalogue, check_name};
use crate::error::{Error, Result};
use crate::tables::Written;
use crate::values::{CropYear, Season};
use crate::vault::Vault;

/// A farmer meets them by meeting every rule. The rules on plots and seasons must all hold on one of the
/// farmer's plots, in one season.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Criteria {
    pub rules: Vec<Rule>,
    /// The crop year of the rules on seasons; by default, the latest that is in real use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub year: Option<CropYear>,
    /// By default, any season of that year.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub season: Option<Season>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub field: String,
    /// The value is one of these, in any spelling. A set has one of them; a place lies in one.
    #[serde(default, rename = "in", skip_serializing_if = "Vec::is_empty")]
    pub any_of: Vec<Written>,
    /// For a number or a date; the ends count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<Written>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Written>,
}

impl Criteria {
    /// Adds the rules that are saved under `name`. Their year and season apply unless these name their own.
    pub async fn with_saved(mut self, pool: &PgPool, name: Option<&str>) -> Result<Self> {
        if let Some(name) = name {
            let saved = saved_criteria(pool, name).await?;
            self.rules.extend(saved.rules);
            self.year = self.year.or(saved.year);
            self.season = self.season.or(saved.season);
        }
        Ok(self)
    }
}

pub async fn put_criteria(
    pool: &PgPool,
    catalogue: &Catalogue,
    vault: &Vault,
    name: &str,
    criteria: &Criteria,
    caller: &Caller,
) -> Result<()> {
    check_name(name)?;
    Error::first_of([
        (criteria.rules.is_empty(), "criteria need at least one rule"),
        (
            Sieve::new(catalogue, vault, criteria)?.has_secret_number(),
            "a value in these rules looks like an Aadhaar number, so they can be searched by but not saved",
        ),
    ])?;
    audit::note(format!("saved the criteria `{name}`"));
    let statement = sqlx::query(
        "INSERT INTO criteria VALUES ($1, $2, $3)
         ON CONFLICT (name) DO UPDATE SET definition = $2 WHERE criteria.author = $3 OR $4",
    );
    let statement = statement
        .bind(name)
        .bind(Json(criteria))
        .bind(&caller.actor)
        .bind(caller.role == Role::Admin);
    match statement.execute(pool).await?.rows_affected() {
        0 => Err(Error::conflict(
            "someone else has saved criteria under this name",
        )),
        _ => Ok(()),
    }
}

pub async fn saved_criteria(pool: &PgPool, name: &str) -> Result<Criteria> {
    let found = sqlx::query_scalar("SELECT definition FROM criteria WHERE name = $1")
        .bind(name)
        .fetch_optional(pool)
        .await?;
    found
        .map(|Json(criteria)| criteria)
        .ok_or(Error::NotFound("criteria"))
}

pub async fn list_criteria(pool: &PgPool) -> Result<Vec<String>> {
    Ok(sqlx::query_scalar("SELECT name FROM criteria")
        .fetch_all(pool)
        .await?)
}
