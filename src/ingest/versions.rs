//! The rules by which an arriving record is set against the version that is already known.

use chrono::NaiveDate;

use crate::records::keys::are_of_different_people;

/// What one version of a record says about whose it is, and how new.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    /// The farmer id that the source gave.
    pub given: Option<&'a str>,
    pub keys: Option<&'a [i32]>,
    /// The date of its rows.
    pub observed: Option<NaiveDate>,
    /// The date of the export that it came in.
    pub exported: Option<NaiveDate>,
}

/// The current version, or else the last one before the record was retired.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub version: Version<'a>,
    pub anchor: &'a str,
}

/// A reviewer's split of this record, made while its source gave the id that it gives now.
#[derive(Clone, Copy)]
pub struct Split<'a> {
    pub anchor: &'a str,
    pub keys: Option<&'a [i32]>,
}

impl Version<'_> {
    /// A row with no usable date counts as being of its export's date. With no date on one side or
    /// the other, the later load wins.
    pub fn is_older_than(&self, other: &Self) -> bool {
        let (own, others) = match (self.observed, other.observed) {
            (Some(_), Some(_)) => (self.observed, other.observed),
            _ => (self.exported, other.observed.or(other.exported)),
        };
        own.zip(others).is_some_and(|(own, others)| own < others)
    }

    pub fn is_of_another_person(&self, other: &Self) -> bool {
        are_of_different_people(self.keys, other.keys)
    }
}

/// The farmer id to store with an arriving record, and the id that it stands under. With no anchor, it is
/// to be linked.
pub fn place<'a>(
    arriving: &Version<'a>,
    known: Option<Known<'a>>,
    split: Option<Split<'a>>,
) -> (Option<&'a str>, Option<&'a str>) {
    if let Some(given) = arriving.given {
        return (Some(given), Some(split.map_or(given, |split| split.anchor)));
    }
    // A source can reuse a record's id for someone else, who must not inherit its farmer.
    if let Some(known) = known.filter(|known| !arriving.is_of_another_person(&known.version)) {
        return (known.version.given, Some(known.anchor));
    }
    let split = split.filter(|split| !are_of_different_people(arriving.keys, split.keys));
    (None, split.map(|split| split.anchor))
}
