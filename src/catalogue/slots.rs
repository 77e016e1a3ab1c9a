//! Gives each stored column a lasting position in its source's packed records.

use serde::{Deserialize, Serialize};

use super::NamedField;
use super::source::Source;
use crate::values::text::header_key;

const MAX_SLOTS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub header: String,
    /// Whether its cells were stored as tokens.
    pub secret: bool,
    /// What the column was last used for, by which a renamed column finds its stored cells.
    purpose: String,
}

pub fn position(slots: &[Slot], header: &str) -> Option<usize> {
    let key = header_key(header);
    slots
        .iter()
        .position(|slot| header_key(&slot.header) == key)
}

/// The slots after a change to a source or to its fields.
pub fn assign(
    earlier: &[Slot],
    source: &Source,
    fields: &[NamedField],
    holds_data: bool,
) -> Result<Vec<Slot>, String> {
    let needed = needed(source, fields);
    let mut slots = earlier.to_vec();
    for slot in &needed {
        let is_renamed =
            |old: &Slot| old.purpose == slot.purpose && position(&needed, &old.header).is_none();
        match position(&slots, &slot.header).or_else(|| slots.iter().position(is_renamed)) {
            Some(index) if holds_data && slots[index].secret != slot.secret => {
                return Err(format!(
                    "the column `{}` is stored {}, and cannot be read the other way; roll its loads back first",
                    slot.header,
                    if slots[index].secret {
                        "encrypted"
                    } else {
                        "unencrypted"
                    },
                ));
            }
            Some(index) => slots[index] = slot.clone(),
            None => slots.push(slot.clone()),
        }
    }
    if slots.len() > MAX_SLOTS {
        return Err(format!(
            "a source can map at most {MAX_SLOTS} columns over its life"
        ));
    }
    Ok(slots)
}

fn needed(source: &Source, fields: &[NamedField]) -> Vec<Slot> {
    let mapped = source.columns.iter().map(|(header, column)| Slot {
        header: header.clone(),
        secret: fields
            .iter()
            .any(|named| named.name == column.field && named.field.is_secret()),
        purpose: serde_json::to_string(column).unwrap_or_default(),
    });
    let parents = source
        .columns
        .values()
        .flat_map(|column| &column.within)
        .map(|header| ("within", header));
    let helpers = source
        .plot
        .iter()
        .flat_map(|plot| plot.roles())
        .chain(parents);
    let mut needed: Vec<Slot> = mapped.collect();
    for (role, header) in helpers {
        if position(&needed, header).is_none() {
            needed.push(Slot {
                header: header.clone(),
                secret: false,
                purpose: role.into(),
            });
        }
    }
    needed
}
