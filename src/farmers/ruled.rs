//! A ruling in force, set against what the sources have said since.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::NaiveDate;

use super::address::Address;
use crate::records::rulings::{Ruling, Word};
use crate::snapshot::Snapshot;
use crate::truth::{Claim, SourceId};
use crate::values::{PlotKey, Value};

pub struct Ruled {
    pub address: Address,
    /// The correction's.
    pub id: i64,
    pub ruling: Ruling,
}

impl Ruled {
    /// The latest at each address, sorted. A field newer than the catalogue's `fields` has none yet.
    pub(super) fn latest(
        rulings: Vec<(i64, Ruling)>,
        plots: &[PlotKey],
        fields: usize,
    ) -> Vec<Self> {
        let place = |(id, ruling): (i64, Ruling)| {
            let plot = ruling
                .plot
                .as_ref()
                .and_then(|key| plots.binary_search(key).ok());
            let address = Address {
                plot: plot.map(|plot| plot as u16),
                term: ruling.term,
                field: ruling.field,
            };
            Self {
                address,
                id,
                ruling,
            }
        };
        let mut latest: Vec<Self> = rulings.into_iter().map(place).collect();
        latest.retain(|ruled| usize::from(ruled.address.field) < fields);
        latest.sort_by_key(|ruled| (ruled.address, Reverse(ruled.id)));
        latest.dedup_by_key(|ruled| ruled.address);
        latest
    }

    /// Whether some source has since given newer, independent evidence against the ruling.
    pub(super) fn is_contested(&self, snapshot: &Snapshot, claims: &[Claim]) -> bool {
        let field = &snapshot.catalogue.fields[usize::from(self.address.field)].field;
        let disagrees = |claim: &Claim| {
            self.ruling
                .word
                .value()
                .is_none_or(|value| !value.matches(&claim.value, field))
        };
        let newest = NewestClaims::among(claims);
        claims.iter().any(|claim| {
            disagrees(claim)
                && self.is_news(snapshot, claim)
                && !newest.supersede(claim)
                && !is_copied(snapshot, claim, claims)
        })
    }

    /// An export that repeats an overruled claim is stale, whatever date it carries.
    fn is_news(&self, snapshot: &Snapshot, claim: &Claim) -> bool {
        let fingerprint = claim.value.fingerprint();
        let mut earlier_speakers = self
            .ruling
            .overruled
            .iter()
            .filter(|(_, said)| *said == fingerprint);
        match claim.observed {
            None => earlier_speakers.next().is_none(),
            Some(observed) => {
                let is_its_source = |(source, _): &(i16, u64)| {
                    snapshot.source_ids.get(*source as usize) == Some(&claim.source)
                };
                observed >= self.ruling.on && !earlier_speakers.any(is_its_source)
            }
        }
    }

    /// The truth that a run may learn from. Survey answers reach it another way, as a random sample.
    pub fn lesson(&self, snapshot: &Snapshot, claims: &[Claim]) -> Option<&Value> {
        let is_sound = !self.ruling.by_survey && !self.is_contested(snapshot, claims);
        self.ruling.word.value().filter(|_| is_sound)
    }

    pub(super) fn summary(&self, flagged: bool) -> String {
        let Self { id, ruling, .. } = self;
        let (what, since) = match (&ruling.word, flagged) {
            (Word::IsNot(_), _) => ("found a value wrong, without giving the right one", ""),
            (Word::Absent, false) => ("removed this value", ""),
            (Word::Absent, true) => ("removed this value", ", but a source has since given one"),
            (Word::Is { .. }, false) => ("settled this value", ""),
            (Word::Is { .. }, true) => (
                "settled this value",
                ", but a source has since given another",
            ),
        };
        format!("Correction {id} {what} on {}{since}.", ruling.on)
    }
}

/// The date of each source's newest claim on one value.
pub(super) struct NewestClaims(BTreeMap<SourceId, Option<NaiveDate>>);

impl NewestClaims {
    pub fn among(claims: &[Claim]) -> Self {
        let mut newest = BTreeMap::new();
        for claim in claims {
            let date = newest.entry(claim.source).or_default();
            *date = claim.observed.max(*date);
        }
        Self(newest)
    }

    pub fn supersede(&self, claim: &Claim) -> bool {
        self.0
            .get(&claim.source)
            .is_some_and(|date| *date > claim.observed)
    }
}

fn is_copied(snapshot: &Snapshot, claim: &Claim, claims: &[Claim]) -> bool {
    let says_so = |source: &str| {
        claims
            .iter()
            .any(|other| other.value == claim.value && snapshot.source_name(other.source) == source)
    };
    let copier = snapshot.source_name(claim.source);
    snapshot
        .model
        .copying
        .iter()
        .any(|pair| pair.copier == copier && says_so(&pair.original))
}
