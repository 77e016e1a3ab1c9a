//! A golden record, as callers see it.

use serde::{Serialize, Serializer};
use smallvec::SmallVec;
use utoipa::ToSchema;

use super::assess::Assessed;
use super::dossier::Dossier;
use crate::catalogue::PLOT_HELD;
use crate::snapshot::Snapshot;
use crate::truth::Confidence;
use crate::values::{PlotKey, Served, Term};

#[derive(Serialize, ToSchema)]
pub struct GoldenRecord<'a> {
    pub id: &'a str,
    /// The run whose model scored the record. Null before the first, when all sources are trusted alike.
    #[schema(required)]
    pub run: Option<i64>,
    /// The weighted mean over all of the record's values.
    pub confidence: Confidence,
    /// Whether `confidence` is under the profile threshold.
    pub flagged: bool,
    #[schema(value_type = BTreeMap<String, GoldenValue>)]
    pub fields: Values<'a>,
    pub plots: Vec<GoldenPlot<'a>>,
}

#[derive(Serialize, ToSchema)]
pub struct GoldenValue<'a> {
    /// Null for a required field that no source gives.
    #[schema(required)]
    pub value: Option<Served>,
    pub confidence: Confidence,
    pub flagged: bool,
    /// The sources that give this value.
    #[schema(value_type = Vec<String>)]
    pub sources: SmallVec<[&'a str; 4]>,
    /// Whether the field's confidences have been checked against a phone survey.
    pub calibrated: bool,
}

#[derive(Serialize, ToSchema)]
pub struct GoldenPlot<'a> {
    pub id: String,
    #[serde(flatten)]
    pub key: PlotKey,
    /// That the plot is this farmer's at all.
    pub held: GoldenValue<'a>,
    #[schema(value_type = BTreeMap<String, GoldenValue>)]
    pub fields: Values<'a>,
    pub seasons: Vec<GoldenSeason<'a>>,
}

#[derive(Serialize, ToSchema)]
pub struct GoldenSeason<'a> {
    #[serde(flatten)]
    pub term: Term,
    #[schema(value_type = BTreeMap<String, GoldenValue>)]
    pub fields: Values<'a>,
}

/// By field name, in the catalogue's order.
#[derive(Default)]
pub struct Values<'a>(pub Vec<(&'a str, GoldenValue<'a>)>);

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'a> GoldenValue<'a> {
    fn of(snapshot: &'a Snapshot, assessed: &Assessed) -> Self {
        let supporters = assessed
            .evidence
            .into_iter()
            .flat_map(|(point, candidate)| point.supporters(candidate));
        Self {
            value: assessed.served(),
            confidence: assessed.confidence,
            flagged: assessed.flagged,
            sources: supporters
                .map(|claim| snapshot.source_name(claim.source))
                .collect(),
            calibrated: assessed.model.calibration().is_some(),
        }
    }
}

impl<'a> GoldenRecord<'a> {
    pub fn of(mut dossier: Dossier<'a>) -> Self {
        let snapshot = dossier.snapshot;
        let (mut fields, mut plots) = (Values(Vec::with_capacity(64)), Vec::<GoldenPlot>::new());
        let summary = dossier.assess(|assessed| {
            let (name, value) = (
                assessed.named.name.as_str(),
                GoldenValue::of(snapshot, assessed),
            );
            // Values come in order of address, in which whether a plot is held comes first.
            match (assessed.plot, plots.last_mut()) {
                (Some(key), _) if name == PLOT_HELD => plots.push(GoldenPlot {
                    id: key.id(),
                    key: key.clone(),
                    held: value,
                    fields: Values::default(),
                    seasons: Vec::new(),
                }),
                (Some(_), Some(plot)) => {
                    plot.values_for(assessed.address.term).0.push((name, value))
                }
                _ => fields.0.push((name, value)),
            }
        });
        Self {
            id: dossier.farmer,
            run: snapshot.run,
            confidence: summary.confidence,
            flagged: summary.is_doubtful,
            fields,
            plots,
        }
    }
}

impl<'a> GoldenPlot<'a> {
    fn values_for(&mut self, term: Option<Term>) -> &mut Values<'a> {
        let Some(term) = term else {
            return &mut self.fields;
        };
        if self.seasons.last().is_none_or(|season| season.term != term) {
            self.seasons.push(GoldenSeason {
                term,
                fields: Values::default(),
            });
        }
        let last = self.seasons.len() - 1;
        &mut self.seasons[last].fields
    }
}
