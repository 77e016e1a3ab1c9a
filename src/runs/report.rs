//! What a run found.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::rebuild::Totals;
use super::thresholds::Histogram;
use crate::snapshot::Snapshot;
use crate::truth::{CalibrationReport, Confidence, Copying, Evidence, Model};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = RunReport)]
pub struct Report {
    pub farmers: u64,
    /// Farmers with a flagged value or a flagged profile.
    pub flagged_farmers: u64,
    pub claims: u64,
    /// The mean over profiles.
    pub confidence: f64,
    /// Whether trust settled in every field.
    pub converged: bool,
    pub fields: BTreeMap<String, FieldReport>,
    pub copying: Vec<Copying>,
    /// Over all fields. Null when an earlier model is published again.
    pub versus_truthfinder: Option<Comparison>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FieldReport {
    pub values: u64,
    pub flagged: u64,
    /// The mean over values.
    pub confidence: f64,
    pub rounds: u32,
    pub converged: bool,
    /// By source. Empty under `vote`.
    pub trust: BTreeMap<String, f64>,
    /// The chance that a value goes out of date in a year, where age was found to matter.
    pub yearly_change: Option<f64>,
    pub calibration: Option<CalibrationReport>,
    pub versus_truthfinder: Option<Comparison>,
}

/// How the run's model differs from TruthFinder with Odisha's settings, on the fitted sample.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Comparison {
    pub values: u64,
    pub different_winner: u64,
    pub flagged_only_here: u64,
    pub flagged_only_by_truthfinder: u64,
}

/// By field.
pub fn compare(evidence: &dyn Evidence, model: &Model, baseline: &Model) -> Vec<Comparison> {
    let compare_field = |(index, (name, _)): (usize, &(&str, _))| {
        let (models, mut comparison) = (
            [model.field(name), baseline.field(name)],
            Comparison::default(),
        );
        evidence.each_point(index, &mut |point| {
            let [(winner, flagged), (other_winner, other_flagged)] =
                models.each_ref().map(|model| {
                    let scores = model.score(point);
                    (
                        scores.winner(),
                        Confidence::new(scores.confidence[scores.winner()]).get()
                            < point.field.threshold(),
                    )
                });
            comparison.values += 1;
            comparison.different_winner += u64::from(winner != other_winner);
            comparison.flagged_only_here += u64::from(flagged && !other_flagged);
            comparison.flagged_only_by_truthfinder += u64::from(other_flagged && !flagged);
        });
        comparison
    };
    evidence
        .fields()
        .par_iter()
        .enumerate()
        .map(compare_field)
        .collect()
}

impl Report {
    pub fn new(snapshot: &Snapshot, totals: &Totals, comparisons: &[Comparison]) -> Self {
        let with_values = snapshot
            .catalogue
            .fields
            .iter()
            .enumerate()
            .filter(|(index, _)| totals.histograms[*index].all().0 > 0);
        let fields: BTreeMap<_, _> = with_values
            .map(|(index, named)| {
                (
                    named.name.clone(),
                    FieldReport::new(snapshot, index, totals, comparisons.get(index)),
                )
            })
            .collect();
        Self {
            farmers: totals.farmers,
            flagged_farmers: totals.flagged_farmers,
            claims: totals.claims,
            confidence: mean_confidence(&totals.profiles),
            converged: fields.values().all(|field| field.converged),
            fields,
            copying: snapshot.model.copying.clone(),
            versus_truthfinder: comparisons.iter().copied().reduce(|a, b| Comparison {
                values: a.values + b.values,
                different_winner: a.different_winner + b.different_winner,
                flagged_only_here: a.flagged_only_here + b.flagged_only_here,
                flagged_only_by_truthfinder: a.flagged_only_by_truthfinder
                    + b.flagged_only_by_truthfinder,
            }),
        }
    }
}

impl FieldReport {
    fn new(
        snapshot: &Snapshot,
        index: usize,
        totals: &Totals,
        comparison: Option<&Comparison>,
    ) -> Self {
        let model = &snapshot.field_models[index];
        let speakers = snapshot
            .catalogue
            .sources
            .iter()
            .filter(|source| source.mapping.speaks_of(index));
        let trust = speakers.filter_map(|source| {
            let trust = model.trust(snapshot.source_ids[source.id as usize])?;
            Some((source.name.clone(), Confidence::new(trust).get()))
        });
        let (rounds, converged) = model.convergence();
        Self {
            values: totals.histograms[index].all().0,
            flagged: totals.flagged_values[index],
            confidence: mean_confidence(&totals.histograms[index]),
            rounds,
            converged,
            trust: trust.collect(),
            yearly_change: model.yearly_change(),
            calibration: model.calibration(),
            versus_truthfinder: comparison.copied(),
        }
    }
}

fn mean_confidence(histogram: &Histogram) -> f64 {
    let (values, expected_wrong) = histogram.all();
    Confidence::new((values as f64 - expected_wrong) / values.max(1) as f64).get()
}
