//! Tries every model on held-out regions, and uses a blend of those that win.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::backtest::{Backtest, Predicted};
use super::plan::Plan;
use super::shift::{self, Shift};
use super::table::Table;
use super::tiers::{self, Child};
use crate::learning::{Column, Learner, with_region_effects};
use crate::values::text::header_key;

/// The blend is this many equal parts, each given in turn to the model that helps most.
const BLEND_PARTS: usize = 10;
const SIZE_ALONE: &str = "size alone";
/// The range holds this share of held-out villages' counts.
const COVERAGE: f64 = 0.8;
const AREAS_PER_SIZE_BAND: usize = 200;
const MOST_SIZE_BANDS: usize = 10;

pub struct Forecast {
    /// One for each of the table's areas.
    pub predictions: Vec<Prediction>,
    pub report: Report,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Prediction {
    pub size: f64,
    pub predicted: f64,
    /// Eight in ten held-out villages of this size fell between these.
    pub low: f64,
    pub high: f64,
    /// What each kept theme, on its own, adds to the count that size alone predicts.
    pub themes: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = RankingReport)]
pub struct Report {
    /// If false, nothing did steadily better than size alone, and size alone is used.
    pub beats_size: bool,
    /// If false, the outcome is known in only one region, so the errors flatter predictions for others.
    pub holds_out_regions: bool,
    /// The root mean squared error of what is used, on held-out regions.
    pub error: f64,
    pub models: Vec<Trial>,
    pub themes: Vec<ThemeTrial>,
    pub shift: Shift,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Trial {
    pub model: String,
    pub error: f64,
    /// In the blend.
    pub share: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ThemeTrial {
    pub theme: String,
    pub learner: Learner,
    pub error: f64,
    pub kept: bool,
}

pub fn forecast(table: &Table, plan: &Plan) -> Result<Forecast, String> {
    let backtest = Backtest::new(&table.areas)?;
    let prepare = |values: &Vec<Option<f64>>| {
        Column::new(
            &values
                .iter()
                .map(|value| value.unwrap_or(f64::NAN))
                .collect::<Vec<_>>(),
        )
    };
    let prepared: BTreeMap<&str, Column> = table
        .covariates
        .par_iter()
        .map(|(key, values)| (key.as_str(), prepare(values)))
        .collect();
    let columns_of = |names: &[&str]| {
        names
            .iter()
            .filter_map(|name| prepared.get(header_key(name).as_str()))
            .collect::<Vec<_>>()
    };
    let named =
        |names: &[String]| columns_of(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let log_size = Column::new(
        &backtest
            .sizes
            .iter()
            .map(|size| size.ln_1p())
            .collect::<Vec<_>>(),
    );

    let by_size = backtest.learner(Learner::Linear, &[]);
    let child = |(theme, names): (&String, &Vec<String>)| {
        tiers::child(&backtest, theme, &named(names), &plan.learners, &by_size)
    };
    let children: Vec<Child> = plan.themes.par_iter().filter_map(child).collect();
    let kept: Vec<&Predicted> = children
        .iter()
        .filter(|child| child.is_kept)
        .map(|child| &child.predicted)
        .collect();
    let [all, extra] = [columns_of(&plan.covariates()), named(&plan.extra)]
        .map(|columns| [columns, vec![&log_size]].concat());
    let ratios = shift::density_ratios(&backtest, &all, &backtest.weights, |row| {
        backtest.weights[row] == 0.0
    });
    let models = contenders(&backtest, by_size, &all, &ratios, &kept, &extra);

    let mut parts = blend(&backtest, &models);
    let mixed = |parts: &[usize]| {
        tiers::average(
            &parts
                .iter()
                .map(|model| &models[*model].1)
                .collect::<Vec<_>>(),
        )
    };
    let beats_size = backtest.beats(&mixed(&parts).held_out, &models[0].1.held_out);
    if !beats_size {
        parts = vec![0];
    }
    let used = mixed(&parts);
    let trial = |(index, (model, predicted)): (usize, &(&str, Predicted))| Trial {
        model: model.to_string(),
        error: backtest.error(&predicted.held_out),
        share: parts.iter().filter(|part| **part == index).count() as f64 / parts.len() as f64,
    };
    let theme_trial = |child: &Child| ThemeTrial {
        theme: child.theme.clone(),
        learner: child.learner,
        error: backtest.error(&child.predicted.held_out),
        kept: child.is_kept,
    };
    let report = Report {
        beats_size,
        holds_out_regions: backtest.holds_out_regions,
        error: backtest.error(&used.held_out),
        models: models.iter().enumerate().map(trial).collect(),
        themes: children.iter().map(theme_trial).collect(),
        shift: Shift::of(&backtest.weights, &ratios),
    };
    Ok(Forecast {
        predictions: predictions(&backtest, &used, &models[0].1, &children),
        report,
    })
}

/// Size alone comes first. `ratios` lean towards the areas whose outcome is unknown.
fn contenders(
    backtest: &Backtest,
    by_size: Predicted,
    all: &[&Column],
    ratios: &[f64],
    children: &[&Predicted],
    extra: &[&Column],
) -> Vec<(&'static str, Predicted)> {
    let towards_targets = |weights: &[f64], hidden: Option<usize>| {
        let is_hidden =
            |row: usize| Some(backtest.folds[row]) == hidden && backtest.weights[row] > 0.0;
        let ratios = hidden.map_or_else(
            || ratios.to_vec(),
            |_| shift::density_ratios(backtest, all, weights, is_hidden),
        );
        Learner::Boosted.predict(
            all,
            &backtest.examples(&shift::reweighted(weights, &ratios)),
        )
    };
    let has_children = !children.is_empty();
    let makers: [(&str, &(dyn Fn() -> Option<Predicted> + Sync)); 6] = [
        ("one boosted model", &|| {
            Some(backtest.learner(Learner::Boosted, all))
        }),
        ("one boosted model, reweighted", &|| {
            Some(backtest.run(towards_targets))
        }),
        ("one linear model", &|| {
            Some(backtest.learner(Learner::Linear, all))
        }),
        ("children, averaged", &|| {
            has_children.then(|| tiers::average(children))
        }),
        ("children, linear parent", &|| {
            has_children.then(|| tiers::learned(backtest, Learner::Linear, children, extra))
        }),
        ("children, boosted parent", &|| {
            has_children.then(|| tiers::learned(backtest, Learner::Boosted, children, extra))
        }),
    ];
    let mut models = vec![(SIZE_ALONE, by_size)];
    models.par_extend(
        makers
            .par_iter()
            .filter_map(|(name, make)| Some((*name, make()?))),
    );
    models
}

/// Ensemble selection, after Caruana and others (2004). Returns the model that each part went to.
fn blend(backtest: &Backtest, models: &[(&str, Predicted)]) -> Vec<usize> {
    let (mut parts, mut total) = (Vec::new(), vec![0.0; backtest.rates.len()]);
    for count in 1..=BLEND_PARTS {
        let error_with = |(_, predicted): &(&str, Predicted)| {
            backtest.error(
                &total
                    .iter()
                    .zip(&predicted.held_out)
                    .map(|(total, rate)| (total + rate) / count as f64)
                    .collect::<Vec<_>>(),
            )
        };
        let (best, _) = models
            .iter()
            .map(error_with)
            .enumerate()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default();
        total
            .iter_mut()
            .zip(&models[best].1.held_out)
            .for_each(|(total, rate)| *total += rate);
        parts.push(best);
    }
    parts
}

fn predictions(
    backtest: &Backtest,
    used: &Predicted,
    by_size: &Predicted,
    children: &[Child],
) -> Vec<Prediction> {
    let bands = misses_by_size(backtest, &used.held_out);
    let rates = with_region_effects(used.fitted.clone(), &backtest.examples(&backtest.weights));
    let ceiling = backtest.rates.iter().copied().fold(1.0, f64::max);
    let predict = |(row, size): (usize, &f64)| {
        let (_, under, over) = bands[bands
            .partition_point(|(largest, ..)| largest < size)
            .min(bands.len() - 1)];
        let [low, predicted, high] =
            [under, 0.0, over].map(|miss| size * (rates[row] + miss).clamp(0.0, ceiling));
        let part = |child: &Child| {
            (
                child.theme.clone(),
                size * (child.predicted.fitted[row] - by_size.fitted[row]),
            )
        };
        Prediction {
            size: *size,
            predicted,
            low,
            high,
            themes: children
                .iter()
                .filter(|child| child.is_kept)
                .map(part)
                .collect(),
        }
    };
    backtest.sizes.iter().enumerate().map(predict).collect()
}

/// For each band of size: its largest, and how far under and over the held-out rates the true ones fell.
fn misses_by_size(backtest: &Backtest, held_out: &[f64]) -> Vec<(f64, f64, f64)> {
    let mut known: Vec<usize> = (0..held_out.len())
        .filter(|row| backtest.weights[*row] > 0.0)
        .collect();
    known.sort_by(|a, b| backtest.sizes[*a].total_cmp(&backtest.sizes[*b]));
    let band = |rows: &[usize]| {
        let mut misses: Vec<f64> = rows
            .iter()
            .map(|row| backtest.rates[*row] - held_out[*row])
            .collect();
        misses.sort_by(f64::total_cmp);
        let tail = ((1.0 - COVERAGE) / 2.0 * rows.len() as f64) as usize;
        (
            backtest.sizes[rows[rows.len() - 1]],
            misses[tail].min(0.0),
            misses[rows.len() - 1 - tail].max(0.0),
        )
    };
    let bands = (known.len() / AREAS_PER_SIZE_BAND).clamp(1, MOST_SIZE_BANDS);
    known
        .chunks(known.len().div_ceil(bands))
        .map(band)
        .collect()
}
