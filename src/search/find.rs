//! Finds the farmers of an area who meet some rules.

use rayon::prelude::*;
use serde::Serialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use super::criteria::Sieve;
use crate::auth::Area;
use crate::db::{Page, Paging};
use crate::error::Result;
use crate::farmers::profiles::{self, Position, Selection};
use crate::farmers::{Dossier, GoldenRecord};
use crate::records;
use crate::snapshot::Snapshot;
use crate::truth::Confidence;

const FARMERS_PER_STEP: usize = 1000;
/// A page ends here even if it is not full, so that a rare match cannot make one request endless.
const STEPS_PER_PAGE: usize = 30;

#[derive(Serialize, ToSchema)]
pub struct Found {
    pub farmer: String,
    pub name: Option<String>,
    pub village: Option<String>,
    pub confidence: Confidence,
}

/// By place, and then by id.
pub async fn find(
    pool: &PgPool,
    snapshot: &Snapshot,
    area: Area,
    sieve: &Sieve<'_>,
    least_confidence: f64,
    paging: &Paging,
) -> Result<Page<Found>> {
    let (selection, limit) = (Selection::all_in(area), paging.limit()?);
    let (mut after, mut items) = (Position::from_cursor(paging.after.as_deref())?, Vec::new());
    for _ in 0..STEPS_PER_PAGE {
        let positions = profiles::select(pool, &selection, &after, FARMERS_PER_STEP).await?;
        if positions.is_empty() {
            return Ok(Page::whole(items));
        }
        let farmers: Vec<String> = positions
            .iter()
            .map(|position| position.farmer.clone())
            .collect();
        let records = records::of_farmers(pool, &farmers).await?;
        let check = |farmer: &String| {
            let record = GoldenRecord::of(
                Dossier::visible(
                    snapshot,
                    records::belonging_to(&records, farmer)?,
                    &selection.area,
                )
                .ok()?,
            );
            let found = || Found {
                farmer: farmer.clone(),
                name: record.text("name"),
                village: record.text("village"),
                confidence: record.confidence,
            };
            sieve.passes(&record, least_confidence).then(found)
        };
        let checked: Vec<Option<Found>> =
            tokio::task::block_in_place(|| farmers.par_iter().map(check).collect());
        for (position, found) in positions.into_iter().zip(checked) {
            if found.is_some() && items.len() == limit {
                return Ok(Page {
                    items,
                    next: Some(after.cursor()),
                });
            }
            items.extend(found);
            after = position;
        }
    }
    Ok(Page {
        items,
        next: Some(after.cursor()),
    })
}
