//! Finds the farmers of an area who meet some rules.

use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use super::criteria::Criteria;
use super::sieve::Sieve;
use crate::auth::Area;
use crate::catalogue::Catalogue;
use crate::db::{Page, Paging};
use crate::error::Result;
use crate::farmers::profiles::{Position, Selection};
use crate::farmers::{Dossier, GoldenRecord, Index};
use crate::records;
use crate::registry::Registry;
use crate::truth::Confidence;
use crate::values::{CropYear, Season};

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

#[derive(Serialize, ToSchema)]
pub struct SearchPage {
    pub items: Vec<Found>,
    /// Pass this as `after` for the next page. Null on the last.
    #[schema(required)]
    pub next: Option<String>,
    /// The crop year that the rules on seasons were applied to. Null if there are none.
    #[schema(required)]
    pub year: Option<CropYear>,
    /// Null if any season of that year could meet them.
    #[schema(required)]
    pub season: Option<Season>,
}

/// By place, and then by id.
pub async fn find(
    registry: &Registry,
    catalogue: &Catalogue,
    area: Area,
    criteria: &Criteria,
    least_confidence: f64,
    paging: &Paging,
) -> Result<SearchPage> {
    let mut sieve = Sieve::new(catalogue, &registry.vault, criteria)?;
    let mut index = Index::open(registry, Selection::all_in(area)).await?;
    if sieve.needs_year() {
        sieve.default_to(index.crop_year_in_use().await?);
    }
    let Page { items, next } = fill_page(&mut index, &sieve, least_confidence, paging).await?;
    Ok(SearchPage {
        items,
        next,
        year: sieve.year(),
        season: criteria.season,
    })
}

async fn fill_page(
    index: &mut Index,
    sieve: &Sieve<'_>,
    least_confidence: f64,
    paging: &Paging,
) -> Result<Page<Found>> {
    let limit = paging.limit()?;
    let mut after = Position::from_cursor(paging.after.as_deref())?;
    let mut items = Vec::new();
    for _ in 0..STEPS_PER_PAGE {
        let positions = index.after(&after, FARMERS_PER_STEP).await?;
        if positions.is_empty() {
            return Ok(Page::whole(items));
        }
        let records = index.records_at(&positions).await?;
        let (snapshot, area) = (&index.snapshot, &index.selection().area);
        let check = |Position { farmer, .. }: &Position| {
            let records = records::belonging_to(&records, farmer)?;
            let record = GoldenRecord::of(Dossier::visible(snapshot, records, area).ok()?);
            let found = || Found {
                farmer: farmer.clone(),
                name: record.text("name"),
                village: record.text("village"),
                confidence: record.confidence,
            };
            sieve.passes(&record, least_confidence).then(found)
        };
        let checked: Vec<Option<Found>> =
            tokio::task::block_in_place(|| positions.par_iter().map(check).collect());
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
