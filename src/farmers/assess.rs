//! Scores and flags a farmer's values. Reads, exports and runs all come through here.

use smallvec::SmallVec;

use super::address::Address;
use super::dossier::Dossier;
use super::ruled::Ruled;
use crate::catalogue::{NamedField, PLOT_HELD_INDEX};
use crate::records::rulings::Word;
use crate::snapshot::Snapshot;
use crate::truth::{Claim, Confidence, FieldModel, Point, Scores};
use crate::values::{PlotKey, Served, Value};

/// People mistype too, so a correction is not certain.
const CORRECTED: f64 = 0.99;
/// A correction that newer evidence contradicts.
const CONTESTED: f64 = 0.5;
/// A value that the farmer has called wrong.
const DENIED: f64 = 0.05;

/// One value of a golden record.
pub struct Assessed<'p, 'claims, 'a> {
    pub address: Address,
    pub named: &'a NamedField,
    pub plot: Option<&'p PlotKey>,
    pub model: &'a FieldModel,
    /// What the sources claim, if any does.
    pub point: Option<&'p Point<'claims>>,
    /// The candidate that is served. A corrected value need not be one.
    pub candidate: Option<usize>,
    pub ruled: Option<&'p Ruled>,
    pub confidence: Confidence,
    pub flagged: bool,
}

/// An assessed value, apart from its dossier. The default is a value that is left out.
#[derive(Clone, Debug, Default)]
pub struct Shown {
    pub value: Option<Value>,
    pub written: String,
    pub served: Option<Served>,
    pub confidence: Confidence,
    pub flagged: bool,
}

/// What a farmer's values come to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// The weighted mean over the values.
    pub confidence: Confidence,
    /// Whether that is under the profile threshold.
    pub is_doubtful: bool,
    /// By position in the catalogue, sorted.
    pub flagged_fields: SmallVec<[i16; 16]>,
    /// The weighted doubt in the flagged values that notices cover.
    pub urgency: f64,
    pub has_sound_mobile: bool,
    /// The first years of the crop years that have a season's value.
    pub crop_years: SmallVec<[i16; 4]>,
}

impl Summary {
    pub fn needs_attention(&self) -> bool {
        self.is_doubtful || !self.flagged_fields.is_empty()
    }
}

/// The best candidate; but for a plot, always the claim that it is the farmer's.
pub fn served_candidate(address: Address, point: &Point, scores: &Scores) -> usize {
    let held = (usize::from(address.field) == PLOT_HELD_INDEX)
        .then(|| point.candidate_for(&Value::Boolean(true)));
    held.flatten().unwrap_or_else(|| scores.winner())
}

impl<'p, 'claims, 'a> Assessed<'p, 'claims, 'a> {
    /// With its spelling. `None` if it is missing, or has been removed.
    pub fn value(&self) -> Option<(&'p Value, &'p str)> {
        match self.ruled.map(|ruled| &ruled.ruling.word) {
            Some(Word::Is { value, written }) => Some((value, written)),
            Some(Word::Absent) => None,
            Some(Word::IsNot(_)) | None => {
                let claim = self.model.spokesman(self.point?, self.candidate?);
                Some((&claim.value, claim.written))
            }
        }
    }

    /// Quicker than `value`, which has to choose among spellings.
    pub fn has_value(&self) -> bool {
        self.candidate.is_some() || self.value().is_some()
    }

    pub fn served(&self) -> Option<Served> {
        self.value()
            .map(|(value, written)| value.serve(&self.named.field, written))
    }

    pub fn supporters(&self) -> impl Iterator<Item = &'claims Claim<'claims>> {
        let supported = self.point.zip(self.candidate).into_iter();
        supported.flat_map(|(point, candidate)| point.supporters(candidate))
    }

    fn missing(snapshot: &'a Snapshot, address: Address) -> Self {
        let field = usize::from(address.field);
        Self {
            address,
            named: &snapshot.catalogue.fields[field],
            plot: None,
            model: &snapshot.field_models[field],
            point: None,
            candidate: None,
            ruled: None,
            confidence: Confidence::default(),
            flagged: true,
        }
    }

    fn score(&mut self, point: &'p Point<'claims>) {
        let scores = self.model.score(point);
        let candidate = served_candidate(self.address, point, &scores);
        self.point = Some(point);
        self.candidate = Some(candidate);
        self.confidence = Confidence::new(scores.confidence[candidate]);
        self.flagged = self.confidence.get() < self.named.field.threshold();
    }

    fn overrule(&mut self, ruled: &'p Ruled, is_contested: bool) {
        let field = &self.named.field;
        if let Word::IsNot(denied) = &ruled.ruling.word {
            if self
                .value()
                .is_some_and(|(value, _)| value.matches(denied, field))
            {
                self.confidence = self.confidence.min(Confidence::new(DENIED));
                (self.ruled, self.flagged) = (Some(ruled), true);
            }
            return;
        }
        self.candidate = self
            .point
            .zip(ruled.ruling.word.value())
            .and_then(|(point, value)| point.candidate_for(value));
        self.confidence = Confidence::new(if is_contested {
            CONTESTED
        } else {
            CORRECTED.max(field.threshold())
        });
        (self.ruled, self.flagged) = (Some(ruled), is_contested);
    }
}

impl<'a> Dossier<'a> {
    /// Visits the missing required fields, and then every value in order of address.
    pub fn assess(&mut self, mut visit: impl FnMut(&Assessed<'_, '_, 'a>)) -> Summary {
        let catalogue = &self.snapshot.catalogue;
        let mobile = catalogue.field_index("mobile");
        let (mut summary, mut weighted, mut weights) = (Summary::default(), 0.0, 0.0);
        self.each_value(|assessed| {
            let (field, weight) = (
                usize::from(assessed.address.field),
                assessed.named.field.weight(),
            );
            weighted += weight * assessed.confidence.get();
            weights += weight;
            if assessed.flagged {
                summary.flagged_fields.push(field as i16);
                summary.urgency += f64::from(catalogue.notified[field])
                    * weight
                    * (1.0 - assessed.confidence.get());
            } else if Some(field) == mobile {
                summary.has_sound_mobile = assessed.has_value();
            }
            let year = assessed.address.term.map(|term| term.year.0 as i16);
            let new_year = year.filter(|year| !summary.crop_years.contains(year));
            summary.crop_years.extend(new_year);
            visit(assessed);
        });
        summary.flagged_fields.sort_unstable();
        summary.flagged_fields.dedup();
        summary.confidence = Confidence::new(if weights > 0.0 {
            weighted / weights
        } else {
            0.0
        });
        summary.is_doubtful = summary.confidence.get() < catalogue.settings.profile_threshold;
        summary
    }

    pub fn shown_at(&mut self, address: Address) -> Shown {
        let mut shown = Shown::default();
        self.each_value(|assessed| {
            if assessed.address == address {
                shown = Shown {
                    value: assessed.value().map(|(value, _)| value.clone()),
                    written: assessed.value().map_or("", |(_, written)| written).into(),
                    served: assessed.served(),
                    confidence: assessed.confidence,
                    flagged: assessed.flagged,
                };
            }
        });
        shown
    }

    fn each_value(&mut self, mut visit: impl FnMut(&Assessed<'_, '_, 'a>)) {
        let snapshot = self.snapshot;
        let required = &snapshot.catalogue.required;
        for address in required.iter().map(|field| Address::of_farmer(*field)) {
            if self.claims_at(address).is_empty() && self.ruling_at(address).is_none() {
                visit(&Assessed::missing(snapshot, address));
            }
        }
        let mut dropped_plot = None;
        for group in self.groups() {
            let field = usize::from(group.address.field);
            if dropped_plot.is_some() && group.address.plot == dropped_plot {
                continue;
            }
            let ruled = group
                .ruled
                .map(|ruled| (ruled, ruled.is_contested(snapshot, group.claims)));
            let mut assessed = Assessed {
                plot: group.plot,
                ..Assessed::missing(snapshot, group.address)
            };
            let point;
            if !group.claims.is_empty() {
                point = Point::new(&assessed.named.field, group.claims);
                assessed.score(&point);
            }
            if let Some((ruled, is_contested)) = ruled {
                assessed.overrule(ruled, is_contested);
            }
            let is_absent = match field {
                PLOT_HELD_INDEX => assessed
                    .value()
                    .is_none_or(|(held, _)| *held != Value::Boolean(true)),
                _ => !assessed.has_value() && !required.contains(&field),
            };
            if is_absent && field == PLOT_HELD_INDEX {
                dropped_plot = group.address.plot;
            }
            // What was removed comes back only to show that a source has since claimed it.
            if !is_absent || (assessed.ruled.is_some() && assessed.flagged) {
                visit(&assessed);
            }
        }
    }
}
