//! What a survey says about the confidences.
//!
//! Each answer is set against the confidence recorded at the draw, so no model is ever judged on
//! answers that it was fitted to. A question that an earlier survey had answered is left out.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{PgExecutor, PgPool};
use utoipa::ToSchema;

use super::statistics::{Figures, Observation};
use crate::error::{Error, Result};
use crate::truth::Method;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SurveyReport {
    pub survey: i64,
    pub run: i64,
    pub model: Method,
    /// Null until there are answers.
    pub overall: Option<Judgement>,
    pub fields: BTreeMap<String, Judgement>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Judgement {
    pub answers: usize,
    /// The confidences that were published when the survey was drawn.
    pub published: Figures,
    /// Plain TruthFinder's confidences in the same values.
    pub truthfinder: Figures,
}

/// What a threshold would have done to the values that the latest survey of a field checked.
#[derive(Serialize, ToSchema)]
pub struct Caught {
    pub survey: i64,
    pub answers: usize,
    pub share_flagged: f64,
    /// Null if no value was wrong.
    pub share_of_mistakes_caught: Option<f64>,
}

#[derive(sqlx::FromRow)]
struct Answered {
    farmer: String,
    field: String,
    weight: f64,
    confidence: f64,
    baseline_confidence: f64,
    is_right: bool,
}

/// Those who answered also stand for those of their stratum who were not reached.
async fn answered(db: impl PgExecutor<'_>, survey: i64) -> Result<Vec<Answered>> {
    let query = sqlx::query_as(
        "SELECT farmer, field, weight, confidence, baseline_confidence, outcome = 'right' AS is_right FROM (
             SELECT farmer, field, confidence, baseline_confidence, outcome,
                    weight * count(*) OVER same
                           / nullif(count(*) FILTER (WHERE outcome IN ('right', 'wrong')) OVER same, 0) AS weight
             FROM survey_farmers JOIN survey_questions USING (survey, farmer) WHERE survey = $1
             WINDOW same AS (PARTITION BY stratum, field)
         ) AS weighted
         WHERE outcome IN ('right', 'wrong') AND (farmer, field) NOT IN (
             SELECT farmer, field FROM survey_questions
             WHERE survey < $1 AND outcome IN ('right', 'wrong')
               AND farmer IN (SELECT farmer FROM survey_farmers WHERE survey = $1))
         ORDER BY field, farmer",
    );
    Ok(query.persistent(false).bind(survey).fetch_all(db).await?)
}

/// Over all fields, in the newest survey that has answers.
pub async fn latest_figures(pool: &PgPool) -> Result<Option<Figures>> {
    for survey in sqlx::query_scalar("SELECT id FROM surveys ORDER BY id DESC LIMIT 5")
        .fetch_all(pool)
        .await?
    {
        if let Some(overall) = report(pool, survey).await?.overall {
            return Ok(Some(overall.published));
        }
    }
    Ok(None)
}

pub async fn report(pool: &PgPool, survey: i64) -> Result<SurveyReport> {
    let mut transaction = pool.begin().await?;
    let query = sqlx::query_as(
        "SELECT run, method, surveys.report FROM surveys JOIN runs ON runs.id = run
         WHERE surveys.id = $1 FOR NO KEY UPDATE OF surveys",
    );
    let (run, Json(model), kept) = query
        .bind(survey)
        .fetch_optional(&mut *transaction)
        .await?
        .ok_or(Error::NotFound("survey"))?;
    if let Some(Json(report)) = kept {
        return Ok(report);
    }
    let answers = answered(&mut *transaction, survey).await?;
    let judging = tokio::task::spawn_blocking(move || {
        let by_field = answers.chunk_by(|a, b| a.field == b.field);
        let fields = by_field
            .filter_map(|answers| Some((answers[0].field.clone(), judge(answers)?)))
            .collect();
        SurveyReport {
            survey,
            run,
            model,
            overall: judge(&answers),
            fields,
        }
    });
    let report = judging.await?;
    sqlx::query("UPDATE surveys SET report = $2 WHERE id = $1")
        .bind(survey)
        .bind(Json(&report))
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await?;
    Ok(report)
}

fn judge(answers: &[Answered]) -> Option<Judgement> {
    let figures = |confidence: fn(&Answered) -> f64| {
        let (mut farmers, mut fields) = (IndexSet::new(), IndexSet::new());
        let observations = answers.iter().map(|answer| Observation {
            farmer: farmers.insert_full(&answer.farmer).0,
            field: fields.insert_full(&answer.field).0,
            weight: answer.weight,
            confidence: confidence(answer),
            is_right: answer.is_right,
        });
        Figures::of(&observations.collect::<Vec<_>>())
    };
    Some(Judgement {
        answers: answers.len(),
        published: figures(|answer| answer.confidence)?,
        truthfinder: figures(|answer| answer.baseline_confidence)?,
    })
}

pub async fn caught_by_threshold(
    pool: &PgPool,
    field: &str,
    threshold: f64,
) -> Result<Option<Caught>> {
    let query = sqlx::query_scalar(
        "SELECT max(survey) FROM survey_questions WHERE field = $1 AND outcome IN ('right', 'wrong')",
    );
    let Some(survey) = query.bind(field).fetch_one(pool).await? else {
        return Ok(None);
    };
    let mut answers = answered(pool, survey).await?;
    answers.retain(|answer| answer.field == field);
    let weight_of = |counts: &dyn Fn(&Answered) -> bool| {
        answers
            .iter()
            .filter(|answer| counts(answer))
            .map(|answer| answer.weight)
            .sum::<f64>()
    };
    let (all, wrong) = (weight_of(&|_| true), weight_of(&|answer| !answer.is_right));
    let flagged = weight_of(&|answer| answer.confidence < threshold);
    let caught = weight_of(&|answer| answer.confidence < threshold && !answer.is_right);
    Ok((all > 0.0).then(|| Caught {
        survey,
        answers: answers.len(),
        share_flagged: flagged / all,
        share_of_mistakes_caught: (wrong > 0.0).then(|| caught / wrong),
    }))
}
