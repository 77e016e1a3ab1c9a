//! Scores and flags a farmer's values. Reads, exports and runs all come through here.

use smallvec::SmallVec;

use super::dossier::{Address, Dossier};
use crate::catalogue::{NamedField, PLOT_HELD_INDEX};
use crate::truth::{Claim, Confidence, FieldModel, Point, Scores};
use crate::values::{PlotKey, Served, Value};

/// One value of a golden record.
pub struct Assessed<'p, 'claims, 'a> {
    pub address: Address,
    pub named: &'a NamedField,
    pub plot: Option<&'p PlotKey>,
    pub model: &'a FieldModel,
    /// The point and its served candidate. `None` for a required field that no source gives.
    pub evidence: Option<(&'p Point<'claims>, usize)>,
    pub confidence: Confidence,
    pub flagged: bool,
}

impl<'claims> Assessed<'_, 'claims, '_> {
    pub fn claim(&self) -> Option<&'claims Claim<'claims>> {
        self.evidence
            .map(|(point, candidate)| self.model.spokesman(point, candidate))
    }

    pub fn served(&self) -> Option<Served> {
        self.claim()
            .map(|claim| claim.value.serve(&self.named.field, claim.written))
    }
}

/// What a farmer's values come to.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The weighted mean over the values.
    pub confidence: Confidence,
    /// Whether that is under the profile threshold.
    pub is_doubtful: bool,
    /// By position in the catalogue, sorted.
    pub flagged_fields: SmallVec<[i16; 16]>,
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

impl<'a> Dossier<'a> {
    /// Visits the missing required fields, and then every value in order of address.
    pub fn assess(&mut self, mut visit: impl FnMut(&Assessed<'_, '_, 'a>)) -> Summary {
        let snapshot = self.snapshot;
        let (mut weighted, mut weights, mut flagged_fields) = (0.0, 0.0, SmallVec::new());
        let mut count = |assessed: Assessed<'_, '_, 'a>| {
            weighted += assessed.named.field.weight() * assessed.confidence.get();
            weights += assessed.named.field.weight();
            if assessed.flagged {
                flagged_fields.push(assessed.address.field as i16);
            }
            visit(&assessed);
        };

        for field in &snapshot.catalogue.required {
            let address = Address::of_farmer(*field);
            if self.claims_at(address).is_empty() {
                let (named, model) = (
                    &snapshot.catalogue.fields[*field],
                    &*snapshot.field_models[*field],
                );
                count(Assessed {
                    address,
                    named,
                    plot: None,
                    model,
                    evidence: None,
                    confidence: Confidence::default(),
                    flagged: true,
                });
            }
        }
        for (address, plot, claims) in self.groups() {
            let field = usize::from(address.field);
            let (named, model) = (
                &snapshot.catalogue.fields[field],
                &*snapshot.field_models[field],
            );
            let point = Point::new(&named.field, claims);
            let scores = model.score(&point);
            let candidate = served_candidate(address, &point, &scores);
            let confidence = Confidence::new(scores.confidence[candidate]);
            let flagged = confidence.get() < named.field.threshold();
            count(Assessed {
                address,
                named,
                plot,
                model,
                evidence: Some((&point, candidate)),
                confidence,
                flagged,
            });
        }

        flagged_fields.sort_unstable();
        flagged_fields.dedup();
        let confidence = Confidence::new(if weights > 0.0 {
            weighted / weights
        } else {
            0.0
        });
        Summary {
            confidence,
            is_doubtful: confidence.get() < snapshot.catalogue.settings.profile_threshold,
            flagged_fields,
        }
    }
}
