use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use utoipa::ToSchema;

use crate::audit;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::tables::Prose;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum Standing {
    Applied,
    Approved,
    Suspended,
    Refused,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPartner {
    pub name: Prose,
    pub contact: Option<Prose>,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Partner {
    pub id: i64,
    pub name: String,
    pub contact: Option<String>,
    pub status: Standing,
    pub created_at: DateTime<Utc>,
}

pub async fn create_partner(pool: &PgPool, new: &NewPartner) -> Result<Partner> {
    let statement =
        sqlx::query_as("INSERT INTO partners (name, contact) VALUES ($1, $2) RETURNING *");
    let partner: Partner = statement
        .bind(&new.name.0)
        .bind(new.contact.as_ref().map(|contact| &contact.0))
        .fetch_one(pool)
        .await?;
    Ok(partner.noted())
}

pub async fn set_standing(pool: &PgPool, id: i64, standing: Standing) -> Result<Partner> {
    let statement = sqlx::query_as("UPDATE partners SET status = $2 WHERE id = $1 RETURNING *");
    statement
        .bind(id)
        .bind(standing)
        .fetch_optional(pool)
        .await?
        .map(Partner::noted)
        .ok_or(Error::NotFound("partner"))
}

impl Partner {
    fn noted(self) -> Self {
        let status = format!("{:?}", self.status).to_lowercase();
        audit::note(format!("partner {} ({}) is {status}", self.id, self.name));
        self
    }
}

/// Newest first.
pub async fn list_partners(pool: &PgPool, paging: &Paging) -> Result<Page<Partner>> {
    let query = sqlx::query_as("SELECT * FROM partners WHERE id < $1 ORDER BY id DESC LIMIT $2");
    let partners = query
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .fetch_all(pool)
        .await?;
    paging.page(partners, |partner: &Partner| partner.id)
}
