//! A farmer's source records as they were sent, with their earlier versions.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use serde::Serialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use crate::catalogue::{Catalogue, Mapping};
use crate::error::Result;
use crate::records::packing::{self, Cell};

#[derive(Serialize, ToSchema)]
pub struct RecordVersion {
    pub source: String,
    pub record_id: String,
    /// The load that brought this version.
    pub load: i32,
    /// The load that replaced it. Null for the current version.
    pub ended_by: Option<i32>,
    pub observed_at: Option<NaiveDate>,
    /// The mapped cells as they were written, by header. Secret numbers are masked.
    pub rows: Vec<BTreeMap<String, String>>,
}

#[derive(sqlx::FromRow)]
struct Stored {
    source: i16,
    record_id: String,
    load: i32,
    ended_by: Option<i32>,
    observed: Option<NaiveDate>,
    cells: Vec<u8>,
}

/// An earlier version that named another farmer is that farmer's, and is left out.
pub async fn record_versions(
    pool: &PgPool,
    catalogue: &Catalogue,
    farmer: &str,
) -> Result<Vec<RecordVersion>> {
    let query = sqlx::query_as(
        "SELECT source, record_id, load, NULL AS ended_by, observed, cells FROM records WHERE farmer = $1
         UNION ALL
         SELECT source, record_id, old.load, ended_by, old.observed, old.cells
         FROM records JOIN record_history AS old USING (source, record_id)
         WHERE farmer = $1 AND current_farmer(old.anchor) = $1
         ORDER BY source, record_id, load DESC",
    );
    let stored: Vec<Stored> = query.bind(farmer).fetch_all(pool).await?;
    let describe = |version: Stored| {
        let source = catalogue.sources.get(version.source as usize)?;
        Some(RecordVersion {
            source: source.name.clone(),
            rows: rows_of(&source.mapping, &version.cells),
            record_id: version.record_id,
            load: version.load,
            ended_by: version.ended_by,
            observed_at: version.observed,
        })
    };
    Ok(stored.into_iter().filter_map(describe).collect())
}

fn rows_of(mapping: &Mapping, mut packed: &[u8]) -> Vec<BTreeMap<String, String>> {
    let (mut rows, mut cells) = (Vec::new(), Vec::new());
    while packing::unpack(&mut packed, &mut cells).is_some() {
        let row = cells
            .iter()
            .zip(&mapping.headers)
            .filter_map(|(cell, header)| {
                let shown = match cell {
                    Cell::Blank => return None,
                    Cell::Text(text) => text.to_string(),
                    Cell::Secret(token) => format!("XXXXXXXX{:04}", token.last_four()),
                    Cell::Sealed(_) => "(unreadable, and encrypted)".into(),
                };
                Some((header.clone()?, shown))
            });
        rows.push(row.collect());
    }
    rows
}
