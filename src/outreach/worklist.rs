//! The farmers whom an extension worker should visit.

use serde::Serialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use crate::auth::Area;
use crate::db::{Page, Paging};
use crate::error::Result;
use crate::farmers::profiles::Position;
use crate::farmers::{Dossier, GoldenRecord};
use crate::records;
use crate::snapshot::Snapshot;

#[derive(Serialize, ToSchema)]
pub struct Errand {
    pub farmer: String,
    pub name: Option<String>,
    /// Its code.
    pub village: Option<String>,
    /// Those that are flagged now, among those that notices cover.
    pub fields: Vec<String>,
    /// Null if no worker covers the village, so that the block must see to it.
    pub worker: Option<String>,
}

#[derive(sqlx::FromRow)]
struct Listed {
    #[sqlx(flatten)]
    position: Position,
    worker: Option<String>,
}

/// By village. A farmer who no longer needs a visit is left out, so a page can be short.
pub async fn worklist(
    pool: &PgPool,
    snapshot: &Snapshot,
    area: &Area,
    only_uncovered: bool,
    paging: &Paging,
) -> Result<Page<Errand>> {
    let after = Position::from_cursor(paging.after.as_deref())?;
    let query = sqlx::query_as(
        "SELECT listed.* FROM unnest($1::text[]) AS path, LATERAL (
             SELECT home, farmer, worker.name AS worker
             FROM notices LEFT JOIN contact_for(home, 'extension_worker') AS worker ON true
             WHERE status = 'listed' AND (home, farmer) > ($2, $3) AND home >= path AND home < path || '~'
               AND (worker.id IS NULL OR NOT $4) AND NOT has_opted_out(farmer)
             ORDER BY home, farmer LIMIT $5) AS listed
         ORDER BY home, farmer LIMIT $5",
    );
    let query = query
        .bind(area.paths())
        .bind(after.home)
        .bind(after.farmer)
        .bind(only_uncovered);
    let listed = query.bind(paging.rows_to_fetch()?).fetch_all(pool).await?;
    let Page {
        items: listed,
        next,
    } = paging.page(listed, |listed: &Listed| listed.position.cursor())?;
    let farmers: Vec<String> = listed
        .iter()
        .map(|listed| listed.position.farmer.clone())
        .collect();
    let records = records::of_farmers(pool, &farmers).await?;
    let errand = |listed: Listed| {
        let records = records::belonging_to(&records, &listed.position.farmer)?;
        let mut dossier = Dossier::visible(snapshot, records, area).ok()?;
        let flagged = snapshot
            .catalogue
            .notified_among(&dossier.assess(|_| {}).flagged_fields);
        let record = GoldenRecord::of(dossier);
        (!flagged.is_empty()).then(|| Errand {
            name: record.text("name"),
            village: record.text("village"),
            fields: snapshot.catalogue.names_of(&flagged),
            farmer: listed.position.farmer,
            worker: listed.worker,
        })
    };
    let mut items: Vec<Errand> = listed.into_iter().filter_map(errand).collect();
    items.sort_by_key(|errand| {
        errand
            .village
            .as_ref()
            .and_then(|code| snapshot.catalogue.places.path(code))
    });
    Ok(Page { items, next })
}
