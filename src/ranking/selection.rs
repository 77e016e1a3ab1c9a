//! Tries every model on held-out regions, and uses a blend of those that win.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::backtest::{Backtest, Predicted};
use super::blend::blend;
use super::plan::Plan;
use super::predictions::{Prediction, predictions};
use super::shift::{self, Shift};
use super::table::Table;
use super::tiers::{self, Child};
use crate::learning::{Column, Learner};
use crate::values::text::header_key;

const SIZE_ALONE: &str = "size alone";

const SINGLE_MODELS: [(&str, Learner); 2] = [
    ("linear model", Learner::Linear),
    ("boosted model", Learner::Boosted),
];

/// A model's name, and its predictions.
type Contender = (String, Predicted);

pub struct Forecast {
    /// One for each of the table's areas.
    pub predictions: Vec<Prediction>,
    pub report: Report,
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
    let (singles, parents) = rayon::join(
        || single_models(&backtest, &all, &ratios),
        || parents(&backtest, &kept, &extra),
    );
    let mut models = vec![(SIZE_ALONE.into(), by_size)];
    models.extend(singles.into_iter().chain(parents));

    let mut parts = blend(
        &backtest,
        &models
            .iter()
            .map(|(_, predicted)| predicted.held_out.as_slice())
            .collect::<Vec<_>>(),
    );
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
    let trial = |(index, (model, predicted)): (usize, &Contender)| Trial {
        model: model.clone(),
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

/// Models that see every covariate, each as it is and leaning towards the areas that it is to predict.
fn single_models(backtest: &Backtest, all: &[&Column], ratios: &[f64]) -> Vec<Contender> {
    let leaning = backtest.each_fold(|weights, hidden| match hidden {
        None => shift::reweighted(weights, ratios),
        Some(fold) => {
            let is_hidden = |row: usize| backtest.folds[row] == fold && backtest.weights[row] > 0.0;
            shift::reweighted(
                weights,
                &shift::density_ratios(backtest, all, weights, is_hidden),
            )
        }
    });
    let both_ways = |(name, learner): (&str, Learner)| {
        [
            (format!("one {name}"), backtest.learner(learner, all)),
            (
                format!("one {name}, reweighted"),
                backtest.weighted(learner, all, &leaning),
            ),
        ]
    };
    SINGLE_MODELS
        .into_par_iter()
        .flat_map_iter(both_ways)
        .collect()
}

fn parents(backtest: &Backtest, children: &[&Predicted], extra: &[&Column]) -> Vec<Contender> {
    if children.is_empty() {
        return Vec::new();
    }
    let learned = |learner| tiers::learned(backtest, learner, children, extra);
    vec![
        ("children, averaged".into(), tiers::average(children)),
        ("children, linear parent".into(), learned(Learner::Linear)),
        ("children, boosted parent".into(), learned(Learner::Boosted)),
    ]
}
