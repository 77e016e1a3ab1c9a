//! Checks against the records, not the summaries, who lives in a caller's area.

use std::collections::HashSet;

use sqlx::{PgExecutor, PgPool};

use super::dossier::Dossier;
use crate::auth::Area;
use crate::error::Result;
use crate::records;
use crate::snapshot::Snapshot;

/// Those of `farmers` who have records, and live in `area`.
pub async fn visible_among(
    db: impl PgExecutor<'_>,
    snapshot: &Snapshot,
    area: &Area,
    farmers: &[String],
) -> Result<HashSet<String>> {
    let records = records::of_farmers(db, farmers).await?;
    let visible = records::by_farmer(&records)
        .filter_map(|records| Dossier::visible(snapshot, records, area).ok())
        .map(|dossier| dossier.farmer.to_owned());
    Ok(tokio::task::block_in_place(|| visible.collect()))
}

/// Drops the items that concern anyone outside `area`.
pub async fn keep_visible<T>(
    pool: &PgPool,
    snapshot: &Snapshot,
    area: &Area,
    items: &mut Vec<T>,
    farmers_of: fn(&T) -> &[String],
) -> Result<()> {
    if area.is_everywhere() {
        return Ok(());
    }
    let farmers: Vec<String> = items.iter().flat_map(farmers_of).cloned().collect();
    let visible = visible_among(pool, snapshot, area, &farmers).await?;
    items.retain(|item| farmers_of(item).iter().all(|id| visible.contains(id)));
    Ok(())
}
