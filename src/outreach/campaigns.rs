//! Campaigns as callers see them.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use super::funnel::{self, Counts};
use super::settings::Limits;
use crate::audit;
use crate::auth::Area;
use crate::catalogue::Catalogue;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::tables::{CsvPage, CsvWriter};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[schema(as = CampaignStatus)]
pub enum Status {
    Draft,
    /// In whole or in part.
    Released,
    Paused,
    /// A later run's campaign was drafted before this one was released.
    Replaced,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Campaign {
    pub id: i32,
    pub run: i64,
    pub status: Status,
    pub drafted_at: DateTime<Utc>,
    #[serde(flatten)]
    #[sqlx(json)]
    pub limits: Limits,
    #[serde(flatten)]
    #[sqlx(skip)]
    pub counts: Counts,
    #[sqlx(skip)]
    pub districts: Vec<District>,
    #[serde(skip)]
    released: Vec<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = CampaignDistrict)]
pub struct District {
    /// Null for farmers whose village is unknown.
    pub place: Option<String>,
    pub released: bool,
    #[serde(flatten)]
    pub counts: Counts,
}

macro_rules! select_campaigns {
    ($rest:literal) => {
        concat!(
            "SELECT *, CASE WHEN paused THEN 'paused' WHEN released <> '{}' THEN 'released'
                            WHEN id = (SELECT max(id) FROM campaigns) THEN 'draft' ELSE 'replaced' END AS status
             FROM campaigns ",
            $rest
        )
    };
}

impl Campaign {
    async fn counted(mut self, pool: &PgPool, area: &Area) -> Result<Self> {
        for (path, counts) in funnel::by_district(pool, self.id, area).await? {
            self.counts.add(&counts);
            self.districts.push(District {
                place: path.strip_suffix('/').map(String::from),
                released: self
                    .released
                    .iter()
                    .any(|released| path.starts_with(released)),
                counts,
            });
        }
        Ok(self)
    }
}

/// Its counts are of the farmers who live in `area`.
pub async fn campaign(pool: &PgPool, id: i32, area: &Area) -> Result<Campaign> {
    let found: Option<Campaign> = sqlx::query_as(select_campaigns!("WHERE id = $1"))
        .bind(id)
        .fetch_optional(pool)
        .await?;
    found
        .ok_or(Error::NotFound("campaign"))?
        .counted(pool, area)
        .await
}

/// Newest first.
pub async fn list_campaigns(pool: &PgPool, area: &Area, paging: &Paging) -> Result<Page<Campaign>> {
    let query = sqlx::query_as(select_campaigns!("WHERE id < $1 ORDER BY id DESC LIMIT $2"));
    let found = query
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .fetch_all(pool)
        .await?;
    let Page {
        items: uncounted,
        next,
    } = paging.page(found, |campaign: &Campaign| campaign.id)?;
    let mut items = Vec::new();
    for campaign in uncounted {
        items.push(campaign.counted(pool, area).await?);
    }
    Ok(Page { items, next })
}

/// A paused campaign sends nothing. What is on the worklists stays there.
pub async fn set_paused(pool: &PgPool, id: i32, paused: bool) -> Result<()> {
    let verb = if paused { "pause" } else { "resume" };
    audit::note(format!("{verb} campaign {id}"));
    let statement = sqlx::query("UPDATE campaigns SET paused = $2 WHERE id = $1 RETURNING id");
    statement
        .bind(id)
        .bind(paused)
        .fetch_optional(pool)
        .await?
        .map(drop)
        .ok_or(Error::NotFound("campaign"))
}

/// Those with messages waiting. Says whether there were any.
pub async fn pause_all(pool: &PgPool) -> Result<bool> {
    let statement = "UPDATE campaigns SET paused = true
                     WHERE id IN (SELECT campaign FROM messages WHERE status = 'waiting')";
    Ok(sqlx::query(statement).execute(pool).await?.rows_affected() > 0)
}

/// In order of farmer. A notice for an id that has no records left will never go out, and shows as skipped.
pub fn notices_csv(
    pool: PgPool,
    catalogue: Arc<Catalogue>,
    id: i32,
    area: Area,
) -> impl Stream<Item = Result<CsvPage>> + Send {
    let header = CsvPage::header(&["farmer", "channel", "fields", "status"]);
    let pages = stream::try_unfold(String::new(), move |after| {
        let (pool, catalogue, area) = (pool.clone(), catalogue.clone(), area.clone());
        async move {
            let query = sqlx::query_as(
                "SELECT farmer, by_sms, fields,
                        CASE WHEN status IN ('drafted', 'queued', 'listed')
                              AND (SELECT true FROM records WHERE farmer = notices.farmer LIMIT 1) IS NULL
                             THEN 'skipped' ELSE status END
                 FROM notices
                 WHERE campaign = $1 AND farmer > $2 AND home ^@ ANY ($3) ORDER BY farmer LIMIT 10000",
            );
            let rows: Vec<(String, bool, Vec<i16>, String)> = query
                .bind(id)
                .bind(after)
                .bind(area.paths())
                .fetch_all(&pool)
                .await?;
            let mut csv = CsvWriter::default();
            for (farmer, by_sms, fields, status) in &rows {
                let channel = if *by_sms { "sms" } else { "extension_worker" };
                csv.row(&[
                    farmer,
                    &channel,
                    &catalogue.names_of(fields).join(";"),
                    status,
                ]);
            }
            let page = CsvPage {
                bytes: csv.into_bytes(),
                farmers: rows.into_iter().map(|(farmer, ..)| farmer).collect(),
            };
            let last = page.farmers.last().cloned();
            Ok(last.map(|last| (page, last)))
        }
    });
    stream::iter([Ok(header)]).chain(pages)
}
