//! Each office's tone, beside the confidence in its data.

use std::collections::HashMap;

use serde::Serialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use super::store::{Report, all_in};
use crate::auth::Area;
use crate::error::Result;
use crate::farmers::villages;
use crate::runs;
use crate::snapshot::Snapshot;

#[derive(Serialize, ToSchema)]
pub struct Office {
    /// Its latest report.
    #[serde(flatten)]
    pub latest: Report,
    /// The mean confidence of its place's farmers or, for a source department, its mean trust.
    pub confidence: Option<f64>,
}

/// The most adverse first.
pub async fn offices(pool: &PgPool, snapshot: &Snapshot, area: &Area) -> Result<Vec<Office>> {
    let catalogue = &snapshot.catalogue;
    let mut reports = all_in(pool, catalogue, area).await?;
    reports.sort_by_cached_key(|report| {
        (
            report.place.clone(),
            report.office.to_lowercase(),
            std::cmp::Reverse(report.date),
        )
    });
    reports.dedup_by_key(|report| (report.place.clone(), report.office.to_lowercase()));
    let mut levels: Vec<_> = reports
        .iter()
        .filter_map(|report| Some(catalogue.places.get(&report.place)?.level))
        .collect();
    levels.sort();
    levels.dedup();
    let mut by_place = HashMap::new();
    for level in levels {
        by_place.extend(
            villages::sums_by(pool, area, level)
                .await?
                .into_iter()
                .map(|place| (place.place, place.sums.mean_confidence())),
        );
    }
    let run = runs::published_report(pool, snapshot).await?;
    let trust_in = |source: &String| {
        let trusts: Vec<f64> = run
            .as_ref()?
            .fields
            .values()
            .filter_map(|field| field.trust.get(source).copied())
            .collect();
        (!trusts.is_empty()).then(|| trusts.iter().sum::<f64>() / trusts.len() as f64)
    };
    let office = |latest: Report| Office {
        confidence: latest
            .source
            .as_ref()
            .map_or(by_place.get(&latest.place).copied(), trust_in),
        latest,
    };
    let mut offices: Vec<Office> = reports.into_iter().map(office).collect();
    offices.sort_by(|a, b| a.latest.tone.total_cmp(&b.latest.tone));
    Ok(offices)
}
