//! Lists of farmers with doubtful or missing values.

use serde::Serialize;
use utoipa::ToSchema;

use super::dossier::Dossier;
use super::explanation::Locator;
use super::index::Index;
use super::profiles::{Position, Selection};
use crate::db::{Page, Paging};
use crate::error::Result;
use crate::records;
use crate::registry::Registry;
use crate::truth::Confidence;

#[derive(Serialize, ToSchema)]
pub struct Flagged {
    pub farmer: String,
    pub confidence: Confidence,
    /// The code of the farmer's village, if it is known.
    pub village: Option<String>,
    /// The names of the flagged fields. Empty if only the profile's confidence is too low.
    pub fields: Vec<String>,
    /// Each flagged value, with its plot and season if it has them.
    pub values: Vec<FlaggedValue>,
}

#[derive(Serialize, ToSchema)]
pub struct FlaggedValue {
    pub field: String,
    #[serde(flatten)]
    pub at: Locator,
    pub confidence: Confidence,
    /// Whether no source gives a value at all.
    pub missing: bool,
}

impl Flagged {
    /// `None` if the farmer is not, or is no longer, among those selected.
    pub fn of(dossier: &mut Dossier, selection: &Selection) -> Option<Self> {
        let mut values = Vec::new();
        let summary = dossier.assess(|assessed| {
            values.extend(assessed.flagged.then(|| FlaggedValue {
                field: assessed.named.name.clone(),
                at: Locator::new(assessed.plot, assessed.address.term),
                confidence: assessed.confidence,
                missing: !assessed.has_value(),
            }));
        });
        let (home, catalogue) = (dossier.home(), &dossier.snapshot.catalogue);
        let is_selected = summary.needs_attention()
            && selection.area.contains(home)
            && selection
                .flagged_field
                .is_none_or(|field| summary.flagged_fields.contains(&field));
        is_selected.then(|| Self {
            farmer: dossier.farmer.into(),
            confidence: summary.confidence,
            village: home.rsplit('/').nth(1).map(String::from),
            fields: catalogue.names_of(&summary.flagged_fields),
            values,
        })
    }
}

/// By place, and then by farmer id.
pub async fn flagged_page(
    registry: &Registry,
    selection: Selection,
    paging: &Paging,
) -> Result<Page<Flagged>> {
    let after = Position::from_cursor(paging.after.as_deref())?;
    let limit = paging.limit()?;
    if registry.snapshot().await?.run.is_none() {
        return Ok(Page::whole(Vec::new()));
    }
    let mut index = Index::open(registry, selection).await?;
    let page = paging.page(index.after(&after, limit + 1).await?, Position::cursor)?;
    let records = index.records_at(&page.items).await?;
    let describe = |position: &Position| {
        let records = records::belonging_to(&records, &position.farmer)?;
        Flagged::of(
            &mut Dossier::new(&index.snapshot, records),
            index.selection(),
        )
    };
    let items = tokio::task::block_in_place(|| page.items.iter().filter_map(describe).collect());
    Ok(Page {
        items,
        next: page.next,
    })
}
