//! How many farmers were flagged, told, reached and corrected.

use serde::Serialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use crate::auth::Area;
use crate::error::Result;
use crate::values::Level;

#[derive(Clone, Debug, Default, Serialize, ToSchema, sqlx::FromRow)]
#[schema(as = FunnelCounts)]
pub struct Counts {
    /// Farmers with a flagged value that notices cover.
    pub flagged: i64,
    /// Those of them who were chosen: not resting, not opted out, and within the limits.
    pub notices: i64,
    /// The notices by channel, as drafted.
    pub sms: i64,
    pub extension_worker: i64,
    /// The most that the SMS can take, and cost in rupees.
    pub segments: i64,
    pub cost: f64,
    /// Released, and not yet sent.
    pub queued: i64,
    /// Sent an SMS, or put on a worklist.
    pub notified: i64,
    /// The gateway has reported delivery.
    pub delivered: i64,
    /// Corrected or confirmed anything after being notified, and it has not been reverted.
    pub corrected: i64,
    /// The mean change in those farmers' profile confidence, by their corrections.
    pub confidence_change: f64,
}

impl Counts {
    pub fn add(&mut self, other: &Self) {
        let gain = self.confidence_change * self.corrected as f64
            + other.confidence_change * other.corrected as f64;
        self.flagged += other.flagged;
        self.notices += other.notices;
        self.sms += other.sms;
        self.extension_worker += other.extension_worker;
        self.segments += other.segments;
        self.cost = ((self.cost + other.cost) * 100.0).round() / 100.0;
        self.queued += other.queued;
        self.notified += other.notified;
        self.delivered += other.delivered;
        self.corrected += other.corrected;
        self.confidence_change = gain / self.corrected.max(1) as f64;
    }
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct FunnelRow {
    /// When the campaigns were drafted, as `2027-01`.
    pub month: String,
    /// Null for the whole area, and for farmers whose village is unknown.
    pub place: Option<String>,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub counts: Counts,
}

/// Newest month first. In a month with several campaigns, `flagged` is the last one's.
pub async fn funnel(pool: &PgPool, area: &Area, by: Option<Level>) -> Result<Vec<FunnelRow>> {
    sums(pool, area, by, None).await
}

/// With each district's path.
pub(super) async fn by_district(
    pool: &PgPool,
    campaign: i32,
    area: &Area,
) -> Result<Vec<(String, Counts)>> {
    let rows = sums(pool, area, Some(Level::District), Some(campaign)).await?;
    Ok(rows
        .into_iter()
        .map(|row| {
            (
                row.place.map(|code| code + "/").unwrap_or_default(),
                row.counts,
            )
        })
        .collect())
}

async fn sums(
    pool: &PgPool,
    area: &Area,
    by: Option<Level>,
    campaign: Option<i32>,
) -> Result<Vec<FunnelRow>> {
    let query = sqlx::query_as(
        "WITH dated AS MATERIALIZED (
             SELECT id AS campaign, price, month, id = max(id) OVER (PARTITION BY month) AS is_last
             FROM campaigns, to_char(drafted_at AT TIME ZONE INTERVAL '05:30', 'YYYY-MM') AS month
             WHERE id = $3 OR ($3 IS NULL AND drafted_at > now() - interval '2 years'))
         SELECT month, nullif(split_part(home, '/', $2), '') AS place, sum(flagged * is_last::int)::bigint AS flagged,
                sum(notices)::bigint AS notices, sum(by_sms)::bigint AS sms, sum(notices - by_sms)::bigint AS extension_worker,
                sum(segments)::bigint AS segments, round(100 * sum(segments * price)) / 100 AS cost,
                sum(queued)::bigint AS queued, sum(notified)::bigint AS notified, sum(delivered)::bigint AS delivered,
                sum(corrected)::bigint AS corrected, sum(gain) / greatest(sum(corrected), 1)::float8 AS confidence_change
         FROM dated JOIN funnel USING (campaign) WHERE home ^@ ANY ($1) GROUP BY 1, 2 ORDER BY 1 DESC, 2",
    );
    // No path has a fifth part.
    let depth = by.map_or(5, |level| level as i32 + 1);
    Ok(query
        .persistent(false)
        .bind(area.paths())
        .bind(depth)
        .bind(campaign)
        .fetch_all(pool)
        .await?)
}
