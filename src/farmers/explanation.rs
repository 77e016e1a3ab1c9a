//! Why a value scores as it does.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::address::Address;
use super::assess::served_candidate;
use super::candidates::{Candidate, Contribution, Statement, summarise};
use super::dossier::Dossier;
use super::ruled::NewestClaims;
use crate::error::{Error, Result};
use crate::snapshot::Snapshot;
use crate::truth::{Claim, Confidence, FieldModel, Method, Point, Workings};
use crate::values::{CropYear, Field, Per, PlotKey, Season, Served, Term, Value};

/// For a value that belongs to a plot, or to a plot in one season.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
pub struct Locator {
    /// The plot's `id`, from the golden record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plot: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub year: Option<CropYear>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub season: Option<Season>,
}

impl Locator {
    pub fn new(plot: Option<&PlotKey>, term: Option<Term>) -> Self {
        Self {
            plot: plot.map(PlotKey::id),
            year: term.map(|term| term.year),
            season: term.map(|term| term.season),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Explanation {
    pub farmer: String,
    pub field: String,
    pub run: Option<i64>,
    pub model: Method,
    pub value: Option<Served>,
    pub confidence: Confidence,
    pub threshold: f64,
    pub flagged: bool,
    pub calibrated: bool,
    /// The correction in force. It decides the value, however the candidates score.
    pub correction: Option<i64>,
    /// The reason, in one plain sentence.
    pub summary: String,
    /// The best first.
    pub candidates: Vec<Candidate>,
    /// The probability that no source has it right; only `truthfinder-plus` estimates this.
    pub none_of_them: Option<Confidence>,
    /// Claims that do not count, because the same source has a newer one.
    pub superseded: Vec<Statement>,
}

impl Dossier<'_> {
    pub fn address(&self, field_name: &str, locator: &Locator) -> Result<Address> {
        let catalogue = &self.snapshot.catalogue;
        let field = catalogue
            .field_index(field_name)
            .ok_or(Error::NotFound("field"))?;
        let plot = |id: &String| {
            let position = self.plots.iter().position(|key| key.id() == *id);
            position
                .map(|position| Some(position as u16))
                .ok_or(Error::NotFound("plot"))
        };
        let own = Address::of_farmer(field);
        match (
            catalogue.fields[field].field.per,
            &locator.plot,
            locator.year,
            locator.season,
        ) {
            (Per::Farmer, None, None, None) => Ok(own),
            (Per::Plot, Some(id), None, None) => Ok(Address {
                plot: plot(id)?,
                ..own
            }),
            (Per::Season, Some(id), Some(year), Some(season)) => Ok(Address {
                plot: plot(id)?,
                term: Some(Term { year, season }),
                ..own
            }),
            (Per::Farmer, ..) => Err(Error::invalid(
                "this field is the farmer's own: give no `plot`, `year` or `season`",
            )),
            (Per::Plot, ..) => Err(Error::invalid(
                "this field belongs to a plot: give `plot`, and no `year` or `season`",
            )),
            (Per::Season, ..) => Err(Error::invalid(
                "this field belongs to a season: give `plot`, `year` and `season`",
            )),
        }
    }
}

pub fn explain(dossier: &mut Dossier, address: Address) -> Explanation {
    let snapshot = dossier.snapshot;
    let named = &snapshot.catalogue.fields[usize::from(address.field)];
    let narrator = Narrator {
        snapshot,
        field: &named.field,
        model: &snapshot.field_models[usize::from(address.field)],
    };
    let claims = dossier.claims_at(address);
    let newest = NewestClaims::among(claims);
    let mut superseded: Vec<Statement> = claims
        .iter()
        .filter(|claim| newest.supersede(claim))
        .map(|claim| narrator.statement(claim))
        .collect();
    superseded.sort_by(|a, b| {
        (&a.source, b.observed_at, &a.written).cmp(&(&b.source, a.observed_at, &b.written))
    });

    let (candidates, served) = dossier
        .point(address)
        .map(|point| narrator.candidates(address, &point))
        .unwrap_or_default();
    let shown = dossier.shown_at(address);
    let summary = match dossier.ruling_at(address) {
        Some(ruled) => ruled.summary(shown.flagged),
        None => summarise(&candidates, served),
    };
    let claimed: f64 = candidates
        .iter()
        .map(|candidate| candidate.confidence.get())
        .sum();
    Explanation {
        farmer: dossier.farmer.into(),
        field: named.name.clone(),
        run: snapshot.run,
        model: snapshot.model.method,
        value: shown.served,
        confidence: shown.confidence,
        threshold: named.field.threshold(),
        flagged: shown.flagged,
        correction: dossier.ruling_at(address).map(|ruled| ruled.id),
        calibrated: narrator.model.calibration().is_some(),
        summary,
        none_of_them: (snapshot.model.method == Method::TruthfinderPlus)
            .then(|| Confidence::new(1.0 - claimed)),
        candidates,
        superseded,
    }
}

struct Narrator<'a> {
    snapshot: &'a Snapshot,
    field: &'a Field,
    model: &'a FieldModel,
}

impl Narrator<'_> {
    /// The best first, and the position of the one that is served.
    fn candidates(&self, address: Address, point: &Point) -> (Vec<Candidate>, usize) {
        let (scores, workings) = (self.model.score(point), self.model.explain(point));
        let mut order: Vec<usize> = (0..point.candidates.len()).collect();
        order.sort_by(|a, b| {
            (*b == scores.winner())
                .cmp(&(*a == scores.winner()))
                .then(scores.score[*b].total_cmp(&scores.score[*a]))
        });
        let describe = |index: &usize| {
            let spokesman = self.model.spokesman(point, *index);
            Candidate {
                value: spokesman.value.serve(self.field, spokesman.written),
                confidence: Confidence::new(scores.confidence[*index]),
                score: scores.score[*index],
                prior: workings[*index].prior,
                calibration: workings[*index].calibration,
                claims: point
                    .supporters(*index)
                    .map(|claim| self.statement(claim))
                    .collect(),
                contributions: self.contributions(point, *index, &workings[*index]),
            }
        };
        let served = served_candidate(address, point, &scores);
        (
            order.iter().map(describe).collect(),
            order.iter().position(|index| *index == served).unwrap_or(0),
        )
    }

    fn contributions(
        &self,
        point: &Point,
        candidate: usize,
        workings: &Workings,
    ) -> Vec<Contribution> {
        let parts = point.voices.iter().zip(&workings.parts);
        parts
            .map(|(voice, part)| Contribution {
                source: self.snapshot.source_name(voice.claim.source).into(),
                agrees: voice.candidate == candidate,
                amount: part.amount,
                discounted: if part.copied_from.is_some() {
                    part.discounted
                } else {
                    0.0
                },
                copied_from: part
                    .copied_from
                    .map(|source| self.snapshot.source_name(source).into()),
            })
            .collect()
    }

    fn statement(&self, claim: &Claim) -> Statement {
        Statement {
            source: self.snapshot.source_name(claim.source).into(),
            written: as_written(self.field, claim),
            observed_at: claim.observed,
            trust: self.model.trust(claim.source),
        }
    }
}

/// A secret is stored only as a token, and shown masked.
pub fn as_written(field: &Field, claim: &Claim) -> String {
    match claim.value {
        Value::Secret(_) => claim.value.serve(field, "").to_string(),
        _ => claim.written.into(),
    }
}
