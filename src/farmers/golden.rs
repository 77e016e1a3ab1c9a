//! A golden record, as callers see it.

use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use super::assess::Assessed;
use super::dossier::Dossier;
use crate::catalogue::PLOT_HELD;
use crate::snapshot::Snapshot;
use crate::truth::Confidence;
use crate::values::{PlotKey, Served, Term, Token, Value};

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
    /// Null for a required field that no source gives, or whose value was removed.
    #[schema(required)]
    pub value: Option<Served>,
    pub confidence: Confidence,
    pub flagged: bool,
    /// The sources that give this value.
    pub sources: Vec<&'a str>,
    /// Whether the field's confidences have been checked against a phone survey.
    pub calibrated: bool,
    /// The correction in force, if a person has ruled on the value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correction: Option<i64>,
    /// By which a number that is served masked can still be compared.
    #[serde(skip)]
    pub token: Option<Token>,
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

impl<'a> Values<'a> {
    pub fn get(&self, field: &str) -> Option<&GoldenValue<'a>> {
        let found = self.0.iter().find(|(name, _)| *name == field);
        found.map(|(_, value)| value)
    }

    pub fn served(&self, field: &str) -> Option<&Served> {
        self.get(field)?.value.as_ref()
    }
}

impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'a> GoldenValue<'a> {
    fn of(snapshot: &'a Snapshot, assessed: &Assessed) -> Self {
        let value = assessed.value();
        Self {
            value: value.map(|(value, written)| value.serve(&assessed.named.field, written)),
            token: match value {
                Some((Value::Secret(token), _)) => Some(*token),
                _ => None,
            },
            confidence: assessed.confidence,
            flagged: assessed.flagged,
            correction: assessed.ruled.map(|ruled| ruled.id),
            sources: assessed
                .supporters()
                .map(|claim| snapshot.source_name(claim.source))
                .collect(),
            calibrated: assessed.model.calibration().is_some(),
        }
    }
}

impl<'a> GoldenRecord<'a> {
    /// One of the farmer's own values, as text.
    pub fn text(&self, field: &str) -> Option<String> {
        self.fields.served(field).map(ToString::to_string)
    }

    /// The plots that are likelier than not to be the farmer's.
    pub fn own_plots(&self) -> impl Iterator<Item = &GoldenPlot<'a>> {
        self.plots.iter().filter(|plot| {
            plot.held.value == Some(Served::Boolean(true)) && plot.held.confidence.get() >= 0.5
        })
    }

    /// Every value of a defined field, with its field's name and its plot.
    pub fn values(
        &self,
    ) -> impl Iterator<Item = (&'a str, &GoldenValue<'a>, Option<&GoldenPlot<'a>>)> {
        let of_plots = self.plots.iter().flat_map(|plot| {
            let of_seasons = plot.seasons.iter().flat_map(|season| &season.fields.0);
            plot.fields
                .0
                .iter()
                .chain(of_seasons)
                .map(move |(name, value)| (*name, value, Some(plot)))
        });
        self.fields
            .0
            .iter()
            .map(|(name, value)| (*name, value, None))
            .chain(of_plots)
    }

    /// Drops the other values, and the seasons that are left empty.
    pub fn retain(&mut self, keep: impl Fn(&str, &GoldenValue) -> bool) {
        let retain = |values: &mut Values| values.0.retain(|(name, value)| keep(name, value));
        retain(&mut self.fields);
        for plot in &mut self.plots {
            retain(&mut plot.fields);
            plot.seasons
                .iter_mut()
                .for_each(|season| retain(&mut season.fields));
            plot.seasons.retain(|season| !season.fields.0.is_empty());
        }
    }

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
