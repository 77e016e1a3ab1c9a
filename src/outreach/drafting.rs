//! Chooses whom the published run's campaign tells.

use sqlx::types::Json;
use sqlx::{Connection, PgConnection};

use super::release::release;
use super::settings::{Limits, Settings, settings};
use crate::auth::Area;
use crate::db::Lock;
use crate::error::{Error, Result};
use crate::snapshot::Snapshot;
use crate::values::Language;

/// Drafts the published run's campaign if it has none, and says whether it did.
pub async fn draft_if_due(connection: &mut PgConnection, snapshot: &Snapshot) -> Result<bool> {
    let query = sqlx::query_scalar(
        "SELECT $1 IS NOT NULL AND NOT EXISTS (SELECT FROM campaigns WHERE run >= $1)",
    );
    if !query.bind(snapshot.run).fetch_one(&mut *connection).await? {
        return Ok(false);
    }
    let mut transaction = connection.begin().await?;
    let id = draft(&mut transaction, snapshot, None).await?;
    if settings(&mut *transaction).await?.release_automatically {
        release(&mut transaction, id, &Area::everywhere()).await?;
    }
    transaction.commit().await?;
    Ok(true)
}

/// Builds the published run's campaign afresh, unless some of it has been released. Returns its id.
///
/// Without `limits`, it keeps those that it had, which at first are the settings'.
pub async fn draft(
    connection: &mut PgConnection,
    snapshot: &Snapshot,
    limits: Option<Limits>,
) -> Result<i32> {
    limits.iter().try_for_each(Limits::check)?;
    let mut transaction = connection.begin().await?;
    Lock::Campaigns.take(&mut transaction).await?;
    // No run can now swap the summaries, so they are those of the run that is read next.
    sqlx::query("LOCK profiles IN ACCESS SHARE MODE")
        .execute(&mut *transaction)
        .await?;
    let settings = settings(&mut *transaction).await?;
    let statement = sqlx::query_as(
        "INSERT INTO campaigns (run, limits) SELECT published_run, $1 FROM state WHERE published_run IS NOT NULL
         ON CONFLICT (run) DO UPDATE SET run = excluded.run RETURNING id, limits, released <> '{}'",
    );
    let found = statement
        .bind(Json(settings.limits))
        .fetch_optional(&mut *transaction)
        .await?;
    let (id, Json(earlier), is_released) = found.ok_or(Error::conflict(
        "a campaign follows a published run; start one first",
    ))?;
    match (is_released, limits) {
        (true, None) => return Ok(id),
        (true, Some(_)) => {
            return Err(Error::conflict(
                "this run's campaign has been released, so its limits cannot change",
            ));
        }
        (false, _) => clear_old_drafts(&mut transaction, id).await?,
    }
    follow_moves(&mut transaction).await?;
    choose(
        &mut transaction,
        snapshot,
        &settings,
        id,
        limits.unwrap_or(earlier),
    )
    .await?;
    transaction.commit().await?;
    Ok(id)
}

/// Keeps what was released for a year, and the counts of each month's last draft for good.
async fn clear_old_drafts(transaction: &mut PgConnection, id: i32) -> Result<()> {
    sqlx::query(
        "WITH expired AS (SELECT ARRAY (SELECT id FROM campaigns WHERE drafted_at < now() - interval '1 year') AS ids),
              unsent AS (DELETE FROM messages USING expired WHERE campaign = ANY (ids)),
              recounted AS (
                  DELETE FROM funnel WHERE campaign IN (
                      SELECT id FROM campaigns WHERE id = $1
                          OR (released = '{}' AND drafted_at > date_trunc('month', today()::timestamp) AT TIME ZONE INTERVAL '05:30')))
         DELETE FROM notices USING expired
         WHERE campaign = ANY (ids || $1)
            OR (campaign >= (SELECT coalesce(max(id), 0) FROM campaigns WHERE id < $1) AND status = 'drafted')",
    )
    .persistent(false)
    .bind(id)
    .execute(transaction)
    .await?;
    Ok(())
}

/// Passes each listed farmer whose village has changed to the worker of the new one.
async fn follow_moves(transaction: &mut PgConnection) -> Result<()> {
    let statement = "UPDATE notices SET home = profiles.home FROM profiles
                     WHERE status = 'listed' AND notices.farmer = profiles.farmer AND notices.home <> profiles.home";
    sqlx::query(statement)
        .persistent(false)
        .execute(transaction)
        .await?;
    Ok(())
}

async fn choose(
    transaction: &mut PgConnection,
    snapshot: &Snapshot,
    settings: &Settings,
    id: i32,
    limits: Limits,
) -> Result<()> {
    let notified = (0..)
        .zip(&snapshot.catalogue.notified)
        .filter(|(_, is_notified)| **is_notified);
    let [english, odia] =
        Language::ALL.map(|language| settings.templates.notice(language).most_segments() as i32);
    let affordable = limits
        .budget
        .map(|budget| budget / settings.rupees_per_segment + 1e-6)
        .filter(|segments| segments.is_finite());
    sqlx::query(
        "WITH doubtful AS (
             SELECT farmer, home, urgency, flagged_fields, CASE sms_language WHEN 'en' THEN $3 WHEN 'or' THEN $4 ELSE 0 END AS segments
             FROM profiles WHERE flagged_fields && $2),
         spared AS (
             SELECT current_farmer(farmer) AS farmer FROM opt_outs
             UNION ALL SELECT coalesce(survivor, farmer) FROM notices LEFT JOIN redirects USING (farmer) WHERE told_on > today() - $5),
         ranked AS (
             SELECT *, sum(segments) OVER (ORDER BY urgency DESC, farmer ROWS UNBOUNDED PRECEDING) AS spent FROM doubtful
             WHERE NOT EXISTS (SELECT FROM spared WHERE spared.farmer COLLATE \"C\" = doubtful.farmer)),
         chosen AS (
             INSERT INTO notices (campaign, farmer, home, urgency, segments, by_sms, status, fields)
             SELECT $1, farmer, home, urgency, segments, segments > 0, 'drafted',
                    ARRAY (SELECT field FROM unnest(flagged_fields) AS field WHERE field = ANY ($2))
             FROM (SELECT * FROM ranked WHERE segments = 0 OR (spent > $6) IS NOT TRUE
                   ORDER BY urgency DESC, farmer LIMIT $7) AS worst
             ORDER BY farmer RETURNING home, segments),
         noted AS (UPDATE campaigns SET limits = $8, price = $9, drafted_at = now() WHERE id = $1)
         INSERT INTO funnel (campaign, home, flagged, notices, by_sms, segments)
         SELECT $1, home, flagged, coalesce(notices, 0), coalesce(by_sms, 0), coalesce(segments, 0)
         FROM (SELECT home, count(*) AS flagged FROM doubtful GROUP BY home) AS everyone LEFT JOIN (
             SELECT home, count(*) AS notices, count(*) FILTER (WHERE segments > 0) AS by_sms, sum(segments) AS segments
             FROM chosen GROUP BY home) AS told USING (home)",
    )
    .persistent(false)
    .bind(id)
    .bind(notified.map(|(field, _)| field).collect::<Vec<i16>>())
    .bind(english)
    .bind(odia)
    .bind(settings.rest_days)
    .bind(affordable)
    .bind(limits.most_notices.map(i64::from))
    .bind(Json(limits))
    .bind(settings.rupees_per_segment)
    .execute(&mut *transaction)
    .await?;
    // Without fresh statistics, the planner takes the new campaign to be empty.
    sqlx::raw_sql("ANALYZE notices (campaign, status)")
        .execute(transaction)
        .await?;
    Ok(())
}
