//! How confidences are spread in each field, and so what any threshold would flag.

use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use sqlx::types::Json;
use utoipa::ToSchema;

use crate::error::{Error, Result};
use crate::truth::Confidence;

const BINS: usize = 100;

/// For each hundredth of confidence: how many values lie in it, and their total in ten-thousandths.
/// Whole numbers add up to the same in any order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Histogram(Vec<(u64, u64)>);

impl Default for Histogram {
    fn default() -> Self {
        Self(vec![(0, 0); BINS + 1])
    }
}

impl Histogram {
    pub fn add(&mut self, confidence: Confidence) {
        let bin = &mut self.0[usize::from(confidence.ten_thousandths()) / BINS];
        bin.0 += 1;
        bin.1 += u64::from(confidence.ten_thousandths());
    }

    pub fn merge(&mut self, other: &Self) {
        for (bin, other) in self.0.iter_mut().zip(&other.0) {
            *bin = (bin.0 + other.0, bin.1 + other.1);
        }
    }

    /// How many values lie under a threshold, and how many of those are expected to be wrong.
    pub fn under(&self, threshold: f64) -> (u64, f64) {
        let bins = self
            .0
            .iter()
            .take((threshold * BINS as f64).round() as usize);
        let (values, total) = bins.fold((0, 0), |sum, bin| (sum.0 + bin.0, sum.1 + bin.1));
        (values, values as f64 - total as f64 / 10_000.0)
    }

    pub fn all(&self) -> (u64, f64) {
        self.under(2.0)
    }
}

/// What a threshold would do to one field under the published run, by the model's own confidences.
#[derive(Debug, Serialize, ToSchema)]
pub struct Outlook {
    pub values: u64,
    pub flagged: u64,
    pub expected_wrong: u64,
    pub expected_wrong_and_flagged: u64,
}

/// The threshold is taken to the nearest hundredth.
pub async fn threshold_outlook(pool: &PgPool, field: usize, threshold: f64) -> Result<Outlook> {
    let query =
        sqlx::query_scalar("SELECT histograms -> $1 FROM runs JOIN state ON id = published_run");
    let found: Option<Option<Json<Histogram>>> =
        query.bind(field as i32).fetch_optional(pool).await?;
    let Json(histogram) = found.flatten().ok_or(Error::conflict(
        "no published run has scored this field yet",
    ))?;
    let ((values, wrong), (flagged, caught)) = (histogram.all(), histogram.under(threshold));
    Ok(Outlook {
        values,
        flagged,
        expected_wrong: wrong.round() as u64,
        expected_wrong_and_flagged: caught.round() as u64,
    })
}
