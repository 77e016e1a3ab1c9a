//! The default catalogue of fields. Its Odia labels and spellings are model-written.

use indexmap::IndexMap;

use super::NamedField;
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
