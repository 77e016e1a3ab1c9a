//! What a change would do to a golden record, found by scoring it both ways.

use crate::farmers::{Address, Dossier, Shown};
use crate::records::Record;
use crate::records::rulings::Ruling;
use crate::snapshot::Snapshot;

/// Makes a ruling that has no id yet the latest.
const NEWEST: i64 = i64::MAX;

pub struct Effect {
    pub before: Shown,
    pub after: Shown,
    /// In the profile's confidence.
    pub gain: f64,
    pub needs_approval: bool,
    /// Whether it leaves nothing flagged that notices cover.
    pub settles: bool,
}

impl Effect {
    /// Of putting `ruling` in force or, given the id of its correction, of taking it back.
    pub fn of(
        snapshot: &Snapshot,
        records: &[Record],
        ruling: &Ruling,
        reverts: Option<i64>,
    ) -> Self {
        let mut changed = records.to_vec();
        match reverts {
            Some(id) => {
                changed.retain(|record| !record.is_ruling() || record.record_id != id.to_string())
            }
            None => changed.push(ruling.as_record(&records[0].farmer, NEWEST)),
        }
        let [(before, old), (after, new)] = [records, &changed].map(|records| {
            let mut dossier = Dossier::new(snapshot, records);
            let shown = address_in(&dossier, ruling).map(|address| dossier.shown_at(address));
            (shown.unwrap_or_default(), dossier.assess(|_| {}))
        });
        let named = &snapshot.catalogue.fields[usize::from(ruling.field)];
        Self {
            needs_approval: named.field.needs_approval(&named.name) && before.value != after.value,
            gain: new.confidence.get() - old.confidence.get(),
            settles: snapshot
                .catalogue
                .notified_among(&new.flagged_fields)
                .is_empty(),
            before,
            after,
        }
    }
}

/// What the sources claim now about the value of a new ruling.
pub fn claims_against(snapshot: &Snapshot, records: &[Record], ruling: &Ruling) -> Vec<(i16, u64)> {
    // Only with the ruling does a new plot have an address, and sources that do not list it.
    let records = [records, &[ruling.as_record(&records[0].farmer, NEWEST)]].concat();
    let dossier = Dossier::new(snapshot, &records);
    let claims = address_in(&dossier, ruling).map_or(&[][..], |address| dossier.claims_at(address));
    let stored = claims.iter().filter_map(|claim| {
        let source = snapshot
            .source_ids
            .iter()
            .position(|id| *id == claim.source)?;
        Some((source as i16, claim.value.fingerprint()))
    });
    stored.collect()
}

fn address_in(dossier: &Dossier, ruling: &Ruling) -> Option<Address> {
    let plot = ruling
        .plot
        .as_ref()
        .map(|key| dossier.plots.binary_search(key))
        .transpose()
        .ok()?;
    Some(Address {
        plot: plot.map(|plot| plot as u16),
        term: ruling.term,
        field: ruling.field,
    })
}
