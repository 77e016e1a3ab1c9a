//! The list and the classifier in use, and bringing every report's tone up to date with them.

use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor, PgPool};

use crate::error::Result;
use crate::tone::{self, Assessment, Classifier, Expression, Judge, Labelled, List};

pub async fn expressions(db: impl PgExecutor<'_>) -> Result<Vec<Expression>> {
    let own: Option<Json<_>> = sqlx::query_scalar("SELECT expressions FROM tone")
        .fetch_one(db)
        .await?;
    Ok(own.map_or_else(tone::audit_expressions, |own| own.0))
}

/// `None` goes back to the shipped list.
pub async fn put_expressions(pool: &PgPool, expressions: Option<&[Expression]>) -> Result<()> {
    sqlx::query("UPDATE tone SET expressions = $1, revision = revision + 1")
        .bind(expressions.map(Json))
        .execute(pool)
        .await?;
    Ok(())
}

pub async fn assessment(pool: &PgPool) -> Result<Assessment> {
    let latest: Option<Json<Assessment>> = sqlx::query_scalar("SELECT assessment FROM tone")
        .fetch_one(pool)
        .await?;
    Ok(latest.map(|latest| latest.0).unwrap_or_default())
}

/// With the number of its training.
pub(super) async fn judge(connection: &mut PgConnection) -> Result<(Judge, i64)> {
    let (classifier, trained): (Option<Json<Classifier>>, i64) =
        sqlx::query_as("SELECT classifier, trained FROM tone")
            .fetch_one(&mut *connection)
            .await?;
    let expressions = expressions(connection).await?;
    let list = tokio::task::spawn_blocking(|| List::new(expressions)).await?;
    Ok((
        Judge {
            list,
            classifier: classifier.map(|classifier| classifier.0),
        },
        trained,
    ))
}

/// Takes one step, and says whether there was any.
pub async fn train_if_due(connection: &mut PgConnection) -> Result<bool> {
    let Some(revision): Option<i64> =
        sqlx::query_scalar("SELECT revision FROM tone WHERE revision > trained")
            .fetch_optional(&mut *connection)
            .await?
    else {
        return score_some_again(connection).await;
    };
    let query =
        "SELECT text, label FROM sentences WHERE label IS NOT NULL ORDER BY id DESC LIMIT $1";
    let (labelled, expressions): (Vec<Labelled>, _) = (
        sqlx::query_as(query)
            .bind(tone::MAX_LABELLED as i64)
            .fetch_all(&mut *connection)
            .await?,
        expressions(&mut *connection).await?,
    );
    let (classifier, assessment) =
        tokio::task::spawn_blocking(move || Classifier::learn(&List::new(expressions), &labelled))
            .await?;
    let statement = sqlx::query("UPDATE tone SET classifier = $1, assessment = $2, trained = $3");
    statement
        .bind(classifier.map(Json))
        .bind(Json(assessment))
        .bind(revision)
        .execute(connection)
        .await?;
    Ok(true)
}

async fn score_some_again(connection: &mut PgConnection) -> Result<bool> {
    let query = "SELECT id, body FROM reports WHERE scored < (SELECT trained FROM tone) LIMIT 20";
    let stale: Vec<(i64, String)> = sqlx::query_as(query).fetch_all(&mut *connection).await?;
    let (ids, bodies): (Vec<i64>, Vec<String>) = stale.into_iter().unzip();
    if ids.is_empty() {
        return Ok(false);
    }
    let (judge, trained) = judge(connection).await?;
    let tones: Vec<f64> = tokio::task::spawn_blocking(move || {
        bodies.iter().map(|body| judge.report(body).0).collect()
    })
    .await?;
    let statement = "UPDATE reports SET tone = fresh.tone, scored = $3
                     FROM unnest($1, $2) AS fresh (id, tone) WHERE reports.id = fresh.id";
    sqlx::query(statement)
        .bind(ids)
        .bind(tones)
        .bind(trained)
        .execute(connection)
        .await?;
    Ok(true)
}
