//! Seals the stored cells that a load would seal today.

use futures_util::TryStreamExt;
use sqlx::{AssertSqlSafe, FromRow, Row};

use crate::catalogue::{Catalogue, Mapping, RowView};
use crate::error::Result;
use crate::records::Record;
use crate::records::packing::{self, Cell};
use crate::registry::Registry;
use crate::values::{Context, Reading, holds_aadhaar};
use crate::vault::{self, Sealed, Vault};

const RECORDS_PER_BATCH: usize = 20_000;
const RECORDS_PER_REPORT: usize = 1_000_000;

pub async fn seal(registry: &Registry, catalogue: &Catalogue) -> Result<()> {
    for table in ["records", "record_history"] {
        let query = format!(
            "SELECT ctid::text AS place, '' AS farmer, source, record_id, arrived, load, cells FROM {table}"
        );
        let rows = sqlx::query(AssertSqlSafe(query)).fetch(&registry.pool);
        let mut batches = rows
            .try_chunks(RECORDS_PER_BATCH)
            .map_err(|failure| failure.1);
        let mut read = 0;
        while let Some(rows) = batches.try_next().await? {
            let mut transaction = registry.pool.begin().await?;
            for row in &rows {
                let mut record = Record::from_row(row)?;
                let sealed = seal_record(catalogue, &registry.vault, &mut record);
                if sealed.is_empty() {
                    continue;
                }
                vault::store(&mut transaction, &sealed).await?;
                let statement =
                    format!("UPDATE {table} SET cells = $2, keys = $3 WHERE ctid = $1::tid");
                sqlx::query(AssertSqlSafe(statement))
                    .bind(row.try_get::<&str, _>("place")?)
                    .bind(&record.cells)
                    .bind(catalogue.keys(&record))
                    .execute(&mut *transaction)
                    .await?;
            }
            transaction.commit().await?;
            read += rows.len();
            if read % RECORDS_PER_REPORT == 0 {
                tracing::info!(table, read, "sealing stray numbers");
            }
        }
    }
    Ok(())
}

/// Returns what must go into the vault.
fn seal_record(catalogue: &Catalogue, vault: &Vault, record: &mut Record) -> Vec<Sealed> {
    let mapping = &catalogue.sources[record.source as usize].mapping;
    let mut unread = record.cells.as_slice();
    let (mut cells, mut rows, mut sealed) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(header) = packing::unpack(&mut unread, &mut cells) {
        let context = Context {
            arrived: record.arrived,
            load: record.load,
            notation: header.notation,
            ..Context::today(&catalogue.places)
        };
        let row = RowView {
            cells: &cells,
            context,
        };
        let protected = (0..cells.len()).map(|slot| match protect(mapping, vault, &row, slot) {
            Some((cell, entry)) => {
                sealed.push(entry);
                cell
            }
            None => cells[slot],
        });
        let mut packed = Vec::new();
        packing::pack(&mut packed, header, protected);
        rows.push(packed);
    }
    if !sealed.is_empty() {
        // As a load leaves them, so that sending the same export again changes nothing.
        rows.sort_unstable();
        rows.dedup();
        record.cells = rows.concat();
    }
    sealed
}

fn protect(
    mapping: &Mapping,
    vault: &Vault,
    row: &RowView,
    slot: usize,
) -> Option<(Cell<'static>, Sealed)> {
    let written = row.cell(slot).text();
    // Spaces do not count in an identifier.
    if written.len() < 12 || !holds_aadhaar(written) && !holds_aadhaar(&written.replace(' ', "")) {
        return None;
    }
    let column = mapping.columns.iter().find(|column| column.slot == slot);
    match column.map(|column| column.read_to_store(row)) {
        Some(Ok(Reading::Secret(number))) => {
            let sealed = vault.seal(&number);
            Some((Cell::Secret(sealed.token), sealed))
        }
        Some(Err(_)) | None if holds_aadhaar(written) => {
            let sealed = vault.seal_unreadable(written);
            Some((Cell::Sealed(sealed.token), sealed))
        }
        _ => None,
    }
}
