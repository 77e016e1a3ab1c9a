use serde_json::json;
use sqlx::PgPool;
use sqlx::types::Json;

use super::change::{Change, check_name};
use super::source::Source;
use super::{Catalogue, NamedField, PLOT_HELD};
use crate::audit;
use crate::error::{Error, Result};
use crate::records::rulings;
use crate::records::stale::Reach;
use crate::values::{CellReader, Dialect, Field, Kind, Per};

const MAX_FIELDS: usize = 1000;

/// Creates or replaces fields, all or none.
pub async fn put_fields(pool: &PgPool, known: &Catalogue, fields: &[NamedField]) -> Result<()> {
    let mut change = Change::begin(pool, known, &sources_affected(known, fields)).await?;
    let mut changed = Vec::new();
    for named in fields {
        changed.extend(put_field(&mut change, named).await?.then_some(named));
    }
    let Some(reach) = changed.iter().map(|named| reach_of(named)).max() else {
        return Ok(());
    };
    change.commit(reach).await?;
    match changed.as_slice() {
        [NamedField { name, field }] => {
            audit::note(format!("defined the field `{name}` as {}", json!(field)))
        }
        several => audit::note(format!("defined {} fields", several.len())),
    }
    Ok(())
}

fn sources_affected(known: &Catalogue, fields: &[NamedField]) -> Vec<i16> {
    let position_if_changed = |named: &NamedField| {
        let position = known.known_field(&named.name).ok()?;
        (known.fields[position].field != named.field).then_some(position)
    };
    let changed: Vec<usize> = fields.iter().filter_map(position_if_changed).collect();
    let sources = known.sources.iter();
    sources
        .filter(|source| changed.iter().any(|field| source.mapping.speaks_of(*field)))
        .map(|source| source.id)
        .collect()
}

fn reach_of(NamedField { name, field }: &NamedField) -> Reach {
    match name == "village" || field.kind == Kind::Place || field.per == Per::Season {
        true => Reach::Everything,
        false => Reach::Flags,
    }
}

async fn put_field(change: &mut Change, named: &NamedField) -> Result<bool> {
    let NamedField { name, field } = named;
    check_name(name)?;
    if name == PLOT_HELD {
        return Err(Error::invalid(format!(
            "`{PLOT_HELD}` is built in; its threshold is a setting"
        )));
    }
    CellReader::new(field, Dialect::default()).map_err(Error::Invalid)?;

    let index = change
        .catalogue
        .field_index(name)
        .unwrap_or(change.catalogue.fields.len());
    match change.catalogue.fields.get_mut(index) {
        Some(earlier) if earlier.field == *field => return Ok(false),
        Some(earlier) => {
            let earlier = std::mem::replace(&mut earlier.field, field.clone());
            keep_corrections_readable(change, index, &earlier).await?;
            remap_sources(change, index, &earlier).await?;
        }
        None if index > MAX_FIELDS => {
            return Err(Error::conflict(format!(
                "the catalogue is at its limit of {MAX_FIELDS} fields"
            )));
        }
        None => change.catalogue.fields.push(named.clone()),
    }
    sqlx::query(
        "INSERT INTO fields (id, name, definition) VALUES ($1, $2, $3)
         ON CONFLICT (id) DO UPDATE SET definition = excluded.definition",
    )
    .bind(index as i16)
    .bind(name)
    .bind(Json(field))
    .execute(change.connection())
    .await?;
    Ok(true)
}

/// Unlike a source's cell, a corrected value is stored as it was read.
async fn keep_corrections_readable(
    change: &mut Change,
    index: usize,
    earlier: &Field,
) -> Result<()> {
    let NamedField { name, field } = change.catalogue.fields[index].clone();
    let reads_alike = would_misread(earlier, &field).is_none()
        && earlier.unit == field.unit
        && earlier
            .values
            .keys()
            .all(|code| field.values.contains_key(code));
    if reads_alike || !rulings::exist_for(change.connection(), index).await? {
        return Ok(());
    }
    Err(Error::conflict(format!(
        "`{name}` holds corrections, so its `kind`, `format`, `per`, `unit` and codes must stay; define a new field"
    )))
}

/// Makes sure that the sources of a changed field still read their stored cells as they meant them.
async fn remap_sources(change: &mut Change, index: usize, earlier: &Field) -> Result<()> {
    let NamedField { name, field } = change.catalogue.fields[index].clone();
    let speakers = change
        .catalogue
        .sources
        .iter()
        .filter(|source| source.mapping.speaks_of(index));
    let speakers: Vec<(i16, String, Source)> = speakers
        .map(|source| (source.id, source.name.clone(), source.definition.clone()))
        .collect();
    for (id, source_name, mut source) in speakers {
        if change.holds_data(id).await? {
            if let Some(reason) = would_misread(earlier, &field) {
                return Err(Error::conflict(format!(
                    "`{name}` holds data from `{source_name}`, and {reason}; define a new field, and map the column to it"
                )));
            }
            if earlier.unit != field.unit {
                // Bare numbers were written in the old unit, and are converted from it.
                let columns = source
                    .columns
                    .values_mut()
                    .filter(|column| column.field == name);
                columns
                    .for_each(|column| column.unit = column.unit.take().or(earlier.unit.clone()));
            }
        }
        change.write_source(id, &source_name, &source).await?;
        change.catalogue.sources[id as usize].definition = source;
    }
    Ok(())
}

fn would_misread(earlier: &Field, field: &Field) -> Option<String> {
    if (earlier.kind, earlier.format, earlier.per) != (field.kind, field.format, field.per) {
        return Some("its `kind`, `format` and `per` cannot change".into());
    }
    let is_still_spelled = |code: &&String| {
        field.values.contains_key(*code)
            || field
                .values
                .values()
                .flatten()
                .any(|spelling| spelling == *code)
    };
    let dropped = earlier.values.keys().find(|code| !is_still_spelled(code))?;
    Some(format!(
        "its code `{dropped}` must stay, as a code or as another code's spelling"
    ))
}
