//! Surveys and their call sheets.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use futures_util::TryStreamExt;
use serde::Serialize;
use sqlx::{PgExecutor, PgPool};
use utoipa::ToSchema;

use crate::auth::Area;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::tables::{CsvPage, CsvWriter};

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Survey {
    pub id: i64,
    /// The run whose confidences the survey checks.
    pub run: i64,
    pub created_at: DateTime<Utc>,
    pub created_by: String,
    pub fields: Vec<String>,
    pub farmers: i64,
    pub questions: i64,
    /// Questions answered as right or wrong.
    pub answered: i64,
    pub not_reached: i64,
}

macro_rules! select_surveys {
    ($rest:literal) => {
        concat!(
            "SELECT id, run, created_at, created_by, ARRAY (SELECT jsonb_object_keys(fields) ORDER BY 1) AS fields,
                    (SELECT count(*) FROM survey_farmers WHERE survey = id) AS farmers, counts.*
             FROM surveys, LATERAL (
                 SELECT count(*) AS questions,
                        count(*) FILTER (WHERE outcome IN ('right', 'wrong')) AS answered,
                        count(*) FILTER (WHERE outcome = 'not_reached') AS not_reached
                 FROM survey_questions WHERE survey = id) AS counts ",
            $rest
        )
    };
}

pub async fn survey(db: impl PgExecutor<'_>, id: i64) -> Result<Survey> {
    sqlx::query_as(select_surveys!("WHERE id = $1"))
        .bind(id)
        .fetch_optional(db)
        .await?
        .ok_or(Error::NotFound("survey"))
}

/// Newest first.
pub async fn list_surveys(pool: &PgPool, paging: &Paging) -> Result<Page<Survey>> {
    let query = sqlx::query_as(select_surveys!("WHERE id < $1 ORDER BY id DESC LIMIT $2"));
    let surveys = query
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .fetch_all(pool)
        .await?;
    paging.page(surveys, |survey: &Survey| survey.id)
}

/// The call sheet for the farmers in `area`, place by place. It shows no confidence, which would sway the caller.
pub async fn sheet(pool: &PgPool, id: i64, area: &Area) -> Result<CsvPage> {
    survey(pool, id).await?;
    let query = sqlx::query_as(
        "SELECT farmer, name, mobile, field, shown FROM survey_farmers JOIN survey_questions USING (survey, farmer)
         WHERE survey = $1 AND home ^@ ANY ($2) AND holder IS NOT NULL ORDER BY home, farmer, field",
    );
    let mut rows = query.bind(id).bind(area.paths()).fetch(pool);
    let mut csv = CsvWriter::with_header(&[
        "farmer",
        "name",
        "mobile",
        "field",
        "value",
        "correct",
        "true_value",
    ]);
    let mut farmers = BTreeSet::new();
    while let Some(row) = rows.try_next().await? {
        let (farmer, name, mobile, field, shown): (String, String, String, String, String) = row;
        csv.row(&[&farmer, &name, &mobile, &field, &shown, &"", &""]);
        farmers.insert(farmer);
    }
    Ok(CsvPage {
        bytes: csv.into_bytes(),
        farmers: farmers.into_iter().collect(),
    })
}
