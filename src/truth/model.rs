//! A fitted model: small enough to store as JSON, and all that scoring needs.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::smallvec;
use utoipa::ToSchema;

use super::evidence::{Evidence, Lineage};
use super::plus::{self, CalibrationReport, Copying, Plus};
use super::point::{Claim, Point, SourceId};
use super::scores::{Part, PerCandidate, Scores, Workings};
use super::truthfinder::{Settings, TruthFinder};

/// A way to weigh claims.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum,
)]
pub enum Method {
    /// Each source has one vote.
    #[serde(rename = "vote")]
    Vote,
    /// TruthFinder with Odisha's settings.
    #[serde(rename = "truthfinder")]
    Truthfinder,
    /// TruthFinder with the settings of the 2007 paper.
    #[serde(rename = "truthfinder-2007")]
    #[value(name = "truthfinder-2007")]
    Truthfinder2007,
    /// A probability over the candidates and "none of them".
    #[default]
    #[serde(rename = "truthfinder-plus")]
    TruthfinderPlus,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Model {
    pub method: Method,
    /// A source that is not listed scores as a newcomer, under any id past the end.
    pub sources: Vec<String>,
    pub fields: BTreeMap<String, Arc<FieldModel>>,
    pub copying: Vec<Copying>,
}

impl Model {
    pub fn fit(method: Method, evidence: &dyn Evidence, lineage: &[Lineage]) -> Self {
        let names: Vec<String> = evidence
            .fields()
            .iter()
            .map(|(name, _)| name.to_string())
            .collect();
        let all: Vec<usize> = (0..names.len()).collect();
        let mut copying = Vec::new();
        let fitted: Vec<FieldModel> = match method {
            Method::Vote => vec![FieldModel::Vote; names.len()],
            Method::Truthfinder => all
                .par_iter()
                .map(|field| {
                    FieldModel::TruthFinder(TruthFinder::fit(Settings::Odisha, evidence, &[*field]))
                })
                .collect(),
            Method::Truthfinder2007 => {
                vec![
                    FieldModel::TruthFinder(TruthFinder::fit(Settings::Paper, evidence, &all));
                    names.len()
                ]
            }
            Method::TruthfinderPlus => {
                let fit = plus::fit(evidence, lineage);
                copying = fit.copying;
                fit.fields
                    .into_iter()
                    .map(|field| FieldModel::Plus(Box::new(field)))
                    .collect()
            }
        };
        let fields = names
            .into_iter()
            .zip(fitted.into_iter().map(Arc::new))
            .collect();
        Self {
            method,
            sources: evidence.sources(),
            fields,
            copying,
        }
    }

    /// A field defined since the fit gets the method's starting values.
    pub fn field(&self, name: &str) -> Arc<FieldModel> {
        let untrained = || match self.method {
            Method::Vote => FieldModel::Vote,
            Method::Truthfinder => {
                FieldModel::TruthFinder(TruthFinder::untrained(Settings::Odisha))
            }
            Method::Truthfinder2007 => {
                FieldModel::TruthFinder(TruthFinder::untrained(Settings::Paper))
            }
            Method::TruthfinderPlus => FieldModel::Plus(Box::new(Plus::untrained())),
        };
        self.fields
            .get(name)
            .cloned()
            .unwrap_or_else(|| Arc::new(untrained()))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldModel {
    Vote,
    TruthFinder(TruthFinder),
    Plus(Box<Plus>),
}

impl FieldModel {
    pub fn score(&self, point: &Point) -> Scores {
        match self {
            Self::Vote => {
                let mut votes: PerCandidate = smallvec![0.0; point.candidates.len()];
                point
                    .voices
                    .iter()
                    .for_each(|voice| votes[voice.candidate] += 1.0);
                let confidence = votes
                    .iter()
                    .map(|votes| votes / point.voices.len() as f64)
                    .collect();
                Scores {
                    score: votes,
                    confidence,
                }
            }
            Self::TruthFinder(model) => model.score(point),
            Self::Plus(model) => model.score(point),
        }
    }

    /// The sums behind each candidate's score.
    pub fn explain(&self, point: &Point) -> Vec<Workings> {
        match self {
            Self::Vote => (0..point.candidates.len())
                .map(|candidate| count_votes(point, candidate))
                .collect(),
            Self::TruthFinder(model) => model.explain(point),
            Self::Plus(model) => model.explain(point),
        }
    }

    /// The claim whose spelling of a candidate is served.
    pub fn spokesman<'a>(&self, point: &Point<'a>, candidate: usize) -> &'a Claim<'a> {
        point.spokesman(candidate, |claim| match self {
            Self::Plus(model) => model.plausibility(point.field.kind, claim),
            _ => 0,
        })
    }

    pub fn trust(&self, source: SourceId) -> Option<f64> {
        match self {
            Self::Vote => None,
            Self::TruthFinder(model) => Some(model.trust(source)),
            Self::Plus(model) => Some(model.trust(source)),
        }
    }

    /// How many rounds the fit took, and whether trust had settled by then.
    pub fn convergence(&self) -> (u32, bool) {
        match self {
            Self::Vote => (0, true),
            Self::TruthFinder(model) => (model.rounds, model.converged),
            Self::Plus(model) => (model.rounds, model.converged),
        }
    }

    /// The chance that a value goes out of date in a year, where age was found to matter.
    pub fn yearly_change(&self) -> Option<f64> {
        match self {
            Self::Plus(model) => model.yearly_change(),
            _ => None,
        }
    }

    /// Present when the field's confidences were checked against enough verified answers.
    pub fn calibration(&self) -> Option<CalibrationReport> {
        match self {
            Self::Plus(model) => model.calibration_report(),
            _ => None,
        }
    }
}

fn count_votes(point: &Point, candidate: usize) -> Workings {
    let votes = point
        .voices
        .iter()
        .map(|voice| f64::from(voice.candidate == candidate));
    Workings {
        parts: votes
            .map(|amount| Part {
                amount,
                ..Part::default()
            })
            .collect(),
        ..Workings::default()
    }
}
