//! A golden record as a partner sees it. It has no place for a source, or for anything not allowed.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use crate::farmers::{GoldenRecord, GoldenValue, Values};
use crate::tables::{CsvWriter, OrBlank};
use crate::truth::Confidence;
use crate::values::{PlotKey, Served, Term};

#[derive(Serialize, ToSchema)]
pub struct SharedValue {
    pub(super) value: Served,
    confidence: Confidence,
}

type SharedValues = BTreeMap<String, SharedValue>;

#[derive(Serialize, ToSchema)]
pub struct SharedRecord {
    pub(super) id: String,
    /// The mean over the values here, and no others.
    confidence: Confidence,
    #[schema(value_type = BTreeMap<String, SharedValue>)]
    pub(super) fields: SharedValues,
    plots: Vec<SharedPlot>,
}

#[derive(Serialize, ToSchema)]
struct SharedPlot {
    /// The plot's place in the land records, if `plot_held` is shared.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<PlotKey>,
    #[schema(value_type = BTreeMap<String, SharedValue>)]
    fields: SharedValues,
    seasons: Vec<SharedSeason>,
}

#[derive(Serialize, ToSchema)]
struct SharedSeason {
    #[serde(flatten)]
    term: Term,
    #[schema(value_type = BTreeMap<String, SharedValue>)]
    fields: SharedValues,
}

impl SharedRecord {
    pub const CSV_HEADER: [&str; 7] = [
        "farmer",
        "plot",
        "year",
        "season",
        "field",
        "value",
        "confidence",
    ];

    /// `record` has already been cut to what is allowed.
    pub(super) fn of(record: &GoldenRecord, with_plot_keys: bool) -> Self {
        let plots = record.plots.iter().map(|plot| SharedPlot {
            key: with_plot_keys.then(|| plot.key.clone()),
            fields: shared(&plot.fields),
            seasons: plot
                .seasons
                .iter()
                .map(|season| SharedSeason {
                    term: season.term,
                    fields: shared(&season.fields),
                })
                .collect(),
        });
        let confidences: Vec<f64> = record
            .values()
            .map(|(_, value, _)| value.confidence.get())
            .collect();
        Self {
            id: record.id.into(),
            confidence: Confidence::new(
                confidences.iter().sum::<f64>() / confidences.len().max(1) as f64,
            ),
            fields: shared(&record.fields),
            plots: plots.collect(),
        }
    }

    /// Plots are numbered within their farmer.
    pub fn write(&self, csv: &mut CsvWriter) {
        let mut write = |plot: Option<usize>, term: Option<Term>, values: &SharedValues| {
            let (year, season) = (
                OrBlank(term.map(|term| term.year)),
                OrBlank(term.map(|term| term.season)),
            );
            for (field, shared) in values {
                csv.row(&[
                    &self.id,
                    &OrBlank(plot),
                    &year,
                    &season,
                    field,
                    &shared.value,
                    &shared.confidence,
                ]);
            }
        };
        write(None, None, &self.fields);
        for (number, plot) in (1..).zip(&self.plots) {
            write(Some(number), None, &plot.fields);
            plot.seasons
                .iter()
                .for_each(|season| write(Some(number), Some(season.term), &season.fields));
        }
    }
}

fn shared(values: &Values) -> SharedValues {
    let share = |(name, value): &(&str, GoldenValue)| {
        Some((
            name.to_string(),
            SharedValue {
                value: value.value.clone()?,
                confidence: value.confidence,
            },
        ))
    };
    values.0.iter().filter_map(share).collect()
}
