use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use utoipa::{IntoParams, ToSchema};

use super::training::judge;
use crate::auth::{Area, Caller};
use crate::catalogue::Catalogue;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::tone::Sentence;
use crate::values::text::tidy;
use crate::values::today;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct NewReport {
    /// The office that was inspected.
    pub office: String,
    /// The code of the place that it serves, or stands in.
    pub place: String,
    pub date: NaiveDate,
    /// For a source department: its source.
    pub source: Option<String>,
}

#[derive(Clone, Serialize, ToSchema, sqlx::FromRow)]
#[schema(as = InspectionReport)]
pub struct Report {
    pub id: i64,
    pub office: String,
    pub place: String,
    pub source: Option<String>,
    #[sqlx(rename = "dated")]
    pub date: NaiveDate,
    /// The mean of its sentences' scores: from -1, adverse, to 1.
    pub tone: f64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ScoredReport)]
pub struct Scored {
    #[serde(flatten)]
    pub about: Report,
    pub sentences: Vec<Sentence>,
}

impl Report {
    pub(super) fn lies_in(&self, catalogue: &Catalogue, area: &Area) -> bool {
        catalogue
            .places
            .path(&self.place)
            .is_some_and(|path| area.contains(path))
    }
}

/// Sending the same report again changes nothing.
pub async fn add_report(
    pool: &PgPool,
    catalogue: &Catalogue,
    caller: &Caller,
    new: &NewReport,
    text: String,
) -> Result<Report> {
    let office = tidy(&new.office);
    Error::first_of([
        (
            !(1..=300).contains(&office.len()),
            "`office` must have from 1 to 300 bytes",
        ),
        (
            !caller
                .area(catalogue)
                .contains(catalogue.known_place(&new.place)?),
            "`place` is outside your area",
        ),
        (new.date > today(), "`date` is in the future"),
        (
            new.source
                .as_ref()
                .is_some_and(|source| catalogue.source(source).is_err()),
            "there is no such `source`",
        ),
    ])?;
    let (judge, trained) = judge(&mut *pool.acquire().await?).await?;
    let tone = tokio::task::block_in_place(|| judge.report(&text).0);
    let statement = sqlx::query_as(
        "INSERT INTO reports (office, place, source, dated, body, tone, scored, created_by)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (place, office, dated, md5(body)) DO UPDATE SET source = $3
         RETURNING id, office, place, source, dated, tone",
    );
    let statement = statement
        .bind(office)
        .bind(&new.place)
        .bind(&new.source)
        .bind(new.date)
        .bind(text);
    Ok(statement
        .bind(tone)
        .bind(trained)
        .bind(&caller.actor)
        .fetch_one(pool)
        .await?)
}

/// Those in the area, newest first. There are few enough to sift here.
pub(super) async fn all_in(
    pool: &PgPool,
    catalogue: &Catalogue,
    area: &Area,
) -> Result<Vec<Report>> {
    let mut reports: Vec<Report> = sqlx::query_as(
        "SELECT id, office, place, source, dated, tone FROM reports ORDER BY id DESC",
    )
    .fetch_all(pool)
    .await?;
    reports.retain(|report| report.lies_in(catalogue, area));
    Ok(reports)
}

pub async fn list_reports(
    pool: &PgPool,
    catalogue: &Catalogue,
    area: &Area,
    paging: &Paging,
) -> Result<Page<Report>> {
    let (mut reports, before) = (all_in(pool, catalogue, area).await?, paging.before_id()?);
    reports.retain(|report| report.id < before);
    paging.page(reports, |report| report.id)
}

#[derive(sqlx::FromRow)]
struct Stored {
    #[sqlx(flatten)]
    about: Report,
    body: String,
}

pub async fn report(pool: &PgPool, catalogue: &Catalogue, area: &Area, id: i64) -> Result<Scored> {
    let found: Option<Stored> = sqlx::query_as("SELECT * FROM reports WHERE id = $1")
        .bind(id)
        .fetch_optional(pool)
        .await?;
    let Stored { about, body } = found
        .filter(|stored| stored.about.lies_in(catalogue, area))
        .ok_or(Error::NotFound("report"))?;
    let (judge, _) = judge(&mut *pool.acquire().await?).await?;
    let (tone, sentences) = tokio::task::spawn_blocking(move || judge.report(&body)).await?;
    Ok(Scored {
        about: Report { tone, ..about },
        sentences,
    })
}

/// Its sentences' labels go with it.
pub async fn delete_report(pool: &PgPool, id: i64) -> Result<()> {
    let statement = "WITH deleted AS (DELETE FROM reports WHERE id = $1 RETURNING id)
                     UPDATE tone SET revision = revision + 1 FROM deleted RETURNING id";
    sqlx::query(statement)
        .bind(id)
        .fetch_optional(pool)
        .await?
        .map(drop)
        .ok_or(Error::NotFound("report"))
}
