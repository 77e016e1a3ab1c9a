//! Hands survey answers to runs, and to rankings.

use std::collections::HashMap;

use chrono::NaiveDate;
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};

use crate::catalogue::Catalogue;
use crate::error::Result;
use crate::truth::Answer;
use crate::values::{Kind, Value};

/// What a call established about one of a farmer's fields.
pub struct Finding {
    pub farmer: String,
    /// The position in the catalogue.
    pub field: usize,
    pub answer: Answer,
    pub answered_on: NaiveDate,
}

#[derive(sqlx::FromRow)]
struct Answered {
    farmer: String,
    field: String,
    kind: Json<Kind>,
    unit: Option<String>,
    value: Json<Value>,
    is_right: bool,
    true_value: Option<Json<Value>>,
    answered_on: NaiveDate,
}

/// The latest answer to each question, from the newest survey and the two years before it, in order of farmer.
pub async fn findings(
    connection: &mut PgConnection,
    catalogue: &Catalogue,
) -> Result<Vec<Finding>> {
    let query = sqlx::query_as(
        "WITH asked AS MATERIALIZED (
             SELECT id AS survey, key AS field, value -> 'kind' AS kind, value ->> 'unit' AS unit
             FROM surveys, jsonb_each(fields)
             WHERE created_at > (SELECT max(created_at) FROM surveys) - interval '2 years')
         SELECT DISTINCT ON (holder, field) holder AS farmer, field, kind, unit, value, outcome = 'right' AS is_right,
                true_value, answered_on
         FROM survey_questions JOIN asked USING (survey, field) JOIN survey_farmers USING (survey, farmer)
         WHERE outcome IN ('right', 'wrong') AND holder IS NOT NULL ORDER BY holder, field, survey DESC",
    );
    let answered: Vec<Answered> = query.fetch_all(connection).await?;
    let finding = |answered: Answered| {
        let field = catalogue.field_index(&answered.field)?;
        let now = &catalogue.fields[field].field;
        let answer = match (answered.is_right, answered.true_value) {
            (true, _) => Answer::Is(answered.value.0),
            (false, Some(truth)) => Answer::Is(truth.0),
            (false, None) => Answer::IsNot(answered.value.0),
        };
        // An answer in a unit that the field no longer has would be misread.
        let is_comparable = (now.kind, &now.unit) == (answered.kind.0, &answered.unit);
        is_comparable.then_some(Finding {
            farmer: answered.farmer,
            field,
            answer,
            answered_on: answered.answered_on,
        })
    };
    Ok(answered.into_iter().filter_map(finding).collect())
}

/// From the last year's surveys, by village: how many of those who answered had something wrong, and how
/// many answered. The count allows for some farmers' having been likelier to be called.
pub async fn wrong_by_village(pool: &PgPool) -> Result<HashMap<String, (f64, f64)>> {
    let query = sqlx::query_as(
        "SELECT split_part(home, '/', -2), count(*) * sum(weight * is_wrong::int) / sum(weight), count(*)::float8 FROM (
             SELECT home, weight, bool_or(outcome = 'wrong') AS is_wrong
             FROM surveys JOIN survey_farmers ON survey = id JOIN survey_questions USING (survey, farmer)
             WHERE created_at > now() - interval '1 year' AND outcome IN ('right', 'wrong')
             GROUP BY id, farmer, home, weight
         ) AS called GROUP BY 1",
    );
    let villages: Vec<(String, f64, f64)> = query.fetch_all(pool).await?;
    Ok(villages
        .into_iter()
        .map(|(village, wrong, called)| (village, (wrong, called)))
        .collect())
}
