//! How many farmers have values for each crop year, and so which year a rule means when it names none.

use std::collections::BTreeMap;

use sqlx::PgConnection;

use super::profiles::Profile;
use crate::error::Result;
use crate::values::{CropYear, today};

/// A year with less than this share of the busiest year's farmers is a stray: a typo, or the first few rows.
const LEAST_SHARE: f64 = 0.1;

#[derive(Clone, Default)]
pub struct CropYearCounts(BTreeMap<i16, i64>);

impl CropYearCounts {
    pub fn count(&mut self, years: &[i16], change: i64) {
        for year in years {
            *self.0.entry(*year).or_default() += change;
        }
    }

    pub fn add(&mut self, other: &Self) {
        for (year, farmers) in &other.0 {
            self.count(&[*year], *farmers);
        }
    }

    /// The latest that has begun, and is no stray.
    pub fn year_in_use(&self) -> Option<CropYear> {
        let begun = || self.0.range(..=CropYear::of_day(today()).0 as i16);
        let busiest = *begun().map(|(_, farmers)| farmers).max()?;
        let is_real = |farmers: i64| farmers > 0 && farmers as f64 >= LEAST_SHARE * busiest as f64;
        let (year, _) = begun().rfind(|(_, farmers)| is_real(**farmers))?;
        Some(CropYear(*year as u16))
    }

    /// Leaves out what the summaries of `farmers` add.
    pub(super) async fn stored_without(
        connection: &mut PgConnection,
        farmers: &[String],
    ) -> Result<Self> {
        let counts: Vec<(i16, i64)> = sqlx::query_as(
            "SELECT year, farmers - (SELECT count(*) FROM profiles WHERE farmer = ANY($1) AND year = ANY (crop_years))
             FROM crop_years",
        )
        .bind(farmers)
        .fetch_all(connection)
        .await?;
        Ok(Self(counts.into_iter().collect()))
    }

    pub async fn add_to_stored(&self, transaction: &mut PgConnection) -> Result<()> {
        sqlx::query(
            "INSERT INTO crop_years SELECT * FROM unnest($1::smallint[], $2::bigint[]) AS change (year, farmers)
             WHERE farmers <> 0 ON CONFLICT (year) DO UPDATE SET farmers = crop_years.farmers + excluded.farmers",
        )
        .bind(Vec::from_iter(self.0.keys().copied()))
        .bind(Vec::from_iter(self.0.values().copied()))
        .execute(transaction)
        .await?;
        Ok(())
    }

    pub async fn replace_stored(&self, transaction: &mut PgConnection) -> Result<()> {
        sqlx::query("DELETE FROM crop_years")
            .execute(&mut *transaction)
            .await?;
        self.add_to_stored(transaction).await
    }
}

impl<'a, 'b> FromIterator<&'a Profile<'b>> for CropYearCounts {
    fn from_iter<Profiles: IntoIterator<Item = &'a Profile<'b>>>(profiles: Profiles) -> Self {
        let mut counts = Self::default();
        for profile in profiles {
            counts.count(&profile.summary.crop_years, 1);
        }
        counts
    }
}
