//! Sums over each village's farmers, for maps and for ranking.

use chrono::{Datelike, NaiveDate};
use compact_str::CompactString;
use foldhash::HashMap;
use sqlx::{PgConnection, PgPool};

use super::assess::Assessed;
use super::profiles::Profile;
use crate::auth::Area;
use crate::db::CopyRows;
use crate::error::Result;
use crate::values::Level;

/// How far one farmer's sources agree, and how lately any of them has spoken.
#[derive(Default)]
pub struct Agreement {
    values: u32,
    disputed: u32,
    newest: Option<NaiveDate>,
}

impl Agreement {
    pub fn observe(&mut self, assessed: &Assessed) {
        let Some(point) = assessed.point else { return };
        self.values += 1;
        self.disputed += u32::from(point.candidates.len() > 1);
        self.newest = self.newest.max(point.voices[0].claim.observed);
    }
}

#[derive(Clone, Debug, Default, sqlx::FromRow)]
pub struct Sums {
    pub farmers: i64,
    pub flagged: i64,
    pub confidence: f64,
    /// Farmers whose mobile number is missing or doubtful.
    pub unreachable: i64,
    pub disputed: f64,
    /// Over the `dated` farmers: the day of their newest claim, from year 1.
    pub updated: f64,
    pub dated: i64,
}

impl Sums {
    pub fn mean_confidence(&self) -> f64 {
        self.confidence / self.farmers.max(1) as f64
    }

    pub fn add(&mut self, other: &Self) {
        self.farmers += other.farmers;
        self.flagged += other.flagged;
        self.confidence += other.confidence;
        self.unreachable += other.unreachable;
        self.disputed += other.disputed;
        self.updated += other.updated;
        self.dated += other.dated;
    }
}

/// By home.
#[derive(Clone, Default)]
pub struct Villages(HashMap<CompactString, Sums>);

impl Villages {
    pub fn add(&mut self, profile: &Profile, agreement: &Agreement) {
        self.0.entry(profile.home.into()).or_default().add(&Sums {
            farmers: 1,
            flagged: profile.summary.needs_attention().into(),
            confidence: profile.summary.confidence.get(),
            unreachable: profile.sms_language.is_none().into(),
            disputed: f64::from(agreement.disputed) / f64::from(agreement.values.max(1)),
            updated: agreement
                .newest
                .map_or(0.0, |day| day.num_days_from_ce().into()),
            dated: agreement.newest.is_some().into(),
        });
    }

    pub fn merge(&mut self, other: Self) {
        other
            .0
            .into_iter()
            .for_each(|(home, sums)| self.0.entry(home).or_default().add(&sums));
    }

    pub async fn store(&self, transaction: &mut PgConnection) -> Result<()> {
        let mut rows = CopyRows::default();
        for (home, sums) in &self.0 {
            rows.row(8)
                .value(home.as_str())
                .value(sums.farmers)
                .value(sums.flagged)
                .value(sums.confidence);
            rows.value(sums.unreachable)
                .value(sums.disputed)
                .value(sums.updated)
                .value(sums.dated);
        }
        sqlx::query("DELETE FROM villages")
            .execute(&mut *transaction)
            .await?;
        rows.copy_once(transaction, "COPY villages FROM STDIN (FORMAT binary)")
            .await
    }
}

#[derive(sqlx::FromRow)]
pub struct PlaceSums {
    /// Its code; empty for farmers whose village is unknown.
    pub place: String,
    #[sqlx(flatten)]
    pub sums: Sums,
}

/// For each place of a level, over the villages in the area.
pub async fn sums_by(pool: &PgPool, area: &Area, level: Level) -> Result<Vec<PlaceSums>> {
    let query = sqlx::query_as(
        "SELECT split_part(home, '/', $2) AS place, sum(farmers)::bigint AS farmers, sum(flagged)::bigint AS flagged,
                sum(confidence) AS confidence, sum(unreachable)::bigint AS unreachable, sum(disputed) AS disputed,
                sum(updated) AS updated, sum(dated)::bigint AS dated
         FROM villages WHERE home ^@ ANY ($1) GROUP BY 1 ORDER BY 1",
    );
    // A village's code is last, even where the directory lacks a level above it.
    let part = if level == Level::Village {
        -2
    } else {
        level as i32 + 1
    };
    Ok(query.bind(area.paths()).bind(part).fetch_all(pool).await?)
}
