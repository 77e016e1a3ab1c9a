//! Short hashes by which records are found. They can collide, so a match is always checked.

use std::borrow::Cow;

use super::packing::Cell;
use crate::values::text::tidy;
use crate::values::{Value, read_phone};
use crate::vault::Vault;

pub fn of_value(value: &Value) -> i32 {
    value.fingerprint() as i32 & i32::MAX
}

pub fn of_pair(first: &Value, second: &Value) -> i32 {
    (first.fingerprint() ^ second.fingerprint().rotate_left(17)) as i32 & i32::MAX
}

/// Only places have negative keys.
pub fn of_place(value: &Value) -> i32 {
    !of_value(value)
}

pub fn is_place(key: i32) -> bool {
    key < 0
}

/// Any cell that looks like a mobile number has a key, whatever it is mapped to, so that
/// remapping a column needs no new keys.
pub fn of_cell(cell: Cell) -> Option<i32> {
    let value = match cell {
        Cell::Secret(token) => Value::Secret(token),
        Cell::Text(text)
            if text.len() >= 10
                && text.ends_with(|last: char| last.is_numeric() || last == '"') =>
        {
            Value::Text(read_phone(&tidy(text)).ok()??)
        }
        _ => return None,
    };
    Some(of_value(&value))
}

/// A source that keys its records by Aadhaar or account number has them stored under a keyed hash.
pub fn stored_record_id<'a>(is_secret: bool, vault: &Vault, record_id: &'a str) -> Cow<'a, str> {
    if !is_secret {
        return record_id.into();
    }
    hex::encode(&vault.hash(&record_id.replace([' ', '-'], ""))[..14]).into()
}

/// Whether two versions of a record seem to be of different people: they share no key at all, or each
/// has several numbers and they share none of those. A version without keys shows nothing.
pub fn are_of_different_people(a: Option<&[i32]>, b: Option<&[i32]>) -> bool {
    let Some((a, b)) = a.zip(b) else {
        return false;
    };
    let shared = || a.iter().filter(|key| b.contains(key));
    let has_several_numbers = |keys: &[i32]| keys.iter().filter(|key| !is_place(**key)).count() > 1;
    match has_several_numbers(a) && has_several_numbers(b) {
        true => shared().all(|key| is_place(*key)),
        false => shared().next().is_none(),
    }
}
