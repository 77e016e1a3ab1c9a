//! The history of corrections.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor, PgPool};
use utoipa::ToSchema;

use crate::audit;
use crate::auth::{Area, Caller};
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::farmers::{Locator, keep_visible};
use crate::records::rulings::Ruling;
use crate::snapshot::Snapshot;
use crate::values::{PlotKey, Served};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[schema(as = CorrectionStatus)]
pub enum Status {
    /// Waits for a second person.
    Pending,
    Applied,
    Rejected,
    Reverted,
    /// The farmer's records have since gone to different people, so it is no longer clear whose correction this was.
    Lapsed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[schema(as = CorrectionAction)]
pub enum Action {
    Correct,
    /// The value was the one already served.
    Confirm,
    Remove,
    /// A survey found the value wrong, without learning the right one.
    Deny,
    Revert,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Correction {
    pub id: i64,
    pub farmer: String,
    pub field: String,
    #[serde(flatten)]
    #[sqlx(skip)]
    pub at: Locator,
    pub action: Action,
    pub status: Status,
    /// The value that was served before, and the one served by this change. Secret numbers are masked.
    #[sqlx(json(nullable))]
    pub before: Option<Served>,
    #[sqlx(json(nullable))]
    pub after: Option<Served>,
    /// For a reversion: the correction that it takes back.
    pub reverts: Option<i64>,
    pub evidence: String,
    pub made_at: DateTime<Utc>,
    pub made_by: String,
    /// When, and by whom, it was approved or rejected.
    pub decided_at: Option<DateTime<Utc>>,
    pub decided_by: Option<String>,
    /// Why it was rejected, has lapsed, or waits for approval again.
    pub reason: Option<String>,
    #[serde(skip)]
    person: String,
    #[serde(skip)]
    pub(super) ruling: Json<Ruling>,
    #[serde(skip)]
    pub(super) survey: Option<i64>,
}

impl Correction {
    pub fn plot(&self) -> Option<&PlotKey> {
        self.ruling.plot.as_ref()
    }

    /// Whether it is applied, and is a ruling of its own rather than the reversion of one.
    pub fn stands(&self) -> bool {
        self.status == Status::Applied && self.reverts.is_none()
    }

    pub fn is_made_by(&self, caller: &Caller) -> bool {
        caller.person().is_ok_and(|person| person == self.person)
    }

    /// Tells the audit log what the request left it as.
    pub(super) fn noted(self) -> Self {
        let Self { id, field, .. } = &self;
        let status = format!("{:?}", self.status).to_lowercase();
        audit::note_about(
            &self.farmer,
            format!("correction {id} of `{field}` is {status}"),
        );
        self
    }

    fn located(self) -> Self {
        Self {
            at: Locator::new(self.ruling.plot.as_ref(), self.ruling.term),
            ..self
        }
    }
}

macro_rules! select_corrections {
    ($rest:literal) => {
        concat!(
            "SELECT * FROM (
                 SELECT corrections.id, farmer, coalesce(name, 'plot_held') AS field, action, status, before, after, reverts,
                        evidence, made_at, made_by, decided_at, decided_by, reason, person, ruling, survey
                 FROM corrections LEFT JOIN fields ON fields.id = field) AS correction ",
            $rest
        )
    };
}

pub async fn correction(db: impl PgExecutor<'_>, id: i64) -> Result<Correction> {
    let found = sqlx::query_as(select_corrections!("WHERE id = $1"))
        .bind(id)
        .fetch_optional(db)
        .await?;
    found
        .map(Correction::located)
        .ok_or(Error::NotFound("correction"))
}

/// Newest first.
pub async fn history(pool: &PgPool, farmer: &str, paging: &Paging) -> Result<Page<Correction>> {
    let query = sqlx::query_as(select_corrections!(
        "WHERE farmer = $3 AND id < $1 ORDER BY id DESC LIMIT $2"
    ));
    let found = query
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .bind(farmer)
        .fetch_all(pool)
        .await?;
    paging.page(
        found.into_iter().map(Correction::located).collect(),
        |item| item.id,
    )
}

/// Those for farmers who live in `area`, newest first. A page can be short, and still have a `next`.
pub async fn list_pending(
    pool: &PgPool,
    snapshot: &Snapshot,
    area: &Area,
    paging: &Paging,
) -> Result<Page<Correction>> {
    let query = sqlx::query_as(select_corrections!(
        "WHERE status = 'pending' AND id < $1
           AND ($3 OR (SELECT homes_are_unknown()) OR farmer IN (TABLE stale_farmers)
                OR (SELECT home ^@ ANY ($4) FROM profiles WHERE farmer = correction.farmer))
         ORDER BY id DESC LIMIT $2"
    ));
    let found = query
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .bind(area.is_everywhere())
        .bind(area.paths())
        .fetch_all(pool)
        .await?;
    let found = found.into_iter().map(Correction::located).collect();
    let mut page = paging.page(found, |item| item.id)?;
    keep_visible(pool, snapshot, area, &mut page.items, |item| {
        std::slice::from_ref(&item.farmer)
    })
    .await?;
    Ok(page)
}

pub async fn count_pending(pool: &PgPool) -> Result<i64> {
    Ok(
        sqlx::query_scalar("SELECT count(*) FROM corrections WHERE status = 'pending'")
            .fetch_one(pool)
            .await?,
    )
}

/// Those that are pending or applied, in order of farmer and then of id.
pub(super) async fn live(
    connection: &mut PgConnection,
    farmers: &[String],
) -> Result<Vec<Correction>> {
    let query = select_corrections!(
        "WHERE farmer = ANY($1) AND status IN ('pending', 'applied') ORDER BY farmer, id"
    );
    Ok(sqlx::query_as(query)
        .bind(farmers)
        .fetch_all(connection)
        .await?)
}

/// A row to insert.
#[derive(Serialize)]
pub(super) struct Entry {
    pub farmer: String,
    pub field: u16,
    pub action: Action,
    pub status: Status,
    pub guarded: bool,
    pub ruling: Ruling,
    pub reverts: Option<i64>,
    pub key: Option<i32>,
    pub before: Option<Served>,
    pub after: Option<Served>,
    pub evidence: String,
    pub survey: Option<i64>,
}

/// A reversion stays with the correction that it takes back, wherever records move.
pub(super) async fn insert(
    connection: &mut PgConnection,
    entries: &[Entry],
    actor: &str,
    person: &str,
) -> Result<Vec<i64>> {
    let statement = sqlx::query_scalar(
        "INSERT INTO corrections (
             made_for, basis, farmer, field, action, status, guarded, ruling, reverts, key, before, after, evidence,
             survey, made_by, person)
         SELECT coalesce(target.made_for, new.farmer), coalesce(target.basis, records_of(new.farmer)), farmer, field,
                action, status, guarded, ruling, reverts, key, before, after, evidence, survey, $2, $3
         FROM jsonb_populate_recordset(NULL::corrections, $1) AS new
         LEFT JOIN LATERAL (SELECT made_for, basis FROM corrections WHERE id = new.reverts LIMIT 1) AS target ON true
         RETURNING id",
    );
    Ok(statement
        .bind(Json(entries))
        .bind(actor)
        .bind(person)
        .fetch_all(connection)
        .await?)
}

pub(super) async fn mark_reverted(connection: &mut PgConnection, ids: &[i64]) -> Result<()> {
    sqlx::query("UPDATE corrections SET status = 'reverted' WHERE id = ANY($1)")
        .bind(ids)
        .execute(connection)
        .await?;
    Ok(())
}

/// Drops what a survey's earlier answers to these questions left waiting for approval.
pub async fn withdraw_answers(
    transaction: &mut PgConnection,
    survey: i64,
    farmers: &[String],
    fields: &[i16],
) -> Result<()> {
    sqlx::query(
        "UPDATE corrections SET status = 'rejected', reason = 'the answer was changed'
         WHERE status = 'pending' AND survey = $1
           AND (farmer, field) IN (SELECT * FROM unnest($2::text[], $3::smallint[]))",
    )
    .bind(survey)
    .bind(farmers)
    .bind(fields)
    .execute(transaction)
    .await?;
    Ok(())
}
