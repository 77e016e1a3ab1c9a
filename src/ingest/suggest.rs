//! Suggests a source's mapping from a sample of its export. Nothing is stored.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;

use serde::Serialize;
use utoipa::ToSchema;

use crate::catalogue::{Catalogue, Column, NamedField, PlotColumns, Source};
use crate::error::{Error, Result};
use crate::tables::{self, Columns, Layout};
use crate::values::text::{header_key, is_placeholder, keyword, tidy};
use crate::values::{CellReader, Context, CropYear, Dialect, Kind, Per, Season};

const SAMPLE_ROWS: usize = 300;
const LEAST_LIKENESS: f64 = 0.7;
const LEAST_SCORE: f64 = 0.55;

const RECORD_ID: &[&str] = &[
    "record id",
    "reg no",
    "registration no",
    "registration number",
    "application no",
    "beneficiary id",
    "id",
];
const FARMER_ID: &[&str] = &["farmer id", "ko id", "krushak odisha id", "krushak id"];
const OBSERVED_AT: &[&str] = &[
    "updated on",
    "updated at",
    "last updated",
    "modified on",
    "observed at",
    "entry date",
];
const PLOT_VILLAGE: &[&str] = &[
    "plot village",
    "land village",
    "mouza",
    "village",
    "village code",
    "village lgd",
];
const KHATA: &[&str] = &["khata", "khata no", "khata number", "khatian", "khatian no"];
const PLOT_NUMBER: &[&str] = &["plot", "plot no", "plot number", "khasra no"];
const SEASON: &[&str] = &["season", "crop season"];
const YEAR: &[&str] = &["year", "crop year"];

#[derive(Debug, Serialize, ToSchema)]
pub struct Suggestion {
    /// Check it, and send it to `PUT /v1/sources/{name}`.
    pub source: Source,
    /// Columns for which no field was found.
    pub unmapped_columns: Vec<String>,
    /// What to check.
    pub notes: Vec<String>,
}

struct Sample {
    header: String,
    /// Without the blanks.
    cells: Vec<String>,
}

pub fn suggest_mapping(
    catalogue: &Catalogue,
    file: impl Read,
    layout: &Layout,
) -> Result<Suggestion> {
    let samples = read_samples(file, layout)?;
    let named = |aliases: &[&str]| {
        let found = aliases.iter().find_map(|alias| {
            samples
                .iter()
                .find(|sample| header_key(&sample.header) == header_key(alias))
        });
        found.map(|sample| sample.header.clone())
    };
    let mut notes = Vec::new();
    let record_id = named(RECORD_ID).or_else(|| {
        notes.push(
            "no header names a record id; \
             `record_id` is only the first column whose values all differ"
                .into(),
        );
        samples
            .iter()
            .find(|sample| are_distinct(&sample.cells))
            .or(samples.first())
            .map(|sample| sample.header.clone())
    });
    let plot = match (named(PLOT_VILLAGE), named(KHATA), named(PLOT_NUMBER)) {
        (Some(village), Some(khata), Some(number)) => Some(PlotColumns {
            village,
            khata,
            number,
            season: named(SEASON),
            year: named(YEAR),
            within: Vec::new(),
        }),
        _ => None,
    };
    let mut source = Source {
        record_id: record_id.ok_or(Error::invalid("the file has no columns"))?,
        farmer_id: named(FARMER_ID),
        observed_at: named(OBSERVED_AT),
        plot,
        columns: BTreeMap::new(),
    };

    let ids = [&source.record_id]
        .into_iter()
        .chain(&source.farmer_id)
        .chain(&source.observed_at);
    let keys = source
        .plot
        .iter()
        .flat_map(PlotColumns::roles)
        .map(|(_, header)| header);
    let mut reserved: HashSet<String> = ids.chain(keys).cloned().collect();
    // A column called only `Village` is the farmer's as well as the plot's.
    reserved.retain(|header| !header_key(header).starts_with("village"));
    let open: Vec<&Sample> = samples
        .iter()
        .filter(|sample| !reserved.contains(&sample.header))
        .collect();
    assign_fields(catalogue, &open, &mut source, &mut notes);

    let unmapped = open
        .iter()
        .map(|sample| sample.header.clone())
        .filter(|header| !source.columns.contains_key(header));
    Ok(Suggestion {
        unmapped_columns: unmapped.collect(),
        source,
        notes,
    })
}

fn read_samples(file: impl Read, layout: &Layout) -> Result<Vec<Sample>> {
    enum Stop {
        Enough,
        Failed(tables::TableError),
    }
    impl From<tables::TableError> for Stop {
        fn from(error: tables::TableError) -> Self {
            Self::Failed(error)
        }
    }
    let (mut columns, mut rows) = (Columns::all(), Vec::new());
    let read = tables::read(file, layout, &mut columns, |row| {
        rows.extend(row.fault.is_none().then(|| {
            row.cells()
                .map(|cell| tidy(cell).into_owned())
                .collect::<Vec<_>>()
        }));
        if rows.len() < SAMPLE_ROWS {
            Ok(())
        } else {
            Err(Stop::Enough)
        }
    });
    if let Err(Stop::Failed(error)) = read {
        return Err(error.into());
    }
    let sample = |(index, header): (usize, &str)| {
        let cells = rows
            .iter()
            .filter_map(|row| row.get(index))
            .filter(|cell| !is_placeholder(cell));
        Sample {
            header: header.into(),
            cells: cells.cloned().collect(),
        }
    };
    Ok(columns.headers().enumerate().map(sample).collect())
}

fn are_distinct(cells: &[String]) -> bool {
    !cells.is_empty() && cells.iter().collect::<HashSet<_>>().len() == cells.len()
}

/// Pairs columns with fields, the best fit first.
fn assign_fields(
    catalogue: &Catalogue,
    samples: &[&Sample],
    source: &mut Source,
    notes: &mut Vec<String>,
) {
    let mut fits = Vec::new();
    for sample in samples {
        for named in catalogue.defined_fields() {
            let Some(column) = column_for(catalogue, &sample.header, named, source.plot.as_ref())
            else {
                continue;
            };
            let likeness = likeness(&sample.header, named);
            if likeness >= LEAST_LIKENESS {
                let readable = readable_share(catalogue, named, &column, &sample.cells);
                // An exact header with unreadable cells usually means that the source has its own codes.
                fits.push((
                    likeness * (0.55 + 0.45 * readable),
                    readable,
                    sample,
                    column,
                ));
            }
        }
    }
    fits.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, readable, sample, column) in fits.into_iter().filter(|fit| fit.0 >= LEAST_SCORE) {
        let is_same_slot = |other: &Column| {
            (&other.field, other.season, other.year) == (&column.field, column.season, column.year)
        };
        if source.columns.contains_key(&sample.header) || source.columns.values().any(is_same_slot)
        {
            continue;
        }
        if readable < 0.9 {
            let (header, percent) = (&sample.header, (100.0 * readable).round());
            notes.push(format!(
                "only {percent}% of `{header}` reads as `{}`; it may need `codes`",
                column.field
            ));
        }
        source.columns.insert(sample.header.clone(), column);
    }
}

/// `None` if the source lacks what the field needs.
fn column_for(
    catalogue: &Catalogue,
    header: &str,
    named: &NamedField,
    plot: Option<&PlotColumns>,
) -> Option<Column> {
    let mut column = Column {
        field: named.name.clone(),
        ..Column::default()
    };
    let units = catalogue.settings.units();
    if let (Some(written), Some(wanted)) = (units.named_in(header), &named.field.unit) {
        column.unit = (units.factor(written, wanted)? != 1.0).then(|| written.to_lowercase());
    }
    if named.field.per == Per::Season {
        let words = || {
            header
                .split([' ', '_', '(', ')'])
                .filter(|word| word.len() > 3)
        };
        column.season = words().find_map(|word| Season::read(word).ok());
        column.year = words().find_map(|word| CropYear::read(word, Season::Rabi).ok());
        let plot = plot?;
        let is_dated = (column.season.is_some() || plot.season.is_some())
            && (column.year.is_some() || plot.year.is_some());
        return is_dated.then_some(column);
    }
    (named.field.per == Per::Farmer || plot.is_some()).then_some(column)
}

/// How much a header resembles any of a field's names: 1 for the same, less for shared words or letters.
fn likeness(header: &str, named: &NamedField) -> f64 {
    let labels = named
        .field
        .label
        .iter()
        .flat_map(|label| [&label.en].into_iter().chain(&label.or));
    let header_words = words(header);
    let to_name = |name: &String| {
        let name_words = words(name);
        let shared = name_words
            .iter()
            .filter(|word| header_words.contains(word))
            .count() as f64;
        let by_words = match shared == name_words.len() as f64 {
            true => 0.65 + 0.3 * shared / header_words.len() as f64,
            false => 0.0,
        };
        strsim::normalized_damerau_levenshtein(&header_key(header), &header_key(name))
            .powi(2)
            .max(by_words)
    };
    [&named.name]
        .into_iter()
        .chain(labels)
        .chain(&named.field.headers)
        .map(to_name)
        .fold(0.0, f64::max)
}

fn words(text: &str) -> Vec<String> {
    let key = keyword(&tidy(text));
    key.split([' ', '(', ')', '.', '/'])
        .filter(|word| !word.is_empty())
        .map(|word| word.trim_end_matches("'s").into())
        .collect()
}

fn readable_share(
    catalogue: &Catalogue,
    named: &NamedField,
    column: &Column,
    cells: &[String],
) -> f64 {
    let dialect = Dialect {
        unit: column.unit.as_deref(),
        codes: None,
        units: catalogue.settings.units(),
    };
    let Ok(reader) = CellReader::new(&named.field, dialect) else {
        return 0.0;
    };
    let context = Context::today(&catalogue.places);
    // A place's name is often clear only beside its parent's, which this does not see.
    let is_readable =
        |cell: &&String| reader.read(cell, &context).is_ok() || reader.kind() == Kind::Place;
    if cells.is_empty() {
        1.0
    } else {
        cells.iter().filter(is_readable).count() as f64 / cells.len() as f64
    }
}
