//! The default catalogue of fields. Its Odia labels and spellings are model-written.

use indexmap::IndexMap;
use sqlx::PgPool;

use super::{Catalogue, NamedField, put_fields};
use crate::error::Result;
use crate::values::Field;

/// Each category lists its commonest codes first.
pub const JSON: &str = include_str!("standard.json");

pub fn fields() -> Vec<NamedField> {
    let fields: IndexMap<String, Field> =
        serde_json::from_str(JSON).expect("a test checks the default catalogue");
    fields
        .into_iter()
        .map(|(name, field)| NamedField { name, field })
        .collect()
}

/// Adds the fields that are not yet defined, and returns them.
pub async fn install(pool: &PgPool, known: &Catalogue) -> Result<Vec<NamedField>> {
    let mut fields = fields();
    fields.retain(|named| known.field_index(&named.name).is_none());
    put_fields(pool, known, &fields).await?;
    Ok(fields)
}
