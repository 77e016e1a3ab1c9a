//! A call sheet, one farmer at a time.

use sqlx::PgPool;

use crate::auth::Area;
use crate::error::{Error, Result};

#[derive(sqlx::FromRow)]
pub struct Call {
    pub name: String,
    pub mobile: String,
    /// Each field, with the value to ask about and any answer so far.
    #[sqlx(skip)]
    pub questions: Vec<(String, String, Option<String>)>,
}

/// Each caller goes through the farmers in an order of their own, so that two seldom ring the same one.
pub async fn next_to_call(
    pool: &PgPool,
    survey: i64,
    area: &Area,
    caller: &str,
) -> Result<Option<String>> {
    let query = sqlx::query_scalar(
        "SELECT farmer FROM (
             SELECT farmer FROM survey_farmers WHERE survey = $1 AND home ^@ ANY ($2) AND holder IS NOT NULL
             ORDER BY hashtext(farmer || $3) OFFSET 0) AS listed
         WHERE (SELECT bool_and(outcome IS NULL) FROM survey_questions
                WHERE survey = $1 AND farmer = listed.farmer) LIMIT 1",
    );
    Ok(query
        .bind(survey)
        .bind(area.paths())
        .bind(caller)
        .fetch_optional(pool)
        .await?)
}

pub async fn call(pool: &PgPool, survey: i64, area: &Area, farmer: &str) -> Result<Call> {
    let query = sqlx::query_as(
        "SELECT name, mobile FROM survey_farmers
         WHERE survey = $1 AND farmer = $2 AND home ^@ ANY ($3) AND holder IS NOT NULL",
    );
    let call: Option<Call> = query
        .bind(survey)
        .bind(farmer)
        .bind(area.paths())
        .fetch_optional(pool)
        .await?;
    let query = sqlx::query_as(
        "SELECT field, shown, outcome FROM survey_questions JOIN fields ON name = field
         WHERE survey = $1 AND farmer = $2 ORDER BY id",
    );
    Ok(Call {
        questions: query.bind(survey).bind(farmer).fetch_all(pool).await?,
        ..call.ok_or(Error::NotFound("farmer"))?
    })
}
